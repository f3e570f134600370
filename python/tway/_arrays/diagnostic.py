"""Diagnostic tests in the array layer."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._arrays.covers import Matrix, check_skipped, checked_costs, solve
from tway._arrays.matrices import Indices, dense, is_sparse
from tway._base.checks import flag, ordered
from tway._base.errors import listing, warn
from tway._base.levels import is_missing
from tway._engine.search import Search

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords

Codes: TypeAlias = NDArray[np.uint32]

MAX_CELLS = 2**30


def distinction_matrix(matrix: Matrix) -> NDArray[np.bool_]:
    """For each pair of rows, in the order (0, 1), (0, 2), ..., the columns in which the two differ.

    Its shortest cover is a diagnostic test, which `diagnostic_test` finds without building it.
    """
    values = _symptom_codes(matrix)
    defects, symptoms = values.shape
    pairs = defects * (defects - 1) // 2
    if pairs * symptoms > MAX_CELLS:
        raise ValueError(
            f"{pairs:,} pairs of {symptoms:,} symptoms are over the limit of {MAX_CELLS:,} cells. "
            "diagnostic_test finds the cover without building them."
        )
    distinctions, start = np.empty((pairs, symptoms), np.bool_), 0
    for first in range(defects - 1):
        later = values[first + 1 :]
        np.not_equal(values[first], later, out=distinctions[start : start + len(later)])
        start += len(later)
    return distinctions


@overload
def diagnostic_test(
    matrix: Matrix,
    *,
    classes: Iterable[Hashable] | None = ...,
    costs: Iterable[float] | None = ...,
    skip_inseparable: bool = ...,
    return_bound: Literal[False] = ...,
    **search: Unpack[SearchKeywords],
) -> Indices: ...
@overload
def diagnostic_test(
    matrix: Matrix,
    *,
    classes: Iterable[Hashable] | None = ...,
    costs: Iterable[float] | None = ...,
    skip_inseparable: bool = ...,
    return_bound: Literal[True],
    **search: Unpack[SearchKeywords],
) -> tuple[Indices, float]: ...
def diagnostic_test(
    matrix: Matrix,
    *,
    classes: Iterable[Hashable] | None = None,
    costs: Iterable[float] | None = None,
    skip_inseparable: bool = False,
    return_bound: bool = False,
    **search: Unpack[SearchKeywords],
) -> Indices | tuple[Indices, float]:
    """Find the fewest, or cheapest, columns in which every two rows differ.

    Args:
        matrix: A row for each defect and a column for each symptom, with values of any kind.
        classes: A label for each row. Only rows of different classes must then be told apart.
        costs: The cost of each column. By default each costs 1.
        skip_inseparable: Go on without the pairs that no column separates, and list them in a warning.
        return_bound: Also return a cost that no such columns are under.
        **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.

    Returns:
        The indices of the columns, in rising order.
    """
    settings, skip = Search.checked(search), flag(skip_inseparable, "skip_inseparable")
    values = _symptom_codes(matrix)
    prices = checked_costs(costs, values.shape[1])
    symptoms = _core.Symptoms(values, _class_codes(classes, len(values)))
    if groups := symptoms.inseparable:
        fault = describe_inseparable([[f"row {row}" for row in group] for group in groups])
        check_skipped(fault, "skip_inseparable", skip)
        warn(fault)
    cover = solve(partial(symptoms.diagnostic_test, prices.tolist()), settings, costs is not None)
    return (cover.columns, cover.lower_bound) if return_bound else cover.columns


def describe_inseparable(groups: Sequence[Sequence[str]]) -> str:
    return f"no symptom separates {listing([listing(group, ' and ', 5) for group in groups], '; ')}"


def codes_of(values: Iterable[Hashable]) -> Codes:
    """Equal values get the same number, from 0 in the order of their first appearance."""
    known: dict[Hashable, int] = {}
    return np.array([known.setdefault(value, len(known)) for value in values], dtype=np.uint32)


def _symptom_codes(matrix: Any) -> Codes:
    if is_sparse(matrix) and np.prod(matrix.shape, dtype=float) > MAX_CELLS:
        raise ValueError(f"a matrix of shape {matrix.shape} is over the limit of {MAX_CELLS:,} cells")
    array = dense(matrix, "defect", "symptom")
    if array.dtype.kind in "biu" and array.size and array.min() >= 0 and array.max() < max(len(array), 2):
        return np.ascontiguousarray(array, dtype=np.uint32)
    codes = np.empty(array.shape, np.uint32)
    for at, column in enumerate(array.T):
        codes[:, at] = _checked_codes(column, f"matrix[{{}}, {at}]".format)
    return codes


def _class_codes(classes: Iterable[Hashable] | None, count: int) -> Codes:
    if classes is None:
        return np.arange(count, dtype=np.uint32)
    labels = np.fromiter(ordered(classes, "classes", "labels"), dtype=object)
    if len(labels) != count:
        raise ValueError(f"classes has {len(labels):,} labels, but the matrix has {count:,} rows")
    return _checked_codes(labels, "classes[{}]".format)


def _checked_codes(values: NDArray[Any], place: Callable[[int], str]) -> Codes:
    is_object = values.dtype == object
    missing = np.flatnonzero(list(map(is_missing, values)) if is_object else values != values)
    if len(missing):
        raise ValueError(
            f"{place(missing[0])} is NaN or missing, which tells nothing apart. Give it a value."
        )
    if not is_object:
        return np.unique(values, return_inverse=True)[1].astype(np.uint32)
    for row, value in enumerate(values):
        if type(value).__hash__ is None:
            raise TypeError(f"{place(row)} must be a single value, not of type {type(value).__name__}")
    return codes_of(values)
