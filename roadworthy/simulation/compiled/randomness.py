"""The draws of NumPy's default generator (PCG64), from a state that lives in the scene.

highway-env draws from `np.random.default_rng(seed)`. Handing such an object to compiled code costs more than
placing all the vehicles, and so does making one.
"""

import math

import numpy as np
from numba.np.random import _constants as ziggurat
from numpy.typing import NDArray

from roadworthy.core.jit import formula, routine

State = NDArray[np.uint64]
_HIGH, _LOW, _STEP_HIGH, _STEP_LOW, _HAS_SPARE, _SPARE = range(6)
_FACTOR_HIGH, _FACTOR_LOW = np.uint64(0x2360ED051FC65DA4), np.uint64(0x4385DF649FCCF645)
# The multipliers with which NumPy's SeedSequence hashes a seed into a pool of four words, and draws from that.
_INTO_POOL, _OUT_OF_POOL = (0x43B0D7E5, 0x931E8875), (0x8B51F9DD, 0x58F38DED)
_MIX = (0xCA01F9DD, 0x4973F715)
_POOL = 4
STATE_WORDS = 6 + 3 * _POOL  # with room to work out a seed
_WORD = 0xFFFFFFFF
_LAYER_WIDTHS, _LAYER_HEIGHTS = ziggurat.wi_double, ziggurat.fi_double
_LAYER_CORES, _TAIL = ziggurat.ki_double.astype(np.int64), float(ziggurat.ziggurat_nor_r)
_HALF = np.uint64(32)
_LOW_HALF = np.uint64(0xFFFFFFFF)


@formula
def _high_product(a: np.uint64, b: np.uint64) -> np.uint64:
    """The upper 64 bits of a 128-bit product."""
    middle = (a >> _HALF) * (b & _LOW_HALF) + (((a & _LOW_HALF) * (b & _LOW_HALF)) >> _HALF)
    crossed = (a & _LOW_HALF) * (b >> _HALF) + (middle & _LOW_HALF)
    return (a >> _HALF) * (b >> _HALF) + (middle >> _HALF) + (crossed >> _HALF)


@formula
def _next_64(state: State) -> np.uint64:
    high = state[_HIGH] * _FACTOR_LOW + state[_LOW] * _FACTOR_HIGH + _high_product(state[_LOW], _FACTOR_LOW)
    low = state[_LOW] * _FACTOR_LOW + state[_STEP_LOW]
    high += state[_STEP_HIGH] + np.uint64(low < state[_STEP_LOW])
    state[_HIGH], state[_LOW] = high, low
    mixed, turn = high ^ low, high >> np.uint64(58)
    return np.uint64((mixed >> turn) | (mixed << ((np.uint64(64) - turn) & np.uint64(63))))


@formula
def _hashed(value: int | np.int64, factor: int, step: int) -> tuple[int, int]:
    """A word, and the factor for the next."""
    following = factor * step & _WORD
    product = (value ^ factor) * following & _WORD
    return int(product ^ product >> 16), following


@routine
def seed_generator(state: State, seed: int) -> None:
    """As `np.random.default_rng(seed)` starts."""
    pool, words = state[6 : 6 + _POOL], state[6 + _POOL :]
    factor, step = _INTO_POOL
    for place in range(_POOL):
        pool[place], factor = _hashed(seed >> 32 * place & _WORD if place < 2 else 0, factor, step)
    for source in range(_POOL):
        for target in range(_POOL):
            if source != target:
                word, factor = _hashed(np.int64(pool[source]), factor, step)
                mixed = (_MIX[0] * np.int64(pool[target]) - _MIX[1] * word) & _WORD
                pool[target] = mixed ^ mixed >> 16
    factor, step = _OUT_OF_POOL
    for place in range(len(words)):
        words[place], factor = _hashed(np.int64(pool[place % _POOL]), factor, step)
    start_high, start_low = words[0] | words[1] << _HALF, words[2] | words[3] << _HALF
    step_high, step_low = words[4] | words[5] << _HALF, words[6] | words[7] << _HALF
    state[_STEP_HIGH] = step_high << np.uint64(1) | step_low >> np.uint64(63)
    state[_STEP_LOW] = step_low << np.uint64(1) | np.uint64(1)
    state[_LOW], state[_HAS_SPARE] = state[_STEP_LOW] + start_low, 0
    state[_HIGH] = state[_STEP_HIGH] + start_high + np.uint64(state[_LOW] < start_low)
    _next_64(state)


@routine
def _next_32(state: State) -> np.int64:
    """The halves of each 64-bit draw, the lower one first."""
    if state[_HAS_SPARE]:
        state[_HAS_SPARE] = 0
        return np.int64(state[_SPARE])
    bits = _next_64(state)
    state[_HAS_SPARE], state[_SPARE] = 1, bits >> _HALF
    return np.int64(bits & _LOW_HALF)


@formula
def uniform(state: State, low: float, high: float) -> float:
    return low + (high - low) * (float(_next_64(state) >> np.uint64(11)) * 2.0**-53)


@routine
def normal(state: State) -> float:
    """`Generator.normal()`, by Marsaglia and Tsang's ziggurat of 256 layers."""
    while True:
        bits = np.int64(_next_64(state))
        layer, size = bits & 0xFF, bits >> 9 & 2**52 - 1
        x = float(size * _LAYER_WIDTHS[layer])
        if size < _LAYER_CORES[layer]:
            return -x if bits >> 8 & 1 else x
        if layer == 0:
            return -_tail(state) if size >> 8 & 1 else _tail(state)
        if uniform(state, _LAYER_HEIGHTS[layer], _LAYER_HEIGHTS[layer - 1]) < math.exp(-0.5 * x * x):
            return -x if bits >> 8 & 1 else x


@routine
def _tail(state: State) -> float:
    while True:
        beyond = -math.log1p(-uniform(state, 0.0, 1.0)) / _TAIL
        if -2 * math.log1p(-uniform(state, 0.0, 1.0)) > beyond * beyond:
            return _TAIL + beyond


@routine
def two_of(state: State, count: int) -> tuple[int, int]:
    """`Generator.choice(count, size=2, replace=False)`, by Floyd's method."""
    first, second = choice(state, count - 1), choice(state, count)
    if second == first:
        second = count - 1
    return (first, second) if choice(state, 2) else (second, first)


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
