"""Data frames: any that narwhals knows on the way in, and pandas on the way out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tway._base.errors import needs_extra
from tway._base.levels import plain
from tway._engine.problem import BLANK, Rows
from tway._factors.factors import Factor, Factors
from tway._tables.grid import Columns

if TYPE_CHECKING:
    import pandas as pd


def from_frame(table: Any) -> Columns | None:
    """The columns, or None if `table` is no data frame."""
    import narwhals.stable.v2 as nw

    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    return Columns(frame.columns, [column.to_list() for column in frame.iter_columns()], range(len(frame)))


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
