"""The circumstances of decisions, counted so that a report can say where violations concentrate."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.trace import COMMAND_WORDS, Command, Own
from roadworthy.monitoring.signals import Signals

BINS = 10
_MARGIN_STEPS = 48  # to a factor of e, so that a bin is about 2% wide
_MARGIN_SCALE = 0.05  # below this, bins stop shrinking


class Circumstance(NamedTuple):
    name: str
    labels: tuple[str, ...]


def _ranges(edges: tuple[int, ...], unit: str) -> tuple[str, ...]:
    middle = (f"{low} to {high} {unit}" for low, high in pairwise(edges))
    return (f"below {edges[0]} {unit}", *middle, f"{edges[-1]} {unit} or more")


_SPEEDS = (3, 8, 13, 18, 21, 24, 27, 29, 33)
_GAPS = (5, 10, 15, 20, 30, 50)
CIRCUMSTANCES = (
    Circumstance("speed", _ranges(_SPEEDS, "m/s")),
    Circumstance("lane", (*(f"lane {lane}" for lane in range(BINS - 1)), f"lane {BINS - 1} or more")),
    Circumstance("gap ahead", _ranges(_GAPS, "m")),
    Circumstance("action", COMMAND_WORDS),
)


def circumstances(signals: Signals) -> NDArray[np.uint8]:
    """[circumstance, episode, decision]: its bin, in the state in which the agent decides."""
    trace = signals.trace
    deciding = np.s_[:, : -1 : trace.ticks_per_decision]
    commands = trace.commands
    if commands is None:
        effects = {"changes lane left": Command.LANE_LEFT, "changes lane right": Command.LANE_RIGHT}
        effects |= {"accelerates": Command.FASTER, "brakes": Command.SLOWER}
        done = [signals.fact(f"the agent {effect}")[:, 1 :: trace.ticks_per_decision] for effect in effects]
        commands = np.select(done, list(effects.values()), Command.IDLE)
    speed, gap = np.digitize(trace.speed[deciding], _SPEEDS), np.digitize(trace.ahead().gap[deciding], _GAPS)
    return np.array([speed, np.minimum(trace[Own.LANE][deciding], BINS - 1), gap, commands], np.uint8)


def margin_bins(margins: Floats) -> Counter[int]:
    """Fixed bins, so that counts merge. One of their edges is zero."""
    finite = margins[np.isfinite(margins)] + ROUNDING
    return Counter(np.floor(np.arcsinh(finite / _MARGIN_SCALE) * _MARGIN_STEPS).astype(np.int64).tolist())


def bin_centres(bins: Iterable[int]) -> Floats:
    return np.asarray(np.sinh((np.array(list(bins)) + 0.5) / _MARGIN_STEPS) * _MARGIN_SCALE)
