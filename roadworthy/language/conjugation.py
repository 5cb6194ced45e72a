"""The ways in which a fact can be said: affirmed or denied, of now or of the past."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from roadworthy.monitoring.vocabulary import Fact, third_person


class Tense(Enum):
    PRESENT = "present"
    PAST = "past"


class Mood(NamedTuple):
    tense: Tense
    negated: bool = False


_PRESENT, _PAST = Tense.PRESENT, Tense.PAST
BEING = {
    **dict.fromkeys(["is", "stays", "remains", "is always"], Mood(_PRESENT)),
    "is not": Mood(_PRESENT, negated=True),
    "is never": Mood(_PRESENT, negated=True),
    **dict.fromkeys(["was", "has been"], Mood(_PAST)),
    **dict.fromkeys(["was not", "has not been"], Mood(_PAST, negated=True)),
}
_IRREGULAR = {
    "choose": ("chose", "chosen"),
    "cut": ("cut", "cut"),
    "leave": ("left", "left"),
    "run": ("ran", "run"),
    "stop": ("stopped", "stopped"),
}
_SOME_VEHICLE = ("a vehicle", "another vehicle")
_NO_VEHICLE = ("no vehicle", "no other vehicle")


def verb_forms(verb: str) -> dict[str, Mood]:
    if verb == "be":
        return BEING
    past, participle = _IRREGULAR.get(verb, (f"{verb.removesuffix('e')}ed",) * 2)
    return {
        third_person(verb): Mood(_PRESENT),
        f"does not {verb}": Mood(_PRESENT, negated=True),
        f"never {third_person(verb)}": Mood(_PRESENT, negated=True),
        **dict.fromkeys([past, f"has {participle}"], Mood(_PAST)),
        **dict.fromkeys([f"did not {verb}", f"has not {participle}"], Mood(_PAST, negated=True)),
    }


def sayings(fact: Fact) -> Iterator[tuple[str, Mood]]:
    anonymous = fact.subject in _SOME_VEHICLE
    for rest in (fact.rest, *fact.aliases):
        for verb, mood in verb_forms(fact.verb).items():
            for subject in _SOME_VEHICLE if anonymous else [fact.subject]:
                yield f"{subject} {verb} {rest}".strip(), mood
            if anonymous and not mood.negated:
                for subject in _NO_VEHICLE:
                    yield f"{subject} {verb} {rest}".strip(), mood._replace(negated=True)
