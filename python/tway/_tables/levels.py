"""A model as a table, with a column of levels for each factor."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tway._base.errors import ModelError
from tway._base.files import is_json
from tway._factors.factors import Factors
from tway._tables.cells import loose, numbers_in
from tway._tables.labelled import FORMULA_ERRORS, Labelled, check_distinct, read_labelled, words
from tway._tables.records import load_json

_TOTALS = {"total", "totals", "grand total", "sum"}
_ASIDE = re.compile(r"\(.*\)|\[.*\]|[-\u2013\u2014]*")


def read_levels(path: Path) -> Factors:
    try:
        columns = _columns(path)
        return Factors.checked(columns)
    except (ValueError, TypeError) as error:
        raise ModelError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from None


def _columns(path: Path) -> dict[str, Iterable[object]]:
    if is_json(path) and isinstance(lists := load_json(path), dict):
        return lists
    table = read_labelled(path, "model")
    if "" in table.headings:
        raise ModelError(f"{path}: a column has no heading. Each needs the name of its factor.")
    check_distinct(table.headings, str(path), "column")
    if not is_json(path):
        _check_formulas(table)
        _check_edges(table)
    return {
        str(heading): _distinct(cells) for heading, cells in zip(table.headings, table.cells, strict=True)
    }


def _check_formulas(table: Labelled) -> None:
    """Among words these may be what a spreadsheet is tested with. Among numbers they are an accident."""
    for column, cells in enumerate(table.cells):
        texts = list(map(str, cells))
        failed = [row for row, text in enumerate(texts) if text in FORMULA_ERRORS]
        if failed and _numbers(loose(text) for text in texts if text not in FORMULA_ERRORS):
            raise ModelError(
                f"{table.place(failed[0], column)}: {texts[failed[0]]} is a formula that failed. "
                "Repair it, or if it is a level, write the model as JSON."
            )


def _check_edges(table: Labelled) -> None:
    """Units and totals may also be meant as levels, so they are neither taken nor skipped."""
    columns = [[loose(str(cell)) for cell in cells] for cells in table.cells]
    if len(table.row_numbers) < 3:
        return
    for row, noun, looks_so in ((0, "units", _starts_with_units), (-1, "totals", _ends_with_totals)):
        if looks_so(columns):
            raise ModelError(
                f"{table.source}, row {table.row_numbers[row]} looks like {noun}, not levels. "
                "Delete it, or if they are levels, swap it with another row."
            )


def _starts_with_units(columns: Sequence[list[str]]) -> bool:
    """Words over numbers alone could be levels such as "auto", so some cell must be blank or set aside."""
    over_numbers = [bool(c[0]) and not numbers_in(c[0]) and bool(_numbers(c[1:])) for c in columns]
    aside = [_ASIDE.fullmatch(column[0]) is not None for column in columns]
    return any(over_numbers) and any(aside) and all(map(max, over_numbers, aside))


def _ends_with_totals(columns: Sequence[list[str]]) -> bool:
    sums = (_numbers(column) for column in columns if column[-1])
    is_summed = (len(numbers) > 2 and math.isclose(sum(numbers[:-1]), numbers[-1]) for numbers in sums)
    return any(words(column[-1]) in _TOTALS for column in columns) and any(is_summed)


def _numbers(texts: Iterable[str]) -> list[float]:
    """Empty unless every filled cell is a number."""
    readings = [numbers_in(text) for text in texts if text]
    return [float(min(each, key=abs)) for each in readings] if all(readings) else []


def _distinct(cells: Iterable[object]) -> list[object]:
    """Keyed by repr, since 1 and True are equal."""
    trimmed = (cell.strip() if isinstance(cell, str) else cell for cell in cells)
    return list({repr(cell): cell for cell in trimmed if cell != ""}.values())
