"""The array layer: level indices in, numpy arrays out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, repeat
from typing import TYPE_CHECKING, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tway import _core
from tway._base.checks import integer, ordered
from tway._base.errors import ModelError, listing, warn
from tway._engine.counted import Counted, Packed, Scope
from tway._engine.plots import Plan
from tway._engine.problem import (
    BLANK,
    Constraint,
    Problem,
    Rows,
    checked_groups,
    checked_hard,
    forbidden_combinations,
    forbidding,
)
from tway._engine.search import overrun_told
from tway._reports.coverage import Coverage
from tway._reports.suspects import Ranking

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords

Levels: TypeAlias = str | Iterable[int]
Forbid: TypeAlias = Iterable[Mapping[int, int | Iterable[int]]]
Groups: TypeAlias = Iterable[tuple[Iterable[int], int]]


@overload
def covering_array(
    levels: Levels,
    strength: int = ...,
    *,
    forbid: Forbid = ...,
    include: ArrayLike | None = ...,
    groups: Groups = ...,
    max_rows: int | None = ...,
    return_bound: Literal[False] = ...,
    **search: Unpack[SearchKeywords],
) -> Rows: ...
@overload
def covering_array(
    levels: Levels,
    strength: int = ...,
    *,
    forbid: Forbid = ...,
    include: ArrayLike | None = ...,
    groups: Groups = ...,
    max_rows: int | None = ...,
    return_bound: Literal[True],
    **search: Unpack[SearchKeywords],
) -> tuple[Rows, int]: ...
def covering_array(
    levels: Levels,
    strength: int = 2,
    *,
    forbid: Forbid = (),
    include: ArrayLike | None = None,
    groups: Groups = (),
    max_rows: int | None = None,
    return_bound: bool = False,
    **search: Unpack[SearchKeywords],
) -> Rows | tuple[Rows, int]:
    """Find few rows that hold every feasible combination of the levels of any `strength` factors.

    Args:
        levels: Each factor's number of levels, or a string such as ``"3^4 2^10"``.
        strength: From 1 to the number of factors.
        forbid: ``{factor index: level index}`` combinations that no row may hold.
        include: Rows that come first, in order. The search fills cells that hold -1.
        groups: ``(factor indices, strength)`` pairs, for a higher strength inside those factors.
        max_rows: Stop at this many rows, with the best coverage found.
        return_bound: Also return a lower bound on the rows of any complete design.
        **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.

    Returns:
        An int64 array with a row for each test and a column for each factor.
    """
    problem = _problem(levels, forbid)
    with overrun_told(search):
        rows, quality = problem.cover(*_demands(problem, strength, groups, include), max_rows, search)
    return (rows, quality.lower_bound) if return_bound else rows


@overload
def split_plot(
    levels: Levels,
    hard: Iterable[int],
    strength: int = ...,
    *,
    forbid: Forbid = ...,
    include: ArrayLike | None = ...,
    groups: Groups = ...,
    method: str = ...,
    reset_cost: float | None = ...,
    rows_per_plot: int | None = ...,
    return_bound: Literal[False] = ...,
    **search: Unpack[SearchKeywords],
) -> tuple[Rows, Rows]: ...
@overload
def split_plot(
    levels: Levels,
    hard: Iterable[int],
    strength: int = ...,
    *,
    forbid: Forbid = ...,
    include: ArrayLike | None = ...,
    groups: Groups = ...,
    method: str = ...,
    reset_cost: float | None = ...,
    rows_per_plot: int | None = ...,
    return_bound: Literal[True],
    **search: Unpack[SearchKeywords],
) -> tuple[Rows, Rows, tuple[int, int]]: ...
def split_plot(
    levels: Levels,
    hard: Iterable[int],
    strength: int = 2,
    *,
    forbid: Forbid = (),
    include: ArrayLike | None = None,
    groups: Groups = (),
    method: str = "direct",
    reset_cost: float | None = None,
    rows_per_plot: int | None = None,
    return_bound: bool = False,
    **search: Unpack[SearchKeywords],
) -> tuple[Rows, Rows] | tuple[Rows, Rows, tuple[int, int]]:
    """Find a covering array in which the `hard` factors are seldom reset.

    The other arguments are those of `covering_array` and `Model.split_plot`, with indices for names.

    Returns:
        The rows, and the whole plot of each, numbered from 0. With `return_bound`, also the pair of lower
        bounds on the whole plots and the rows.
    """
    problem = _problem(levels, forbid)
    factors = checked_hard(hard, partial(_factor, counts=problem.counts))
    plan = Plan.checked(factors, method, reset_cost, rows_per_plot)
    with overrun_told(search):
        rows, quality, plots = problem.split(*_demands(problem, strength, groups, include), plan, search)
    bounds = plots.lower_bound or 1, quality.lower_bound
    return (rows, plots.numbers, bounds) if return_bound else (rows, plots.numbers)


def coverage(
    rows: ArrayLike,
    levels: Levels,
    strength: int = 2,
    *,
    forbid: Forbid = (),
    groups: Groups = (),
    against: ArrayLike | None = None,
) -> Coverage[Rows]:
    """Count the feasible tuples that `rows` hold. A cell of -1 covers nothing.

    `groups` adds their tuples, as in `covering_array`. With `against`, only the tuples of those rows count.
    """
    problem = _problem(levels, forbid)
    strength, checked, _ = _demands(problem, strength, groups, None)
    scope = Scope(problem, strength, [group for group in checked if group[1] > strength])
    if against is not None:
        scope = scope.limited_to(_packed(against, "against", problem.counts))
    return Coverage(Counted.of(scope, _packed(rows, "rows", problem.counts)), None)


def suspects(
    rows: ArrayLike, failed: Iterable[object], levels: Levels, *, max_strength: int = 3, forbid: Forbid = ()
) -> tuple[Rows, NDArray[np.float64]]:
    """Find the tuples of up to `max_strength` levels that are in a failing row and in no passing one.

    `failed` has True or False for each row, or None or NaN for one that was not run.

    Returns:
        The tuples, the likeliest first, with -1 for the other factors; and the chance that each is a cause.
    """
    problem = _problem(levels, forbid)
    ranking = Ranking(problem, _rows(rows, "rows", problem.counts), failed, max_strength)
    if len(ranking.invalid_rows):
        warn(
            f"rows that break a constraint count for nothing: {listing(list(map(str, ranking.invalid_rows)))}"
        )
    return ranking.tuples(), ranking.probability


def _problem(levels: Levels, forbid: Forbid) -> Problem:
    counts = _level_counts(levels)
    constraints = []
    for place, combination in forbidden_combinations(forbid):
        cells = [_cell(factor, level, place, counts) for factor, level in combination.items()]
        constraints.append(Constraint(forbidding(cells), f"{place}: {combination}"))
    problem = Problem(counts, constraints, _name_level)
    problem.warn_of_impossible_levels()
    return problem


def _demands(
    problem: Problem, strength: int, groups: Groups, include: ArrayLike | None
) -> tuple[int, list[tuple[list[int], int]], Rows]:
    return (
        problem.checked_strength(strength),
        checked_groups(groups, partial(_factor, counts=problem.counts)),
        _rows([] if include is None else include, "include", problem.counts),
    )


def _name_level(factor: int, level: int) -> str:
    return f"factor {factor} at level {level}"


def _level_counts(levels: Levels) -> list[int]:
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


def _factor(factor: object, place: str, counts: Sequence[int]) -> int:
    return integer(factor, f"a factor index in {place}", 0, len(counts) - 1)


def _cell(factor: object, level: object, place: str, counts: Sequence[int]) -> tuple[int, list[int]]:
    index = _factor(factor, place, counts)
    levels = level if isinstance(level, (list, tuple, set, frozenset, range)) else [level]
    name = f"the level of factor {index} in {place}"
    return index, [integer(each, name, 0, counts[index] - 1) for each in levels]


def _packed(given: ArrayLike, name: str, counts: Sequence[int]) -> Packed:
    """The core checks and copies the usual integers at once. `_rows` converts others, and words faults."""
    with suppress(TypeError, ValueError):
        return Packed.of(np.asarray(given), counts)
    return Packed.of(_rows(given, name, counts), counts)


def _rows(given: ArrayLike, name: str, counts: Sequence[int]) -> Rows:
    """A private copy, since the caller may change the original while the core holds it."""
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
