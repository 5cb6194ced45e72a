"""The grammar of the steps and the table that stage a situation."""

from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, ARMS, COLUMNS, MAX_ACTORS, RAMP, Actor, Behaviour, Turn
from roadworthy.core.units import Dimension
from roadworthy.language.ranges import read_ends
from roadworthy.language.setup_text import setup_words
from roadworthy.language.words import UNITS, Phrases, Words

Table = list[tuple[int, list[str]]]  # the rows with their line numbers, headings first

TOP_SPEED = 40.0  # m/s, highway-env's
BEHAVIOURS = (
    '"drives normally", "holds speed", "stands still", "brakes at 6 m/s² after 2 s", "cuts in after 1 s" or '
    '"cuts out to the left after 1 s"'
)

APPROACHES = {arm: arm for arm in ARMS} | dict.fromkeys([RAMP, "on-ramp", "entry ramp", "slip road"], RAMP)
JUNCTIONS = ("junction", "merge", "roundabout", "intersection", "crossing")
TURNS = {
    **{turn.value: turn for turn in Turn},
    **dict.fromkeys(["going straight", "goes straight", "goes straight on"], Turn.STRAIGHT),
    "turns left": Turn.LEFT,
    "turns right": Turn.RIGHT,
}

_APPROACHES, _TURNS = Phrases(APPROACHES), Phrases(TURNS)
_BEHAVIOURS = Phrases(
    {
        **{behaviour.value: behaviour for behaviour in Behaviour},
        **dict.fromkeys(["holds its speed", "keeps its speed"], Behaviour.HOLDS_SPEED),
        **dict.fromkeys(["cuts out", "cuts out left"], Behaviour.CUTS_OUT_LEFT),
        "cuts out right": Behaviour.CUTS_OUT_RIGHT,
    }
)


def read_start(words: Words) -> Actor:
    """What follows "the agent starts in lane"."""
    lane = read_lanes(words)
    words.expect("at")
    return Actor(AGENT, lane, read_speeds(words))


def read_actors(table: Table | None) -> tuple[Actor, ...]:
    rows = [(line, cells) for line, cells in table or [] if any(cells)]
    headings = [heading.casefold().replace("behavior", "behaviour") for heading in rows[0][1]] if rows else []
    if unknown := next((heading for heading in headings if heading not in COLUMNS), None):
        raise RoadworthyError(f'The traffic has no column "{unknown}". {suggestion(unknown, COLUMNS)}')
    if sorted(headings) != sorted(COLUMNS) or len(rows) < 2:
        raise RoadworthyError(
            f'This step needs a table under it: "| {" | ".join(COLUMNS)} |", and a row for each vehicle.'
        )
    if len(rows) - 1 > MAX_ACTORS:
        raise RoadworthyError(f"The table has more than the limit of {MAX_ACTORS} vehicles.")
    actors: list[Actor] = []
    for line, cells in rows[1:]:
        row = dict(zip(headings, cells, strict=True))
        try:
            actors.append(_actor(row))
        except RoadworthyError as error:
            raise RoadworthyError(f'In line {line}, for "{row["vehicle"]}": {error.message}') from None
        if not row["vehicle"] or row["vehicle"].casefold() in [AGENT, *(one.name.casefold() for one in actors[:-1])]:
            raise RoadworthyError(f'The vehicle in line {line} needs a name of its own, other than "{AGENT}".')
    return tuple(actors)


