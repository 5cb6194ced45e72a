"""The roads that highway-env registers, and how to make one that nothing before it has influenced."""

from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator
from highway_env.vehicle import behavior

from roadworthy.errors import RoadworthyError, suggestion

HIGHWAYS = ("highway-v0", "highway-fast-v0")

# Straight multi-lane roads: an agent made for one can be tested on the others.
_MOTORWAYS = {"highway_env", "merge_env", "exit_env"}

_DRIVER_CONSTANTS = {
    driver: {name: value for name, value in vars(driver).items() if name.isupper()}
    for driver in vars(behavior).values()
    if isinstance(driver, type) and issubclass(driver, behavior.IDMVehicle)
}


def road_ids() -> list[str]:
    return [key for key, spec in gymnasium.registry.items() if str(spec.entry_point).startswith("highway_env.")]


def _spec(road_id: str) -> EnvSpec:
    # An id such as "module:Name" would make gymnasium import that module, so only known ids get through.
    if road_id not in road_ids():
        raise RoadworthyError(f'highway-env has no road "{road_id}". {suggestion(road_id, road_ids())}')
    return gymnasium.registry[road_id]


def default_settings(road_id: str) -> dict[str, Any]:
    road_class: Any = load_env_creator(str(_spec(road_id).entry_point))
    return dict(road_class.default_config())


def kind_of_road(road_id: str) -> str:
    """Roads of one kind pose one task, whatever their version or size."""
    module = str(_spec(road_id).entry_point).split(":")[0].rsplit(".", 1)[-1]
    return "motorway" if module in _MOTORWAYS else module


def restore_driver_constants() -> None:
    """Undo what intersection roads do to the classes of highway-env's drivers, for the whole process."""
    for driver, constants in _DRIVER_CONSTANTS.items():
        for name in [name for name in vars(driver) if name.isupper() and name not in constants]:
            delattr(driver, name)
        for name, value in constants.items():
            setattr(driver, name, value)


def make_env(road_id: str, settings: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    restore_driver_constants()
    return gymnasium.make(_spec(road_id), config=settings, disable_env_checker=True)
