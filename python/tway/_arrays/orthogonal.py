"""Orthogonal arrays in the array layer: by levels, by name, and the user's own."""

from __future__ import annotations

import re
from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

from tway import _core
from tway._arrays.arguments import Levels, checked_rows, level_counts, problem_of
from tway._base.checks import integer
from tway._base.display import as_text
from tway._engine.orthogonality import Balance, measure_balance
from tway._engine.problem import BLANK, Rows

# Where Taguchi has two arrays of one size, a prime marks the second.
TAGUCHI = {
    "L4": "2^3", "L8": "2^7", "L9": "3^4", "L12": "2^11", "L16": "2^15", "L'16": "4^5",
    "L18": "2^1 3^7", "L25": "5^6", "L27": "3^13", "L32": "2^31", "L'32": "2^1 4^9",
    "L36": "2^11 3^12", "L'36": "2^3 3^13", "L50": "2^1 5^11", "L54": "2^1 3^25",
    "L64": "2^63", "L'64": "4^21", "L81": "3^40",
}  # fmt: skip


def orthogonal_array(
    levels: Levels,
    strength: int = 2,
    *,
    collapse: bool = False,
    merge: bool = True,
    append: ArrayLike | None = None,
) -> Rows:
    """Build few rows in which the tuples of any `strength` factors all appear equally often.

    Args:
        levels: Each factor's number of levels, or a string such as ``"3^4 2^10"``.
        strength: From 1 to the number of factors.
        collapse: Give up balance for fewer rows, cut from an array with more levels. The surplus levels
            become free cells, which hold -1. Every tuple still appears.
        merge: In a collapsed array, join the rows that agree wherever both state a level.
        append: Rows added at the end, as they are.

    Returns:
        An int64 array with a row for each test and a column for each factor.
    """
    problem = problem_of(levels, ())
    appended = checked_rows([] if append is None else append, "append", problem.counts)
    return problem.orthogonal(problem.checked_strength(strength), collapse, merge, appended)[0]


def named_array(name: str) -> Rows:
    """Build one of Taguchi's arrays, such as ``"L18"``, or an array given by its rows, levels and strength.

    ``"L8(2^4,3)"``, ``"OA(8,2^4,3)"`` and ``"OA(8,4,2,3)"`` all have 8 rows, four two-level factors and
    strength 3. With no strength, as in ``"L8(2^4 4^1)"``, it is 2.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be a string such as 'L18', not {brief(name)}")
    text = name.strip().upper()
    if text in TAGUCHI:
        text = f"{text}({TAGUCHI[text]})"
    elif sizes := re.fullmatch(r"OA\s*\(\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*\)", text):
        text = sizes.expand(r"L\1(\3^\2,\4)")
    match = re.fullmatch(r"(?:L'?(\d{1,9})\s*\(|OA\s*\(\s*(\d{1,9})\s*,)(.*?)(?:,\s*(\d{1,9})\s*)?\)", text)
    if match is None:
        raise ValueError(
            f"{brief(name)} names no array. Use one of {', '.join(TAGUCHI)}; "
            "or give rows, levels and strength, as in 'L8(2^4 4^1)', 'L8(2^4,3)' or 'OA(8,4,2,3)'."
        )
    problem = problem_of(match[3], ())
    strength = problem.checked_strength(int(match[4] or min(2, len(problem.counts))))
    return _core.array_with_rows(int(match[1] or match[2]), problem.counts, strength)


def list_arrays(max_rows: int, strength: int = 2) -> list[str]:
    """Name the arrays of up to `max_rows` rows to which tway can add no factor, as `named_array` takes them.

    Any of an array's columns are an orthogonal array too. Full factorials are left out.
    """
    arrays = _core.list_arrays(integer(max_rows, "max_rows"), integer(strength, "strength", 2))
    return [f"L{rows}({levels}{'' if strength == 2 else f', {strength}'})" for rows, levels in arrays]


def balance(rows: ArrayLike, levels: Levels | None = None) -> Balance[int]:
    """Find the strength at which `rows` are balanced, and factors that keep it from being higher.

    Without `levels`, each factor's run from 0 to the highest in its column.
    """
    checked, counts = _with_counts(rows, levels)
    return measure_balance(checked, dict(enumerate(counts)))


def format_array(rows: ArrayLike) -> str:
    """Lay out level indices as a table, with ``~`` for each free cell."""
    checked, _ = _with_counts(rows, None)
    return as_text([["~" if level == BLANK else str(level) for level in row] for row in checked.tolist()])


def _with_counts(rows: ArrayLike, levels: Levels | None) -> tuple[Rows, list[int]]:
    if levels is not None:
        counts = level_counts(levels)
        return checked_rows(rows, "rows", counts), counts
    table = rows if isinstance(rows, np.ndarray) else np.asarray(rows, dtype=object)
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"rows must be a list of rows of one length, but its shape is {table.shape}")
    checked = checked_rows(rows, "rows", [_core.MAX_LEVELS] * table.shape[1])
    return checked, (checked.max(axis=0, initial=0) + 1).tolist()
