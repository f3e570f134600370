"""Excel workbooks."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tway._base.errors import ModelError, needs_extra
from tway._base.files import check_size, read_bytes
from tway._engine.problem import Rows
from tway._factors.factors import Factors
from tway._tables.cells import Headings
from tway._tables.grid import (
    HEADER_LINES,
    Columns,
    Grid,
    check_extent,
    find_header,
    from_grid,
    is_filled,
    to_grid,
)
from tway._tables.plot_column import unused_heading

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
WIDEST_COLUMN = 40

# Reading values as a stream, openpyxl reports neither merged cells nor formulas that were never worked out.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+):[A-Z]+(\d+)"')
_BARE_FORMULA = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_xlsx(path: Path, factors: Factors) -> Columns:
    """Reads the sheet whose header names the most factors."""
    sheets, headings = read_sheets(path), Headings(factors)
    named = {title: find_header(grid[:HEADER_LINES], headings)[0] for title, grid in sheets.items()}
    most = max(named.values(), default=0)
    best = [title for title in sheets if named[title] == most]
    if most and len(best) > 1:
        raise ModelError(f"{path}: sheets {best[0]!r} and {best[1]!r} both name the factors. Keep only one.")
    columns = from_grid(sheets[best[0]] if best else [], factors, str(path))
    return columns._replace(has_more=columns.has_more or sum(map(any, sheets.values())) > 1)


def read_sheets(path: Path) -> dict[str, Grid]:
    from zipfile import ZipFile

    with needs_extra("xlsx", "Reading xlsx"):
        from openpyxl import load_workbook
    data = io.BytesIO(read_bytes(path))
    sheets: dict[str, Grid] = {}
    try:
        check_size(sum(part.file_size for part in ZipFile(data).infolist()), path)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles and features that it skips.
            with closing(load_workbook(data, read_only=True, data_only=True)) as book:
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # Some programs record them wrongly.
                    grid = sheets[sheet.title] = _grid(sheet.values, f"{path}: sheet {sheet.title!r}")
                    _fill_false_blanks(grid, sheet)
    except ModelError:
        raise
    except Exception as error:  # A damaged workbook can raise almost anything.
        raise ModelError(f"{path} cannot be read as an xlsx workbook: {error}") from None
    return sheets


def _grid(rows: Iterable[Sequence[object]], source: str) -> list[list[object]]:
    """A cell states its own place, so a few bytes can call for any number of empty ones before it."""
    grid: list[list[object]] = []
    filled_rows = width = 0
    for row in rows:
        if len(grid) == MAX_ROWS:
            raise ModelError(f"{source} has over {MAX_ROWS:,} rows")
        filled_rows, width = filled_rows + bool(row), max(width, len(row))
        check_extent(filled_rows, width, source)
        grid.append(["" if cell is None else cell for cell in row])
    return grid


def _fill_false_blanks(grid: list[list[object]], sheet: Any) -> None:
    """A formula with no value stands for its text, and a merged cell holds its value in each of its rows."""
    from html import unescape

    from openpyxl.utils import coordinate_to_tuple

    with sheet._get_source() as source:
        xml = source.read()
    for cell, formula in _BARE_FORMULA.findall(xml):
        row, column = coordinate_to_tuple(cell.decode())
        grid[row - 1][column - 1] = f"={unescape(formula.decode())}"
    # Rows that hold nothing else only make a header or a title taller.
    has_text = [any(map(is_filled, line)) for line in grid]
    cells = 0
    for cell, last_row in _MERGED.findall(xml):
        row, column = coordinate_to_tuple(cell.decode())
        if row <= len(grid) and column <= len(grid[row - 1]):
            below = range(row, min(int(last_row), len(grid)))
            cells += len(below)
            check_extent(cells, 1, f"what is merged in sheet {sheet.title!r}")
            for line in (grid[at] for at in below if has_text[at]):
                line += [""] * (column - len(line))
                line[column - 1] = grid[row - 1][column - 1]


def to_xlsx(factors: Factors, rows: Rows, whole_plot: Rows | None = None) -> bytes:
    """Every cell is text, so that Excel makes no level a formula, a date or a number."""
    with needs_extra("xlsx", "Writing xlsx"):
        from openpyxl import Workbook
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
        from openpyxl.styles import Font, PatternFill
        from openpyxl.utils import get_column_letter
        from openpyxl.worksheet.datavalidation import DataValidation
    if len(rows) >= MAX_ROWS or len(factors) >= MAX_COLUMNS:
        raise ValueError(
            f"a sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} cells. Write this design as tsv."
        )
    for factor in factors:
        for text in (factor.name, *factor.labels):
            if len(text) > MAX_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
                raise ValueError(
                    f"xlsx cannot hold {text[:40]!r} of factor {factor.name!r}. Write tsv or json."
                )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("design")
    sheet.freeze_panes = "A2"
    for column, factor in enumerate(factors, 1):
        longest = max(map(len, (factor.name, *factor.labels)))
        sheet.column_dimensions[get_column_letter(column)].width = min(longest + 3, WIDEST_COLUMN)
    result = get_column_letter(len(factors) + 1)
    verdicts = DataValidation(type="list", formula1='"pass,fail"', sqref=f"{result}2:{result}{len(rows) + 2}")
    sheet.data_validations.append(verdicts)
    bold, band = Font(bold=True), PatternFill("solid", fgColor="FFDDE6F0")

    def text_cell(text: str, number: int) -> Cell:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type, cell.number_format = "s", "@"
        if number == 0:
            cell.font = bold
        elif whole_plot is not None and whole_plot[number - 1] % 2:
            cell.fill = band
        return cell

    for number, line in enumerate(to_grid(factors, rows)):
        last = "" if number else unused_heading("result", factors)
        sheet.append([text_cell(text, number) for text in (*line, last)])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
