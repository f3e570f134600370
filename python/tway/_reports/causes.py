"""The smallest combinations of levels that make rows fail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tway import _core
from tway._base.display import MOST_ROWS, as_html, counted
from tway._base.errors import listing, needs_extra
from tway._engine.problem import BLANK, Rows
from tway._reports.suspects import row_numbers
from tway._tables.frames import to_frame
from tway._tables.plot_column import unused_heading

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tway._named.design import Design
    from tway._running.results import Results

Cells: TypeAlias = Sequence[tuple[int, int]]


class Finding:
    """The core's answer, for the rows so far of a design's model."""

    def __init__(
        self, design: Design, rows: Rows, failed: Sequence[bool | None], most: int, is_live: bool
    ) -> None:
        self.factors = design.model._factors
        self.hard = [self.factors.by_name[name] for name in design.hard]
        self.next, causes, self.is_settled, odd_rows = _core.causes(
            design.model._problem.core, rows, failed, (design.strength, self.hard, most, is_live)
        )
        self.flaky, self.unexplained, self.invalid = (np.array(each, dtype=np.int64) for each in odd_rows)
        self.confirmed = [(cells, rivals) for cells, is_confirmed, rivals in causes if is_confirmed]
        self.unconfirmed = [cells for cells, is_confirmed, _ in causes if not is_confirmed]

    def tuples(self, combinations: Sequence[Cells]) -> Rows:
        tuples = np.full((len(combinations), len(self.factors)), BLANK, dtype=np.int64)
        for row, cells in zip(tuples, combinations, strict=True):
            row[[factor for factor, _ in cells]] = [level for _, level in cells]
        return tuples


class Causes:
    """The result of `Design.find_causes` or `Design.causes`.

    Attributes:
        causes: The smallest failing combinations that were confirmed, as dicts, the smallest first.
        failures: For each, the failing rows that hold it.
        inseparable: For each cause that no valid row tells from other combinations, a list of it and them.
        unconfirmed: The likeliest causes of other failures, if the search ended early or the test is flaky.
        is_settled: Whether the whole design ran, the causes explain every failure, and no doubt is left.
        rows_run: How many rows ran, the design included.
        results: What happened to each row, the design's first. Row numbers refer to these.
        flaky_rows: The rows that both passed and failed. They count as neither.
    """

    __module__ = "tway"

    def __init__(self, results: Results, finding: Finding, design_rows: int, stop: str | None) -> None:
        self.results, self._finding, self._stop = results, finding, stop
        self.causes = [finding.factors.named(cells) for cells, _ in finding.confirmed]
        self.inseparable = [
            [finding.factors.named(each) for each in (cells, *rivals)]
            for cells, rivals in finding.confirmed
            if rivals
        ]
        self.unconfirmed = [finding.factors.named(cells) for cells in finding.unconfirmed]
        self.rows_run, self._further = int(results.ran.sum()), int(results.ran[design_rows:].sum())
        self.flaky_rows = finding.flaky
        self._not_run = np.flatnonzero(~results.ran[:design_rows])
        self.failures = [self._failures(cells) for cells, _ in finding.confirmed]
        loose_ends = len(finding.flaky) + len(finding.unexplained) + len(self._not_run)
        self.is_settled = finding.is_settled and not loose_ends and stop is None

    def _failures(self, cells: Cells) -> int:
        factors, levels = zip(*cells, strict=True)
        return int((self.results.design.array[self.results.failed][:, factors] == levels).all(axis=1).sum())

    def to_frame(self) -> pd.DataFrame:
        """A row for each cause, with `pandas.NA` for the other factors, and its failures."""
        factors = self._finding.factors
        tuples = self._finding.tuples([cells for cells, _ in self._finding.confirmed])
        return to_frame(factors, tuples).assign(**{unused_heading("failures", factors): self.failures})

    def summary(self) -> str:
        """One line, such as "2 causes, settled in 21 rows (9 beyond the design)"."""
        rows = counted(self.rows_run, "row") + f" ({self._further:,} beyond the design)" * (self._further > 0)
        if self.is_settled and not self.causes:
            return f"no failure in {counted(self.rows_run, 'row')}"
        found = counted(len(self.causes), "cause")
        text = f"{found}, settled in {rows}" if self.is_settled else f"{found}, not settled after {rows}"
        return "; ".join([text, *self._remarks()])

    def _remarks(self) -> Iterator[str]:
        finding, results = self._finding, self.results
        rows = partial(row_numbers, file_rows=results.design._file_rows)
        if len(finding.flaky):
            yield f"flaky: {rows(finding.flaky)} both passed and failed, so any cause is in doubt"
        if results.failed.any() and not (results.ran & ~results.failed).any():
            yield "every row failed, so the cause may lie outside the model"
        elif results.failed.any() and not (
            finding.is_settled or finding.confirmed or finding.unconfirmed or len(finding.flaky)
        ):
            yield "every row without a negative level failed, so the cause may lie outside the model"
        if len(finding.unexplained):
            yield f"the stated levels do not explain {rows(finding.unexplained)}"
        if len(finding.invalid):
            yield f"left out for breaking a constraint: {rows(finding.invalid)}"
        if len(self._not_run):
            yield f"not run: {rows(self._not_run)}"
        for error in list(results.plot_errors.values())[:1]:
            yield f"a set-up or tear-down raised {type(error).__name__}"
        if self._stop is not None:
            yield self._stop

    def _entries(self) -> list[list[str]]:
        finding, worded, entries = self._finding, self._finding.factors.worded, []
        for (cells, rivals), failures in zip(finding.confirmed, self.failures, strict=True):
            others = listing([worded(rival) for rival in rivals], ", or from ", most=5)
            note = f"; no valid row tells it from {others}" if rivals else ""
            entries.append([worded(cells), f"in {counted(failures, 'failing row')}{note}"])
        entries += [[worded(cells), "not confirmed"] for cells in finding.unconfirmed]
        left_out = len(entries) - MOST_ROWS
        return [*entries[:MOST_ROWS], ["...", f"{left_out:,} more"]] if left_out > 0 else entries

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rows that ran, with the causes outlined, on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import design

        return design.results(self.results, ax, [cells for cells, _ in self._finding.confirmed])

    def __repr__(self) -> str:
        return "\n".join([*map(": ".join, self._entries()), self.summary()])

    def _repr_html_(self) -> str:
        return as_html([["cause", "evidence"], *self._entries()], self.summary())
