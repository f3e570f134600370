"""Further rows after a failure: proposed for a person to run, or run here until the causes are settled."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from tway._base.checks import integer
from tway._base.progress import progress_bar
from tway._engine.ranking import known, outcomes
from tway._engine.search import Search
from tway._reports.causes import Causes, Finding
from tway._running.results import Results
from tway._running.runner import check_functions, plot_tasks

if TYPE_CHECKING:
    from tway._named.design import Design
    from tway._running.task import Task

# The loop ends when this many of its set-ups have failed.
MAX_BROKEN_SETUPS = 3


def follow_up(design: Design, failed: object, max_rows: int) -> Design:
    return proposal(design, examine(design, failed, max_rows))


def examine(design: Design, failed: object, max_rows: int) -> Finding:
    most = min(integer(max_rows, "max_rows", 1), sys.maxsize)
    return Finding(design, design.array, known(*outcomes(failed, len(design))), most, False)


def proposal(design: Design, finding: Finding) -> Design:
    """The next rows, with those of one whole plot together."""
    plots = [row.tobytes() for row in finding.next[:, finding.hard]]
    return design._with_rows(finding.next[np.argsort([plots.index(plot) for plot in plots], kind="stable")])


def conclusion(design: Design, failed: object, finding: Finding) -> Causes:
    results = Results(design, [], False)
    results.ran, results.failed = outcomes(failed, len(design))
    return Causes(results, finding, len(design), "more rows need to run" if len(finding.next) else None)


def causes(design: Design, failed: object) -> Causes:
    listed = known(*outcomes(failed, len(design)))
    return conclusion(design, listed, examine(design, listed, 1))


def find_causes(
    design: Design,
    results: Results | None,
    test: Callable[..., object],
    setup: Callable[[dict[str, Any]], object] | None,
    max_rows: int | None,
    progress: bool | None,
) -> Causes:
    check_functions(test, setup)
    limit = 200 + 2 * sum(design.array.shape) if max_rows is None else integer(max_rows, "max_rows")
    progress = Search.checked({"progress": progress}).progress
    was_given = results is not None
    results = design.run(test, setup, progress=progress) if results is None else results
    loop = _Loop(results, limit)
    loop.interrupted = results.interrupted and not was_given
    with progress_bar(progress, "following up") as report:
        try:
            while loop.goes_on():
                loop.run_plot(test, setup, report)
        except KeyboardInterrupt:
            loop.interrupted = True
    return loop.result()


class _Loop:
    """Each further row is chosen from all results before it, while its whole plot is still set up."""

    def __init__(self, first: Results, limit: int) -> None:
        self._first, self._design, self._limit = first, first.design, limit
        self._rows, self._failed = self._design.array, first._outcomes
        self._tasks: list[Task] = []
        self._broken_setups = 0
        self.interrupted = False
        self._finding = self._examine()

    def _examine(self) -> Finding:
        return Finding(self._design, self._rows, self._failed, 1, True)

    @property
    def _extra(self) -> int:
        return len(self._rows) - len(self._design)

    def goes_on(self) -> bool:
        return len(self._finding.next) > 0 and self._stop is None

    @property
    def _stop(self) -> str | None:
        if self.interrupted:
            return "interrupted"
        if len(self._finding.next) and self._broken_setups >= MAX_BROKEN_SETUPS:
            return f"stopped after {self._broken_setups} set-ups failed"
        if len(self._finding.next) and self._extra >= self._limit:
            return f"stopped at the limit of {self._limit:,} further rows; max_rows raises it"
        return None

    def run_plot(
        self,
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None,
        report: Callable[[float, int], object] | None,
    ) -> None:
        (task,) = plot_tasks(self._design._with_rows(self._finding.next), test, setup)
        hard, errors = self._finding.hard, []

        def after_row() -> None:
            self._failed[-1] = task.outcome.verdicts[-1].failed
            try:
                self._finding = self._examine()
            except Exception as error:  # The task would take it for a failed tear-down.
                errors.append(error)
                return
            if report is not None:
                report(self._extra / self._limit, self._extra)
            if self.goes_on() and (self._finding.next[0, hard] == self._rows[-1, hard]).all():
                task.rows.append(self._take_next())

        self._tasks.append(task)
        self._take_next()
        self.interrupted = task.run(after_row).interrupted
        if errors:
            raise errors[0]
        if not task.outcome.verdicts:
            self._broken_setups += 1
            self._finding = self._examine()

    def _take_next(self) -> dict[str, Any]:
        self._rows = np.concatenate([self._rows, self._finding.next])
        self._failed.append(None)
        return self._design._named(self._rows[-1].tolist())

    def result(self) -> Causes:
        marks = [f"further {at}" for at, task in enumerate(self._tasks) for _ in task.rows]
        design = self._design._with_rows(self._rows, [*self._design.whole_plot.tolist(), *marks])
        results = Results(design, self._tasks, self.interrupted, self._first)
        return Causes(results, self._finding, len(self._design), self._stop)
