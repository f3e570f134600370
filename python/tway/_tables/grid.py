"""The shapes that tables take between their format and their meaning."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tway._base.display import ELLIPSIS, MOST_COLUMNS, MOST_ROWS, ends, one_short_line
from tway._base.errors import ModelError, listing
from tway._engine.problem import Rows
from tway._factors.factors import Factor, Factors
from tway._tables.cells import UNSTATED, Headings

# Lines of cells, as in a text file or a sheet.
Grid: TypeAlias = Sequence[Sequence[object]]

# How far down a header may be.
HEADER_LINES = 100
# Short rows are padded, so a small file can span a huge table.
MAX_CELLS = 100_000_000


class Columns(NamedTuple):
    headings: Sequence[object]
    cells: Sequence[Sequence[object]]
    # What the user calls each row: its line in a file, or its index.
    row_numbers: Sequence[int]
    # The file has text outside this table, such as a title or another sheet.
    has_more: bool = False


def check_extent(rows: int, columns: int, source: object) -> None:
    if rows * columns > MAX_CELLS:
        raise ModelError(
            f"{source} spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_CELLS:,} cells"
        )


def from_records(records: Sequence[Mapping[Any, object]], source: str, first_number: int) -> Columns:
    headings = list({heading: None for record in records for heading in record})
    check_extent(len(records), len(headings), source)
    cells = [[record.get(heading, UNSTATED) for record in records] for heading in headings]
    return Columns(headings, cells, range(first_number, first_number + len(records)))


def find_header(top: Iterable[Sequence[object]], headings: Headings) -> tuple[int, int]:
    """The most factors that any line names, and the first line that does. Lines above it are a title."""
    counts = [headings.count(line) for line in top] or [0]
    return max(counts), counts.index(max(counts))


def from_grid(grid: Grid, factors: Factors, source: str) -> Columns:
    headings = Headings(factors)
    named, start = find_header(grid[:HEADER_LINES], headings)
    if not named:
        raise ModelError(f"{source} has no header that names a factor: {listing(list(factors.by_name))}")
    header = grid[start]
    check_extent(len(grid) - start, len(header), source)
    used = {
        column: factors[at] for column, cell in enumerate(header) if (at := headings.factor(cell)) is not None
    }
    # A line of blanks is a row only if each blank is a level, as the empty string can be.
    blank_levels = {
        column: {label for label in factor.labels if not is_filled(label)} for column, factor in used.items()
    }
    lines, numbers = [], []
    for number, line in enumerate(grid[start + 1 :], start + 2):
        if len(line) == 1 < len(header) and line[0] in ("```", "\x1a"):
            continue  # The end of a pasted block, or of a file from an old editor.
        if any(map(is_filled, line[len(header) :])):
            raise ModelError(
                f"{source}, row {number} has {len(line)} cells, but the header has {len(header)}"
            )
        padded = [*line[: len(header)], *[""] * (len(header) - len(line))]
        has_text = any(is_filled(padded[column]) for column in used)
        if has_text or (line and all(padded[column] in blank_levels[column] for column in used)):
            lines.append(padded)
            numbers.append(number)
    taken = {start + 1, *numbers}
    has_more = any(any(map(is_filled, line)) for number, line in enumerate(grid, 1) if number not in taken)
    return Columns(header, list(zip(*lines, strict=True)) or [()] * len(header), numbers, has_more)


def is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def to_grid(factors: Factors, rows: Rows) -> list[Sequence[str]]:
    """A header, then the labels of each row."""
    columns = [
        np.array(factor.labels, dtype=object)[column] for factor, column in zip(factors, rows.T, strict=True)
    ]
    return [list(factors.by_name), *zip(*columns, strict=True)]


def preview(factors: Sequence[Factor], rows: Rows, shown: Sequence[int | None] = ()) -> list[list[str]]:
    """A header and numbered rows, by default without the middle of a large table. None marks a gap."""
    columns = ends(len(factors), MOST_COLUMNS)
    grid = [["", *(ELLIPSIS if column is None else factors[column].name for column in columns)]]
    for row in shown or ends(len(rows), MOST_ROWS):
        cells = [
            ELLIPSIS if row is None or column is None else factors[column].labels[rows[row, column]]
            for column in columns
        ]
        grid.append([ELLIPSIS if row is None else str(row), *cells])
    return [[one_short_line(cell) for cell in line] for line in grid]
