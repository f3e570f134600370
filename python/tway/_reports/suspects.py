"""The combinations of levels that may have made rows fail."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway._base.checks import integer
from tway._base.display import counted, one_short_line
from tway._base.errors import listing, needs_extra
from tway._engine.problem import BLANK
from tway._engine.ranking import Ranking
from tway._factors.factors import Factor, Factors
from tway._reports import notebook
from tway._tables.delimited import to_tsv
from tway._tables.frames import to_frame
from tway._tables.plot_column import unused_heading
from tway._tables.records import to_records

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tway._named.design import Design


def row_numbers(indices: NDArray[np.int64], file_rows: Sequence[int]) -> str:
    numbers = [str(file_rows[row] if file_rows else row) for row in indices]
    return f"row{'s' * (len(indices) > 1)} {listing(numbers, most=10)}"


class Suspects(Sequence[dict[str, Any]]):
    """The combinations that are in a failing row and in no passing one, as dicts, the likeliest first.

    Attributes:
        probability: For each, that it is a cause. Tied ones have equal numbers.
        failures: For each, the failing rows that hold it.
        flaky_rows: The failing rows that also passed.
        unexplained_rows: The other failing rows that hold no suspect.
        invalid_rows: The rows that break a constraint. They count for nothing.
        hard_cleared: Whether every failure shares its hard levels with a passing row.
    """

    __module__ = "tway"

    def __init__(self, design: Design, failed: object, max_strength: int) -> None:
        rows, self._factors = design.array, design.model._factors
        self._ranking = ranking = Ranking(design.model._problem, rows, failed, max_strength)
        self.probability, self.failures = ranking.probability, ranking.failures
        self.invalid_rows, self._file_rows = ranking.invalid_rows, design._file_rows

        def also_passed(factors: list[int]) -> NDArray[np.bool_]:
            # A pass with a negative level says nothing of the factors without it.
            clears, columns = ranking.ran & ~ranking.failed, rows[:, factors]
            for factor, level in design.model._problem.negative:
                clears &= (rows[:, factor] != level) | (factor in factors)
            passing = {row.tobytes() for row in columns[clears]}
            return np.array([row.tobytes() in passing for row in columns], dtype=np.bool_)

        flaky = ranking.failed & also_passed(list(range(rows.shape[1])))
        self.flaky_rows = np.flatnonzero(flaky)
        self.unexplained_rows = np.flatnonzero(ranking.unexplained & ~flaky)
        hard = [self._factors.by_name[name] for name in design.hard]
        self.hard_cleared = bool(
            design.hard and ranking.failed.any() and also_passed(hard)[ranking.failed].all()
        )

    def __len__(self) -> int:
        return len(self.probability)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        return self._factors.named(self._cells(index))

    def _cells(self, index: int) -> tuple[tuple[int, int], ...]:
        return tuple((f, level) for f, level in self._ranking.cells[index].tolist() if f != BLANK)

    def to_frame(self, limit: int | None = None) -> pd.DataFrame:
        """A row for each suspect, with `pandas.NA` for the other factors, its probability and failures."""
        limit = None if limit is None else integer(limit, "limit")
        columns: Mapping[str, Any] = {
            "probability": self.probability[:limit],
            "failures": self.failures[:limit],
        }
        frame = to_frame(self._factors, self._ranking.tuples(limit))
        return frame.assign(**{unused_heading(name, self._factors): cells for name, cells in columns.items()})

    def _records(self, limit: int) -> list[dict[str, object]]:
        tuples = to_records(self._factors, self._ranking.tuples(limit))
        return [
            {"levels": levels, "probability": float(self.probability[at]), "failures": int(self.failures[at])}
            for at, levels in enumerate(tuples)
        ]

    def _to_tsv(self, limit: int) -> bytes:
        numbers: dict[str, Any] = {
            "probability": [f"{each:.3g}" for each in self.probability[:limit]],
            "failures": self.failures[:limit],
        }
        # Each further column is a factor of its distinct values, as the writer takes it.
        columns = [(name, *np.unique(cells, return_inverse=True)) for name, cells in numbers.items()]
        factors = [
            Factor(unused_heading(name, self._factors), values.tolist()) for name, values, _ in columns
        ]
        rows = np.column_stack([self._ranking.tuples(limit), *(codes for _, _, codes in columns)])
        return to_tsv(Factors([*self._factors, *factors]), rows)

    def lines(self, limit: int = 10) -> list[str]:
        """The report, with up to `limit` suspects. One that only narrows a likelier one is left out."""
        return [*self._ranked(integer(limit, "limit")), *self._remarks()]

    def _ranked(self, limit: int) -> Iterator[str]:
        for _, group in groupby(self._leading(), self.probability.__getitem__):
            if limit == 0:
                yield f"... of {counted(len(self), 'suspect')}"
                return
            shown = list(islice(group, limit))
            tied = len(shown) + sum(1 for _ in group)  # noqa: B031
            chance = self._chance(shown[0])
            for index in shown:
                cells = self._factors.worded(self._cells(index))
                count, tie = self.failures[index], f", tied with {counted(tied - 1, 'other')}" * (tied > 1)
                yield f"{cells}: {count} of {count} fail; in no passing case ({chance}{tie})"
            limit -= len(shown)

    def _leading(self) -> Iterator[int]:
        seen: set[tuple[tuple[int, int], ...]] = set()
        for index in range(len(self)):
            cells = self._cells(index)
            if seen.isdisjoint(part for size in range(1, len(cells)) for part in combinations(cells, size)):
                seen.add(cells)
                yield index

    def _remarks(self) -> Iterator[str]:
        if not self._ranking.failed.any():
            yield "no row failed" if self._ranking.ran.any() else "no valid row has a result yet"
        elif not (self._ranking.ran & ~self._ranking.failed).any():
            yield "no row passed, so nothing is cleared; the cause may lie outside the model"
        if self.hard_cleared:
            yield "the hard factors alone are cleared: each whole plot with a failure also has a passing row"
        if len(self.flaky_rows):
            yield f"flaky: {row_numbers(self.flaky_rows, self._file_rows)} both passed and failed"
        if len(self.unexplained_rows):
            most, rows = self._ranking.max_strength, row_numbers(self.unexplained_rows, self._file_rows)
            yield f"no combination of up to {most} levels explains {rows}"
        if len(self.invalid_rows):
            yield f"left out for breaking a constraint: {row_numbers(self.invalid_rows, self._file_rows)}"

    def plot(self, ax: Axes | None = None, *, limit: int = 10) -> Axes:
        """Draw the probabilities of the suspects that `lines` lists on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import bars

        return bars.suspects(self, ax, integer(limit, "limit", 1))

    def _top(self, limit: int) -> list[int]:
        return list(islice(self._leading(), limit))

    def _caption(self, shown: int) -> str:
        every = counted(len(self), "suspect")
        return every if shown == len(self) else f"the leading {shown:,} of {every}"

    def _worded(self, index: int) -> str:
        return self._factors.worded(self._cells(index), one_short_line)

    def _chance(self, index: int) -> str:
        return f"{self.probability[index]:.0%}" if self.probability[index] >= 0.005 else "under 1%"

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        return notebook.suspects(self)
