"""What a notebook shows. Text keeps the theme's colour and shades are translucent, so any theme will do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tway._base.display import (
    CLEAR,
    ELLIPSIS,
    MOST_COLUMNS,
    MOST_ROWS,
    as_html,
    combinations,
    counted,
    ends,
    one_short_line,
)
from tway._base.errors import listing
from tway._factors.factors import Factor
from tway._tables.grid import preview

if TYPE_CHECKING:
    from tway._named.design import Design
    from tway._named.model import Model
    from tway._reports.coverage import Coverage
    from tway._reports.suspects import Suspects
    from tway._running.results import Results

BAND = "background:rgba(128,128,128,0.18)"
FAILED = "background:rgba(235,60,60,0.25)"
DIM = "opacity:0.55;font-style:italic"
MOST_LISTED = 10
MOST_LEVELS = 12


def design(design: Design) -> str:
    shown, (factors, rows) = ends(len(design), MOST_ROWS), design._table
    # The whole-plot column comes first.
    extra, free = len(factors) - design.array.shape[1], design._dimmed
    dimmed = {
        (line, place): DIM
        for line, row in enumerate(shown)
        for place, column in enumerate(ends(len(factors), MOST_COLUMNS), 1)
        if row is not None and column is not None and column >= extra and free[row, column - extra]
    }
    note = "Dimmed cells are free: no tuple needs them." if dimmed else ""
    grid, bands = preview(factors, rows), _bands(design, shown)
    return as_html(grid, design.summary(), [note], row_styles=bands, cell_styles=dimmed)


def _bands(design: Design, shown: list[int | None]) -> dict[int, str]:
    plots = design.whole_plot
    return {line: BAND if row is not None and plots[row] % 2 else CLEAR for line, row in enumerate(shown)}


def results(results: Results) -> str:
    design, shown = results.design, ends(len(results.design), MOST_ROWS)
    if len(design) > MOST_ROWS and not results.ok:
        # The failing rows stay, and then those that did not run.
        kept = np.sort(np.lexsort([results.ran, ~results.failed])[:MOST_ROWS]).tolist()
        shown = []
        for previous, row in zip([-1, *kept], kept, strict=False):
            shown += [row] if row == previous + 1 else [None, row]
        shown += [None] * (kept[-1] < len(design) - 1)
    grid, styles = preview(*design._table, shown), _bands(design, shown)
    grid[0] += ["outcome", "seconds"]
    for line, row in enumerate(shown):
        if row is None:
            grid[line + 1] += [ELLIPSIS] * 2
            continue
        ran, failed = results.ran[row], results.failed[row]
        error = results._error(row, int(design.whole_plot[row]))
        outcome = "failed" if failed else "passed" if ran else "not run"
        outcome += "" if error is None else f": {one_short_line(error.splitlines()[0], 80)}"
        grid[line + 1] += [outcome, f"{results.seconds[row]:.3f}" if ran else ""]
        styles[line] = FAILED if failed else styles[line]
    return as_html(grid, results.summary(), row_styles=styles)


def model(model: Model) -> str:
    factors, constraints = model._factors, model._problem.constraints
    grid = [["factor", "count", "levels"]]
    grid += [[ELLIPSIS] * 3 if at is None else _levels(factors[at]) for at in ends(len(factors), MOST_ROWS)]
    caption = (
        f"{counted(len(factors), 'factor')}, {combinations(model._present_counts)} combinations, "
        f"{counted(len(constraints), 'constraint')}"
    )
    notes = [one_short_line(" ".join(each.text.split()), 200) for each in constraints[:MOST_LISTED]]
    rest = len(constraints) - len(notes)
    return as_html(grid, caption, [*notes, f"and {rest:,} more" if rest else ""])


def _levels(factor: Factor) -> list[str]:
    count = len(factor.levels) - factor.can_be_absent
    texts = [
        ELLIPSIS
        if at is None
        else one_short_line(factor.labels[at]) + " (negative)" * (at in factor.negative)
        for at in ends(count, MOST_LEVELS)
    ]
    return [
        one_short_line(factor.name),
        f"{count:,}",
        ", ".join(texts) + "; or absent" * factor.can_be_absent,
    ]


def coverage(report: Coverage[Any]) -> str:
    facts = [list(fact) for fact in report._facts()]
    if report.covered < report.total and report._is_quick:
        gaps = [_worded(report, row) for row in report._missing(5).tolist()]
        rest = report.total - report.covered - len(gaps)
        facts += [["" if at else "missing", gap] for at, gap in enumerate(gaps)]
        facts += [["", f"and {rest:,} more"]] if rest else []
    return as_html([[], *facts], report._headline, [report._advice])


def _worded(report: Coverage[Any], row: list[int]) -> str:
    cells, factors = [(at, level) for at, level in enumerate(row) if level >= 0], report._factors
    if factors is None:
        return str(dict(cells))
    texts = [f"{one_short_line(factors[f].name)}={one_short_line(factors[f].labels[at])}" for f, at in cells]
    return listing(texts, " and ")


def suspects(suspects: Suspects) -> str:
    top = suspects._top(MOST_LISTED)
    lines = [[suspects._worded(at), suspects._chance(at), f"{suspects.failures[at]:,}"] for at in top]
    grid = [["suspect", "probability", "failures"], *lines]
    return as_html(grid, suspects._caption(len(top)), suspects._remarks())
