"""The goal that a road sets its agent, where it has one."""

from typing import Any


def has_goal(world: Any) -> bool:
    return hasattr(world, "has_arrived") or hasattr(world, "_is_success") or _is_merge(world)


def has_arrived(world: Any, terminated: bool, info: dict[str, Any]) -> bool:
    """After a step. A merge ends, short of a crash, where the agent has passed it."""
    if world.vehicle.crashed:
        return False
    if hasattr(world, "has_arrived"):
        return bool(world.has_arrived(world.vehicle))
    return bool(info.get("is_success", terminated and _is_merge(world)))


def _is_merge(world: Any) -> bool:
    return any(kind.__module__ == "highway_env.envs.merge_env" for kind in type(world).__mro__)
