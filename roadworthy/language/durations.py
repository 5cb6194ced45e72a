"""What a condition says about time: a look back, or a limit on how long it lasts."""

from roadworthy.core.constraint import Condition, Holds, Not, Past
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.conjugation import Mood, Tense
from roadworthy.language.words import Words
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_LONGER = ("for more than", "for longer than", "for over", "longer than")
_NO_LONGER = ("for at most", "for no more than", "for no longer than")


def in_time(words: Words, condition: Condition, mood: Mood, vocabulary: Vocabulary) -> Condition:
    """A denial covers the look back: "has not ... in the last 3 s" is never."""
    denied = Not(condition) if mood.negated else condition
    fact = vocabulary.facts[condition.fact] if isinstance(condition, Holds) else None
    can_last = not (fact and fact.momentary)
    if words.accept("in the last", "within the last", "during the last"):
        condition = Past(condition, words.duration("a look back"), throughout=False)
    elif words.accept("for more than the last"):
        return Past(denied, words.duration("a look back"), throughout=True, longer=True)
    elif can_last and words.sees_amount(Dimension.TIME, *_LONGER, *_NO_LONGER):
        return _stretch(words, condition, mood)
    elif words.accept("for the last") or (mood.tense is Tense.PAST and words.accept("for", "for at least")):
        # "has not changed lane for 3 s" also means never in that time.
        return Past(denied, words.duration("a look back"), throughout=True)
    elif mood.tense is Tense.PAST:
        raise words.unexpected('"for 2 s" or "in the last 2 s" after the past tense')
    elif mood.never and can_last and not (fact and fact.kind is Kind.CHOICE):
        _check_one_reading(words)
    return Not(condition) if mood.negated else condition


def _stretch(words: Words, condition: Condition, mood: Mood) -> Condition:
    start, is_limit = words.position, words.sees(*_NO_LONGER)
    is_past = mood.tense is Tense.PAST
    words.expect(*_LONGER, *_NO_LONGER)
    stretch = Past(condition, words.duration("a duration"), throughout=True, longer=True)
    words.accept("at a time", "in a row", "continuously")
    if not is_past and is_limit != mood.negated:
        return Not(stretch)
    if not (is_limit or mood.negated) and (is_past or words.in_trigger):
        return stretch
    words.position = start
    raise words.unexpected('"for 3 s", or a limit such as "is never below 1 s for more than 3 s"')


def _check_one_reading(words: Words) -> None:
    if words.in_trigger or not words.sees_amount(Dimension.TIME, "for", "for at least"):
        return
    before = " ".join(words.words[: words.position])
    words.expect("for", "for at least")
    after = " ".join(words.rest).replace(" %", "%")
    raise RoadworthyError(
        f'This can be read in two ways. To allow shorter stretches, write "{before} for more than {after}". '
        f'To allow none in that time, write "{before} for the next {after}".'
    )
