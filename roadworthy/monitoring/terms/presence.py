"""Whether there is a vehicle in some place around the agent."""

from functools import partial

from roadworthy.core.trace import Lane, Side
from roadworthy.monitoring.terms.quantities import has_company, is_present, place_name
from roadworthy.monitoring.terms.states_and_events import LOOK_AHEAD
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs


def _presence(lane: Lane, side: Side) -> Fact:
    return Fact(
        "a vehicle",
        "be",
        place_name(lane, side),
        Kind.STATE,
        'at any distance; also "behind", and with a lane' if (lane, side) == (Lane.OWN, Side.AHEAD) else "",
        partial(is_present, lane=lane, side=side),
        needs=Needs.LANES | Needs.SIDE_LANES if lane in (Lane.LEFT, Lane.RIGHT) else Needs.LANES,
        valid=has_company,
        quotes=(f"the gap {place_name(lane, side)}",),
    )


PRESENCE = (
    *(_presence(lane, side) for lane in Lane for side in Side),
    Fact(
        "the agent",
        "be",
        "following a vehicle",
        Kind.STATE,
        "there is one ahead in its lane, within the look-ahead distance",
        lambda s: s.trace.ahead().gap <= s[LOOK_AHEAD],
        needs=Needs.LANES,
        valid=is_present,
        parameters=(LOOK_AHEAD,),
        quotes=("the gap ahead",),
    ),
)
