"""The vocabulary as tables, for `roadworthy phrases` and for the page in the docs."""

import re
from typing import NamedTuple

from roadworthy.core.units import UNIT_SPELLINGS, Dimension
from roadworthy.language.parsing.lexicon import entries
from roadworthy.language.printing.constraints import EVERY_DECISION
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_NEIGHBOURS = (
    'A quantity with "ahead" in its name also exists with "behind", and with "in the left lane", "in the right '
    'lane" or "in the target lane" after either. "ahead" can be left out in the agent\'s own lane, if the scenario '
    "speaks of no vehicle elsewhere."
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
    "for 3 s": 'it must hold on every tick of the window; also "for the next 3 s"',
    "within 3 s": "it must hold on some tick of the window",
    "within 3 s and then for 2 s": "it must start to hold in the window, and go on for 2 s",
    "at some time within 3 s": 'the same as "within", also after a denial',
    "during that decision": "it must hold on every tick that is left of the decision that triggers it",
    "at that moment": "it must hold on the tick of the event, or on the first tick of the decision",
    "until the episode ends": "it must hold on every tick from the trigger on",
    "until B": "it must hold on every tick before B does",
    "unless B": "a tick on which B holds counts as satisfied",
    "while B": "the same as unless not B",
    "at most 2 times in any 10 s": 'a count of choices or events in any such stretch; also "per episode"',
    "in at most 0.1% of episodes": "a tolerance, after what must not happen",
    "after the first 3 s": "earlier decisions are excused, unless a collision follows",
    "in at least 99.9% of episodes": "a tolerance on violating episodes over triggered ones",
    "in at least 99.9% of all episodes": "the same over all episodes",
    "99% of the time": "a tolerance on the share of the judged time in violation; excused time is left out",
    "overall": "after an average: over the whole run, and not also in each cell of the ranges",
    "except once per 1,000 km": 'a tolerance on separate violations; also "except 3 times per 10 hours"',
}
SETUP_STEPS = {
    'the agent "models/my-agent.zip"': "this agent only; a folder, glob or baseline name also does",
    'the road "highway-fast-v0"': "this road, whatever the command line says",
    'the shield "guard.py:keep_back"': "this function of your own shields the agents that are named with +shield",
    "500 episodes": "at least this many",
    "the road settings:": "highway-env's settings, in a table with the columns `setting` and `value`",
    "3 lanes": "the setting `lanes_count`",
    "a three-lane motorway with 20 other vehicles": "several settings in one sentence",
    "each episode lasts 30 s": "the setting `duration`",
    "20 other vehicles": "the setting `vehicles_count`",
    "a traffic density of 1.5": "the setting `vehicles_density`",
    "the agent starts in lane 1 at 25 m/s": 'stages a situation; any number can be a range, such as "20 to 30 m/s"',
    "the traffic:": "its vehicles, in a table with the columns `vehicle`, `lane`, `gap`, `speed` and `behaviour`",
    "the agent is driving at 100 km/h": "a start, in lane 1 unless it names a lane",
    "a stationary vehicle 150 m ahead in the agent's lane": "stages a vehicle; several such steps add up",
    "a vehicle 20 m ahead in the left lane at 80 km/h cuts in after 1 s": "left and right are seen from the agent",
    "a vehicle on the ramp 60 m before the junction at 20 m/s cuts in after 2 s": "stages a vehicle on a merge",
    "a vehicle from the left 30 m before the junction at 8 m/s turning left": "on a roundabout or an intersection; "
    'also "from the right", "oncoming" or "on the west arm"',
    "the agent starts at 8 m/s": "at a junction, it starts where the road puts it",
    "random traffic as well": "keeps the random traffic, beyond the staged vehicles",
    "no other traffic": "leaves the agent alone on the road",
    "near means 20 m": "sets the near distance",
    "the RSS response time is 0.5 s": "sets a parameter",
    "2 to 5 lanes": "a range, from which each episode draws; sizes of faults and other numbers can be ranges too",
    "traffic behind the agent as well": "random traffic starts behind the agent too",
    "a position error of 0.5 m, growing by 1 m per 100 m, persisting for 0.5 s": "Gaussian, on other vehicles",
    "a speed error of 0.5 m/s": "the same for their speeds; growth and persistence are optional in both",
    "a sensor range of 80 m": "what is beyond is not seen",
    "vehicles hide those behind them": "what is hidden is not seen",
    "vehicles are missed 5% of the time, for 1 s on average": "for each vehicle, in runs if a time is given",
    "the vehicle ahead is missed for 1 s after 2 s": "one scripted dropout",
    "a ghost vehicle appears once per 60 s, for 1 s": "seen, and not there",
    "a perception delay of 300 ms": "the agent gets the observation of that long ago",
    "an actuator delay of 200 ms": "a command takes effect that much later",
    "2% of commands are lost": "a lost command is IDLE; a continuous one repeats the last",
    "the road friction is 0.4": "no vehicle accelerates, brakes or turns at more than that many g",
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
        (f"is {words} V", _listed(entries()["words"][words]))
        for words in ("below", "less than", "above", "more than", "at least", "at most")
    ]
    other_words: list[tuple[str, ...]] = [
        (name, _listed(others))
        for table in ("quantities", "acts", "states", "events", "verbs", "words")
        for name, others in entries()[table].items()
        if others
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
        Section(
            "Other words",
            ("phrase", "also"),
            other_words,
            "Any one of the words in (round/brackets) will do, and those in [square/ones] can be left out.",
        ),
    ]


def _listed(entry: str) -> str:
    """As people read alternatives: "(a|b|)" is "[a/b]", which can be left out."""
    optional = re.sub(r"\(([^()]*)\|\)", r"[\1]", " ".join(entry.split()))
    return optional.replace("|", "/")


def as_markdown(vocabulary: Vocabulary) -> str:
    lines = ["# Phrases", "", "This page is the output of `roadworthy phrases --markdown`."]
    for title, headings, rows, note in sections(vocabulary):
        lines += ["", f"## {title}", "", *([note, ""] if note else [])]
        lines += [f"| {' | '.join(row)} |" for row in [headings, ("---",) * len(headings), *rows]]
    return "\n".join(lines) + "\n"
