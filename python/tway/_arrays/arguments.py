"""The arguments of the array layer, checked and turned into what the engine takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tway import _core
from tway._base.checks import check_unmasked, integer, ordered
from tway._base.errors import ModelError
from tway._engine.problem import (
    BLANK,
    Constraint,
    Problem,
    Rows,
    checked_groups,
    factor_index,
    forbidden_combinations,
    forbidding,
)

Levels: TypeAlias = str | Iterable[int]
Forbid: TypeAlias = Iterable[Mapping[int, int | Iterable[int]]]
Groups: TypeAlias = Iterable[tuple[Iterable[int], int]]


def problem_of(levels: Levels, forbid: Forbid) -> Problem:
    counts = level_counts(levels)
    constraints = []
    for place, combination in forbidden_combinations(forbid):
        cells = [_cell(factor, level, place, counts) for factor, level in combination.items()]
        constraints.append(Constraint(forbidding(cells), f"{place}: {combination}"))
    problem = Problem(counts, constraints, _name_level)
    problem.warn_of_impossible_levels()
    return problem


def checked_demands(
    problem: Problem, strength: int, groups: Groups, include: ArrayLike | None
) -> tuple[int, list[tuple[list[int], int]], Rows]:
    return (
        problem.checked_strength(strength),
        checked_groups(groups, partial(factor_index, width=len(problem.counts))),
        checked_rows([] if include is None else include, "include", problem.counts),
    )


def _name_level(factor: int, level: int) -> str:
    return f"factor {factor} at level {level}"


def level_counts(levels: Levels) -> list[int]:
    given = _expand(levels) if isinstance(levels, str) else ordered(levels, "levels", "level counts")
    counts = list(islice(given, _core.MAX_FACTORS + 1))
    if not 1 <= len(counts) <= _core.MAX_FACTORS:
        raise ModelError(f"levels must describe from 1 to {_core.MAX_FACTORS:,} factors")
    return [
        integer(count, f"the number of levels of factor {factor}", 1, _core.MAX_LEVELS)
        for factor, count in enumerate(counts)
    ]


def _expand(notation: str) -> Iterator[int]:
    for term in notation.replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,18})(?:\^(\d{1,18}))?", term)
        if match is None:
            raise ModelError(f"cannot read {term!r} in levels. Write levels^factors, as in '3^4 2^10'.")
        yield from repeat(int(match[1]), int(match[2] or 1))


def _cell(factor: object, level: object, place: str, counts: Sequence[int]) -> tuple[int, list[int]]:
    index = factor_index(factor, place, len(counts))
    levels = level if isinstance(level, (list, tuple, set, frozenset, range)) else [level]
    name = f"the level of factor {index} in {place}"
    return index, [integer(each, name, 0, counts[index] - 1) for each in levels]


def checked_rows(given: ArrayLike, name: str, counts: Sequence[int]) -> Rows:
    """A private copy, since the caller may change the original while the core holds it."""
    check_unmasked(given, name)
    wanted = f"{name} must be a list of rows, each with {len(counts)} level indices"
    try:
        rows = np.asarray(given)
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if rows.shape == (0,):
        rows = rows.reshape(0, len(counts))
    if rows.dtype.kind not in "biuf":
        raise TypeError(f"{wanted}, but it holds values of type {rows.dtype}")
    if rows.ndim != 2 or rows.shape[1] != len(counts):
        raise ValueError(f"{wanted}, but its shape is {rows.shape}")
    wrong = (rows < BLANK) | (rows >= np.array(counts))
    if rows.dtype.kind == "f":
        wrong |= rows != np.floor(rows)
    if wrong.any():
        row, factor = np.argwhere(wrong)[0]
        raise ValueError(
            f"{name}[{row}][{factor}] is {rows[row, factor]}, but factor {factor} has levels "
            f"0 to {counts[factor] - 1}, and -1 leaves a cell open"
        )
    return np.array(rows, dtype=np.int64, order="C")
