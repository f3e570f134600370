"""The cases of a test as rows of levels.

A factor is one `parametrize` call or parametrised fixture, however many names it sets.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from _tway_pytest.decorated import Decoration


class Grid:
    """The cases of one test, as pytest made them. It must be taken before pytest renumbers their levels."""

    def __init__(self, test: str, calls: Sequence[Any], decorations: Sequence[Decoration]) -> None:
        self.test, self.calls, self.decorations = test, calls, decorations
        self._names = list(calls[0].indices)
        self._indices: list[tuple[int, ...]] = [tuple(call.indices.values()) for call in calls]
        # If the test was thinned, the strength that each of its running cases was chosen for.
        self.strengths: dict[int, int] = {}

    @cached_property
    def factors(self) -> dict[tuple[str, ...], tuple[int, ...]]:
        """The names of each factor, and its level in every case. Empty if a plugin made the cases uneven."""
        if any(list(call.indices) != self._names for call in self.calls):
            return {}
        together: dict[tuple[int, ...], list[str]] = {}
        for name, column in zip(self._names, zip(*self._indices, strict=True), strict=True):
            together.setdefault(column, []).append(name)
        return {tuple(names): column for column, names in together.items()}

    @property
    def has_combinations(self) -> bool:
        return len(self.factors) > (0 if self.decorations else 1)

    def plot(self, case: int) -> tuple[int, ...]:
        """The case's whole plot in each decoration that has hard factors."""
        return tuple(each.plots[self._row(each, case)] for each in self.decorations if each.hard)

    def describe(self, case: int) -> dict[str, Any]:
        """What the summary needs to know of a case, in plain types that pytest-xdist can send."""
        return {
            "test": self.test,
            "strength": self.strengths.get(case),
            "row": [column[case] for column in self.factors.values() if column is not self._constant],
            "levels": dict(self._levels(case)),
            "hard": [name for each in self.decorations for name in each.hard],
            "plot": list(self.plot(case)),
        }

    @cached_property
    def _constant(self) -> tuple[int, ...] | None:
        return next((column for column in self.factors.values() if not any(column)), None)

    def _row(self, decoration: Decoration, case: int) -> int:
        return self._indices[case][self._names.index(decoration.arguments[0])]

    def _levels(self, case: int) -> Iterator[tuple[str, str]]:
        for each in self.decorations:
            yield from each.labels(self._row(each, case))
        for name, column, labels in self._plain_factors:
            yield name, labels[column[case]]

    @cached_property
    def _plain_factors(self) -> list[tuple[str, tuple[int, ...], dict[int, str]]]:
        decorated = {name for each in self.decorations for name in each.arguments}
        return [
            (",".join(names), column, self._labels(at, column))
            for at, (names, column) in enumerate(self.factors.items())
            if column is not self._constant and decorated.isdisjoint(names)
        ]

    def _labels(self, at: int, column: Sequence[int]) -> dict[int, str]:
        """pytest's own id for each level of a factor."""
        ids = {level: self.calls[case]._idlist for level, case in _firsts(column).items()}
        if all(len(parts) == len(self.factors) for parts in ids.values()):
            return {level: parts[at] for level, parts in ids.items()}
        # Hidden ids and factors of one level shift the parts. The factor's is one that changes with it.
        for parts in zip(*(call._idlist for call in self.calls), strict=False):
            if len(set(zip(column, parts, strict=True))) == len(ids) == len(set(parts)):
                return dict(zip(column, parts, strict=True))
        return {level: f"#{level + 1}" for level in ids}


def _firsts(column: Sequence[int]) -> dict[int, int]:
    """The first case with each level."""
    return dict(zip(reversed(column), range(len(column) - 1, -1, -1), strict=True))
