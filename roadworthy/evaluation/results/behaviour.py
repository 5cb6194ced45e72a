"""How a function drives. It can load anything in any way, so only that shows whether it is still the same agent."""

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from roadworthy.agents.code import Code
from roadworthy.agents.function import Function, FunctionPolicy
from roadworthy.core.isolation import generators_preserved
from roadworthy.evaluation.summary import Behaviour, Settings

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

_MOST_ROADS = 4
_EPISODES = 32  # on the compiled engine; highway-env drives one
_DECIMALS = 3  # of an action


def behaviour_of(function: Function, code: Code, roads: Sequence["Road"]) -> Behaviour:
    """On those roads in their own random traffic, which shows more of an agent than one stage."""
    from roadworthy.simulation.roads.road import WITHOUT_TRAFFIC

    probed: list[tuple[str, Settings]] = []
    for road in roads:
        settings = {name: value for name, value in json.loads(road.changes).items() if name not in WITHOUT_TRAFFIC}
        if (road.id, settings) not in probed and len(probed) < _MOST_ROADS:
            probed.append((road.id, settings))
    known = Behaviour(module=function.module, function=function.name, code=list(code.entries), roads=probed, digest="")
    return known.model_copy(update={"digest": digest_now(known)})


def digest_now(behaviour: Behaviour) -> str:
    """Of its actions. It runs the user's code."""
    from roadworthy.simulation.driving import drive
    from roadworthy.simulation.engines import make_engine
    from roadworthy.simulation.roads.road import make_road

    digest, function = hashlib.sha256(), Function(behaviour.module, behaviour.function)
    with generators_preserved():
        Code(tuple(behaviour.code)).load()
        for road_id, settings in behaviour.roads:
            engine = make_engine(make_road(road_id, settings))
            seeds = np.arange(1 if engine.one_at_a_time else _EPISODES)
            trace = drive(engine, FunctionPolicy(function, engine.road.action_space), seeds)
            digest.update((trace.requested[trace.taken].astype(np.float64).round(_DECIMALS) + 0.0).tobytes())
    return digest.hexdigest()
