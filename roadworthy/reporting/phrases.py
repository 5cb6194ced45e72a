"""The vocabulary as tables, for `roadworthy phrases` and for the page in the docs."""

from typing import NamedTuple

from roadworthy.core.units import UNIT_SPELLINGS, Dimension
from roadworthy.language.conditions import EVERY_DECISION, RELATION_SPELLINGS
from roadworthy.language.setup import SETUP_STEPS
from roadworthy.language.wording.synonyms import NAMES
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_NEIGHBOURS = (
    'A quantity with "ahead" in its name also exists with "behind", and with "in the left lane", "in the right '
    'lane" or "in the target lane" after either. "ahead" can be left out.'
)
_CONNECTIVES = {
    "A and B, A or B, not A, (A or B) and C": "in any clause; a line starting with And also joins",
    "Q has been below 1 s for 2 s": "it held on every tick of the last 2 s",
    "Q drops below V, Q rises above V": "in a Given or When, the event of crossing V; in a Then, a comparison",
    "the vehicle ahead brakes at 6 m/s² or more": 'an event with a size; also "the agent brakes" and "accelerates"',
    "there is a vehicle within 100 m ahead": 'a limit on that gap; also "no vehicle", "behind", and with a lane',
    "Q is never below 1 s for more than 3 s": "no unbroken stretch is longer",
    "a vehicle has cut in in the last 3 s": "it held on some tick of the last 3 s",
}
_THEN_ENDINGS = {
    "for 3 s": "it must hold on every tick of the window",
    "within 3 s": "it must hold on some tick of the window",
    "within 3 s and then for 2 s": "it must start to hold in the window, and go on for 2 s",
    "until B": "it must hold on every tick before B does",
    "unless B": "a tick on which B holds counts as satisfied",
    "while B": "the same as unless not B",
    "at most 2 times in 10 s": 'a count of choices or events in any such stretch; also "per episode"',
    "in at most 0.1% of episodes": "a tolerance, after what must not happen",
    "after the first 3 s": "earlier decisions are excused, unless a collision follows",
    "in at least 99.9% of episodes": "a tolerance on violating episodes over triggered ones",
    "in at least 99.9% of all episodes": "the same over all episodes",
    "99% of the time": "a tolerance on the share of the judged time in violation",
    "except once per 1,000 km": 'a tolerance on separate violations; also "except 3 times per 10 hours"',
}


class Section(NamedTuple):
    title: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]
    note: str = ""


def sections(vocabulary: Vocabulary) -> list[Section]:
    def facts(kind: Kind) -> list[tuple[str, ...]]:
        return [(fact.name, fact.meaning) for fact in vocabulary.facts.values() if fact.kind is kind and fact.meaning]

    measured, said = ("phrase", "unit", "meaning"), ("phrase", "meaning")
    quantities = [term for term in vocabulary.quantities.values() if term.meaning]
    comparisons: list[tuple[str, ...]] = [
        (f"is {spellings[0]} V", ", ".join(spellings[1:])) for spellings in RELATION_SPELLINGS.values()
    ]
    return [
        Section("Quantities", measured, [(q.name, q.dimension.si.symbol, q.meaning) for q in quantities], _NEIGHBOURS),
        Section(
            "Comparisons",
            ("phrase", "also"),
            [*comparisons, ("is between V and V", ""), ("is equal to V", "exactly"), ("exceeds V", "does not exceed")],
            'V is a number with a unit, or a quantity of the same kind: "the speed limit", "the speed limit minus '
            '15 m/s", "2 times the RSS safe distance".',
        ),
        Section("States", said, facts(Kind.STATE), 'Deny one with "is not", or with "no vehicle".'),
        Section(
            "Choices", said, [(EVERY_DECISION, "every decision"), *facts(Kind.CHOICE)], 'Deny one with "does not".'
        ),
        Section("Events", said, facts(Kind.EVENT), 'Deny one with "does not", "never" or "no vehicle".'),
        Section("Joining and looking back", said, list(_CONNECTIVES.items())),
        Section("Endings of a Then", said, list(_THEN_ENDINGS.items())),
        Section(
            "Averages",
            measured,
            [(term.name, term.dimension.si.symbol, term.meaning) for term in vocabulary.averages.values()],
            "Only in a Then, in a scenario without a situation.",
        ),
        Section("Other words", ("phrase", "also"), [(name, ", ".join(others)) for name, others in NAMES.items()]),
        Section("Set-up steps", ("Given", "meaning"), list(SETUP_STEPS.items())),
        Section(
            "Parameters",
            ("name", "default", "meaning"),
            [
                (term.name, term.dimension.si.show(term.default), term.meaning)
                for term in vocabulary.parameters.values()
            ],
        ),
        Section(
            "Units",
            ("kind", "spellings"),
            [
                (dimension.name.lower(), ", ".join(spelled))
                for dimension in Dimension
                if (
                    spelled := [s for unit, all_ in UNIT_SPELLINGS.items() if unit.dimension is dimension for s in all_]
                )
            ],
        ),
    ]


def as_markdown(vocabulary: Vocabulary) -> str:
    lines = ["# Phrases", "", "This page is the output of `roadworthy phrases --markdown`."]
    for title, headings, rows, note in sections(vocabulary):
        lines += ["", f"## {title}", "", *([note, ""] if note else [])]
        lines += [f"| {' | '.join(row)} |" for row in [headings, ("---",) * len(headings), *rows]]
    return "\n".join(lines) + "\n"
