from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tway import matching_digits

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("actual", "expected", "digits"),
    [
        (3.14159, 3.14160, 5),
        (3.14159e-200, 3.14160e-200, 5),
        (0.99999, 1.00001, 4),
        (1.01, 1, 2),
        (1.011, 1, 1),
        (0.1 + 0.2, 0.3, 15),
        (np.float32(0.1), 0.1, 7),
        (1 + 1.0001j, 1 + 1j, 4),
        (np.uint8(99), np.uint8(100), 2),
        (-1, 1, 0),
        (1e308, -1e308, 0),
        (0.0, -0.0, 15),
        (2e-9, 0, 8),
        (0, 2e-9, 0),
        (nan, nan, 15),
        (nan, 1, 0),
        (1, nan, 0),
        (inf, inf, 15),
        (-inf, inf, 0),
        (1e308, inf, 0),
        (inf, 0, 0),
    ],
)
def test_digits_are_defined_for_every_number(actual, expected, digits):
    assert matching_digits(actual, expected) == digits


@given(st.floats(1e-100, 1e100), st.floats(1e-13, 0.1))
def test_digits_bound_the_exact_relative_error(expected, slip):
    actual = expected * (1 + slip)
    error = abs(Fraction(actual) / Fraction(expected) - 1)
    digits = int(matching_digits(actual, expected))
    assert 10.0 ** -(digits + 1) < error <= 10.0**-digits + 1e-15


def test_arrays_are_compared_element_by_element():
    assert matching_digits([[1, 1.5], [1.002, nan]], 1).tolist() == [[15, 0], [2, 0]]
    assert matching_digits([], []).shape == (0,)
    assert isinstance(matching_digits(1, 1), np.int64)


@pytest.mark.parametrize(
    ("actual", "error", "message"),
    [
        ([[1], [2]], ValueError, r"actual has the shape \(2, 1\), but expected has the shape \(2,\)"),
        ([[1], [2, 3]], ValueError, "differ in length"),
        (["1", "2"], TypeError, "actual must hold integers or floats"),
        ([1, None], TypeError, "actual must hold integers or floats"),
    ],
)
def test_bad_input_is_refused(actual, error, message):
    with pytest.raises(error, match=message):
        matching_digits(actual, [1, 2])
