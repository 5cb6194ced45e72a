"""What the user's code changes in highway-env takes effect, and nothing remembered hides it."""

import pytest
from highway_env.vehicle.behavior import IDMVehicle

from roadworthy.simulation.roads.catalogue import make_env
from roadworthy.simulation.roads.class_constants import describe_changes
from tests.projects import SPEED_LIMIT

IMPORTS = """
import gymnasium
from highway_env.envs import HighwayEnvFast
from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.controller import ControlledVehicle
"""
FEW = ("-D", "episodes=2", "-D", "agents=always-brake")
WATCHED = SPEED_LIMIT + "    And the gap ahead is above 1 m"


def figures(outcome):
    (row,) = outcome.rows
    return row["mean_speed"], row["thens"][1]["margins"][0]["margin"]


def test_an_intersection_leaves_nothing_behind():
    make_env("intersection-v0", {}).reset(seed=0)
    assert (IDMVehicle.DISTANCE_WANTED, describe_changes()) == (10, ())


@pytest.mark.parametrize("file", ["mine.py", "steps/mine.py"])
@pytest.mark.parametrize(
    "change",
    ["IDMVehicle.TIME_WANTED = 4", "ControlledVehicle.KP_A = 0.2", "IDMVehicle.acceleration = lambda *_, **__: -1.0"],
)
def test_a_change_takes_effect_although_the_cross_check_passed_before(project, file, change):
    before = figures(project.run(WATCHED, *FEW))
    project.write(file, IMPORTS + change)
    outcome = project.run(WATCHED, *FEW, "-D", "workers=2", *(("-D", "code=mine.py") if file == "mine.py" else ()))
    assert outcome.rows[0]["engine"] == "highway-env"
    assert change.split()[0] in outcome.rows[0]["scope"]
    assert figures(outcome) != pytest.approx(before)


def test_a_constant_that_an_environment_sets_as_it_is_made_lasts_for_it_alone(project):
    road = """
class Timid(HighwayEnvFast):
    def __init__(self, config=None, render_mode=None):
        IDMVehicle.TIME_WANTED = 4
        super().__init__(config, render_mode)
gymnasium.register("timid-v0", Timid)
"""
    project.write("timid.py", IMPORTS + road)
    project.write("constant.py", IMPORTS + "IDMVehicle.TIME_WANTED = 4")
    expected = figures(project.run(WATCHED, *FEW, "-D", "code=constant.py"))
    assert figures(project.run(WATCHED, *FEW, "-D", "code=timid.py", "-D", "road=timid-v0")) == expected
    assert project.run(WATCHED, *FEW, "-D", "code=timid.py").rows[0]["engine"] == "compiled"
