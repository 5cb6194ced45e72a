"""How each episode of a trace fared against one constraint, by the same judgements as the verdicts."""

from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import Constraint, Requirement
from roadworthy.core.trace import Trace
from roadworthy.monitoring.judging.decisions import episode_margins, find_triggers, judge
from roadworthy.monitoring.judging.windows import MET, VIOLATED
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.accidents import left_the_road
from roadworthy.monitoring.vocabulary import Vocabulary

_NEVER = np.iinfo(np.int64).max
_FAR = 1e3  # the margin of an episode that has none
_LONGEST_WARNING = 20.0  # s


class Scores(NamedTuple):
    """Each is [episode], unless it says otherwise."""

    violated: Flags
    ticks: Ints  # of the first violation
    closeness: Floats  # the less, the nearer to a violation
    triggered: Flags  # Given and When occurred
    judged: Flags  # [episode, Then]: it was met or violated at least once
    collided: Flags
    departed: Flags  # from the road


def score(trace: Trace, constraint: Constraint, vocabulary: Vocabulary, *, crossings: bool = False) -> Scores:
    """Tolerances play no part: a violation is one, however rare."""
    signals = Signals(trace, vocabulary, constraint.parameters)
    triggers = find_triggers(constraint, signals)
    first, margin = np.full(len(trace.seeds), _NEVER), np.full(len(trace.seeds), _FAR)
    judged = []
    for then in (then for then in constraint.thens if isinstance(then, Requirement)):
        judgement = judge(then, triggers, signals)
        judged.append(np.isin(judgement.outcomes, (MET, VIOLATED)).any(axis=1))
        first = np.minimum(first, np.where(judgement.outcomes == VIOLATED, judgement.ticks, _NEVER).min(axis=1))
        for _, margins in signals.margins(then.condition):
            margin = np.minimum(margin, episode_margins(margins, judgement)[0])
    # The margin is flat wherever a scenario is not triggered, or the nearest vehicle is one that passes in the next
    # lane. The least time to collision still slopes there.
    warning = np.minimum(signals["the time to collision ahead"], signals["the time to collision behind"])
    if crossings:
        warning = np.minimum(warning, signals["the time to collision with crossing traffic"])
    closeness = margin + warning.min(axis=1, where=trace.judged, initial=_LONGEST_WARNING)
    by_then = np.array(judged, np.bool_).reshape(len(judged), len(first)).T
    triggered = np.asarray(triggers.opens.any(axis=1))
    return Scores(first < _NEVER, first, closeness, triggered, by_then, trace.collided.copy(), left_the_road(signals))
