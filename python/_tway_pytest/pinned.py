"""Suite files: a table with the id of each case, and the label of its level in each factor."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from _tway_pytest.levels import Levels
from tway._base.display import counted
from tway._base.errors import ModelError, listing
from tway._engine.problem import BLANK, Problem, Rows
from tway._factors.factors import Factor, Factors
from tway._tables.cells import Cells
from tway._tables.delimited import read_delimited
from tway._tables.records import read_json
from tway._tables.write import write_rows

# No argument can have this name.
ID = "test id"


class Pinned(NamedTuple):
    """What a file holds that the model still allows."""

    rows: Rows
    # Empty where the id must be made anew.
    ids: list[str]
    # How the file differs from the model, in words.
    changes: list[str]


def read(path: Path, levels: Sequence[Levels], problem: Problem) -> Pinned:
    factors = _factors(levels)
    if not path.exists():
        return Pinned(np.empty((0, len(factors)), np.int64), [], ["the file does not exist"])
    columns = read_json(path) if path.suffix.lower() == ".json" else read_delimited(path, factors)
    table = dict(zip(map(str, columns.headings), columns.cells, strict=True))
    if table.keys().isdisjoint([ID, *factors.by_name]):
        raise ModelError(f"{path} is no suite file of this test: none of its columns is a factor")
    ids = [cell if isinstance(cell, str) else "" for cell in table.pop(ID, [""] * len(columns.row_numbers))]
    rows = np.full((len(ids), len(factors)), BLANK, np.int64)
    fits = np.ones(len(ids), np.bool_)
    for column, factor in enumerate(factors):
        cells = Cells(factor)
        for row, cell in enumerate(table.pop(factor.name, ())):
            try:
                rows[row, column] = cells.level(cell)
            except ModelError:
                fits[row] = False
    kept = np.flatnonzero(fits & problem.are_valid(rows)).tolist()
    lost = len(ids) - len(kept)
    changes = [f"the model no longer allows {counted(lost, 'row')}"] if lost else []
    if table:
        changes.append(f"the model has no factor {listing(list(table))}")
        # The ids name a factor that is gone, and some rows may have differed only in it.
        ids = [""] * len(ids)
        kept = sorted({rows[at].tobytes(): at for at in reversed(kept)}.values())
    if unset := [f.name for f, column in zip(factors, rows[kept].T, strict=True) if BLANK in column]:
        changes.append(f"rows have no level for {listing(unset)}")
    return Pinned(rows[kept], [ids[at] for at in kept], changes)


def write(path: Path, levels: Sequence[Levels], rows: Rows, ids: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    factors = Factors([Factor(ID, ids), *_factors(levels)])
    write_rows(path, factors, np.column_stack([np.arange(len(rows)), rows]))


def _factors(levels: Sequence[Levels]) -> Factors:
    return Factors(Factor(factor.name, factor.labels) for factor in levels)
