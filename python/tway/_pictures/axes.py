"""Axes, and users' text on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from reprlib import repr as brief
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from tway._base.display import one_short_line

# Users' text is never a formula.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
# The mean width of a character, as a share of the font size.
CHARACTER = 0.62
LONGEST_NAME = 24


def given_or_new(ax: object, width: float, height: float) -> Axes:
    """The size is that of a new figure, in inches."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, or None for new ones, not {brief(ax)}")
    return ax


def percent_tick(share: float, _position: object) -> str:
    return f"{100 * share:.8g}%"


def ink() -> Any:
    """The colour of text, which stands out in light and dark styles."""
    return rcParams["text.color"]


def cell_size(ax: Axes, rows: int, columns: int) -> tuple[float, float]:
    """The width and height in points that each cell of a grid has."""
    box, points = ax.get_window_extent(), 72 / ax.figure.dpi
    return box.width * points / columns, box.height * points / max(rows, 1)


def name_ticks(axis: Axis, names: Iterable[object], room: float, *, may_turn: bool = False) -> None:
    """Name each cell along an axis. `room` is the length of a cell in points."""
    texts = [one_short_line(str(name), LONGEST_NAME) for name in names]
    size = min(9, max(5, 0.8 * room))
    turn = 90 if may_turn and text_width(texts, size) + 3 > room else 0
    axis.set_ticks(range(len(texts)), texts, fontsize=size, rotation=turn, **LITERAL)
    axis.set_tick_params(length=0)


def text_width(texts: Sequence[str], size: float) -> float:
    return CHARACTER * size * max(map(len, texts), default=0)
