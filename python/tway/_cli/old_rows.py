"""The table of ``--include`` or ``--append``: people's old tests, with their ids and notes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tway._base.errors import ModelError, listing
from tway._base.files import STANDARD_INPUT
from tway._base.levels import text_of
from tway._engine.problem import BLANK, Problem, Rows
from tway._factors.factors import Factor, Factors
from tway._named.design import Design
from tway._tables.cells import UNSTATED
from tway._tables.grid import is_filled
from tway._tables.outcomes import is_outcome_heading
from tway._tables.plot_column import unused_heading, with_plot_column
from tway._tables.read import MOST_FAULTS, Sheet
from tway._tables.write import write_rows


def check_valid(sheet: Sheet, problem: Problem) -> None:
    """The search would refuse only the first such row, and by its index."""
    invalid = np.flatnonzero(~problem.are_valid(sheet.rows)).tolist()
    faults = [
        f"{sheet.source}, row {sheet.row_numbers[at]}{problem.fault_of(sheet.rows[at])}"
        for at in invalid[:MOST_FAULTS]
    ]
    if faults:
        rest = [str(sheet.row_numbers[at]) for at in invalid[MOST_FAULTS:]]
        raise ModelError("\n".join([*faults, *[f"also invalid: {listing(rest)}"] * bool(rest)]))


def check_replaceable(sheet: Sheet, output: Path) -> None:
    if sheet.source == STANDARD_INPUT or not (output.exists() and output.samefile(sheet.source)):
        return
    if sheet.has_more or any(any(map(_text, cells)) for _, cells in sheet.before + sheet.after):
        raise ValueError(
            f"{output} holds more than levels, such as notes or other sheets, and would be overwritten. "
            "Write to another file."
        )


def write_with_notes(design: Design, sheet: Sheet, output: Path, is_appended: bool) -> None:
    """Write the design with the sheet's other columns, beside the rows that they belong to."""
    factors, rows = design.model._factors, design.array
    if design._plots:
        places = _places(sheet.rows, rows)
    else:
        places = list(range(len(rows) - len(sheet.rows) if is_appended else 0, len(rows)))[: len(sheet.rows)]
    for number, (heading, cells) in enumerate([*reversed(sheet.before), *sheet.after]):
        name = _text(heading)
        if not any(map(_text, cells)) and (not name or is_outcome_heading(name)):
            continue
        # Open cells are now filled, so `tway suspects` must not take an old verdict for this row's.
        name = f"earlier {name}" if is_outcome_heading(name) else name or "notes"
        texts: list[list[str]] = [[] for _ in rows]
        for place, cell in zip(places, cells, strict=True):
            texts[place].append(_text(cell))
        levels, column = np.unique(
            np.array(["; ".join(filter(None, each)) for each in texts], dtype=object), return_inverse=True
        )
        extra = Factor(unused_heading(name, factors), levels.tolist())
        at = 0 if number < len(sheet.before) else len(factors)
        factors, rows = Factors([*factors[:at], extra, *factors[at:]]), np.insert(rows, at, column, axis=1)
    if design._plots:
        factors, rows = with_plot_column(factors, rows, design.whole_plot)
    write_rows(output, factors, rows, design.whole_plot)


def _places(old: Rows, rows: Rows) -> Sequence[int]:
    """In a split plot an old row may land anywhere, and several may share one. The fullest choose first."""
    places, uses = [0] * len(old), np.zeros(len(rows), np.int64)
    for at in np.argsort((old == BLANK).sum(axis=1), kind="stable").tolist():
        # An expected result is left open where the constraints do not settle it.
        fitting = np.flatnonzero(((rows == old[at]) | (old[at] == BLANK) | (rows == BLANK)).all(axis=1))
        places[at] = int(fitting[uses[fitting].argmin()])
        uses[places[at]] += 1
    return places


def _text(cell: object) -> str:
    return "" if cell is UNSTATED or cell is None or not is_filled(cell) else text_of(cell)
