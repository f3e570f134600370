"""The column that numbers whole plots, in frames and files."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tway._engine.problem import Rows
from tway._factors.factors import Factor, Factors
from tway._tables.cells import Headings, loose
from tway._tables.grid import Columns


def unused_heading(wanted: str, factors: Factors) -> str:
    """Add underscores until no reader could take the heading for a factor."""
    headings = Headings(factors)
    while headings.factor(wanted) is not None:
        wanted += "_"
    return wanted


def _plot_heading(factors: Factors) -> str:
    return unused_heading("whole_plot", factors)


def with_plot_column(factors: Factors, rows: Rows, whole_plot: Rows) -> tuple[Factors, Rows]:
    """The numbers go first, as one more factor, so that every format can write them."""
    column = Factor(_plot_heading(factors), range(whole_plot.max(initial=0) + 1))
    return Factors([column, *factors]), np.column_stack([whole_plot, rows])


def without_plot_column(columns: Columns, factors: Factors) -> tuple[Columns, Sequence[object] | None]:
    """The other columns, and the cells of this one if there is one."""
    headings, cells = list(columns.headings), list(columns.cells)
    texts = ["" if str(heading) in factors.by_name else loose(str(heading)) for heading in headings]
    wanted = _plot_heading(factors)
    if wanted not in texts:
        return columns, None
    del headings[texts.index(wanted)]
    marks = cells.pop(texts.index(wanted))
    return columns._replace(headings=headings, cells=cells), marks
