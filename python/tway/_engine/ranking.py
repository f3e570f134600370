"""Outcomes of rows, and the suspects that the core ranks from them."""

from __future__ import annotations

from reprlib import repr as brief

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base.checks import integer, ordered
from tway._base.levels import is_missing, plain
from tway._engine.problem import BLANK, Problem, Rows


class Ranking:
    """The core's answer, for rows that ran."""

    def __init__(self, problem: Problem, rows: Rows, failed: object, max_strength: int) -> None:
        self.max_strength = integer(max_strength, "max_strength", 1)
        self._width = len(problem.counts)
        self.ran, self.failed = outcomes(failed, len(rows))
        rows = np.where(self.ran[:, None], rows, BLANK)
        self.cells, self.probability, self.failures, explained, invalid = _core.suspects(
            problem.core, rows, self.failed.tolist(), self.max_strength
        )
        self.invalid_rows = np.array(invalid, dtype=np.int64)
        self.ran[invalid] = self.failed[invalid] = False
        self.unexplained = self.failed & ~np.array(explained, dtype=np.bool_)

    def tuples(self, limit: int | None = None) -> Rows:
        """A row for each suspect, with -1 for the other factors."""
        cells = self.cells[:limit]
        if len(cells) * self._width > _core.MAX_LISTED_CELLS:
            raise ValueError(f"{len(cells):,} suspects are too many to list. Use a lower max_strength.")
        tuples = np.full((len(cells), self._width), BLANK, dtype=np.int64)
        suspect, place = np.nonzero(cells[:, :, 0] != BLANK)
        tuples[suspect, cells[suspect, place, 0]] = cells[suspect, place, 1]
        return tuples


def known(ran: NDArray[np.bool_], failed: NDArray[np.bool_]) -> list[bool | None]:
    """Whether each row failed, or None if it did not run."""
    return [bool(each) if has_run else None for has_run, each in zip(ran, failed, strict=True)]


def outcomes(failed: object, count: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows ran, and which failed."""
    given = [plain(outcome) for outcome in ordered(failed, "failed", "True, False or None for each row")]
    if len(given) != count:
        raise ValueError(f"failed must have an outcome for each of the {count:,} rows, not {len(given):,}")
    ran = [not is_missing(each) for each in given]
    for row, outcome in enumerate(given):
        if ran[row] and not (isinstance(outcome, (int, float)) and outcome in (0, 1)):
            raise TypeError(f"failed[{row}] must be True, False, or None if not run, not {brief(outcome)}")
    has_failed = [has_run and bool(outcome) for has_run, outcome in zip(ran, given, strict=True)]
    return np.array(ran, dtype=np.bool_), np.array(has_failed, dtype=np.bool_)
