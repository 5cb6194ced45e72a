import io
import pickle

import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO, SAC, TD3

from roadworthy.agents.discovery import agent_names, find_agents
from tests.agents.driving import CONTINUOUS, OBSERVATIONS, SHORT, actions_of, outputs_of, refused
from tests.agents.test_loading import Touch
from tests.models import dense, save_weights, untrained, write_card

NETWORK = dense(25, 16, 16, 16, 5)
WEIGHTS = NETWORK.state_dict()


def named(*names, order=(0, 1, 2, 3)):
    return {f"{names[n]}.{part}": WEIGHTS[f"{2 * n}.{part}"] for n in order for part in ("weight", "bias")}


def under(prefix, module):
    return {f"{prefix}.{name}": value for name, value in module.state_dict().items()}


ACTOR_CRITIC = under("critic", dense(25, 16, 1)) | under("actor", NETWORK)
DUELING = named("fc1", "fc2", "fc3", "advantage") | under("value", dense(16, 1))
TWO_NETWORKS = {"online": WEIGHTS, "target": dense(25, 16, 5).state_dict()}


@pytest.mark.parametrize(
    ("content", "network"),
    [
        (WEIGHTS, {}),
        (named("fc1", "fc2", "fc3", "out"), {}),
        (named("fc1", "fc2", "fc3", "out", order=(3, 1, 2, 0)), {}),
        (named("a", "b", "c", "d", order=(0, 2, 1, 3)), {"layers": list("abcd")}),
        (
            {"model": WEIGHTS, "optimizer": torch.optim.Adam(NETWORK.parameters()).state_dict(), "best": np.float64(1)},
            {},
        ),
        (TWO_NETWORKS, {"key": "online"}),
        (ACTOR_CRITIC, {"prefix": "actor"}),
        (DUELING, {"layers": ["fc1", "fc2", "fc3", "advantage"]}),
        (WEIGHTS | {"temperature": torch.ones(1)}, {"ignore": ["temperature"]}),
    ],
)
def test_saved_weights_act_as_their_module(tmp_path, content, network):
    path = save_weights(content, tmp_path / "agent.pt", **network)
    np.testing.assert_array_equal(actions_of(path), outputs_of(NETWORK).argmax(axis=1))


@pytest.mark.parametrize(
    ("content", "network", "message"),
    [
        (named("a", "b", "c", "d"), {}, "The order of the layers does not show"),
        (named("fc1", "fc2", "fc3", "fc4", order=(0, 2, 1, 3)), {}, "The order of the layers does not show"),
        (named("0", "2", "3", "5"), {}, 'No activation seems to stand between the layers "2" and "3"'),
        (ACTOR_CRITIC, {}, '"prefix: actor"'),
        (DUELING, {}, "list the advantage's"),
        (TWO_NETWORKS, {}, "several state_dicts: online, target"),
        ({"model": WEIGHTS, "obs_mean": torch.zeros(25)}, {}, "suggests that observations were scaled"),
        (
            WEIGHTS | under("norm", torch.nn.LayerNorm(16)),
            {"layers": [0, 2, 4, 6]},
            '"norm.weight" is not part of a dense',
        ),
        (WEIGHTS, {"activation": "Rellu"}, 'Did you mean "ReLU"?'),
        (WEIGHTS, {"prefx": "a"}, 'Did you mean "prefix"?'),
        (NETWORK, {}, "torch.save(model.state_dict(), FILE)"),
        (dense(35, 5).state_dict(), {}, "takes observations of shape (35,), but highway-fast-v0 gives (5, 5)"),
        (dense(25, 3).state_dict(), {}, "gives one of 3 actions"),
    ],
)
def test_what_is_in_doubt_is_refused(tmp_path, content, network, message):
    with refused(message):
        actions_of(save_weights(content, tmp_path / "agent.pth", **network))


def test_continuous_actions_need_their_bound_stated(tmp_path):
    module, path = dense(25, 8, 2, bias=False), tmp_path / "agent.pt"
    with refused('"output: tanh"'):
        actions_of(save_weights(module.state_dict(), path), CONTINUOUS)
    actions = actions_of(save_weights(module.state_dict(), path, output="tanh"), CONTINUOUS)
    np.testing.assert_allclose(actions, np.tanh(outputs_of(module)), atol=1e-6)


@pytest.mark.parametrize(
    ("algorithm", "config", "network"),
    [
        (PPO, SHORT, {"activation": "Tanh"}),
        (DQN, SHORT, {}),
        *((one, CONTINUOUS, {"output": "tanh"}) for one in (SAC, TD3)),
    ],
)
def test_a_policy_pth_acts_as_its_model(tmp_path, algorithm, config, network):
    model = untrained(algorithm, config=config, **({} if algorithm is PPO else {"buffer_size": 10}))
    path = save_weights(model.policy.state_dict(), tmp_path / "policy.pth", **network)
    np.testing.assert_allclose(actions_of(path, config), model.predict(OBSERVATIONS, deterministic=True)[0], atol=1e-6)


def test_what_the_card_must_state_is_asked_for(tmp_path):
    path = save_weights(dense(50, 5).state_dict(), tmp_path / "agent.pt")
    with refused("no distribution to sample from"):
        actions_of(path, sampled=True)
    with refused('"flatten: true"'):
        actions_of(write_card(path, frame_stack=2, network={"activation": "ReLU"}))
    with refused('"network: {activation: ReLU}"'):
        actions_of(write_card(path))


def test_code_in_a_checkpoint_is_not_run(tmp_path):
    with refused("no code from a model is run"):
        actions_of(save_weights({"model": WEIGHTS, "extra": Touch(tmp_path / "created")}, tmp_path / "agent.pt"))
    assert not (tmp_path / "created").exists()


def torchscript():
    torch.jit.save(torch.jit.script(NETWORK), buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", lambda: b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        ("a.h5", lambda: b"\x89HDF\r\n", "a Keras or HDF5 file"),
        ("a.safetensors", lambda: b'\x40\0\0\0\0\0\0\0{"a":', "a safetensors file"),
        ("a.pkl", lambda: pickle.dumps({}), "a Python pickle"),
        ("a.pt", torchscript, "a TorchScript file"),
        ("a.pt", lambda: b"", "not a whole file from torch.save"),
        ("a.onnx", lambda: b"hello", "not a whole ONNX model"),
    ],
)
def test_another_kind_of_file_is_called_what_it_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    with refused(message):
        actions_of(tmp_path / name)


def test_a_folder_holds_models_of_every_kind(tmp_path):
    for name in ("a.pt", "b.pth", "c.onnx", "c.onnx.data", "c.yaml", "policy.optimizer.pth"):
        (tmp_path / name).touch()
    assert list(agent_names(find_agents(str(tmp_path))).values()) == ["a", "b", "c"]
