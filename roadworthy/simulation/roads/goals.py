"""The goal that a road sets its agent, where it has one."""

from typing import Any


def has_goal(world: Any) -> bool:
    return hasattr(world, "has_arrived") or hasattr(world, "_is_success") or _is_merge(world)


def has_arrived(world: Any, terminated: bool, info: dict[str, Any]) -> bool:
    """After a step. A merge ends, short of a crash, where the agent has passed it.

    highway-env also takes a field beside the road, and any way out of an intersection, for the goal.
    """
    agent = world.vehicle
    if agent.crashed or (agent.goal is None and not agent.on_road):
        return False
    if hasattr(world, "has_arrived"):
        return bool(world.has_arrived(agent)) and world.config.get("destination") in (None, "", agent.lane_index[1])
    return bool(info.get("is_success", terminated and _is_merge(world)))


def _is_merge(world: Any) -> bool:
    return any(kind.__module__ == "highway_env.envs.merge_env" for kind in type(world).__mro__)
