import numba
import numpy as np
import pytest

from roadworthy.simulation.compiled import maths

RNG = np.random.default_rng(0)


def applied(function, values):
    return np.array(numba.njit(lambda values: [function(value) for value in values])(values))


@pytest.mark.parametrize(
    ("ours", "theirs", "values"),
    [
        (maths.arcsine, np.arcsin, RNG.uniform(-(0.5**0.5), 0.5**0.5, 5000)),
        (maths.logarithm, np.log, np.exp(RNG.uniform(-69, 9, 5000))),
        (maths.exponential, np.exp, RNG.uniform(-10, 10, 5000)),
    ],
)
def test_series_match_the_c_library(ours, theirs, values):
    np.testing.assert_allclose(applied(ours, values), theirs(values), rtol=2e-15)


def test_sine_and_cosine_match_over_several_turns():
    angles = RNG.uniform(-20, 20, 5000)
    np.testing.assert_allclose(applied(maths.sin_cos, angles).T, [np.sin(angles), np.cos(angles)], rtol=0, atol=3e-15)


def test_a_straight_heading_is_exact():
    assert applied(maths.sin_cos, np.zeros(1)).tolist() == [[0.0, 1.0]]
