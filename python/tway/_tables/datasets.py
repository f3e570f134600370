"""Data frames of any length, read a column at a time: each distinct value is matched to its level once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from reprlib import repr as brief
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base.errors import ModelError
from tway._base.levels import equal, equality_key, in_fixed_order, is_missing, plain
from tway._engine.problem import BLANK
from tway._factors.bins import bins_for, is_number, locate
from tway._factors.factors import Factor, Factors
from tway._tables.cells import Cells
from tway._tables.frames import columns_of
from tway._tables.grid import Columns
from tway._tables.plot_column import without_plot_column
from tway._tables.read import match_headings


class Coded(NamedTuple):
    """A column as indices into its values. Nulls are -1, and the last value then stands for them."""

    codes: NDArray[np.integer]
    values: list[Any]
    is_ordered: bool = False


def read_columns(columns: Columns, factors: Factors, source: str) -> NDArray[np.integer]:
    """What `read_table` gives, in the narrowest integers."""
    columns, _ = without_plot_column(columns, factors)
    dtype = np.min_scalar_type(-max(len(factor.levels) for factor in factors))
    rows = np.full((len(columns.row_numbers), len(factors)), BLANK, dtype=dtype, order="F")
    for position, column in match_headings(columns, factors, source).items():
        rows[:, position] = _levels(columns.cells[column], factors[position], source)
    return rows


def _levels(series: Any, factor: Factor, source: str) -> NDArray[np.integer]:
    if factor.bins and series.dtype.is_numeric():
        numbers = _floats(series)
        levels = locate(factor.bins, numbers)
        # The error for a number outside the bins is worded below.
        if np.isnan(numbers[levels == BLANK]).all():
            return levels
    codes, values, _ = _coded(series)
    cells, table = Cells(factor, values), np.full(len(values), BLANK, dtype=np.int32)
    for code, value in enumerate(values):
        try:
            table[code] = cells.level(value)
        except ModelError as error:
            # A category that no row has is no fault.
            if len(rows := np.flatnonzero((codes == code) | (codes == code - len(values)))):
                advice = " Model.from_frame(train, test) takes the levels of both." * (source == "against")
                raise ModelError(f"{source}, row {rows[0]}: {error}{advice}") from None
    is_same = table.tolist() == [*range(len(values) - 1), BLANK]
    return codes if is_same else table[codes]


def _floats(series: Any) -> NDArray[np.float64]:
    return np.asarray(series.cast(nw.Float64).to_numpy(), dtype=np.float64)


def _coded(series: Any) -> Coded:
    if series.implementation.is_pandas():
        return _coded_by_pandas(series.to_native())
    if series.dtype.is_float():
        bits, codes = np.unique(_floats(series).view(np.int64), return_inverse=True)
        codes[series.is_null().to_numpy()] = BLANK
        return Coded(codes, [*bits.view(np.float64).tolist(), None])
    if not (series.dtype.is_integer() or series.dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean)):
        return _coded_one_by_one(series.to_list())
    is_enum = series.dtype == nw.Enum
    categories = list(series.dtype.categories) if is_enum else None
    if is_enum or series.dtype == nw.Categorical:
        series = series.cast(nw.String)
    values = categories or series.drop_nulls().unique().to_list()
    if not values:
        return Coded(np.full(len(series), BLANK), [None])
    codes = series.replace_strict(values, range(len(values)), default=BLANK, return_dtype=nw.Int32)
    return Coded(codes.fill_null(BLANK).to_numpy(), [*values, None], is_enum)


def _coded_by_pandas(series: Any) -> Coded:
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        return Coded(series.array.codes, [*series.cat.categories.tolist(), np.nan], is_ordered=True)
    # pandas takes 1, 1.0 and True for one value, and likewise None and NaN, or 0.0 and -0.0.
    if series.dtype == object and pd.api.types.infer_dtype(series, skipna=False) != "string":
        return _coded_one_by_one(series.tolist())
    if series.dtype == np.float64:
        codes, bits = pd.factorize(series.to_numpy().view(np.int64))
        return Coded(codes, [*np.asarray(bits).view(np.float64).tolist(), None])
    codes, values = pd.factorize(series)
    return Coded(codes, [*values.tolist(), *(series.iloc[np.flatnonzero(codes < 0)[:1]].tolist() or [None])])


def _coded_one_by_one(cells: Sequence[object]) -> Coded:
    seen: dict[object, tuple[int, object]] = {}
    codes = [seen.setdefault(_mark(cell), (len(seen), cell))[0] for cell in cells]
    return Coded(np.array(codes, dtype=np.int64), [*(cell for _, cell in seen.values()), None])


def _mark(cell: object) -> object:
    """Equal only for cells that no model could have as two levels."""
    if type(cell) in (str, int, bool):
        return type(cell), cell
    mark = type(plain(cell)), equality_key(cell), repr(plain(cell))
    try:
        hash(mark)
    except TypeError:
        return type(cell), repr(cell), _Equal(cell)
    return mark


class _Equal:
    """Tells apart unhashable values that print alike, as long arrays do."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Equal) and (self._value is other._value or equal(self._value, other._value))


