"""Covering arrays and split plots in the array layer."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal, overload

from numpy.typing import ArrayLike

from tway._arrays.arguments import Forbid, Groups, Levels, checked_demands, problem_of
from tway._engine.plots import Plan
from tway._engine.problem import Rows, checked_hard, factor_index
from tway._engine.search import on_time

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords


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
    with on_time(search) as left:
        problem = problem_of(levels, forbid)
        rows, quality = problem.cover(*checked_demands(problem, strength, groups, include), max_rows, left())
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
    with on_time(search) as left:
        problem = problem_of(levels, forbid)
        factors = checked_hard(hard, partial(factor_index, width=len(problem.counts)))
        plan = Plan.checked(factors, method, reset_cost, rows_per_plot)
        demands = checked_demands(problem, strength, groups, include)
        rows, quality, plots = problem.split(*demands, plan, left())
    bounds = plots.lower_bound or 1, quality.lower_bound
    return (rows, plots.numbers, bounds) if return_bound else (rows, plots.numbers)
