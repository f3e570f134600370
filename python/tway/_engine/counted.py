"""Rows with what each adds, in a form that can be merged and does not grow with a long table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._engine.problem import Groups, Indices, Problem

if TYPE_CHECKING:
    from tway._core import _Scope


# Counting more tuples in every chunk would take many times longer than measuring it.
MAX_MERGED_FREQUENCIES = 250_000


class Packed:
    """The core's own copy of some level indices, at two bytes a cell."""

    def __init__(self, core: _core.Table) -> None:
        self.core = core

    @classmethod
    def of(cls, rows: NDArray[np.integer], counts: Sequence[int]) -> Packed:
        return cls(_core.Table(rows, counts))

    def __reduce__(self) -> tuple[object, ...]:
        rows = self.core.array()
        counts = rows.max(axis=0, initial=0) + 1
        return Packed.of, (rows.astype(np.min_scalar_type(-counts.max())), counts.tolist())


@dataclass(frozen=True)
class Scope:
    """The tuples that count: the feasible ones of this strength and these groups, or those in `against`."""

    problem: Problem
    strength: int
    groups: Groups
    against: Packed | None = None

    @property
    def core(self) -> _Scope:
        return self.problem.core, self.strength, self.groups, self.against.core if self.against else None

    def limited_to(self, rows: Packed) -> Scope:
        return replace(self, against=Packed(Counted.of(self, rows).firsts))

    def identity(self) -> dict[str, object]:
        problem = self.problem
        rules = [constraint.formula for constraint in problem.constraints]
        return {
            "model": (list(problem.counts), rules, list(problem.negative), list(problem.absent)),
            "strength": (self.strength, self.groups),
            "against": self.against and self.against.core.array().tobytes(),
        }


@dataclass(frozen=True)
class Counted:
    """`kept` has all the rows, or at least each that is the first to hold some tuple."""

    scope: Scope
    row_count: int
    invalid: Indices
    total: int
    kept: Packed
    # For each kept row: its index among all, and the tuples that it is the first to hold.
    places: Indices
    gains: NDArray[np.uint64]
    # How many of the other rows hold each tuple. None if there are too many tuples.
    dropped: Indices | int | None = 0

    @classmethod
    def of(cls, scope: Scope, rows: Packed) -> Counted:
        total, gains, invalid = rows.core.coverage(scope.core)
        return cls(scope, len(gains), invalid, total, rows, np.arange(len(gains)), gains)

    @property
    def is_whole(self) -> bool:
        return len(self.places) == self.row_count

    @cached_property
    def firsts(self) -> _core.Table:
        """The rows that add something, which cover what all do."""
        return self.kept.core.select(self.gains > 0)

    def compact(self) -> Counted:
        """Swap the rows that add nothing for a count of each tuple, if that takes less room."""
        adds, width = self.gains > 0, len(self.scope.problem.counts)
        if 2 * width * np.count_nonzero(~adds) <= max(8 * min(self.total, MAX_MERGED_FREQUENCIES), 1 << 16):
            return replace(self)
        dropped = None
        if self.dropped is not None and self.total <= MAX_MERGED_FREQUENCIES:
            rest = self.kept.core.select(~adds)
            dropped = self.dropped + rest.frequencies(self.scope.core, range(width))[2]
        return replace(
            self, kept=Packed(self.firsts), places=self.places[adds], gains=self.gains[adds], dropped=dropped
        )

    def followed_by(self, other: Counted) -> Counted:
        a, b = self.compact(), other.compact()
        rows = np.concatenate([a.kept.core.array(), b.kept.core.array()])
        return replace(
            Counted.of(a.scope, Packed.of(rows, a.scope.problem.counts)),
            row_count=a.row_count + b.row_count,
            invalid=np.concatenate([a.invalid, b.invalid + a.row_count]),
            places=np.concatenate([a.places, b.places + a.row_count]),
            dropped=None if a.dropped is None or b.dropped is None else a.dropped + b.dropped,
        )
