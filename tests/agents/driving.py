"""Shared by the tests of the kinds of agent."""

import pickle
import re

import cloudpickle
import numpy as np
import pytest
import torch

from roadworthy.agents.in_memory import agent_from
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Turn
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road

SHORT = {"duration": 5, "vehicles_count": 4}
CONTINUOUS = SHORT | {"action": {"type": "ContinuousAction"}}
OBSERVATIONS = np.random.default_rng(0).uniform(-1, 1, (100, 5, 5)).astype(np.float32)


def policy_of(given, config=SHORT, sampled=False, **arguments):
    """As a worker gets it."""
    agent = pickle.loads(cloudpickle.dumps(agent_from(given, **arguments)))
    policy, road = agent.on(make_road("highway-fast-v0", config), sampled=sampled)
    return pickle.loads(cloudpickle.dumps(policy)), road


def actions_of(given, config=SHORT, **arguments):
    rows = np.arange(len(OBSERVATIONS))
    return policy_of(given, config, **arguments)[0].act(OBSERVATIONS, Turn(rows, rows, 0))


def episodes_of(given, config=SHORT, **arguments):
    policy, road = policy_of(given, config, **arguments)
    trace = drive(make_engine(road), policy, np.arange(4))
    return [trace.actions[row, :decisions].tolist() for row, decisions in enumerate(trace.decisions)]


def outputs_of(module):
    with torch.no_grad():
        return module(torch.from_numpy(OBSERVATIONS).flatten(1)).numpy()


def refused(message):
    return pytest.raises(RoadworthyError, match=re.escape(message))
