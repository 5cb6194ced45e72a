import base64
import io
import pickle
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO

from roadworthy.agents.agent import load_agent
from roadworthy.agents.discovery import agent_names, find_agents
from roadworthy.agents.files import archive
from roadworthy.agents.networks.network import ACTIVATIONS
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Turn
from roadworthy.simulation.roads.road import make_road
from tests.models import rewrite, save, untrained
from tests.projects import SPEED_LIMIT

OBSERVATIONS = np.random.default_rng(0).uniform(-1, 1, (300, 5, 5)).astype(np.float32)


def actions_of(path, observations=OBSERVATIONS):
    policy, _ = load_agent(path, "agent").on(make_road("highway-fast-v0"))
    return policy.act(observations, Turn(*[np.arange(len(observations))] * 2, 0))


@pytest.mark.parametrize(
    ("algorithm", "arguments"),
    [
        (PPO, {}),
        (PPO, {"net_arch": {"pi": [16, 8, 12], "vf": [4]}}),
        (PPO, {"net_arch": []}),
        (A2C, {}),
        (DQN, {}),
        (DQN, {"activation_fn": torch.nn.Tanh}),
        *((PPO, {"activation_fn": getattr(torch.nn, name)}) for name in ACTIVATIONS),
    ],
)
def test_actions_are_those_of_predict(tmp_path, algorithm, arguments):
    model = untrained(algorithm, policy_kwargs=dict(arguments))
    expected, _ = model.predict(OBSERVATIONS, deterministic=True)
    np.testing.assert_array_equal(actions_of(save(model, tmp_path / "agent.zip")), expected)


def test_a_near_tie_is_decided_the_same_in_any_batch(tmp_path):
    model = untrained(policy_kwargs={"net_arch": [256, 256]})
    with torch.no_grad():
        head = model.policy.action_net
        head.weight[:] = head.weight[0] + 1e-8 * torch.randn(head.weight.shape)
        head.bias[:] = 0
    path = save(model, tmp_path / "agent.zip")
    policy, _ = load_agent(path, "agent").on(make_road("highway-fast-v0"))
    alone = [policy.act(observation[None], Turn(np.arange(1), np.arange(1), 0))[0] for observation in OBSERVATIONS]
    assert len(set(alone)) > 1
    np.testing.assert_array_equal(actions_of(path), alone)


def test_a_version_1_file_with_shared_layers_and_unloadable_pickles_loads(tmp_path):
    model = untrained(policy_kwargs={"net_arch": [8, 8]})
    path, packed = save(model, tmp_path / "old"), io.BytesIO()
    renamed = {"policy_net.0": "shared_net.0", "policy_net.2": "policy_net.0"}
    weights = model.policy.state_dict()
    torch.save({re.sub(r"policy_net\.\d", lambda m: renamed[m[0]], name): w for name, w in weights.items()}, packed)

    def age(data):
        data["observation_space"] = {":serialized:": "not loadable", "shape": [5, 5]}

    rewrite(path, age, policy=packed.getvalue())
    np.testing.assert_array_equal(actions_of(path), model.predict(OBSERVATIONS, deterministic=True)[0])


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_model_whose_pickles_would_create_a_file_is_evaluated_without_that(project):
    marker, path = project.folder / "created", save(untrained(), project.folder / "agent.zip")
    payload = base64.b64encode(pickle.dumps(Touch(marker))).decode()
    rewrite(
        path, lambda data: [data[name].update({":serialized:": payload}) for name in ("policy_class", "lr_schedule")]
    )
    assert project.run(SPEED_LIMIT, "-D", "agents=agent.zip").verdicts == ["passed"]
    assert not marker.exists()
    pickle.loads(base64.b64decode(payload))
    assert marker.exists()  # so the payload was a real one


def test_weights_that_hold_code_are_refused_unrun(tmp_path):
    marker, path, packed = tmp_path / "created", save(untrained(), tmp_path / "agent.zip"), io.BytesIO()
    torch.save({"action_net.weight": Touch(marker)}, packed)
    rewrite(path, policy=packed.getvalue())
    with pytest.raises(RoadworthyError, match="hold code besides numbers"):
        load_agent(path, "agent")
    assert not marker.exists()


def truncate(path):
    path.write_bytes(path.read_bytes()[:5000])


def other_zip(path):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("notes.txt", "hello")


def with_nan(path):
    model = untrained()
    model.policy.action_net.bias.data[0] = float("nan")
    save(model, path)


def with_argument(**arguments):
    return lambda path: rewrite(path, lambda data: data["policy_kwargs"].update(arguments))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (truncate, "not a whole Stable-Baselines3 zip"),
        (lambda path: path.write_text("hello"), "not a whole Stable-Baselines3 zip"),
        (other_zip, "no Stable-Baselines3 model"),
        (with_nan, "NaN"),
        (lambda path: rewrite(path, policy=bytes(2_000_000)), "unpacks to more than the limit"),
        (with_argument(activation_fn="<class 'mine.Tanh'>"), "not one of those known"),
        (with_argument(dropout=0.1), '"dropout", whose effect Roadworthy does not know'),
        (lambda path: rewrite(path, lambda data: data["policy_class"].update(__module__="mine")), '"mine"'),
        (lambda path: rewrite(path, lambda data: data.update(_last_original_obs={})), "VecNormalize"),
        (lambda path: path.with_suffix(".yaml").write_text("config: {}"), 'The card has no "env"'),
        (lambda path: path.with_suffix(".yaml").write_text("env: a\nconfg: {}"), 'Did you mean "config"?'),
        (lambda path: path.with_suffix(".yaml").write_text("env: a\nenv: b"), "agent.yaml:2: This is not valid YAML"),
        (lambda path: path.with_suffix(".yaml").write_text("env: !!python/name:os.getcwd"), "not valid YAML"),
    ],
)
def test_unusable_models_and_cards_are_refused(tmp_path, monkeypatch, spoil, message):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1_000_000)
    spoil(path := save(untrained(), tmp_path / "agent.zip"))
    with pytest.raises(RoadworthyError, match=re.escape(message)) as refusal:
        load_agent(path, "agent")
    assert "agent." in refusal.value.where


def test_a_card_saved_on_windows_reads_the_same(tmp_path):
    path = save(untrained(), tmp_path / "agent.zip")
    path.with_suffix(".yaml").write_bytes(b"\xef\xbb\xbfEnv: highway-v0\r\n\r\nconfig:\r\n  lanes_count: 2\r\n")
    card = load_agent(path, "agent").card
    assert (card.env, card.config) == ("highway-v0", {"lanes_count": 2})


def test_agents_are_found_by_file_folder_glob_and_name(tmp_path):
    model = untrained()
    for name in ("a/ppo.zip", "a/no-suffix", "b/ppo.zip"):
        save(model, tmp_path / name, env=None)
    found = find_agents("a, b/*, a/ppo, Random", [tmp_path])
    assert list(agent_names(found).values()) == ["no-suffix", "a/ppo", "b/ppo", "random"]
