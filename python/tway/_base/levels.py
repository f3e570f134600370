"""Any Python object as a level: its equality, its text and its place in a set."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np

_NAN = object()


class Absent(Enum):
    """The type of `ABSENT`. An enum's member stays the same object in every process."""

    ABSENT = "ABSENT"

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "ABSENT"

    __str__ = __repr__

    def __reduce_ex__(self, protocol: object) -> Any:
        return "ABSENT"


# Pickles name it by its public path, which never moves.
Absent.__module__ = "tway"
ABSENT = Absent.ABSENT


def plain(value: object) -> object:
    """A numpy scalar counts as its Python type."""
    return value.item() if isinstance(value, (np.number, np.bool_, np.character)) else value


def is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value


def is_missing(value: object) -> bool:
    """Whether it is one of the ways in which a data frame has no value."""
    pandas = sys.modules.get("pandas")
    nulls = None, getattr(pandas, "NA", None), getattr(pandas, "NaT", None)
    return any(value is null for null in nulls) or is_nan(plain(value))


def equality_key(value: object) -> object:
    """Equal for equal values, and for any two NaNs."""
    value = plain(value)
    return _NAN if is_nan(value) else value


def equal(a: object, b: object) -> bool:
    """Objects such as arrays and data frames answer == with something that has no truth value."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    try:
        answer = a == b
    except (TypeError, ValueError):
        return False
    return isinstance(answer, (bool, np.bool_)) and bool(answer)


def is_string(level: object) -> bool:
    return isinstance(level, str) and not isinstance(level, Enum)


def text_of(level: object) -> str:
    """What files and text constraints call a level. It holds no address, so every process agrees on it."""
    if is_string(level):
        return str(level)
    if isinstance(level, Enum):
        return str(level.name)
    if callable(level) and isinstance(name := getattr(level, "__name__", None), str):
        return name
    return re.sub(r" at 0x[0-9a-fA-F]+", "", str(level))


def in_fixed_order(levels: Iterable[object]) -> list[object]:
    """Sort the members of a set, or raise TypeError if they have no order that every process agrees on."""
    return sorted(levels, key=_sort_key)


def _sort_key(level: object) -> tuple[Any, ...]:
    level = plain(level)
    if isinstance(level, Enum):
        return "enum", type(level).__qualname__, str(level.name)
    if isinstance(level, tuple):
        return "tuple", [_sort_key(part) for part in level]
    if level is None or is_nan(level):
        return (str(level),)
    if isinstance(level, (int, float)):
        return "number", level
    if isinstance(level, (str, bytes)):
        return type(level).__name__, level
    raise TypeError(f"values of type {type(level).__name__} have no fixed order")
