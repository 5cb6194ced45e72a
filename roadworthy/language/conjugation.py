"""The ways in which a fact can be said: affirmed or denied, of now or of the past."""

from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from roadworthy.language.wording.patterns import present
from roadworthy.monitoring.vocabulary import Fact


class Tense(Enum):
    PRESENT = "present"
    PAST = "past"


class Mood(NamedTuple):
    tense: Tense
    negated: bool = False
    never: bool = False  # the denial is of all time


_PRESENT, _PAST = Tense.PRESENT, Tense.PAST
BEING = {
    **dict.fromkeys(["is", "stays", "remains", "is always"], Mood(_PRESENT)),
    "is not": Mood(_PRESENT, negated=True),
    **dict.fromkeys(["does not stay", "does not remain"], Mood(_PRESENT, negated=True)),
    **dict.fromkeys(["is never", "never stays", "never remains"], Mood(_PRESENT, negated=True, never=True)),
    **dict.fromkeys(["was", "has been", "has stayed", "has remained"], Mood(_PAST)),
    **dict.fromkeys(["was not", "has not been"], Mood(_PAST, negated=True)),
}
_IRREGULAR = {
    "become": ("became", "become"),
    "begin": ("began", "begun"),
    "come": ("came", "come"),
    "drive": ("drove", "driven"),
    "drop": ("dropped", "dropped"),
    "fall": ("fell", "fallen"),
    "get": ("got", "got"),
    "go": ("went", "gone"),
    "hit": ("hit", "hit"),
    "keep": ("kept", "kept"),
    "make": ("made", "made"),
    "overtake": ("overtook", "overtaken"),
    "rise": ("rose", "risen"),
    "do": ("did", "done"),
    "strike": ("struck", "struck"),
    "dip": ("dipped", "dipped"),
    "grow": ("grew", "grown"),
    "shrink": ("shrank", "shrunk"),
    "sink": ("sank", "sunk"),
    "slam": ("slammed", "slammed"),
    "bear": ("bore", "borne"),
    "hold": ("held", "held"),
    "stand": ("stood", "stood"),
    "speed": ("sped", "sped"),
    "undertake": ("undertook", "undertaken"),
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
        present(verb): Mood(_PRESENT),
        f"does not {verb}": Mood(_PRESENT, negated=True),
        f"never {present(verb)}": Mood(_PRESENT, negated=True, never=True),
        **dict.fromkeys([past, f"has {participle}"], Mood(_PAST)),
        **dict.fromkeys([f"did not {verb}", f"has not {participle}"], Mood(_PAST, negated=True)),
    }


def conjugated(*predicates: str) -> dict[str, Mood]:
    """Each is a verb and what follows it, as in "slow down"."""
    split = (predicate.partition(" ") for predicate in predicates)
    return {f"{form} {rest}".strip(): mood for verb, _, rest in split for form, mood in verb_forms(verb).items()}


def sayings(fact: Fact, others: Iterable[str] = ()) -> Iterator[tuple[str, Mood]]:
    """`others` are further predicates that mean the same."""
    anonymous = fact.subject in _SOME_VEHICLE
    for predicate in (*(f"{fact.verb} {rest}" for rest in (fact.rest, *fact.aliases)), *others):
        for said, mood in conjugated(predicate).items():
            for subject in _SOME_VEHICLE if anonymous else [fact.subject]:
                yield f"{subject} {said}", mood
            if anonymous and not mood.negated:
                for subject in _NO_VEHICLE:
                    yield f"{subject} {said}", mood._replace(negated=True)
