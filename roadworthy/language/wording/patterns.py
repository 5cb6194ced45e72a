"""The pieces from which the rules of rewording are made. They match lower-case words with one space between them."""

from collections.abc import Callable, Iterable
from re import Match, escape

from roadworthy.core.units import NUMBER, UNIT_SPELLINGS, Dimension
from roadworthy.language.words import split_words
from roadworthy.monitoring.vocabulary import third_person

# A pattern and its replacement. One that starts with "^" speaks of a whole Then, and is skipped in a Given or When.
Rule = tuple[str, str | Callable[[Match[str]], str]]


def any_of(phrases: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(map(str.casefold, phrases), key=len, reverse=True))})"


def present(verb: str) -> str:
    irregular = {
        "be": "is",
        "have": "has",
        "comply": "complies",
        "apply": "applies",
        "try": "tries",
        "carry": "carries",
    }
    return irregular.get(verb) or third_person(verb)


def doing(verbs: str) -> str:
    """Any of the verbs, as it stands after a subject or after "does not"."""
    return any_of(form for verb in verbs.split() for form in (verb, present(verb)))


def being(denial: str | None) -> str:
    return "is" if not denial else "is never" if denial == "never" else "is not"


def _amount(*dimensions: Dimension) -> str:
    symbols = (escape(*split_words(unit.symbol)) for unit in UNIT_SPELLINGS if unit.dimension in dimensions)
    return rf"{NUMBER} {any_of(symbols)}(?!\S)"


AMOUNT, SPACING = _amount(*Dimension), _amount(Dimension.LENGTH, Dimension.TIME)
LENGTH, TIME = _amount(Dimension.LENGTH), _amount(Dimension.TIME)
SPEED, ACCELERATION = _amount(Dimension.SPEED), _amount(Dimension.ACCELERATION)

UPPER = "at most|less than|below|under"
LOWER = "at least|more than|above|over"
BOUND = f"{UPPER}|{LOWER}"
OPPOSITE = {"at most": "more than", "at least": "less than"}
OPPOSITE |= dict.fromkeys(["less than", "below", "under"], "at least")
OPPOSITE |= dict.fromkeys(["more than", "above", "over"], "at most")

IS = "(?:is|stays|remains)"
DENIAL = "(?:does not|never)"
MAYBE_DENIED = r"(?:(?P<denial>does not|never) )?"
CLAUSE = r"(?:^|(?<=and )|(?<=or )|(?<=unless )|(?<=until )|(?<=while )|(?<=\( ))"
END = r"(?=$| (?:and|or|unless|until|while|\))(?!\S))"
NEIGHBOUR = "the vehicle (?:ahead|behind)"
STATIONARY = "(?:stationary|stopped|standing|parked|stalled|broken-down)"
SIDE_LANE = "in the (?:left|right|target) lane"

MEASURES = (
    "speed|acceleration|deceleration|jerk|lateral|time|headway|gap|distance|ttc|clearance|closing|relative|impact"
)
EXTREMES = "average|mean|maximum|minimum|peak|absolute"
_HEADS = f"{MEASURES}|{EXTREMES}|delta-v|collision|at-fault|number|success|probability|rss"
_MORE = (
    "offset|to|of|the|between|vehicle|ahead|behind|in|left|right|target|lane|rate|collisions|changes|reward|safe|limit"
)
QUANTITY = rf"the (?:{_HEADS})(?: (?:{_HEADS}|{_MORE}))*"

# By the form that ends in -ing.
VERBS = {
    **{
        f"{verb.removesuffix('e')}ing": verb
        for verb in (
            "accelerate", "approach", "arrive", "avoid", "become", "brake", "cause", "change", "choose", "collide",
            "come", "comply", "crash", "decelerate", "depart", "deviate", "drive", "enter", "exceed", "fall", "follow",
            "go", "have", "hold", "increase", "keep", "leave", "maintain", "make", "move", "obey", "overtake", "pass",
            "achieve", "allow", "apply", "complete", "ensure", "use",
            "perform", "reach", "rear-end", "reduce", "remain", "respect", "restore", "return", "reverse", "rise",
            "slow", "stand", "start", "stay", "swerve", "switch", "travel", "undertake", "violate",
        )
    },
    **{f"{verb}{verb[-1]}ing": verb for verb in ("cut", "drop", "get", "hit", "run", "stop", "travel", "begin", "let")},
    "being": "be",
}  # fmt: skip
BARE = any_of({*VERBS.values(), "speed(?= up)"})
FINITE = any_of({*map(present, VERBS.values()), "speeds"})
GERUND = any_of(VERBS)
MODAL = (
    "(?:shall|must|should|will|has to|needs to|ought to|is (?:required|expected|supposed|obliged) to"
    "|(?<!not )(?:have|need) to)"
)
