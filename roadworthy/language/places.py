"""The grammar of presence, as in "a vehicle is within 100 m ahead in the left lane"."""

from roadworthy.core.constraint import AnyOf, Comparison, Condition, Holds, Relation
from roadworthy.core.trace import Lane, Side
from roadworthy.core.units import Dimension
from roadworthy.language.conjugation import Mood, Tense
from roadworthy.language.words import Phrases, Words
from roadworthy.monitoring.presence import place_name

_DENIED = Phrases(
    {
        **dict.fromkeys(["a vehicle is", "another vehicle is"], False),
        **dict.fromkeys(["no vehicle is", "no other vehicle is"], True),
    }
)
_SIDES = Phrases({side.name: side for side in Side})
_BESIDE = (
    "in an adjacent lane",
    "in the adjacent lane",
    "in the next lane",
    "in a neighbouring lane",
    "on either side",
)
_LANES: Phrases[tuple[Lane, ...]] = Phrases(
    {
        **{f"in the {lane.name} lane": (lane,) for lane in Lane},
        **{f"{on} {lane.name}": (lane,) for lane in (Lane.LEFT, Lane.RIGHT) for on in ("on the", "to the", "on its")},
        **dict.fromkeys(_BESIDE, (Lane.LEFT, Lane.RIGHT)),
        "in its own lane": (Lane.OWN,),
    }
)
_REACHES = {
    "within": Relation.AT_MOST,
    "at most": Relation.AT_MOST,
    "closer than": Relation.BELOW,
    "less than": Relation.BELOW,
}
_RELATIONS = Phrases(_REACHES)


def read_presence(words: Words) -> tuple[Condition, Mood] | None:
    """The side, lane and distance come in any order. No side means either, and a distance alone, all around."""
    start = words.position
    denied = words.look_up(_DENIED)
    side = lane = reach = None
    is_alongside = False
    while denied is not None:
        if side is None and (side := words.look_up(_SIDES)) is not None:
            words.accept("of the agent", "the agent")
        elif reach is None and words.sees_amount(Dimension.LENGTH, *_REACHES):
            reach = (words.look_up(_RELATIONS) or Relation.AT_MOST, *words.amount(Dimension.LENGTH, "a gap"))
            words.accept("of the agent", "to the agent", "from the agent", "away", "away from the agent")
        elif reach is None and words.accept("alongside"):
            reach, is_alongside = (Relation.AT_MOST, 0.0, Dimension.LENGTH.si), True
        elif lane is not None or (lane := words.look_up(_LANES)) is None:
            break
    mood = Mood(Tense.PRESENT, bool(denied))
    if is_alongside:
        lane = lane or (Lane.LEFT, Lane.RIGHT)
    if side is None and lane is None:
        if reach:
            return Comparison("the clearance", *reach), mood
        words.position = start
        return None
    places = [place_name(where, one) for where in lane or [Lane.OWN] for one in Side if side in (None, one)]
    found = [Comparison(f"the gap {place}", *reach) if reach else Holds(f"a vehicle is {place}") for place in places]
    return (found[0] if len(found) == 1 else AnyOf(tuple(found))), mood
