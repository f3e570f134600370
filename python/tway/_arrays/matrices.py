"""Boolean matrices, dense or sparse, as the lists of columns that the core takes."""

from __future__ import annotations

from copy import copy
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tway._base.checks import check_unmasked

Indices: TypeAlias = NDArray[np.int64]

# Dense matrices are read in blocks, since the index of a cell takes eight times the room of a bool.
BLOCK_CELLS = 2**22
MAX_SIDE = 2**31 - 1


class Ones(NamedTuple):
    """Row r has its ones in ``columns[starts[r]:starts[r + 1]]``, in rising order."""

    starts: Indices
    columns: NDArray[np.uint32]
    width: int

    @classmethod
    def from_pairs(cls, rows: Indices, columns: Indices, height: int, width: int) -> Ones:
        cells = np.sort(rows * width + columns)
        cells = cells[np.diff(cells, prepend=-1) != 0]
        starts = np.searchsorted(cells, np.arange(height + 1) * width)
        return cls(starts.astype(np.int64), (cells % max(width, 1)).astype(np.uint32), width)

    @property
    def counts(self) -> Indices:
        return np.diff(self.starts)

    def without_empty_rows(self) -> Ones:
        return self._replace(starts=self.starts[np.diff(self.starts, prepend=-1) != 0])


def is_sparse(matrix: object) -> bool:
    return hasattr(matrix, "tocsr")


def dense(matrix: Any, row: str, column: str) -> NDArray[Any]:
    shape = f"matrix must have a row for each {row} and a column for each {column}"
    check_unmasked(matrix, "matrix")
    try:
        array = np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)
    except ValueError:
        raise ValueError(f"{shape}, but its rows differ in length") from None
    if array.dtype.kind == "U" and isinstance(matrix, (list, tuple)):
        array = np.array(matrix, dtype=object)  # Among strings, numpy turns NaN into text.
    if array.ndim == 0:
        raise TypeError(f"{shape}, and not be of type {type(matrix).__name__}")
    if array.shape == (0,):
        return array.reshape(0, 0)
    if array.ndim != 2:
        raise ValueError(f"{shape}, but its shape is {array.shape}")
    return array


def ones_of(matrix: Any) -> Ones:
    """Any positive number is a one. The caller's matrix is never changed."""
    if is_sparse(matrix) and matrix.ndim == 2:
        return _from_sparse(matrix)
    array = dense(matrix, "requirement", "test")
    (height, width), counts, columns = _checked_shape(array), [[0]], [np.empty(0, np.uint32)]
    step = max(1, BLOCK_CELLS // max(width, 1))
    for first in range(0, height, step):
        block = array[first : first + step]
        if (at := _first_fault(block)) is not None:
            raise _cell_error(first + at // width, at % width, block.flat[at])
        is_one = block.astype(np.bool_, copy=False)
        counts.append(np.count_nonzero(is_one, axis=1))
        columns.append((np.flatnonzero(is_one) % max(width, 1)).astype(np.uint32))
    return Ones(np.cumsum(np.concatenate(counts), dtype=np.int64), np.concatenate(columns), width)


def _from_sparse(matrix: Any) -> Ones:
    width = _checked_shape(matrix)[1]
    if matrix.format not in ("csr", "csc", "coo"):
        matrix = matrix.tocsr()
    if (at := _first_fault(matrix.data)) is not None:
        cells = matrix.tocoo()
        raise _cell_error(cells.row[at], cells.col[at], cells.data[at])
    if not (matrix.format == "csr" and matrix.has_canonical_format and matrix.data.all()):
        # Bools are small to convert, and their duplicates cannot overflow to zero.
        matrix = copy(matrix)
        matrix.data = matrix.data.astype(np.bool_, copy=False)
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    columns = np.ascontiguousarray(matrix.indices)
    columns = columns.view(np.uint32) if columns.dtype == np.int32 else columns.astype(np.uint32)
    return Ones(np.ascontiguousarray(matrix.indptr, dtype=np.int64), columns, width)


def _checked_shape(matrix: Any) -> tuple[int, int]:
    height, width = map(int, matrix.shape)
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"matrix is {height:,} by {width:,}, and the limit is {MAX_SIDE:,} each way")
    return height, width


def _first_fault(values: NDArray[Any]) -> int | None:
    """The flat index of the first value that is neither a bool nor a finite number, 0 or more."""
    if values.dtype.kind in "bu" or not values.size:
        return None
    if values.dtype.kind in "if":
        if values.min() >= 0 and values.max() < np.inf:
            return None
        return int(np.argmin((values >= 0) & (values < np.inf)))
    is_valid = (isinstance(v, (Real, np.bool_)) and 0 <= float(v) < np.inf for v in values.flat)
    return next((at for at, valid in enumerate(is_valid) if not valid), None)


def _cell_error(row: int, column: int, value: object) -> Exception:
    place = f"matrix[{row}, {column}]"
    if isinstance(value, Real):
        shown = "NaN" if value != value else value
        return ValueError(f"{place} is {shown}. A cell must be 0, or positive where the test covers the row.")
    return TypeError(
        f"{place} must be a bool or a number, not {value!r}. For labels and ticks, use minimize_suite."
    )
