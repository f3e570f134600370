"""PICT's seeding files: rows to start from, in which a slip costs a cell and not the run."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from tway._base.errors import ModelError
from tway._base.files import read_text
from tway._cli.pict_flags import Flags
from tway._cli.streams import tell
from tway._engine.problem import BLANK, Rows
from tway._factors.factors import Factor, Factors
from tway._named.model import Model
from tway._tables.cells import Headings
from tway._tables.delimited import read_delimited


def read_seeds(path: Path, model: Model, flags: Flags) -> Rows:
    def warn(line: int, message: str) -> None:
        tell(f"Seeding Warning: {path}, line {line}: {message}")

    def key(text: str) -> str:
        text = unicodedata.normalize("NFC", text.strip())
        return text if flags.case_counts else text.upper()

    factors = model._factors
    lines = _lines(path, factors)
    positions = {key(factor.name): at for at, factor in enumerate(factors)}
    if not lines:
        warn(1, "the file is empty")
    (first, header), *body = lines or [(1, [])]
    rows = np.full((len(body), len(factors)), BLANK, dtype=np.int64)
    for column, heading in enumerate(header):
        if (at := positions.get(key(heading))) is None:
            warn(first, f"no parameter is called {heading!r}, so its column is ignored")
        elif at not in model._demands.results:
            levels = _levels_by_name(factors[at], flags.negative, key)
            for row, (number, cells) in zip(rows, body, strict=True):
                cell = cells[column] if column < len(cells) else None
                if cell is not None and key(cell) in levels:
                    row[at] = levels[key(cell)]
                elif cell and cell.strip():
                    warn(number, f"parameter {heading!r} has no value {cell!r}, so the cell is ignored")
    valid = model._problem.are_valid(rows)
    for index in np.flatnonzero(~valid):
        warn(body[index][0], "the row breaks a constraint or has two negative values, so it is left out")
    return _without_contained(rows[valid])


def _lines(path: Path, factors: Factors) -> list[tuple[int, list[str]]]:
    """The numbered lines, from the header on. A file that PICT could not use may be a spreadsheet's."""
    text = re.split(r"\r\n|\r|\n", read_text(path))
    lines = [(number, line.split("\t")) for number, line in enumerate(text, 1) if line.strip()]
    if lines and not Headings(factors).count(lines[0][1]):
        with suppress(ModelError):
            table = read_delimited(path, factors)
            body = [list(map(str, row)) for row in zip(*table.cells, strict=True)]
            return [(1, list(map(str, table.headings))), *zip(table.row_numbers, body, strict=True)]
    return lines


def _levels_by_name(factor: Factor, prefix: str, key: Callable[[str], str]) -> dict[str, int]:
    """The first level to have a name wins, and a negative one wins that name after the prefix."""
    names = [*((text, level) for level, text in enumerate(factor.levels)), *factor.aliases]
    marked = sorted(
        ((prefix + text, at) for text, at in names), key=lambda name: name[1] not in factor.negative
    )
    return {key(text): level for text, level in reversed(names + marked)}


def _without_contained(rows: Rows) -> Rows:
    """Leaves out each row that says nothing that another does not."""
    rows = rows[np.sort(np.unique(rows, axis=0, return_index=True)[1])]
    kept = [
        BLANK not in row or (row.max() > BLANK and ((rows == row) | (row == BLANK)).all(axis=1).sum() == 1)
        for row in rows
    ]
    return rows[np.array(kept, dtype=np.bool_)]
