"""The classes that highway-env ships for other vehicles, all loaded, and mended where they could not drive at all."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from highway_env.vehicle import behavior, controller, dynamics, kinematics
from highway_env.vehicle.uncertainty import estimation, prediction

Method = Callable[[Any], None]

SHIPPED_DRIVERS = {
    f"{driver.__module__}.{driver.__name__}": driver
    for module in (behavior, controller, dynamics, kinematics, estimation, prediction)
    for driver in vars(module).values()
    if isinstance(driver, type) and issubclass(driver, kinematics.Vehicle)
}

# These drivers keep a log for estimators of their parameters. Each mend changes only what would raise an exception.


def _from_an_empty_log(method: Method) -> Method:
    """As traffic, an IntervalVehicle is given None for its log, and fails on its first step."""

    def mended(driver: Any) -> None:
        if driver.data is None:
            driver.data = {}
        method(driver)

    return mended


def _on_existing_lanes(method: Method) -> Method:
    """A MultipleModelVehicle fails where a route that it might take names a lane that the road lacks."""

    def mended(driver: Any) -> None:
        with suppress(IndexError):
            method(driver)

    return mended


_interval, _multiple = prediction.IntervalVehicle, estimation.MultipleModelVehicle
_interval.collect_data = _from_an_empty_log(_interval.collect_data)
_multiple.collect_data = _on_existing_lanes(_multiple.collect_data)
_multiple.update_possible_routes = _on_existing_lanes(_multiple.update_possible_routes)
