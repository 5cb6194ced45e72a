"""The action of a ContinuousAction or a DiscreteAction that comes nearest to an acceleration and a steering angle."""

import numpy as np
from highway_env.envs.common.action import ContinuousAction

from roadworthy.core.arrays import Floats
from roadworthy.core.policy import Actions
from roadworthy.simulation.roads.road import Road

_USUAL_LEVELS = 3  # on each axis of a DiscreteAction


def axes_of(road: Road) -> tuple[bool, bool]:
    """Whether the agent has the pedals, and the wheel."""
    options = road.config["action"]
    return options.get("longitudinal", True), options.get("lateral", True)


def nearest_actions(road: Road, acceleration: Floats, steering: Floats) -> Actions:
    """Both are [episode], in m/s² and in rad to the right."""
    options = road.config["action"]
    wanted = (
        np.interp(acceleration, options.get("acceleration_range") or ContinuousAction.ACCELERATION_RANGE, (-1, 1)),
        np.interp(steering, options.get("steering_range") or ContinuousAction.STEERING_RANGE, (-1, 1)),
    )
    axes = np.array([axis for axis, present in zip(wanted, axes_of(road), strict=True) if present])
    if options["type"] == "ContinuousAction":
        return axes.T.astype(np.float32)
    levels = options.get("actions_per_axis", _USUAL_LEVELS)
    places = np.rint((axes + 1) / 2 * (levels - 1)).astype(np.int64)
    return np.asarray(np.ravel_multi_index(tuple(places), (levels,) * len(axes)))
