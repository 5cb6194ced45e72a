"""sb3-contrib's quantile algorithms, flattened observations, and the folders of rl-zoo."""

from collections import OrderedDict

import pytest
import yaml
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import QRDQN, TQC
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from roadworthy.agents.in_memory import agent_from
from roadworthy.simulation.roads.catalogue import make_env
from roadworthy.simulation.roads.road import make_road
from tests.agents.driving import CONTINUOUS, SHORT, refused
from tests.agents.test_algorithms import assert_drives_like, one_env
from tests.agents.test_loading import Touch
from tests.models import save, untrained

ROAD = "highway-fast-v0"


@pytest.mark.parametrize(
    ("algorithm", "config", "policy"), [(QRDQN, SHORT, {}), (QRDQN, SHORT, {"n_quantiles": 7}), (TQC, CONTINUOUS, {})]
)
def test_quantile_algorithms_drive_as_predict(tmp_path, algorithm, config, policy):
    model = untrained(algorithm, config=config, buffer_size=10, policy_kwargs=dict(policy))
    assert_drives_like(model, save(model, tmp_path / "agent.zip"), one_env(ROAD, config), make_road(ROAD, config))


@pytest.mark.parametrize(("road", "config"), [(ROAD, SHORT), ("parking-v0", {"duration": 1})])
def test_flattened_and_stacked_observations_drive_as_predict(tmp_path, road, config):
    env = VecFrameStack(DummyVecEnv([lambda: FlattenObservation(make_env(road, config))]), 2)
    model = untrained(PPO, env)
    assert_drives_like(model, save(model, tmp_path / "agent.zip", road, frame_stack=2), env, make_road(road, config))


def zoo_run(folder, model, env_kwargs=None, **hyperparameters):
    (folder / ROAD).mkdir()
    arguments = OrderedDict(algo="ppo", env=ROAD, env_kwargs=env_kwargs)
    (folder / ROAD / "args.yml").write_text(yaml.dump(arguments))
    (folder / ROAD / "config.yml").write_text(yaml.dump(OrderedDict(hyperparameters)))
    return save(model, folder / f"{ROAD}.zip", env=None)


def test_a_zoo_run_drives_as_predict(tmp_path):
    scaled = VecNormalize(DummyVecEnv([lambda: FlattenObservation(make_env(ROAD, SHORT))]))
    model = untrained(env=(env := VecFrameStack(scaled, 2)), n_steps=8, batch_size=8, n_epochs=1).learn(8)
    wrappers = {"env_wrapper": ["gymnasium.wrappers.FlattenObservation"], "callback": Touch(tmp_path / "created")}
    path = zoo_run(tmp_path, model, {"config": SHORT}, normalize=True, frame_stack=2, **wrappers)
    with refused("The statistics cannot be read"):
        agent_from(tmp_path)
    scaled.save(tmp_path / ROAD / "vecnormalize.pkl")
    scaled.training = False
    agent = agent_from(tmp_path)
    assert agent.card.config == SHORT and agent.is_stored and not (tmp_path / "created").exists()
    assert list(dict(agent.digests)) == [path.name, "args.yml", "config.yml", "vecnormalize.pkl"]
    assert_drives_like(model, path, env, make_road(ROAD, SHORT))


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ({"env_wrapper": [{"rl_zoo3.wrappers.FrameSkip": {"skip": 2}}]}, "behind the wrapper FrameSkip"),
        ({"vec_env_wrapper": "mine.Noise"}, "behind the wrapper Noise"),
        ({"env_kwargs": {"lanes": 2}}, 'env_kwargs has "lanes"'),
    ],
)
def test_a_zoo_run_that_is_not_understood_is_refused(tmp_path, records, message):
    with refused(message):
        agent_from(zoo_run(tmp_path, untrained(), **records))
