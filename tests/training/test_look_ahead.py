"""The network that is shared by the vehicles, and the loss on unsafe actions."""

from dataclasses import replace

import numpy as np
import torch
from stable_baselines3.common.logger import Logger

from roadworthy.agents.agent import load_agent
from roadworthy.agents.vehicle_set import VehicleSet
from roadworthy.core.policy import Turn
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from roadworthy.training.rollouts import experience, explore
from roadworthy.training.updates import learn_from
from tests.models import save, untrained
from tests.simulation.test_faults import road_of


def test_the_shipped_extractor_needs_no_code_and_acts_as_in_torch(tmp_path):
    model = untrained(policy_kwargs={"features_extractor_class": VehicleSet, "features_extractor_kwargs": {"width": 8}})
    policy, _ = load_agent(save(model, tmp_path / "set.zip"), "set").on(make_road("highway-fast-v0"))
    seen, rows = np.random.default_rng(0).uniform(-1, 1, (200, 5, 5)).astype(np.float32), np.arange(200)
    actions = policy.act(seen, Turn(rows, rows, 0))
    assert len(set(actions)) > 1
    np.testing.assert_array_equal(actions, model.predict(seen, deterministic=True)[0])
    np.testing.assert_array_equal(policy.act(seen[:, [0, 3, 1, 4, 2]], Turn(rows, rows, 0)), actions)


def test_without_any_reward_the_look_ahead_alone_teaches_not_to_steer_into_a_neighbour():
    stage = "the agent starts in lane 1 at 25 m/s; a vehicle alongside in the left lane at 25 m/s holds speed"
    road, model = replace(road_of(stage, duration=1), guarded=True), untrained(learning_rate=0.003)
    rollout = explore(model, make_engine(road), np.arange(256))
    assert rollout.unsafe[0, 0].tolist() == [True, False, False, False, False]

    def chance_of_left():
        return model.policy.get_distribution(torch.from_numpy(rollout.observations[0])).distribution.probs[0, 0].item()

    before, batch = chance_of_left(), experience(model, rollout, np.zeros((256, 1)))
    learn_from(model, [batch._replace(advantages=np.zeros(256))], 0, 1.0)
    assert chance_of_left() < before / 5


def test_without_that_loss_an_update_is_stable_baselines3s_own():
    ours, theirs = (untrained(n_steps=64, batch_size=64, n_epochs=3, ent_coef=0.01) for _ in range(2))
    rollout = explore(ours, make_engine(make_road("highway-fast-v0", {"duration": 1})), np.arange(64))
    batch, buffer = experience(ours, rollout, rollout.trace.rewards), theirs.rollout_buffer
    for name in ("observations", "actions", "values", "log_probs", "advantages", "returns"):
        getattr(buffer, name)[:] = getattr(batch, name).reshape(getattr(buffer, name).shape)
    buffer.full = True
    theirs.set_logger(Logger(None, []))
    theirs.train()
    learn_from(ours, [batch], 0, 0.0)
    np.testing.assert_allclose(ours.policy.parameters_to_vector(), theirs.policy.parameters_to_vector(), atol=1e-4)
