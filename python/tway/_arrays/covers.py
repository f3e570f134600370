"""Shortest covers in the array layer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tway import _core
from tway._arrays.matrices import Indices, ones_of
from tway._base.checks import amount, choice, flag, integer, members, ordered
from tway._base.display import counted
from tway._base.errors import listing, warn
from tway._engine.search import Search

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords

METHODS = ("auto", "minimax")


class Sparse(Protocol):
    def tocsr(self) -> Any: ...


Matrix: TypeAlias = "ArrayLike | Sparse"


class Cover(NamedTuple):
    columns: Indices
    lower_bound: float
    is_minimal: bool


@overload
def shortest_cover(
    matrix: Matrix,
    *,
    costs: Iterable[float] | None = ...,
    keep: Iterable[int] = ...,
    method: str = ...,
    skip_uncovered: bool = ...,
    return_bound: Literal[False] = ...,
    **search: Unpack[SearchKeywords],
) -> Indices: ...
@overload
def shortest_cover(
    matrix: Matrix,
    *,
    costs: Iterable[float] | None = ...,
    keep: Iterable[int] = ...,
    method: str = ...,
    skip_uncovered: bool = ...,
    return_bound: Literal[True],
    **search: Unpack[SearchKeywords],
) -> tuple[Indices, float]: ...
def shortest_cover(
    matrix: Matrix,
    *,
    costs: Iterable[float] | None = None,
    keep: Iterable[int] = (),
    method: str = "auto",
    skip_uncovered: bool = False,
    return_bound: bool = False,
    **search: Unpack[SearchKeywords],
) -> Indices | tuple[Indices, float]:
    """Find the fewest, or cheapest, columns that hold a one in every row.

    Args:
        matrix: A row for each requirement and a column for each test, dense or ``scipy.sparse``.
        costs: The cost of each column. By default each costs 1.
        keep: The indices of columns that are taken whatever they cover.
        method: ``"auto"``, or ``"minimax"`` for the classic heuristic alone.
        skip_uncovered: Go on without the rows that no column covers, and list them in a warning.
        return_bound: Also return a cost that no cover is under. It is this cover's if that is proved least.
        **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.

    Returns:
        The indices of the columns, in rising order.
    """
    settings, method = Search.checked(search), choice(method, "method", METHODS)
    skip, ones = flag(skip_uncovered, "skip_uncovered"), ones_of(matrix)
    prices = checked_costs(costs, ones.width)
    listed = members(keep, "keep", "column indices")
    kept = [integer(column, "a column in keep", 0, ones.width - 1) for column in listed]
    if empty := np.flatnonzero(ones.counts == 0).tolist():
        fault = f"no column covers {counted(len(empty), 'row')}: {listing(list(map(str, empty)))}"
        check_skipped(fault, "skip_uncovered", skip)
        warn(fault)
        ones = ones.without_empty_rows()
    core = _core.Matrix(ones.starts, ones.columns, prices)
    del ones  # The core has its own copy, and needs the room.
    cover = solve(partial(core.shortest_cover, kept, method, 0), settings, costs is not None)
    return (cover.columns, cover.lower_bound) if return_bound else cover.columns


def checked_costs(costs: object, count: int) -> NDArray[np.float64]:
    if costs is None:
        return np.ones(count)
    given = costs.tolist() if isinstance(costs, np.ndarray) else costs
    values = [amount(cost, f"costs[{at}]") for at, cost in enumerate(ordered(given, "costs", "numbers"))]
    if len(values) != count:
        raise ValueError(f"costs has {counted(len(values), 'number')}, but needs {count:,}")
    return np.array(values, dtype=np.float64)


def solve(find: Callable[..., tuple[Indices, float, bool]], search: Search, has_costs: bool) -> Cover:
    """Run a search of the core. Without costs, its bound is a count."""
    with search.watched() as (*settings, report):
        # The bar counts rows, which a cover does not have.
        share_only = None if report is None else lambda share, _: report(share, 0)
        columns, bound, is_minimal = find((*settings, share_only))
    return Cover(columns, bound if has_costs else round(bound), is_minimal)


def check_skipped(fault: str, option: str, skip: bool) -> None:
    """Refuse what cannot be covered or told apart, unless the option says to go on."""
    if not skip:
        raise ValueError(f"{fault}. To go on without them, pass {spellings(option)}.")


def spellings(option: str) -> str:
    return f"{option}=True (--{option.replace('_', '-')} in a command)"
