"""A model as a table, with a column of levels for each factor."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tway._errors import ModelError
from tway._factors import Factors
from tway._tables.labelled import check_distinct, read_labelled
from tway._tables.records import load_json


def read_levels(path: Path) -> Factors:
    try:
        columns = _columns(path)
        return Factors.checked(columns)
    except (ValueError, TypeError) as error:
        raise ModelError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from None


def _columns(path: Path) -> dict[str, Iterable[object]]:
    if path.suffix.lower() == ".json" and isinstance(lists := load_json(path), dict):
        return lists
    table = read_labelled(path, "model")
    if "" in table.headings:
        raise ModelError(f"{path}: a column has no heading. Each needs the name of its factor.")
    check_distinct(table.headings, str(path), "column")
    return {
        str(heading): _distinct(cells) for heading, cells in zip(table.headings, table.cells, strict=True)
    }


def _distinct(cells: Iterable[object]) -> list[object]:
    """Keyed by repr, since 1 and True are equal."""
    trimmed = (cell.strip() if isinstance(cell, str) else cell for cell in cells)
    return list({repr(cell): cell for cell in trimmed if cell != ""}.values())
