"""Tables whose headings are not known beforehand, from the same files and frames as any other."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from tway._base.files import is_json, is_xlsx
from tway._base.levels import is_missing, plain
from tway._tables.cells import UNSTATED, loose
from tway._tables.delimited import delimited_grid
from tway._tables.frames import from_frame
from tway._tables.grid import Columns, Grid, check_extent, from_records, is_filled
from tway._tables.markdown import markdown_grid
from tway._tables.read import readable_path
from tway._tables.records import read_json
from tway._tables.xlsx import read_sheets

_WORD = re.compile(r"[^\W_]+")
FORMULA_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


class Labelled(NamedTuple):
    source: str
    headings: list[Any]
    cells: list[Sequence[Any]]
    row_numbers: Sequence[int]
    is_file: bool
    # The first column was the index of a pandas frame.
    has_index: bool = False

    def place(self, row: int, column: int) -> str:
        return f"{self.source}, row {self.row_numbers[row]}, column {self.headings[column]!r}"

    def headed(self, names: Collection[str]) -> list[int]:
        return [at for at, heading in enumerate(self.headings) if words(heading) in names]

    def only(self, columns: Sequence[int]) -> Labelled:
        return self._replace(
            headings=[self.headings[at] for at in columns], cells=[self.cells[at] for at in columns]
        )

    def labels(self, column: int) -> list[Any]:
        """The column's cells as names, which no row may lack."""
        labels = list(map(label_of, self.cells[column]))
        if "" in labels:
            raise ValueError(f"{self.place(labels.index(''), column)}: the row has no name")
        return labels


def words(heading: object) -> str:
    text = str(heading)
    return " ".join(_WORD.findall(text.lower() if text.isascii() else loose(text)))


def label_of(cell: object) -> Any:
    """A whole number stays one, although blanks in its column or a spreadsheet made it a float."""
    if isinstance(cell, str):
        return cell.strip()
    cell = plain(cell)
    return "" if is_missing(cell) else int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def check_distinct(labels: Iterable[object], source: str, noun: str) -> None:
    for text, count in Counter(map(str, labels)).items():
        if count > 1:
            raise ValueError(f"{source} has {count} {noun}s called {text!r}. Each needs its own name.")


def check_visibly_distinct(labels: Iterable[object], source: str, noun: str) -> None:
    """Names are kept exactly, so two that look the same would quietly split one thing in two."""
    seen: dict[str, str] = {}
    for text in map(str, labels):
        looks = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u200b", "")
        if (other := seen.setdefault(looks, text)) != text:
            raise ValueError(f"{source}: {noun}s {other!a} and {text!a} look the same. Spell them one way.")


def check_formulas(table: Labelled, columns: Iterable[int]) -> None:
    for column in columns:
        for row, cell in enumerate(table.cells[column] if table.is_file else ()):
            if isinstance(cell, str) and cell in FORMULA_ERRORS:
                raise ValueError(f"{table.place(row, column)}: {cell} is a formula that failed. Repair it.")


def is_records(table: object) -> bool:
    return isinstance(table, (list, tuple)) and all(isinstance(row, Mapping) for row in table)


def read_labelled(table: Any, argument: str) -> Labelled:
    if isinstance(table, (str, os.PathLike)):
        return _labelled(_read_file(readable_path(table)), str(table), is_file=True)
    if is_records(table):
        return _labelled(from_records(table, argument, first_number=0), argument)
    if hasattr(table, "iloc") and table.ndim == 2:
        return _from_pandas(table, argument)
    if (columns := from_frame(table)) is None:
        raise TypeError(f"{argument} must be a data frame, a file or a list of dicts, not {brief(table)}")
    return _labelled(columns, argument)


def _labelled(columns: Columns, source: str, is_file: bool = False) -> Labelled:
    cells: list[Sequence[Any]] = [["" if c is UNSTATED else c for c in column] for column in columns.cells]
    return Labelled(source, list(map(label_of, columns.headings)), cells, columns.row_numbers, is_file)


def _from_pandas(frame: Any, source: str) -> Labelled:
    """Only pandas has an index, and headings that repeat. Numbers that have no name are no labels."""
    index, dtypes = frame.index, set(frame.dtypes)
    # A matrix of whole numbers stays an array, which is read in bulk.
    is_matrix = len(dtypes) == 1 and all(isinstance(d, np.dtype) and d.kind in "biu" for d in dtypes)
    cells = list(frame.to_numpy().T) if is_matrix else [column.tolist() for _, column in frame.items()]
    headings = list(map(label_of, frame.columns))
    if index.name is None and index.dtype.kind in "iu":
        return Labelled(source, headings, cells, index.tolist(), is_file=False)
    headings.insert(0, label_of(index.name))
    return Labelled(source, headings, [index.tolist(), *cells], range(len(frame)), False, has_index=True)


def _read_file(path: Path) -> Columns:
    suffix = path.suffix.lower()
    if is_json(path):
        return read_json(path)
    if not is_xlsx(path):
        return _under_header(markdown_grid(path) if suffix == ".md" else delimited_grid(path), path)
    sheets = read_sheets(path)
    tables = [name for name, grid in sheets.items() if any(sum(map(is_filled, row)) > 1 for row in grid)]
    if len(tables) > 1:
        raise ValueError(f"{path}: sheets {tables[0]!r} and {tables[1]!r} both hold a table. Keep only one.")
    return _under_header(sheets[tables[0]] if tables else [], path)


def _under_header(grid: Grid, path: Path) -> Columns:
    """The header is the first line that heads most columns, the first aside. Lines above it are a title."""
    numbers = [number for number, line in enumerate(grid, 1) if any(map(is_filled, line))]
    numbers = [number for number in numbers if not str(grid[number - 1][0]).startswith("```")]
    check_extent(len(numbers), max(map(len, grid), default=0), path)
    columns = _filled(zip_longest(*(grid[number - 1] for number in numbers), fillvalue=""))
    if len(columns) < 2:
        raise ValueError(f"{path} holds no table: it needs a header, and at least two columns")
    headed = (2 * sum(is_filled(c[row]) for c in columns[1:]) >= len(columns) for row in range(len(numbers)))
    start = next((row for row, is_header in enumerate(headed) if is_header), 0)
    columns, numbers = _filled(column[start:] for column in columns), numbers[start:]
    for column in columns[1:]:
        if not is_filled(column[0]):
            row = next(row for row, cell in enumerate(column) if is_filled(cell))
            raise ValueError(
                f"{path}, row {numbers[row]}: {column[row]!r} has no heading in the header, row {numbers[0]}"
            )
    header = [column[0] for column in columns]
    # Exports in pages repeat their header.
    body = [row for row in range(1, len(numbers)) if any(c[row] != c[0] for c in columns)]
    return Columns(header, [[c[row] for row in body] for c in columns], [numbers[row] for row in body])


def _filled(columns: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    return [column for column in columns if any(map(is_filled, column))]
