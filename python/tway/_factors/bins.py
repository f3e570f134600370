"""Ranges of numbers as levels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base.checks import integer, ordered
from tway._base.errors import ModelError


@dataclass(frozen=True)
class Bin:
    """The numbers from `low` up to `high`, which only the last bin of a factor holds."""

    # Pickles name the class by its public path, which never moves.
    __module__ = "tway"

    low: float
    high: float
    is_last: bool = False

    def __repr__(self) -> str:
        end = "]" if self.is_last and math.isfinite(self.high) else ")"
        return f"{'[' if math.isfinite(self.low) else '('}{_text(self.low)}, {_text(self.high)}{end}"


def _text(edge: float) -> str:
    return repr(edge).removesuffix(".0")


def is_number(value: object) -> bool:
    return isinstance(value, (Real, Decimal)) and not isinstance(value, bool)


def locate(bins: Any, numbers: NDArray[np.float64]) -> NDArray[np.intp]:
    """The index of each number's bin, or -1 if it has none. The bins must be in rising order."""
    found = np.searchsorted([each.low for each in bins], numbers, side="right") - 1
    # A bin that holds its upper edge ends at the next number.
    ends = [math.nextafter(each.high, math.inf) if each.is_last else each.high for each in bins]
    is_inside = (numbers < np.array(ends)[found]) | ((numbers == math.inf) & (ends[-1] == math.inf))
    return np.where(is_inside, found, -1)


def bins_for(given: object, numbers: NDArray[np.float64], name: str) -> list[Bin]:
    """`given` is a count of bins of equal width over the numbers, or their edges."""
    place = f"the bins of {name!r}"
    if is_number(given):
        edges = _even_edges(numbers[np.isfinite(numbers)], integer(given, place, 1, _core.MAX_LEVELS))
    else:
        listed = list(ordered(given, place, "edges"))
        edges = [float(edge) for edge in listed if is_number(edge)]
        if len(edges) < max(len(listed), 2) or not all(low < high for low, high in pairwise(edges)):
            raise ModelError(f"{place} must be a count, or two or more rising numbers, not {brief(given)}")
    bins = [Bin(low, high, high == edges[-1]) for low, high in pairwise(edges)]
    if len(outside := numbers[locate(bins, numbers) < 0]):
        raise ModelError(
            f"column {name!r} holds {_text(float(outside[0]))}, which is outside its bins. "
            "An edge of -inf or inf leaves that end open."
        )
    return bins


def _even_edges(numbers: NDArray[np.float64], count: int) -> list[float]:
    """Rounded to a hundredth of the width or better. The ends are open, so that later data fits too."""
    low, high = (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.0, 0.0)
    if not (width := high / count - low / count):
        return [-math.inf, math.inf]
    digits = 2 - math.floor(math.log10(width))
    inner = {round(low * (1 - at / count) + high * (at / count), digits) + 0.0 for at in range(1, count)}
    return [-math.inf, *sorted(inner), math.inf]
