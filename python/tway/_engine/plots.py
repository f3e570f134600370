"""Whole plots: consecutive rows that share the levels of the hard factors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tway._base.checks import amount, choice, integer

METHODS = ("direct", "pseudo_factor")


@dataclass(frozen=True)
class Plan:
    """What was asked of a split plot."""

    hard: list[int]
    method: str = "direct"
    reset_cost: float | None = None
    rows_per_plot: int | None = None

    @classmethod
    def checked(cls, hard: list[int], method: object, reset_cost: object, rows_per_plot: object) -> Plan:
        return cls(
            hard,
            choice(method, "method", METHODS),
            None if reset_cost is None else amount(reset_cost, "reset_cost"),
            None if rows_per_plot is None else integer(rows_per_plot, "rows_per_plot", 1),
        )

    @property
    def spends_free_cells(self) -> bool:
        """Whether cells that no tuple needs still serve: to show each plot every level, or more tuples."""
        return self.method == "pseudo_factor" or self.rows_per_plot is not None


@dataclass(frozen=True)
class Plots:
    """How the rows of a design fall into whole plots."""

    plan: Plan
    # The whole plot of each row, from 0.
    numbers: NDArray[np.int64]
    # On the whole plots of any complete design that follows the plan. None until it is first needed.
    lower_bound: int | None = None

    @classmethod
    def found(cls, rows: NDArray[np.int64], hard: list[int] | None, marks: Sequence[object] | None) -> Plots:
        """The plots of existing rows, which end where a hard level or the mark of a row changes.

        If the hard factors are not stated, they are those that change only where the mark does.
        """
        texts = np.array([""] * len(rows) if marks is None else [str(mark) for mark in marks], dtype=object)
        ends, changes = texts[1:] != texts[:-1], rows[1:] != rows[:-1]
        if hard is None:
            hard = np.flatnonzero(~changes[~ends].any(axis=0)).tolist()
        numbers = np.zeros(len(rows), dtype=np.int64)
        numbers[1:] = np.cumsum(ends | changes[:, hard].any(axis=1))
        return cls(Plan(hard), numbers)

    def reordered(self, rows: NDArray[np.int64]) -> Plots:
        """The plots of the same design in another order. They keep a fixed size if the order allows it."""
        runs, size = Plots.found(rows, self.plan.hard, None).numbers, self.plan.rows_per_plot
        if size is None:
            return replace(self, numbers=runs)
        if (np.bincount(runs) % size).any():
            return Plots(replace(self.plan, rows_per_plot=None), runs)
        return replace(self, numbers=np.arange(len(rows), dtype=np.int64) // size)

    def to_state(self) -> dict[str, Any]:
        return {"plan": dict(vars(self.plan)), "numbers": self.numbers.tolist(), "bound": self.lower_bound}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Plots:
        return cls(Plan(**state["plan"]), np.array(state["numbers"], dtype=np.int64), state["bound"])
