"""Elementary functions as plain arithmetic, accurate to about 1e-15.

The C library's versions are calls, and a call keeps a loop from using vector instructions.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from roadworthy.core.jit import formula, series

_LN2 = math.log(2)
_RIGHT_ANGLE, _RIGHT_ANGLE_REST = math.pi / 2, math.cos(math.pi / 2)  # the second is what the first lacks
_SIXTEENTH_TURN_TANGENT = math.tan(math.pi / 8)
_MANTISSA_BITS = 52
_HALF_STEP = 1 << (_MANTISSA_BITS - 1)
_EXPONENT_BIAS = 1023
# A whole number added to this stands in the low bits of the sum. That converts between floats and
# integers without the instruction for it, which only AVX-512 has for vectors.
_SHIFTER = 1.5 * 2.0**_MANTISSA_BITS
_SHIFTER_BITS = int(np.float64(_SHIFTER).view(np.int64))


def _shortened(taylor: list[float], low: float, high: float, count: int) -> tuple[float, ...]:
    """`count` coefficients, from the lowest power up, that do the work of a long Taylor series on one interval."""
    in_chebyshev = Polynomial(taylor).convert(kind=Chebyshev, domain=[low, high])
    return tuple(map(float, in_chebyshev.truncate(count).convert(kind=Polynomial).coef))


# Each is what is left of the function after its first term, so that it is exact at zero.
_SINE = _shortened([(-1) ** n / math.factorial(2 * n + 1) for n in range(1, 12)], 0, (math.pi / 4) ** 2, 6)
_COSINE = _shortened([(-1) ** n / math.factorial(2 * n) for n in range(1, 12)], 0, (math.pi / 4) ** 2, 8)
_ARCTANGENT = _shortened([(-1) ** n / (2 * n + 1) for n in range(1, 41)], 0, math.tan(math.pi / 8) ** 2, 12)
_ARCSINE = _shortened([math.comb(2 * n, n) / 4**n / (2 * n + 1) for n in range(1, 61)], 0, 0.5, 20)
_AREA_TANGENT = _shortened([1 / (2 * n + 1) for n in range(1, 16)], 0, 0.2**2, 8)
_EXPONENTIAL = _shortened([1 / math.factorial(n) for n in range(1, 20)], -_LN2 / 2, _LN2 / 2, 12)


@series
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """The even and the odd powers apart, which halves the chain of steps that must wait for each other."""
    square, even, odd = x * x, coefficients[-2], coefficients[-1]
    for pair in range(len(coefficients) // 2 - 2, -1, -1):
        even, odd = even * square + coefficients[2 * pair], odd * square + coefficients[2 * pair + 1]
    return even + odd * x


@formula
def _bits(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@formula
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@series
def sin_cos(angle: float) -> tuple[float, float]:
    quarters = np.rint(angle * (2 / math.pi))
    rest = angle - quarters * _RIGHT_ANGLE - quarters * _RIGHT_ANGLE_REST
    square, quadrant = rest * rest, _bits(quarters + _SHIFTER)
    sin, cos = rest + rest * square * _polynomial(square, _SINE), 1 + square * _polynomial(square, _COSINE)
    sin, cos = (cos if quadrant & 1 else sin), (-sin if quadrant & 1 else cos)
    return (-sin if quadrant & 2 else sin), (-cos if quadrant & 2 else cos)


@series
def arctangent(y: float, x: float) -> float:
    """The direction of (x, y), from -pi to pi."""
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y), 1e-300)
    turned = small > _SIXTEENTH_TURN_TANGENT * large
    ratio = (small - large if turned else small) / (small + large if turned else large)
    angle = ratio + ratio * (ratio * ratio) * _polynomial(ratio * ratio, _ARCTANGENT)
    angle = angle + math.pi / 4 if turned else angle
    angle = _RIGHT_ANGLE - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@series
def arcsine(x: float) -> float:
    """For |x| up to the sine of 45 degrees."""
    return x + x * (x * x) * _polynomial(x * x, _ARCSINE)


@series
def log_ratio(a: float, b: float) -> float:
    """log(a / b) for positive, normal numbers, with a single division."""
    # The bits of a float, read as an integer, are nearly its logarithm.
    shift = (_bits(a) - _bits(b) + _HALF_STEP) & -(2 * _HALF_STEP)
    twos = _from_bits(_SHIFTER_BITS + (shift >> _MANTISSA_BITS)) - _SHIFTER
    scaled = _from_bits(_bits(b) + shift)  # b times 2 ** twos, which is within a factor of 1.5 of a
    ratio = (a - scaled) / (a + scaled)
    return float(twos * _LN2 + 2 * (ratio + ratio * (ratio * ratio) * _polynomial(ratio * ratio, _AREA_TANGENT)))


@series
def exponential(x: float) -> float:
    """For |x| below 700."""
    twos = np.rint(x * (1 / _LN2))
    rest = x - twos * _LN2
    scale = _from_bits((_bits(twos + _SHIFTER) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return float(scale * (1 + rest * _polynomial(rest, _EXPONENTIAL)))


@formula
def clip(x: float, low: float, high: float) -> float:
    raised = low if x < low else x
    return high if raised > high else raised


@formula
def rescaled(x: float, low: float, high: float) -> float:
    """0 at `low` and 1 at `high`."""
    return (x - low) / (high - low)


@formula
def not_zero(x: float) -> float:
    """Keep a divisor at least 0.01 away from zero, as highway-env does."""
    return x if abs(x) > 0.01 else (0.01 if x >= 0 else -0.01)


@formula
def wrap_angle(angle: float) -> float:
    """Into [-pi, pi). Adding and taking away pi rounds tiny angles to zero, here as in highway-env."""
    shifted = angle + math.pi
    return float(shifted - 2 * math.pi * np.floor(shifted * (0.5 / math.pi)) - math.pi)
