"""Data frames: any that narwhals knows on the way in, and pandas on the way out."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from tway._base.errors import needs_extra
from tway._base.levels import plain
from tway._engine.problem import BLANK, Rows
from tway._factors.factors import Factor, Factors
from tway._tables.grid import Columns

if TYPE_CHECKING:
    import pandas as pd


def columns_of(table: Any, factors: Iterable[Factor] = ()) -> Columns | None:
    """With a narwhals series for the cells of each column, or None if `table` is no data frame."""
    import narwhals.stable.v2 as nw

    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    index = nw.maybe_get_index(frame)
    unseen = {factor.name for factor in factors}.difference(map(str, frame.columns))
    # Grouping or sorting in pandas often moves a factor into the index.
    if index is not None and (indexed := [name for name in index.names if name in unseen]):
        frame = nw.from_native(frame.to_native().reset_index(indexed), eager_only=True)
    series: list[Any] = list(frame.iter_columns())
    return Columns(frame.columns, series, range(len(frame)))


def from_frame(table: Any, factors: Iterable[Factor] = ()) -> Columns | None:
    """As `columns_of`, with lists for the cells."""
    if (columns := columns_of(table, factors)) is None:
        return None
    return columns._replace(cells=[cast(Any, series).to_list() for series in columns.cells])


def to_frame(factors: Factors, rows: Rows) -> pd.DataFrame:
    with needs_extra("pandas", "A data frame"):
        import pandas as pd
    return pd.DataFrame({f.name: _series(f, column) for f, column in zip(factors, rows.T, strict=True)})


def _series(factor: Factor, column: Rows) -> pd.Series[Any]:
    """A native dtype if all levels share one, and otherwise the objects themselves."""
    import pandas as pd

    types = {type(plain(level)) for level in factor.levels}
    if len(types) == 1 and types <= {bool, int, float, str} and BLANK not in column:
        return pd.Series([plain(level) for level in factor.levels]).take(column).reset_index(drop=True)
    objects = np.fromiter([*factor.levels, pd.NA], dtype=object)
    return pd.Series(objects[column], dtype=object)
