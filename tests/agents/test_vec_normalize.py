"""An off-policy model is refused if it was trained under VecNormalize, and only then."""

import base64
import pickle

import pytest
from stable_baselines3 import DDPG, DQN, SAC, TD3
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from roadworthy.agents.agent import load_agent
from roadworthy.agents.cards.card import statistics_beside
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.roads.catalogue import make_env
from tests.agents.test_algorithms import CONTINUOUS, PARKING, PICTURES, SHORT, one_env
from tests.agents.test_loading import Touch
from tests.models import rewrite, save, untrained

ROAD = "highway-fast-v0"


def seeing(kind, **options):
    return SHORT | {"observation": {"type": kind, **options}}


def trained(folder, algorithm, vec_env, policy="MlpPolicy"):
    """A save in the middle of each step, across the end of an episode, and one after training."""
    model = algorithm(policy, vec_env, buffer_size=20, learning_starts=100, seed=0, policy_kwargs={"net_arch": [4]})
    model.learn(8 * vec_env.num_envs, CheckpointCallback(1, folder))
    save(model, folder / "final.zip", env=None)
    return sorted(folder.glob("*.zip"))


def refused(path):
    try:
        load_agent(path, "agent")
    except RoadworthyError as error:
        assert "trained under VecNormalize" in str(error)
        return True
    return False


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "road", "config", "frames"),
    [
        (DQN, ROAD, SHORT, 1),
        (DQN, ROAD, SHORT, 3),
        (DQN, ROAD, seeing("Kinematics", normalize=False), 1),
        (DQN, ROAD, seeing("Kinematics", features=["x", "y", "vx", "vy"], absolute=True), 1),
        (DQN, ROAD, seeing("TimeToCollision"), 1),
        (DQN, ROAD, seeing("OccupancyGrid"), 1),
        (DQN, ROAD, seeing("LidarObservation"), 1),
        (DQN, ROAD, PICTURES, 1),
        (SAC, "parking-v0", PARKING, 1),
        (TD3, ROAD, CONTINUOUS, 1),
        (DDPG, ROAD, CONTINUOUS, 1),
    ],
)
def test_scaling_shows_in_every_save(tmp_path, algorithm, road, config, frames, scaled):
    vec_env = VecFrameStack(one_env(road, config), frames) if frames > 1 else one_env(road, config)
    policy = "MultiInputPolicy" if road == "parking-v0" else "MlpPolicy"
    saves = trained(tmp_path, algorithm, VecNormalize(vec_env) if scaled else vec_env, policy)
    assert [refused(path) for path in saves] == [scaled] * 9


@pytest.mark.parametrize(("options", "expected"), [({"norm_obs": False}, False), ({"clip_obs": 1.0}, True)])
def test_scaled_rewards_alone_do_not_count_and_tight_clipping_hides_nothing(tmp_path, options, expected):
    vec_env = VecNormalize(DummyVecEnv([lambda: make_env(ROAD, SHORT)] * 2), **options)
    assert {refused(path) for path in trained(tmp_path, DQN, vec_env)} == {expected}


def test_the_refusal_names_the_statistics_and_the_card_lifts_it(tmp_path):
    vec_env = VecNormalize(one_env(ROAD, SHORT))
    model = trained(tmp_path, DQN, vec_env)[0]
    vec_env.save(tmp_path / "stats.pkl")
    with pytest.raises(RoadworthyError, match=r'add "vec_normalize: stats\.pkl"'):
        load_agent(model, "agent")
    model.with_suffix(".yaml").write_text(f"env: {ROAD}\nvec_normalize: stats.pkl")
    assert (load_agent(model, "agent").model.wrappers.scalings[None].mean == vec_env.obs_rms.mean).all()


def test_last_observations_that_hold_code_are_not_run(tmp_path):
    path, marker = save(untrained(DQN), tmp_path / "agent.zip"), tmp_path / "created"
    assert not refused(path)
    payload = {":serialized:": base64.b64encode(pickle.dumps(Touch(marker))).decode()}
    rewrite(path, lambda data: data.update(_last_obs=payload, _last_original_obs={}))
    assert refused(path)
    assert not marker.exists()


def test_statistics_are_known_by_their_content_and_the_models_own_come_first(tmp_path):
    vec_env = VecNormalize(one_env(ROAD, SHORT))
    for name in ("env", "run_100_stats.pkl", "run_200_stats.pickle"):
        vec_env.save(tmp_path / name)
    (tmp_path / "buffer.pkl").write_bytes(pickle.dumps([1, 2]))
    (tmp_path / "train.py").write_text("VecNormalize(env, norm_obs=True)")
    found = [path.name for path in statistics_beside(tmp_path / "run_200.zip")]
    assert found == ["run_200_stats.pickle", "run_100_stats.pkl", "env"]
