"""Elementary functions as plain arithmetic, accurate to about 1e-15.

The C library's versions are calls, and a call keeps a loop from using vector instructions.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from roadworthy.jit import formula, series

_LN2 = math.log(2)
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
# A whole number added to this stands in the low bits of the sum. That converts between floats and
# integers without the instruction for it, which only AVX-512 has for vectors.
_SHIFTER = 1.5 * 2.0**_MANTISSA_BITS
_SHIFTER_BITS = int(np.float64(_SHIFTER).view(np.int64))

# Coefficients from the lowest power up, an even number of each.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(12))
_EXPONENTIAL = tuple(1 / math.factorial(n) for n in range(14))
_AREA_TANGENT = tuple(1 / (2 * n + 1) for n in range(10))


def _arcsine_coefficients() -> tuple[float, ...]:
    """For (asin(x) - x) / x³ as a polynomial in x² up to 1/2, shortened from 60 Taylor terms to 18."""
    taylor = Polynomial([math.comb(2 * n, n) / 4**n / (2 * n + 1) for n in range(1, 61)])
    return tuple(taylor.convert(kind=Chebyshev, domain=[0, 0.5]).truncate(18).convert(kind=Polynomial).coef)


_ARCSINE = _arcsine_coefficients()


@series
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """Horner's rule on the even and the odd powers side by side, which halves the chain of dependent steps."""
    square = x * x
    last = len(coefficients) - 2
    even, odd = coefficients[last], coefficients[last + 1]
    for pair in range(last // 2):
        even = even * square + coefficients[last - 2 * pair - 2]
        odd = odd * square + coefficients[last - 2 * pair - 1]
    return even + odd * x


@formula
def _bits(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@formula
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@series
def sin_cos(angle: float) -> tuple[float, float]:
    half_turns = np.rint(angle * (1 / math.pi))
    rest = angle - half_turns * math.pi
    sign = 1.0 - 2.0 * (half_turns - 2.0 * np.floor(half_turns * 0.5))
    return sign * rest * _polynomial(rest * rest, _SINE), sign * _polynomial(rest * rest, _COSINE)


@series
def arcsine(x: float) -> float:
    """For |x| up to the sine of 45 degrees."""
    return x + x * (x * x) * _polynomial(x * x, _ARCSINE)


@series
def logarithm(x: float) -> float:
    """For positive, normal x."""
    twos = (_bits(x) - _SQRT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = _from_bits(_bits(x) - (twos << _MANTISSA_BITS))  # between the square roots of 1/2 and 2
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return (_from_bits(_SHIFTER_BITS + twos) - _SHIFTER) * _LN2 + 2.0 * ratio * _polynomial(
        ratio * ratio, _AREA_TANGENT
    )


@series
def exponential(x: float) -> float:
    """For |x| below 700."""
    twos = np.rint(x * (1 / _LN2))
    scale = _from_bits((_bits(twos + _SHIFTER) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return scale * _polynomial(x - twos * _LN2, _EXPONENTIAL)


@formula
def clip(x: float, low: float, high: float) -> float:
    raised = low if x < low else x
    return high if raised > high else raised


@formula
def not_zero(x: float) -> float:
    """Keep a divisor at least 0.01 away from zero, as highway-env does."""
    return x if abs(x) > 0.01 else (0.01 if x >= 0 else -0.01)


@formula
def wrap_angle(angle: float) -> float:
    """Into [-pi, pi). Adding and taking away pi rounds tiny angles to zero, here as in highway-env."""
    shifted = angle + math.pi
    return float(shifted - 2 * math.pi * np.floor(shifted * (0.5 / math.pi)) - math.pi)
