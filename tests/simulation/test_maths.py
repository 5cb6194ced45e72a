import numba
import numpy as np
import pytest

from roadworthy.simulation.compiled import maths
from roadworthy.simulation.physics.clearance import clearance

RNG = np.random.default_rng(0)


def applied(function, values):
    return np.array(numba.njit(lambda values: [function(value) for value in values])(values))


@pytest.mark.parametrize(
    ("ours", "theirs", "values"),
    [
        (maths.arcsine, np.arcsin, RNG.uniform(-(0.5**0.5), 0.5**0.5, 5000)),
        (maths.exponential, np.exp, RNG.uniform(-10, 10, 5000)),
    ],
)
def test_series_match_the_c_library(ours, theirs, values):
    np.testing.assert_allclose(applied(ours, values), theirs(values), rtol=2e-15)


def test_the_logarithm_of_a_ratio_matches():
    a, b = np.exp(RNG.uniform(-69, 5, 5000)), RNG.uniform(0.01, 30, 5000)
    a[:2500] = b[:2500] * RNG.uniform(0.5, 2, 2500)
    ours = numba.njit(lambda a, b: [maths.log_ratio(a[n], b[n]) for n in range(len(a))])(a, b)
    np.testing.assert_allclose(ours, np.log(a / b), rtol=1e-15, atol=5e-16)


def test_sine_and_cosine_match_over_several_turns():
    angles = RNG.uniform(-20, 20, 5000)
    np.testing.assert_allclose(applied(maths.sin_cos, angles).T, [np.sin(angles), np.cos(angles)], rtol=0, atol=3e-15)


def test_the_cosine_of_a_right_angle_is_right_to_its_last_digits():
    angles = np.pi / 2 * np.array([1, -1, 3]) + np.array([0, 4e-16, 0])
    np.testing.assert_allclose(applied(maths.sin_cos, angles)[:, 1], np.cos(angles), rtol=1e-12)


def test_the_direction_of_a_point_matches():
    y, x = RNG.normal(size=(2, 5000)) * np.exp(RNG.uniform(-5, 5, (2, 5000)))
    ours = numba.njit(lambda y, x: [maths.arctangent(y[n], x[n]) for n in range(len(x))])(y, x)
    np.testing.assert_allclose(ours, np.arctan2(y, x), rtol=0, atol=1e-15)


def test_a_straight_heading_is_exact():
    assert applied(maths.sin_cos, np.zeros(1)).tolist() == [[0.0, 1.0]]


@pytest.mark.parametrize(
    ("dx", "dy", "heading", "expected"),
    [(12, 0, 0, 7), (0, 4, 0, 2), (-8, 6, 0, 5), (10, 0, np.pi / 2, 6.5), (3, 1, 0, 0)],
)
def test_the_clearance_between_two_bodies(dx, dy, heading, expected):
    assert clearance(dx, dy, 1, 0, np.cos(heading), np.sin(heading)) == pytest.approx(expected)
