"""A plain covering array beside the two kinds of split plot."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from tway._base import display
from tway._base.checks import choice
from tway._base.display import fraction_text, time_text
from tway._base.errors import needs_extra

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tway._named.design import Design


class Comparison:
    """The result of `Model.compare`. Each dict has the keys "plain", "pseudo_factor" and "direct".

    Attributes:
        designs: The designs, ready to run.
        times: The estimated time of each, in the unit of `row_time`.
        coverage: For each, the fraction of tuples covered by strength. NaN means too many to count.
    """

    __module__ = "tway"

    def __init__(self, designs: Mapping[str, Design], reset_cost: float, row_time: float) -> None:
        self.designs = dict(designs)
        self._reset_time, self._row_time = reset_cost * row_time, row_time
        plain = designs["plain"]
        self._strengths = range(plain.strength, min(plain.strength + 2, len(plain.model._factors)) + 1)
        self.times = {name: d.resets * self._reset_time + len(d) * row_time for name, d in designs.items()}
        self.coverage = {name: {t: _fraction(d, t) for t in self._strengths} for name, d in designs.items()}

    @property
    def _headings(self) -> list[str]:
        return ["rows", "resets", "time", *(f"{strength}-way" for strength in self._strengths)]

    def to_frame(self) -> pd.DataFrame:
        """A row for each design: `rows`, `resets`, `time`, and fractions such as `2-way` and `3-way`."""
        with needs_extra("pandas", "A data frame"):
            import pandas as pd
        lines = [
            [len(d), d.resets, self.times[n], *self.coverage[n].values()] for n, d in self.designs.items()
        ]
        return pd.DataFrame(lines, pd.Index(list(self.designs), name="design"), self._headings)

    def plot(self, ax: Axes | None = None, *, kind: str = "time") -> Axes:
        """Draw the ``"time"`` or the ``"coverage"`` of each design on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import bars

        draw = {"time": bars.times, "coverage": bars.fractions}
        return draw[choice(kind, "kind", list(draw))](self, ax)

    def _grid(self) -> list[list[str]]:
        grid = [["design", *self._headings]]
        for name, design in self.designs.items():
            sizes = f"{len(design):,}", f"{design.resets:,}", time_text(self.times[name])
            grid.append([name, *sizes, *map(fraction_text, self.coverage[name].values())])
        return grid

    def __repr__(self) -> str:
        return display.as_text(self._grid())

    def _repr_html_(self) -> str:
        caption = f"a reset takes {time_text(self._reset_time)}, and a row {time_text(self._row_time)}"
        return display.as_html(self._grid(), caption)


def _fraction(design: Design, strength: int) -> float:
    try:
        return design.coverage(strength).fraction
    except ValueError:
        return math.nan