def levels_by_column(frames: Sequence[object], bins: object) -> dict[str, list[Any]]:
    """The distinct values of each column of all the frames, or its bins."""
    parts: dict[str, list[Any]] = {}
    for frame in frames:
        if (columns := columns_of(frame)) is None:
            raise TypeError(f"from_frame needs a data frame, not {brief(frame)}. Model.read reads files.")
        for heading, series in zip(columns.headings, columns.cells, strict=True):
            parts.setdefault(str(heading), []).append(series)
    if not isinstance(bins, Mapping):
        return {name: _distinct_or_binned(name, series, bins) for name, series in parts.items()}
    bins = {str(name): given for name, given in bins.items()}
    for name in bins.keys() - parts.keys():
        raise ModelError(f"bins: unknown column {name!r}. {_core.suggestion(name, list(parts))}")
    return {
        name: bins_for(bins[name], _numbers(name, series), name) if name in bins else _distinct(name, series)
        for name, series in parts.items()
    }


def _distinct_or_binned(name: str, parts: Sequence[Any], bins: Any) -> list[Any]:
    if bins is not None and not is_number(bins):
        raise TypeError(f"bins must be a count, or a dict from columns to counts or edges, not {brief(bins)}")
    if bins is not None and all(series.dtype.is_numeric() for series in parts):
        numbers = _numbers(name, parts)
        if len(np.unique(numbers)) > bins:
            return bins_for(bins, numbers, name)
    return _distinct(name, parts)


def _numbers(name: str, parts: Sequence[Any]) -> NDArray[np.float64]:
    """Without the nulls."""
    arrays = []
    for series in parts:
        if series.dtype.is_numeric():
            arrays.append(_floats(series))
            continue
        values = _held(_coded(series))
        for value in values:
            if not is_number(plain(value)):
                raise ModelError(f"column {name!r} cannot have bins, since {brief(value)} is not a number")
        arrays.append(np.array(values, dtype=np.float64))
    numbers = np.concatenate(arrays)
    return numbers[~np.isnan(numbers)]


def _held(column: Coded) -> list[Any]:
    is_held = np.zeros(len(column.values), dtype=np.bool_)
    is_held[column.codes] = True
    return [
        value for value, held in zip(column.values, is_held, strict=True) if held and not is_missing(value)
    ]


def _distinct(name: str, parts: Sequence[Any]) -> list[Any]:
    columns = [_coded(series) for series in parts]
    # Adding 0.0 makes one level of 0.0 and -0.0.
    values = (value + 0.0 if type(value) is float else value for column in columns for value in _held(column))
    # One null makes floats of a frame's integers, and those are still the same numbers.
    are_numbers = all(series.dtype.is_numeric() for series in parts)
    levels = list(
        dict.fromkeys(values) if are_numbers else {_mark(value): value for value in values}.values()
    )
    if not levels:
        raise ModelError(f"column {name!r} has no values. Leave it out.")
    if len(levels) > _core.MAX_LEVELS:
        raise ModelError(
            f"column {name!r} has {len(levels):,} distinct values, and the limit is {_core.MAX_LEVELS:,}. "
            "Leave it out, or give it bins."
        )
    if not all(column.is_ordered for column in columns):
        for sort in (in_fixed_order, sorted):
            with suppress(TypeError, ValueError):
                return sort(levels)
    return levels
