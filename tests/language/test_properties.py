"""What holds of every step: it reads back as printed, its synonyms are alike, and none of its words is ignored."""

import math
import random
import re
from collections import Counter
from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Comparison,
    Event,
    Exposure,
    Holds,
    Not,
    Past,
    Relation,
    Repeats,
    Requirement,
    Tolerance,
    all_of,
    any_of,
    literals,
    negation,
)
from roadworthy.core.units import UNIT_SPELLINGS
from roadworthy.language import grammar
from roadworthy.language.grammar import MAX_STEP_CHARACTERS
from roadworthy.language.meanings.demands import Trigger
from roadworthy.language.meanings.staging import Staging
from roadworthy.language.parsing.lexicon import entries, synonyms, verb_forms
from roadworthy.language.parsing.parser import name_of, the_parser
from roadworthy.language.printing.constraints import explain_condition, explain_then
from roadworthy.language.printing.scenarios import reading
from roadworthy.monitoring.terms.goals import GOALS, to_the_end
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.vocabulary import forbids_accidents
from tests.language.test_first_tries import TYPED
from tests.scenes import GRAMMAR, scenario

SECONDS = st.sampled_from([0.5, 2.0, 12.5])
QUANTITIES = list(STANDARD.quantities.values())


@st.composite
def comparisons(draw):
    # A Then's limit on the speed holds in reverse too, so that tree is not the one that is drawn.
    quantity = draw(st.sampled_from([one for one in QUANTITIES if one.name != "the speed"]))
    unit = draw(st.sampled_from([one for one in UNIT_SPELLINGS if one.dimension is quantity.dimension] or [None]))
    unit, relation = unit or quantity.dimension.si, draw(st.sampled_from(Relation))
    limit = Comparison(quantity.name, relation, draw(st.sampled_from([0.25, 3, 120])) * unit.size, unit)
    if draw(st.booleans()):
        return limit
    other = draw(st.sampled_from([one.name for one in QUANTITIES if one.dimension is quantity.dimension]))
    sign, factor = draw(st.sampled_from([-1, 1])), draw(st.sampled_from([0.5, 1.0, 2.0]))
    return replace(limit, value=sign * limit.value, other=other, factor=factor)


FACTS = st.sampled_from([Holds(name) for name in STANDARD.facts if name not in GOALS])
ACTS = st.sampled_from([Holds("the agent brakes"), Holds("the agent changes lane"), Holds("a vehicle cuts in")])
DECELERATION = Comparison(
    "the deceleration", Relation.AT_LEAST, 3.0, STANDARD.quantities["the deceleration"].dimension.si
)
EVENTS = st.one_of(
    comparisons().map(lambda limit: Event(limit, on_entry=True)),
    st.just(Event(DECELERATION)),
    comparisons().map(lambda limit: Event(AllOf((Holds("a vehicle cuts in"), limit)))),
)


def is_sayable(past):
    """That there was no accident on some tick says nothing."""
    return past.throughout or not forbids_accidents(past.condition, STANDARD)


def trees(leaves):
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            inner.map(negation),
            st.lists(inner, min_size=2, max_size=3).map(all_of),
            st.lists(inner, min_size=2, max_size=3).map(any_of),
            st.builds(Past, STATES, SECONDS, st.booleans()).filter(is_sayable),
            st.builds(Past, comparisons(), SECONDS, st.just(True), st.just(True)),
        ),
        max_leaves=4,
    )


STATES = st.deferred(lambda: trees(comparisons() | FACTS))
TOLERANCES = st.one_of(
    st.builds(Tolerance, st.sampled_from(list(Exposure)[:3]), st.sampled_from([0.001, 0.25, 0.75])),
    st.builds(Tolerance, st.sampled_from(list(Exposure)[3:]), st.sampled_from([1e-6, 1 / 20, 1 / 7200])),
)


@st.composite
def requirements(draw):
    stretches = comparisons().filter(lambda one: not STANDARD.quantities[one.quantity].at_impact)
    counts = st.builds(Repeats, ACTS | stretches, st.integers(0, 3), SECONDS | st.just(math.inf)).map(Not)
    required, excuse = draw(STATES | counts), draw(st.none() | STATES)
    window = st.one_of(
        st.fixed_dictionaries({}, optional={"within": SECONDS, "lasting": SECONDS}),
        st.fixed_dictionaries({"until": STATES.filter(lambda one: one != Holds("the episode ends"))}),
        st.just({"at_that_moment": True}),
    )
    then = Requirement(
        AnyOf((required, excuse)) if excuse else required,
        settling=draw(st.sampled_from([0.0, 3.0])),
        tolerance=draw(st.none() | TOLERANCES),
        excuse=excuse,
        **draw(window),
    )
    return to_the_end(then) if not then.has_window and draw(st.booleans()) else then


def rounded(tree):
    return re.sub(r"\d+\.\d+(e-\d+)?|(?<==)\d+\b", lambda number: f"{float(number[0]):.9g}", repr(tree))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(trees(comparisons() | FACTS | EVENTS))
def test_a_random_condition_reads_back_as_printed(condition):
    text = explain_condition(condition, STANDARD)
    assume(len(text) <= MAX_STEP_CHARACTERS)
    assert rounded(GRAMMAR.read(text, "situation")) == rounded(Trigger(condition)), text


