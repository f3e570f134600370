"""How much of a model some rows cover."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._checks import integer
from tway._display import counted, percent, tuple_noun
from tway._errors import needs_extra
from tway._problem import Problem, Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tuples = TypeVar("Tuples")


class Coverage(Generic[Tuples]):
    """The result of `tway.coverage`, `Model.coverage` and `Design.coverage`.

    Attributes:
        strength: The number of factors in a tuple.
        covered: The feasible tuples that some valid row holds.
        total: All feasible tuples.
        curve: The fraction covered after each row.
        invalid_rows: The indices of the rows that break a constraint. They count for nothing.
    """

    __module__ = "tway"

    def __init__(
        self, problem: Problem, rows: Rows, strength: int, present: Callable[[Rows], Tuples]
    ) -> None:
        self._problem, self._rows, self._present = problem, rows, present
        self.strength = problem.checked_strength(strength)
        self.total, gains, invalid = _core.coverage(problem.core, rows, self.strength)
        self.covered = sum(gains)
        held = np.cumsum(gains, dtype=np.float64)
        self.curve: NDArray[np.float64] = held / float(self.total) if self.total else np.ones_like(held)
        self.invalid_rows: NDArray[np.int64] = np.array(invalid, dtype=np.int64)

    @property
    def fraction(self) -> float:
        """`covered` out of `total`, or 1 where no tuple is feasible."""
        return self.covered / self.total if self.total else 1.0

    def missing(self, limit: int | None = None) -> Tuples:
        """List the feasible tuples that no row holds, one to a row, up to `limit`.

        The array layer gives an array with -1 for the other factors; a `Model` gives a data frame.
        """
        limit = None if limit is None else integer(limit, "limit")
        return self._present(_core.missing(self._problem.core, self._rows, self.strength, limit))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve on matplotlib axes, new ones by default, and return them."""
        with needs_extra("plot", "Plotting"):
            from matplotlib import pyplot, ticker
        if ax is None:
            _, ax = pyplot.subplots()
        ax.plot(np.append(0, self.curve), marker="." if len(self.curve) <= 100 else None)
        ax.set(xlabel="rows", ylabel=f"{tuple_noun(self.strength)}s covered", ylim=(0, 1.02))
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        return ax

    def __repr__(self) -> str:
        invalid = f"; {counted(len(self.invalid_rows), 'invalid row')}" if len(self.invalid_rows) else ""
        tuples = counted(self.total, tuple_noun(self.strength))
        return f"<Coverage: {self.covered:,} of {tuples} ({percent(self.fraction)}){invalid}>"
