"""The roads that are compiled."""

from roadworthy.simulation.compiled.roads.exit import EXIT
from roadworthy.simulation.compiled.roads.highway import HIGHWAY
from roadworthy.simulation.compiled.roads.intersection import INTERSECTION
from roadworthy.simulation.compiled.roads.merge import GENERIC_MERGE, MERGE
from roadworthy.simulation.compiled.roads.racetrack import RACETRACK
from roadworthy.simulation.compiled.roads.roundabout import GENERIC_ROUNDABOUT, ROUNDABOUT
from roadworthy.simulation.compiled.roads.two_way import TWO_WAY
from roadworthy.simulation.compiled.roads.u_turn import U_TURN

RULES = {  # by the id of a road, without its version
    "highway": HIGHWAY,
    "highway-fast": HIGHWAY,
    "merge": MERGE,
    "merge-generic": GENERIC_MERGE,
    "roundabout": ROUNDABOUT,
    "roundabout-generic": GENERIC_ROUNDABOUT,
    "intersection": INTERSECTION,
    "racetrack": RACETRACK,
    "racetrack-large": RACETRACK,
    "racetrack-oval": RACETRACK,
    "exit": EXIT,
    "two-way": TWO_WAY,
    "u-turn": U_TURN,
}
