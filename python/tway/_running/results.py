"""What happened to each row of a design that was run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway._base.display import counted
from tway._base.errors import needs_extra
from tway._engine.ranking import known
from tway._reports import notebook
from tway._running.task import Task, describe
from tway._tables.plot_column import unused_heading

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tway._named.design import Design
    from tway._reports.causes import Causes
    from tway._reports.suspects import Suspects


class Results:
    """The result of `Design.run`. A row that was not run is neither a pass nor a failure.

    Attributes:
        design: The rows.
        ran: Whether each row's test ran to its end.
        failed: Whether it raised or returned False.
        seconds: How long it took, or NaN.
        setup_seconds: For each whole plot, its set-up and tear-down together, or NaN if it had none.
        errors: What the tests raised, by row.
        plot_errors: What a set-up, a tear-down or the executor raised, by whole plot.
        interrupted: Whether Ctrl-C ended the run.
    """

    __module__ = "tway"

    def __init__(
        self, design: Design, tasks: Sequence[Task], interrupted: bool, earlier: Results | None = None
    ) -> None:
        """The tasks are for the rows after those of `earlier`."""
        self.design, self.interrupted = design, interrupted
        self.ran: NDArray[np.bool_] = np.zeros(len(design), dtype=np.bool_)
        self.failed: NDArray[np.bool_] = np.zeros(len(design), dtype=np.bool_)
        self.seconds: NDArray[np.float64] = np.full(len(design), np.nan)
        self.setup_seconds: NDArray[np.float64] = np.full(design.resets, np.nan)
        self.errors: dict[int, BaseException] = {}
        self.plot_errors: dict[int, BaseException] = {}
        first, numbers = 0, design.whole_plot.tolist()
        if earlier is not None:
            first = len(earlier.design)
            self.ran[:first], self.failed[:first] = earlier.ran, earlier.failed
            self.seconds[:first] = earlier.seconds
            self.setup_seconds[: len(earlier.setup_seconds)] = earlier.setup_seconds
            self.errors, self.plot_errors = dict(earlier.errors), dict(earlier.plot_errors)
        for task in tasks:
            outcome, plot = task.outcome, numbers[first]
            for row, (failed, seconds, fault) in enumerate(list(outcome.verdicts), first):
                self.ran[row], self.failed[row], self.seconds[row] = True, failed, seconds
                if fault is not None:
                    self.errors[row] = fault.error
            if outcome.setup_seconds is not None:
                self.setup_seconds[plot] = outcome.setup_seconds
            if (error := task.lost if outcome.fault is None else outcome.fault.error) is not None:
                self.plot_errors.setdefault(plot, error)
            first += len(task.rows)

    @property
    def ok(self) -> bool:
        """Whether every row ran and passed, and every tear-down worked."""
        return bool(self.ran.all()) and not self.failed.any() and not self.plot_errors

    @property
    def row_seconds(self) -> float | None:
        """The mean time of a row, or None if none ran."""
        return _mean(self.seconds)

    @property
    def reset_cost(self) -> float | None:
        """The mean time of a set-up, in rows, as `split_plot` takes it. None if either was not measured."""
        setup, row = _mean(self.setup_seconds), self.row_seconds
        return setup / row if setup is not None and row else None

    def to_frame(self) -> pd.DataFrame:
        """The design's frame, with `ran`, `failed`, `seconds`, `setup_seconds` and `error`.

        `failed` is missing for a row that was not run. The time of a set-up is on the first row of its plot.
        """
        frame, plots = self.design.to_frame(), self.design.whole_plot
        from pandas.arrays import BooleanArray

        columns: dict[str, Any] = {
            "ran": self.ran,
            "failed": BooleanArray(self.failed, ~self.ran, copy=True),
            "seconds": self.seconds,
            "setup_seconds": np.where(np.diff(plots, prepend=-1), self.setup_seconds[plots], np.nan),
            "error": [self._error(row, plot) for row, plot in enumerate(plots.tolist())],
        }
        factors = self.design.model._factors
        return frame.assign(**{unused_heading(name, factors): cells for name, cells in columns.items()})

    def _error(self, row: int, plot: int) -> str | None:
        """What the row raised, or what kept it from running."""
        error = self.errors.get(row) if self.ran[row] else self.plot_errors.get(plot)
        return None if error is None else describe(error)

    def suspects(self, *, max_strength: int = 3) -> Suspects:
        """Rank the combinations that may have made rows fail, as `Design.suspects` does."""
        return self.design.suspects(self._outcomes, max_strength=max_strength)

    def follow_up(self, *, max_rows: int = 10) -> Design:
        """Propose further rows that tell the suspects apart, as `Design.follow_up` does."""
        return self.design.follow_up(self._outcomes, max_rows=max_rows)

    def find_causes(
        self,
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None = None,
        *,
        max_rows: int | None = None,
        progress: bool | None = None,
    ) -> Causes:
        """Go on from these results as `Design.find_causes` does, without running the design again."""
        return self.design._find_causes(self, test, setup, max_rows, progress)

    @property
    def _outcomes(self) -> list[bool | None]:
        return known(self.ran, self.failed)

    def summary(self) -> str:
        """One line, such as "12 rows: 9 passed, 1 failed, 2 not run; errors in 1 whole plot"."""
        ran, failed = int(self.ran.sum()), int(self.failed.sum())
        text = f"{counted(len(self.ran), 'row')}: {ran - failed:,} passed, {failed:,} failed"
        text += f", {len(self.ran) - ran:,} not run" if ran < len(self.ran) else ""
        if self.plot_errors:
            plot, error = next(iter(self.plot_errors.items()))
            others = len(self.plot_errors) - 1
            text += f"; {type(error).__name__} in whole plot {plot}"
            text += f", and errors in {counted(others, 'other')}" if others else ""
        return text + ("; interrupted" if self.interrupted else "")

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rows with the failing ones marked on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import design

        return design.results(self, ax)

    def _repr_html_(self) -> str:
        return notebook.results(self)

    def __repr__(self) -> str:
        return f"<Results: {self.summary()}>"


def _mean(times: NDArray[np.float64]) -> float | None:
    return None if np.isnan(times).all() else float(np.nanmean(times))
