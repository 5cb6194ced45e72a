"""An agent sees the test's road at the scale that it was trained with.

highway-env takes some of an observation's options from the road: the range of y from the number of lanes, and
the scale of a picture from the road's own drawing.
"""

from typing import Any

from highway_env.road.lane import AbstractLane
from highway_env.vehicle.kinematics import Vehicle

from roadworthy.simulation.roads.road import Road

_TABLES = ("Kinematics", "ExitObservation")
_PICTURE = ("scaling", "centering_position")


def as_trained(observation: dict[str, Any], trained_on: Road, tested_on: Road) -> dict[str, Any]:
    """With those options stated, where the two roads differ in them."""
    options = dict(observation)
    if nested := options.get("observation_configs"):
        if isinstance(nested, dict):
            nested = {key: as_trained(inner, trained_on, tested_on) for key, inner in nested.items()}
        else:
            nested = [as_trained(inner, trained_on, tested_on) for inner in nested]
        options["observation_configs"] = nested
    if options["type"] == "GrayscaleObservation":
        for name in _PICTURE:
            if not options.get(name) and trained_on.config[name] != tested_on.config[name]:
                options[name] = trained_on.config[name]
    lanes = trained_on.survey.lanes_at_start
    by_lanes = options["type"] in _TABLES and options.get("normalize", True) and not options.get("features_range")
    if by_lanes and (lanes != tested_on.survey.lanes_at_start or "lanes_count" in tested_on.space.names):
        speed = Vehicle.MAX_SPEED
        extents = {"x": 5 * speed, "y": AbstractLane.DEFAULT_WIDTH * lanes, "vx": 2 * speed, "vy": 2 * speed}
        options["features_range"] = {name: [-extent, extent] for name, extent in extents.items()}
    return options
