"""The one place where a table of any kind becomes level indices."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from tway import _core
from tway._base.checks import ordered
from tway._base.errors import ModelError, listing, warn
from tway._base.files import FilePath, is_json, is_xlsx
from tway._engine.problem import BLANK, Rows
from tway._factors.factors import Factors
from tway._tables.cells import OPEN_WORDS, Cells, Headings, loose
from tway._tables.delimited import read_delimited
from tway._tables.frames import from_frame
from tway._tables.grid import Columns, from_records
from tway._tables.markdown import read_markdown
from tway._tables.outcomes import without_outcomes
from tway._tables.plot_column import without_plot_column
from tway._tables.records import read_json
from tway._tables.xlsx import read_xlsx

if TYPE_CHECKING:
    from narwhals.stable.v2.typing import IntoFrame

Table: TypeAlias = "Iterable[Mapping[str, Any]] | IntoFrame | FilePath"

MOST_FAULTS = 20
# Headings that are no slip for a factor, however like one they look.
_BOOKKEEPING = {"", "#", "id", "test id", "notes", "result", "earlier result"}


class Sheet(NamedTuple):
    """A file of rows, with all that is not levels."""

    source: str
    rows: Rows
    marks: Sequence[object] | None
    row_numbers: Sequence[int]
    # The heading and cells of each other column, to the left of the first factor and to its right.
    before: list[tuple[object, Sequence[object]]]
    after: list[tuple[object, Sequence[object]]]
    has_more: bool


def read_table(table: Table, factors: Factors, argument: str) -> tuple[Rows, Sequence[object] | None]:
    """Level indices, with -1 where the table states no level, and its whole-plot column if it has one."""
    if isinstance(table, (str, os.PathLike)):
        sheet = read_sheet(table, factors)
        return sheet.rows, sheet.marks
    frame = None if isinstance(table, (list, tuple)) else from_frame(table, factors)
    columns = from_records(_dicts(table, argument), argument, 0) if frame is None else frame
    columns, marks = without_plot_column(columns, factors)
    if frame is None:
        # A dict has no room for remarks or results, so each of its keys must be a factor.
        matched = {factors.position(name, argument): column for column, name in enumerate(columns.headings)}
    else:
        matched = match_headings(columns, factors, argument)
    return _match_cells(columns, matched, factors, argument), marks


def read_sheet(path: FilePath, factors: Factors) -> Sheet:
    return _sheet(_read_file(path, factors), factors, str(path))


def read_results(path: FilePath, factors: Factors, heading: str | None) -> tuple[Sheet, list[bool | None]]:
    """The rows, and whether each one failed."""
    columns, failed = without_outcomes(_read_file(path, factors), factors, str(path), heading)
    return _sheet(columns, factors, str(path)), failed


def _sheet(columns: Columns, factors: Factors, source: str) -> Sheet:
    columns, marks = without_plot_column(columns, factors)
    matched = match_headings(columns, factors, source)
    rows, used = _match_cells(columns, matched, factors, source, OPEN_WORDS), set(matched.values())
    others = [
        each for at, each in enumerate(zip(columns.headings, columns.cells, strict=True)) if at not in used
    ]
    first = min(used, default=0)
    return Sheet(source, rows, marks, columns.row_numbers, others[:first], others[first:], columns.has_more)


def _read_file(name: FilePath, factors: Factors) -> Columns:
    path = readable_path(name)
    if is_json(path):
        return read_json(path)
    if is_xlsx(path):
        return read_xlsx(path, factors)
    return (read_markdown if path.suffix.lower() == ".md" else read_delimited)(path, factors)


def readable_path(name: FilePath) -> Path:
    path = Path(name)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ModelError(f"{path}: a {path.suffix} file cannot be read. Save it as xlsx or csv.")
    if path.suffix.lower() in (".gz", ".zip"):
        raise ModelError(f"{path} is compressed. Unpack it first.")
    return path


def _dicts(table: object, argument: str) -> Sequence[Mapping[Any, object]]:
    records = list(ordered(table, argument, "dicts, a Design, a data frame or a file"))
    for index, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise TypeError(f"{argument}[{index}] must be a dict from factors to levels, not {brief(record)}")
    return records


def match_headings(columns: Columns, factors: Factors, source: str) -> dict[int, int]:
    """The column of each factor that has one. Other columns are ignored, unless they look like a slip."""
    headings = Headings(factors)
    matched: dict[int, int] = {}
    others = []
    for column, heading in enumerate(columns.headings):
        if (position := headings.factor(heading)) is None:
            others.append(str(heading))
        elif matched.setdefault(position, column) != column:
            raise ModelError(f"{source} has two columns for factor {factors[position].name!r}")
    absent = [factor.name for position, factor in enumerate(factors) if position not in matched]
    others = [heading for heading in others if loose(heading).rstrip("_") not in _BOOKKEEPING]
    if others and absent:
        # Searching is quadratic, and a table with more strange columns than this is not one slip from right.
        for heading in others[:100]:
            if near := _core.nearest(heading, absent):
                raise ModelError(f"{source}: unknown factor {heading!r}. Did you mean {near!r}?")
        mismatch = f"{source} has no column for {listing(absent)}, and no factor is called {listing(others)}"
        if not matched:
            raise ModelError(mismatch)
        warn(mismatch)
    return matched


def _match_cells(
    columns: Columns,
    matched: Mapping[int, int],
    factors: Factors,
    source: str,
    open_words: Container[str] = (),
) -> Rows:
    """Reports many faults at once, since a typed table seldom has only one."""
    rows = np.full((len(columns.row_numbers), len(factors)), BLANK, dtype=np.int64)
    faults: dict[str, list[int]] = {}
    for position, column in matched.items():
        cells, room = Cells(factors[position], columns.cells[column], open_words), MOST_FAULTS
        levels = cells.levels_of_texts(columns.cells[column]) or []
        for cell in columns.cells[column][len(levels) :]:
            try:
                levels.append(cells.level(cell))
            except ModelError as error:
                faults.setdefault(str(error), []).append(columns.row_numbers[len(levels)])
                levels.append(BLANK)
                # Each suggestion is a search among the levels.
                if not (room := room - 1) or len(faults) == MOST_FAULTS:
                    break
        if len(faults) == MOST_FAULTS:
            break
        rows[: len(levels), position] = levels
    if faults:
        raise ModelError(
            "\n".join(_placed(source, *each) for each in sorted(faults.items(), key=itemgetter(1)))
        )
    return rows


def _placed(source: str, fault: str, numbers: Sequence[int]) -> str:
    again = f" (also {listing(list(map(str, numbers[1:6])))}{', ...' * (len(numbers) > 6)})"
    return f"{source}, row {numbers[0]}{again * (len(numbers) > 1)}: {fault}"
