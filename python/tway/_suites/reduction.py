"""The report on a minimised suite."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._arrays.covers import Cover
from tway._base.display import counted
from tway._base.errors import listing, needs_extra
from tway._base.files import FilePath, write_atomically
from tway._labelled.costs import Choice
from tway._suites.selection import Selection, to_lines
from tway._suites.suite import Suite
from tway._tables.delimited import quoted_text

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = ["test", "kept", "cost", "covers", "only_covers", "stand_ins"]


class Reduction(Choice):
    """The result of `minimize_suite`.

    Attributes:
        selected, dropped: The labels of the tests, in the source's order.
        cost, total_cost: Of the selected tests, and of all. Without costs, these are counts.
        lower_bound: No choice that meets the same demands costs less.
        is_minimal: Whether `selected` is proved to reach it.
        covered, total: The requirements that the selected tests cover, and that any test does.
        uncovered: The requirements that no test covers.
        notes: What the summary leaves out, in words.
    """

    __module__ = "tway"

    def __init__(
        self, suite: Suite, cover: Cover, costs: NDArray[np.float64] | None, uncovered: list[Any]
    ) -> None:
        super().__init__(suite.tests, cover, costs)
        self._suite, self.uncovered = suite, uncovered
        is_kept = np.zeros(len(suite.tests), np.bool_)
        is_kept[cover.columns] = True
        self._others: list[int] = np.flatnonzero(~is_kept).tolist()
        self.dropped: list[Any] = [suite.tests[column] for column in self._others]
        rows = np.flatnonzero(suite.ones.counts)
        self._lost = rows[~np.logical_or.reduceat(is_kept[suite.ones.columns], suite.ones.starts[rows])]
        self.total: int = len(rows)
        self.covered: int = self.total - len(self._lost)
        self.notes: list[str] = [*suite.notes, *([describe_uncovered(uncovered)] if uncovered else [])]
        if failed := sorted(set(suite.failed)):
            self.notes.append(f"kept {counted(len(failed), 'test')} that failed: {listing(failed, most=5)}")

    @property
    def lost(self) -> list[Any]:
        """The requirements that were given up for a `target`."""
        return list(map(self._suite.requirement, self._lost.tolist()))

    @cached_property
    def only_covers(self) -> dict[Any, list[Any]]:
        """For each selected test, the requirements that no other selected test covers."""
        only: dict[Any, list[Any]] = {test: [] for test in self.selected}
        for row, column in enumerate(self._matrix().sole_columns(self._chosen).tolist()):
            if column >= 0:
                only[self._labels[column]].append(self._suite.requirement(row))
        return only

    @cached_property
    def stand_ins(self) -> dict[Any, list[Any]]:
        """For each dropped test, a few selected ones that together cover what it does, `lost` aside."""
        lists = zip(self.dropped, self._matrix().stand_ins(self._chosen, self._others), strict=True)
        return {test: [self._labels[column] for column in sorted(columns)] for test, columns in lists}

    def _matrix(self) -> _core.Matrix:
        """Built anew, since a result that held one would not pickle."""
        ones = self._suite.ones
        return _core.Matrix(ones.starts, ones.columns, np.ones(ones.width))

    def _report(self) -> list[list[Any]]:
        only, width = self.only_covers, len(self._labels)
        covers = np.bincount(self._suite.ones.columns, minlength=width).tolist()
        costs = [1] * width if self._costs is None else self._costs.tolist()
        return [
            [test, test in only, cost, count, only.get(test, []), self.stand_ins.get(test, [])]
            for test, cost, count in zip(self._labels, costs, covers, strict=True)
        ]

    def to_frame(self) -> pd.DataFrame:
        """A row for each `test`, with `kept`, `cost`, `covers` (a count), `only_covers` and `stand_ins`."""
        with needs_extra("pandas", "A data frame"):
            import pandas as pd
        return pd.DataFrame(self._report(), columns=_HEADINGS).astype({"kept": bool})

    def _to_tsv(self) -> bytes:
        """For reading, so costs are rounded, and paths start from the working directory."""
        here = f"{Path.cwd()}{os.sep}"
        body = (
            [
                test,
                kept,
                f"{cost:.6g}",
                count,
                *("; ".join(str(name).removeprefix(here) for name in names) for names in lists),
            ]
            for test, kept, cost, count, *lists in self._report()
        )
        return quoted_text([_HEADINGS, *body], "\t", "\n").encode()

    def write(self, path: FilePath) -> None:
        """Save the selected tests, one to a line, as ``pytest @path`` takes them.

        If they are pytest's, the dropped ones go to ``path.dropped``, for ``pytest --tway-select=path``.
        """
        if self._suite.unrunnable:
            raise ValueError(self._suite.unrunnable)
        if any("::" in str(test) for test in self._labels):
            # What a skipped test covers is not known, and on another machine it may run.
            skipped = set(self._suite.skipped)
            dropped = [test for test in map(str, self.dropped) if test not in skipped]
            Selection(self._arguments(), dropped).write(Path(path))
        else:
            write_atomically(Path(path), self._to_list())

    def _arguments(self) -> list[str]:
        return list(dict.fromkeys(map(_argument, self.selected)))

    def _to_list(self) -> bytes:
        return to_lines(self._arguments())

    def summary(self) -> str:
        """One line, such as "2 of 4 tests cover 5 of 5 requirements; 50% saved; minimal"."""
        covered = f"cover {self.covered:,} of {counted(self.total, self._suite.noun)}"
        return self._summary("test", covered, self._suite.unit)

    def __repr__(self) -> str:
        return f"<Reduction: {self.summary()}>"


def describe_uncovered(requirements: Sequence[object]) -> str:
    names = list(map(repr, requirements))
    return f"no test covers {counted(len(names), 'requirement')}: {listing(names)}"


def _argument(test: object) -> str:
    """The test as pytest takes it in a file of arguments."""
    text = str(test)
    if "::" in text:
        # pytest-xdist appends a test's group to its id.
        text = re.sub(r"@[^\[\]:]*$", "", text)
        if len(text.splitlines()) > 1:
            text = text.partition("[")[0]  # No line can hold this case, so all of its function's run.
        if text.startswith(("-", "@")):
            text = f"./{text}"
    if len(text.splitlines()) > 1:
        raise ValueError(f"test {text!r} has a line break in its name, so a list cannot hold it")
    return text
