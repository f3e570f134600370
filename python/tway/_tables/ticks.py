"""Yes and no, as people type them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tway._base.levels import is_missing, plain
from tway._tables.cells import NUMBER, loose
from tway._tables.labelled import Labelled

# A cross is left out: some mean yes by it, and some no.
_TICKS = {
    **dict.fromkeys(["x", "y", "yes", "t", "true", "\u2713", "\u2714", "\u2705", "\u2611"], True),
    **dict.fromkeys(["", "-", "\u2013", "\u2014", "n", "no", "f", "false", "\u2610"], False),
}
REMARKS = {noun + end for noun in ("remark", "note", "comment", "description") for end in ("", "s")}


def tick(cell: object) -> bool | None:
    """None for a cell that is no tick."""
    if isinstance(cell, str):
        return _text_tick(cell)
    cell = plain(cell)
    return bool(cell) if isinstance(cell, (int, float, Decimal)) and cell in (0, 1) else None


@lru_cache(maxsize=1024)
def _text_tick(cell: str) -> bool | None:
    text = loose(cell).removesuffix("\ufe0f")
    number = text.replace(",0", ".0")
    return tick(float(number)) if NUMBER.fullmatch(number) else _TICKS.get(text)


def ticks_of(cells: Sequence[object]) -> NDArray[Any]:
    """1 for yes, 0 for no, and another number for a cell that is no tick."""
    if isinstance(cells, np.ndarray):
        return cells
    numbers = {False: 0, True: 1, None: 2}
    try:
        known = {cell: numbers[tick(cell)] for cell in set(cells)}
    except TypeError:  # A cell that cannot be hashed is no tick.
        return np.array([numbers[tick(cell)] for cell in cells])
    return np.frombuffer(bytes(map(known.__getitem__, cells)), np.uint8)


def are_ticks(cells: Iterable[object]) -> bool:
    return all(tick(cell) is not None or is_missing(cell) for cell in cells)


def without_remarks(table: Labelled) -> Labelled:
    """A column of prose is neither a test nor a symptom."""
    remarks = {at for at in table.headed(REMARKS) if at and not are_ticks(table.cells[at])}
    return table.only([at for at in range(len(table.headings)) if at not in remarks])


def without_missing(table: Labelled, columns: Sequence[int]) -> list[Sequence[object]]:
    """A frame has NaN for the blanks among marks such as x. Among any other values, it is an unknown."""
    cells = [table.cells[at] for at in columns]
    for at, column in zip(columns, cells, strict=True):
        is_plain = isinstance(column, np.ndarray) or set(map(type, column)) <= {str, int, bool}
        if is_plain or not any(map(is_missing, column)):
            continue
        stated = [cell for column in cells for cell in column if not is_missing(cell)]
        if stated and all(isinstance(cell, str) and tick(cell) for cell in stated):
            return [["" if is_missing(cell) else cell for cell in column] for column in cells]
        raise ValueError(
            f"{table.place(list(map(is_missing, column)).index(True), at)} is NaN or missing. "
            "Give it a value, as fillna(0) does where it means no."
        )
    return cells
