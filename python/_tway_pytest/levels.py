"""The factors of `tway.parametrize` as pytest sees them: arguments, values, marks and ids."""

from __future__ import annotations

import datetime
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from numbers import Number
from reprlib import repr as brief
from typing import Any

import numpy as np
from _pytest.mark.structures import ParameterSet

from _tway_pytest.thinning import MASKING
from tway._base.errors import ModelError
from tway._base.levels import plain, text_of

LONGEST_CONTAINER = 40
# Their text is the same in every process.
_VALUES = (str, bytes, Number, type(None), Enum, range, datetime.date, datetime.timedelta, np.dtype)


class Levels:
    """One factor. Its name is that of an argument, or those of several that move together, with commas."""

    def __init__(self, name: str, levels: Sequence[Any]) -> None:
        self.name, self.arguments = name, arguments_of(name)
        self.sets = [self._parameter_set(level) for level in levels]
        texts = [self._texts(each) for each in self.sets]
        self.labels = distinct([",".join(text) for text in texts])
        # Each level's part of an id.
        self.ids = [
            "-".join(map("{}={}".format, self.arguments, text))
            if len(text) == len(self.arguments) and label == ",".join(text)
            else f"{name}={label}"
            for text, label in zip(texts, self.labels, strict=True)
        ]

    @property
    def masking(self) -> list[int]:
        """The levels under which a row may not show a fault. If all are such, none is worse than another."""
        marked = [at for at, each in enumerate(self.sets) if any(m.name in MASKING for m in each.marks)]
        return marked if len(marked) < len(self.sets) else []

    def _parameter_set(self, level: object) -> ParameterSet:
        if not isinstance(level, ParameterSet):
            values = level if len(self.arguments) > 1 and isinstance(level, (tuple, list)) else [level]
            level = ParameterSet(tuple(values), (), None)
        if len(level.values) != len(self.arguments):
            raise ModelError(
                f"each level of factor {self.name!r} needs one value for each name, "
                f"but one is {brief(level.values)}"
            )
        return level

    @staticmethod
    def _texts(level: ParameterSet) -> list[str]:
        if isinstance(level.id, str):
            return [level.id]
        return [type(value).__name__ if (text := _text(value)) is None else text for value in level.values]


def arguments_of(name: str) -> list[str]:
    return [part.strip() for part in name.split(",") if part.strip()]


def bare(level: Any) -> Any:
    """A level without its `pytest.param`, as constraints see it."""
    if not isinstance(level, ParameterSet):
        return level
    return level.values[0] if len(level.values) == 1 else tuple(level.values)


def distinct(texts: Iterable[str]) -> list[str]:
    """Number the repeats of a text. Its first use stays as it is."""
    result = list(texts)
    taken, uses = set(result), dict.fromkeys(result, 0)
    for at, text in enumerate(result):
        uses[text] += 1
        if uses[text] > 1:
            while f"{text}#{uses[text]}" in taken:
                uses[text] += 1
            result[at] = f"{text}#{uses[text]}"
            taken.add(result[at])
    return result


def _text(value: Any, depth: int = 0) -> str | None:
    """None where the object's own text might hold an address or a hash order."""
    value = plain(value)
    if isinstance(value, _VALUES) or (callable(value) and isinstance(getattr(value, "__name__", None), str)):
        return text_of(value)
    if not isinstance(value, (tuple, list, set, frozenset, dict)) or depth > 2 or len(value) > 20:
        return None
    members: Collection[Any] = value.items() if isinstance(value, dict) else value
    parts = [part for member in members if (part := _text(member, depth + 1)) is not None]
    text = f"({','.join(parts if isinstance(value, (tuple, list)) else sorted(parts))})"
    return text if len(parts) == len(value) and len(text) <= LONGEST_CONTAINER else None
