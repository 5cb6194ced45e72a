import importlib
import pkgutil
import sys

import highway_env.vehicle
import numpy as np
import pytest
from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.kinematics import Vehicle

from roadworthy.agents.baselines import Constant
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.driving import drive
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.drivers import SHIPPED_DRIVERS
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from tests.projects import FULL_LENGTH

FULL_DRIVERS = [path for path, driver in SHIPPED_DRIVERS.items() if issubclass(driver, IDMVehicle)]


def test_no_vehicle_class_of_highway_env_is_left_out():
    modules = pkgutil.walk_packages(highway_env.vehicle.__path__, "highway_env.vehicle.")
    members = [member for module in modules for member in vars(importlib.import_module(module.name)).values()]
    assert {one for one in members if isinstance(one, type) and issubclass(one, Vehicle)} == {*SHIPPED_DRIVERS.values()}


@pytest.mark.parametrize("driver", FULL_DRIVERS)
@pytest.mark.parametrize("road_id", ["highway-fast-v0", "roundabout-v0"])
def test_every_driver_drives(road_id, driver):
    road = make_road(road_id, check_settings(road_id, {"other_vehicles_type": driver, "duration": 2}))
    assert drive(ReferenceEngine(road), Constant(np.array(1)), np.arange(1)).decisions[0] == 2


def test_a_plain_vehicle_runs_where_the_road_can_use_one():
    settings = {"other_vehicles_type": "highway_env.vehicle.kinematics.Vehicle"}
    road = make_road("merge-v0", check_settings("merge-v0", settings))
    assert drive(ReferenceEngine(road), Constant(np.array(1)), np.arange(1)).decisions[0] > 0
    with pytest.raises(RoadworthyError, match="highway-env cannot run highway-v0"):
        make_road("highway-v0", check_settings("highway-v0", settings))


def test_a_driver_from_outside_the_usual_module_runs_in_a_feature(project):
    driver = "highway_env.vehicle.uncertainty.estimation.MultipleModelVehicle"
    table = f"| setting | value |\n| other_vehicles_type | {driver} |\n| duration | 1 |"
    feature = FULL_LENGTH.replace("When", f'Given the road "intersection-v0"\nAnd the road settings:\n{table}\nWhen')
    assert project.run(feature, "-D", "episodes=2").verdicts == ["passed"]


@pytest.mark.parametrize("path", ["this.Driver", "highway_env.vehicle.objects.Obstacle", "IDMVehicle", None])
def test_anything_else_is_refused_without_an_import(path):
    with pytest.raises(RoadworthyError, match="must be a driver of highway-env"):
        check_settings("highway-v0", {"other_vehicles_type": path})
    assert "this" not in sys.modules
