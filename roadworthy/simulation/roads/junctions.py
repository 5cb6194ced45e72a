"""The ramps and arms on which a vehicle can be staged, and where it leaves."""

from itertools import pairwise
from typing import Any, NamedTuple

from roadworthy.core.stage import ARMS, RAMP, Turn


class Junction(NamedTuple):
    approaches: dict[str, tuple[str, ...]]  # the nodes along each, up to the junction
    exits: tuple[str, ...]  # the nodes to which routes lead; those of the arms first, in their order


class Approach(NamedTuple):
    name: str
    lanes: tuple[tuple[int, float], ...]  # the place of each in highway-env's list, and its length in m

    @property
    def length(self) -> float:
        return sum(length for _, length in self.lanes)


MERGE = Junction({RAMP: ("j", "k", "b")}, ("d",))
ROUNDABOUT = Junction(
    {arm: (f"{arm[0]}er", f"{arm[0]}es", f"{arm[0]}e") for arm in ARMS}, (*(f"{arm[0]}xr" for arm in ARMS), "nxs")
)
INTERSECTION = Junction(
    {arm: (f"o{place}", f"ir{place}") for place, arm in enumerate(ARMS)}, tuple(f"o{place}" for place in range(4))
)
_ARMS_ON = {Turn.LEFT: 1, Turn.STRAIGHT: 2, Turn.RIGHT: 3}


def junction_of(network: Any) -> Junction | None:
    """The one whose nodes highway-env's network has."""
    segments = {index[:2] for index in network.lanes_dict()}
    for junction in (MERGE, ROUNDABOUT, INTERSECTION):
        if all(segments.issuperset(_segments(nodes)) for nodes in junction.approaches.values()):
            return junction
    return None


def approaches_of(network: Any) -> tuple[Approach, ...]:
    junction, lanes = junction_of(network), network.lanes_dict()
    places = {index[:2]: (place, float(lanes[index].length)) for place, index in enumerate(lanes)}
    approaches = junction.approaches.items() if junction else ()
    return tuple(Approach(name, tuple(places[one] for one in _segments(nodes))) for name, nodes in approaches)


def exit_after(approach: str, turn: Turn) -> int:
    """Its place among the junction's exits."""
    return (ARMS.index(approach) + _ARMS_ON[turn]) % len(ARMS) if approach in ARMS else 0


def _segments(nodes: tuple[str, ...]) -> list[tuple[str, str]]:
    return list(pairwise(nodes))
