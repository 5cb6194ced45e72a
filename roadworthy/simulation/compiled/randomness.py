"""The draws of NumPy's default generator (PCG64), from a state that lives in the scene.

highway-env draws from `np.random.default_rng(seed)`. Handing such an object to compiled code costs more than
placing all the vehicles, so NumPy only supplies the starting state.
"""

import numpy as np
from numpy.typing import NDArray

from roadworthy.arrays import Ints
from roadworthy.jit import formula, routine

State = NDArray[np.uint64]
_HIGH, _LOW, _STEP_HIGH, _STEP_LOW, _HAS_SPARE, _SPARE = range(6)
_FACTOR_HIGH, _FACTOR_LOW = np.uint64(0x2360ED051FC65DA4), np.uint64(0x4385DF649FCCF645)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)


def starting_states(seeds: Ints) -> State:
    states = (np.random.PCG64(seed).state["state"] for seed in seeds.tolist())
    return np.array([(*divmod(s["state"], 2**64), *divmod(s["inc"], 2**64), 0, 0) for s in states], np.uint64)


@formula
def _high_product(a: np.uint64, b: np.uint64) -> np.uint64:
    """The upper 64 bits of a 128-bit product."""
    middle = (a >> _HALF) * (b & _LOW_HALF) + (((a & _LOW_HALF) * (b & _LOW_HALF)) >> _HALF)
    crossed = (a & _LOW_HALF) * (b >> _HALF) + (middle & _LOW_HALF)
    return (a >> _HALF) * (b >> _HALF) + (middle >> _HALF) + (crossed >> _HALF)


@routine
def _next_64(state: State) -> np.uint64:
    high = state[_HIGH] * _FACTOR_LOW + state[_LOW] * _FACTOR_HIGH + _high_product(state[_LOW], _FACTOR_LOW)
    low = state[_LOW] * _FACTOR_LOW + state[_STEP_LOW]
    high += state[_STEP_HIGH] + np.uint64(low < state[_STEP_LOW])
    state[_HIGH], state[_LOW] = high, low
    mixed, turn = high ^ low, high >> np.uint64(58)
    return np.uint64((mixed >> turn) | (mixed << ((np.uint64(64) - turn) & np.uint64(63))))


@routine
def _next_32(state: State) -> np.int64:
    """The halves of each 64-bit draw, the lower one first."""
    if state[_HAS_SPARE]:
        state[_HAS_SPARE] = 0
        return np.int64(state[_SPARE])
    bits = _next_64(state)
    state[_HAS_SPARE], state[_SPARE] = 1, bits >> _HALF
    return np.int64(bits & _LOW_HALF)


@routine
def uniform(state: State, low: float, high: float) -> float:
    return low + (high - low) * (float(_next_64(state) >> np.uint64(11)) * 2.0**-53)


@routine
def choice(state: State, count: int) -> int:
    """`Generator.choice(count)`, by Lemire's method. Choosing from one draws nothing."""
    if count == 1:
        return 0
    while True:
        product = _next_32(state) * count
        if product & 0xFFFFFFFF >= 2**32 % count:
            return int(product >> 32)


@routine
def shuffle_partner(state: State, row: int) -> int:
    """The row, from 0 to `row`, with which `Generator.shuffle` swaps `row`."""
    mask = 1
    while mask < row:
        mask = 2 * mask + 1
    while True:
        partner = _next_32(state) & mask
        if partner <= row:
            return int(partner)