def _actor(row: dict[str, str]) -> Actor:
    cells = {column: setup_words(row[column]) for column in COLUMNS[1:]}
    cells["lane"].accept("the")
    approach = cells["lane"].look_up(_APPROACHES) or ""
    (behaviour, time, braking), turn = _conduct_and_turn(cells["behaviour"])
    if turn and not approach:
        raise RoadworthyError(f'Only a vehicle on an arm can be {turn}. Put the arm in its lane, as in "west arm".')
    standing = behaviour is Behaviour.STANDS_STILL
    speed = ZERO if standing and cells["speed"].rest in [(), ("0",)] else read_speeds(cells["speed"])
    if standing and speed != ZERO:
        raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
    gap = None if cells["gap"].accept("alongside") else read_stage_span(cells["gap"], Dimension.LENGTH, "the gap")
    if approach:
        cells["gap"].accept(*(f"{word} the {junction}" for word in ("before", "from") for junction in JUNCTIONS))
    lane = ZERO if approach else _read_lane_cell(cells["lane"])
    actor = Actor(row["vehicle"], lane, speed, gap, behaviour, time, braking, approach, turn or Turn.STRAIGHT)
    for column in ("lane", "gap", "behaviour"):
        cells[column].expect_end()
    if not standing:
        cells["speed"].expect_end()
    return actor


def _read_lane_cell(words: Words) -> Span:
    if {"arm", RAMP} & set(words.rest):
        typed = " ".join(words.rest)
        raise RoadworthyError(f'There is no "{typed}". {suggestion(typed, (RAMP, *ARMS))}')
    return read_lanes(words)


def _conduct_and_turn(words: Words) -> tuple[tuple[Behaviour, Span, Span], Turn | None]:
    """In either order. With a turn alone, the vehicle holds its speed."""
    turn = words.look_up(_TURNS)
    if turn and not words.rest:
        return (Behaviour.HOLDS_SPEED, ZERO, ZERO), turn
    if turn:
        words.accept("and")
        return read_conduct(words), turn
    conduct = read_conduct(words)
    if len(words.rest) > 1:
        words.accept("and")
    return conduct, words.look_up(_TURNS)


def read_conduct(words: Words) -> tuple[Behaviour, Span, Span]:
    """The time and the rate may come in either order, since their units tell them apart."""
    behaviour = words.look_up(_BEHAVIOURS)
    if behaviour is None:
        raise RoadworthyError(f"The behaviour must be like {BEHAVIOURS}.")
    found: dict[Dimension, Span] = {}
    while behaviour.timed and words.accept("at", "after", "with", "by"):
        unit = next((UNITS.meanings[(word,)] for word in words.rest if (word,) in UNITS.meanings), None)
        is_rate = behaviour is Behaviour.BRAKES and not (unit and unit.dimension is Dimension.TIME)
        dimension, what = (Dimension.ACCELERATION, "the braking") if is_rate else (Dimension.TIME, "the time")
        if dimension in found:
            raise RoadworthyError(f"{what.capitalize()} is given twice.")
        found[dimension] = read_stage_span(words, dimension, what)
    if behaviour is Behaviour.BRAKES and Dimension.ACCELERATION not in found:
        raise RoadworthyError('Say how hard it brakes, as in "brakes at 6 m/s² after 2 s".')
    if any(span.low < 0 for span in found.values()):
        raise RoadworthyError("The time and the braking cannot be negative.")
    return behaviour, found.get(Dimension.TIME, ZERO), found.get(Dimension.ACCELERATION, ZERO)


def read_lanes(words: Words) -> Span:
    lanes = read_stage_span(words, Dimension.NUMBER, "the lane")
    if lanes.low < 0 or not all(float(end).is_integer() for end in lanes):
        raise RoadworthyError("A lane is a whole number, and 0 is the leftmost.")
    return lanes


def read_speeds(words: Words) -> Span:
    speeds = read_stage_span(words, Dimension.SPEED, "the speed")
    if speeds.low < 0 or speeds.high > TOP_SPEED:
        raise RoadworthyError(f"A speed must be from 0 to {TOP_SPEED:g} m/s.")
    return speeds


def read_stage_span(words: Words, dimension: Dimension, what: str) -> Span:
    """In either order, since "-20 to -60 m" is a natural way to say it."""
    return Span(*sorted(end.value(dimension, what) for end in read_ends(words, what)))
