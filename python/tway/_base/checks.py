"""Checks of arguments, whose errors name the argument and the value."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from reprlib import repr as brief
from typing import Any

import numpy as np


def integer(value: object, name: str, least: int = 0, most: int = sys.maxsize) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise TypeError(f"{name} must be an integer, not {brief(value)}")
    if not least <= int(value) <= most:
        limit = f"at least {least}" if most >= sys.maxsize and value < least else f"from {least} to {most}"
        raise ValueError(f"{name} must be {limit}, not {value}")
    return int(value)


def amount(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    if value < 0 or not value <= sys.float_info.max:
        raise ValueError(f"{name} must be a finite number, 0 or more, not {brief(value)}")
    return float(value)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def choice(value: object, name: str, options: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in options:
        kind = ValueError if isinstance(value, str) else TypeError
        raise kind(f"{name} must be {' or '.join(map(repr, options))}, not {brief(value)}")
    return value


def ordered(value: object, name: str, of: str) -> Iterable[Any]:
    """Refuse strings and dicts, which iterate by accident, and sets, whose order differs between runs."""
    if isinstance(value, (str, bytes, Mapping, set, frozenset)) or not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list of {of}, not {brief(value)}")
    return value


def members(value: object, name: str, of: str) -> Iterable[Any]:
    """As `ordered`, where the order means nothing, so a set will do."""
    return value if isinstance(value, (set, frozenset)) else ordered(value, name, of)


def check_unmasked(value: object, name: str) -> None:
    """Converting a masked array would bring back the values under its mask."""
    # Only a subclass can be one, and numpy.ma is slow to import.
    if isinstance(value, np.ndarray) and type(value) is not np.ndarray and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked cells. Fill them first.")