@settings(max_examples=400, derandomize=True, deadline=None)
@given(requirements())
def test_a_random_then_reads_back_as_printed(then):
    text = explain_then(then, STANDARD)
    assume(len(text) <= MAX_STEP_CHARACTERS)
    assume((then.required, then.excuse) != (Not(Holds("the agent collides")), Not(Holds("the agent is changing lane"))))
    (demand,) = GRAMMAR.read(text, "then")
    assert rounded(demand.then) == rounded(then), text


def said(typed):
    with mock.patch.object(grammar, "unknown_step", return_value="Unknown"):  # its advice takes most of the time
        understood = scenario(typed)
    return None if understood.problems else reading(understood)


@pytest.mark.parametrize("typed", TYPED[::3])
def test_a_reading_is_its_own_reading(typed):
    assert said("\n".join(said(typed))) == said(typed)


def interchangeable():
    """Groups of phrases. A verb is taken in its plain form."""
    for table in ("words", "quantities", "states", "events"):
        for key, listed in entries()[table].items():
            yield [*([key] if table in ("words", "quantities") else []), *synonyms(listed)]
    for table in ("verbs", "acts"):
        for key, listed in entries()[table].items():
            phrases = [*([key] if table == "verbs" else []), *synonyms(listed)]
            yield phrases
            yield [verb_forms(phrase)[0] for phrase in phrases]


def test_swapping_a_synonym_never_changes_a_tree():
    """Words of several meanings are left out. A swap inside a longer phrase can be refused."""
    draws, groups, swaps = random.Random(0), list(interchangeable()), 0
    senses = Counter(phrase for group in groups for phrase in set(group))
    literals_ = the_parser().literals
    for typed in TYPED:
        options = [
            (found, group)
            for group in groups
            for phrase in group
            if phrase in typed and senses[phrase] == 1 and (phrase == group[0] or phrase not in literals_)
            for found in re.finditer(rf"(?<= ){re.escape(phrase)}(?=[ ;]|$)", typed)
        ]
        for found, group in draws.sample(options, min(3, len(options))):
            other = draws.choice([phrase for phrase in group if senses[phrase] == 1])
            swapped = said(typed[: found.start()] + other + typed[found.end() :])
            assert swapped in (None, said(typed)), (typed, found[0], other)
            swaps += swapped is not None
    assert swaps > 400


def test_every_rule_with_words_of_its_own_has_a_meaning():
    """Or else it passes on one child, so no part of a parse can be dropped."""
    for rule in the_parser().rules:
        if not rule.origin.name.startswith("_") and not hasattr(Staging, name_of(rule)):
            kept = [one for one in rule.expansion if not (one.filter_out if one.is_term else one.name.startswith("_"))]
            assert (len(kept), rule.alias) == (1, None), rule


def test_every_entry_of_the_lexicon_is_of_a_phrase_or_a_fact():
    phrases = the_parser().literals
    assert set(entries()["words"]) <= set(phrases)
    assert all({verb_forms(verb)[0], verb_forms(verb)[3]} & set(phrases) for verb in entries()["verbs"])
    facts = {name.removeprefix("not ") for table in ("acts", "states", "kept", "events") for name in entries()[table]}
    assert facts <= set(STANDARD.facts)


@pytest.mark.parametrize("intruder", ["not", "never", "unless", "behind", "7", "zebra"])
def test_no_word_that_is_added_to_an_accepted_step_is_ignored(intruder):
    draws = random.Random(intruder)
    for typed in draws.sample(TYPED, 60):
        words = typed.split()
        place = draws.choice([place for place in range(1, len(words)) if not words[place - 1].endswith(";")])
        changed = " ".join([*words[:place], intruder, *words[place:]])
        is_repeated = intruder == "behind" and re.search("behind|follow|rear|tailgat|lead", typed)
        assert is_repeated or said(changed) != said(typed), changed


def test_no_number_of_an_accepted_step_is_ignored():
    for typed in TYPED:
        for number in re.finditer(r"(?<= )\d+(?=[ %;]|$)", typed):
            changed = f"{typed[: number.start()]}{int(number[0]) + 1}{typed[number.end() :]}"
            assert said(changed) != said(typed), changed


def test_a_denial_never_leaves_a_tree_as_it_was():
    for name in STANDARD.facts:
        denied = GRAMMAR.read(explain_condition(Not(Holds(name)), STANDARD), "situation").condition
        assert list(literals(denied)) == [(Holds(name), True)]


@pytest.mark.parametrize(
    "part",
    [
        "the gap is above 5 m and ",
        "the ego brakes or ",
        "not ",
        "(",
        "a vehicle ahead ",
        "no crash and ",
        "if we brake ",
    ],
)
@pytest.mark.parametrize("keyword", ["Given", "Then"])
def test_a_step_at_the_limit_of_length_is_read_or_refused_for_another_reason(keyword, part):
    text = part * (980 // len(part)) + "the agent brakes"
    understood = scenario(f"{keyword} {text}; Then the agent brakes")
    assert all("longer than" not in problem.message for problem in understood.problems)
    assert "longer than 1,000" in scenario(f"{keyword} {text + ' and so on' * 5}").problems[0].message


def test_shuffled_steps_are_read_or_refused_without_a_crash():
    draws = random.Random(0)
    steps = [step.split()[1:] for line in TYPED for step in line.split("; ")]
    for _ in range(120):
        first, second = draws.sample(steps, 2)
        words = first[: draws.randrange(1, len(first) + 1)] + second[draws.randrange(len(second)) :]
        understood = scenario(f"{draws.choice(['Given', 'When', 'Then'])} {' '.join(words)}; Then the agent stops")
        assert understood.problems or reading(understood)
