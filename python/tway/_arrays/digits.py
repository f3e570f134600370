"""How closely two implementations agree."""

from __future__ import annotations

import sys
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tway._base.checks import check_unmasked


def matching_digits(actual: ArrayLike, expected: ArrayLike) -> NDArray[np.int64]:
    """Count the significant digits that agree, element by element, from 0 to 15.

    `d` digits agree if the error is at most ``10**-d`` times `expected`, or at most ``10**-d`` where
    `expected` is zero. NaN agrees with NaN, and an infinity with itself, in all digits, and with anything
    else in none. Two scalars give a scalar.
    """
    found, wanted = _numbers(actual, "actual"), _numbers(expected, "expected")
    # Broadcasting a column against a row would compare every result with every other.
    if found.shape != wanted.shape and found.ndim and wanted.ndim:
        raise ValueError(f"actual has the shape {found.shape}, but expected has the shape {wanted.shape}")
    with np.errstate(all="ignore"):
        error = np.abs(found - wanted) / np.where(wanted == 0, 1, np.abs(wanted))
        # As floats, 1.01 and 1 differ by a little over 0.01. That rounding must not cost a digit.
        digits = np.floor(-np.log10(np.maximum(error - sys.float_info.epsilon, 0)))
    digits = np.where(np.isnan(digits), 0, np.clip(digits, 0, sys.float_info.dig))
    same = (found == wanted) | (np.isnan(found) & np.isnan(wanted))
    return np.where(same, sys.float_info.dig, digits).astype(np.int64)[()]


def _numbers(given: ArrayLike, name: str) -> NDArray[Any]:
    check_unmasked(given, name)
    try:
        values = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} must be an array of numbers, but its rows differ in length") from None
    if values.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold integers or floats, not {brief(given)}")
    return values.astype(np.result_type(values, np.float64))
