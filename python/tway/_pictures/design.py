"""Rows as a grid of coloured cells, with whole plots and outcomes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from tway._base.display import counted, one_short_line
from tway._engine.problem import BLANK, Rows
from tway._pictures.axes import CHARACTER, LITERAL, cell_size, given_or_new, ink, name_ticks, text_width

if TYPE_CHECKING:
    from tway._named.design import Design
    from tway._running.results import Results

MOST_ROWS = 300
MOST_FACTORS = 60
FONT_SIZE = 8
LONGEST_LEVEL = 14
FAINT = 0.3
ALARM = "#e0282e"
OUTLINE: dict[str, Any] = {"fill": False, "edgecolor": ALARM, "linewidth": 2, "zorder": 4, "clip_on": False}
# Light enough for black text.
PALETTE = np.array(colormaps["Set3"]([4, 5, 0, 2, 1, 6, 7, 3]))


def design(design: Design, ax: Axes | None) -> Axes:
    plots = f" in {counted(design.resets, 'whole plot')}" if design._plots else ""
    shown = np.arange(min(len(design), MOST_ROWS))
    title = counted(len(design), "row") + plots
    faint = design._dimmed[shown]
    return _grid(design, ax, shown, faint, title, ["faint: free cell"] * bool(faint.any()))


def results(results: Results, ax: Axes | None, causes: Sequence[Sequence[tuple[int, int]]] = ()) -> Axes:
    """The rows that did not fail are faint. `causes` are outlined in the failing rows that hold them."""
    design = results.design
    # Where some rows must go, the failing ones stay.
    shown = np.sort(np.argsort(~results.failed, kind="stable")[:MOST_ROWS])
    rows, failed = design.array[shown], results.failed[shown]
    faint = np.broadcast_to(~failed[:, None], rows.shape)
    key = "\N{MULTIPLICATION SIGN} failed" + ("; ? not run" * (not results.ran.all()))
    ax = _grid(design, ax, shown, faint, results.summary(), [key, *["outline: cause"] * bool(causes)])
    edge, size = min(rows.shape[1], MOST_FACTORS), min(7, max(4.5, 0.6 * cell_size(ax, len(rows), 1)[1]))
    for marked, marker, color in (failed, "x", ALARM), (~results.ran[shown], "$?$", ink()):
        at = np.flatnonzero(marked)
        ax.plot(np.full(len(at), edge - 0.5 + edge / 50), at, ls="", marker=marker, color=color, ms=size)
    ax.set_xlim(-0.5, edge - 0.5 + edge / 25)
    for cells in causes:
        factors, levels = zip(*cells, strict=True)
        for row in np.flatnonzero(failed & (rows[:, factors] == levels).all(axis=1)).tolist():
            for factor in (factor for factor in factors if factor < edge):
                ax.add_patch(Rectangle((factor - 0.5, row - 0.5), 1, 1, **OUTLINE))
    return ax


def _grid(
    design: Design,
    ax: Axes | None,
    shown: NDArray[np.integer],
    faint: NDArray[np.bool_],
    title: str,
    keys: Sequence[str],
) -> Axes:
    factors = design.model._factors[:MOST_FACTORS]
    rows, faint = design.array[shown, :MOST_FACTORS], faint[:, :MOST_FACTORS]
    height, width = rows.shape
    texts = [factors[at].labels[level] for at in range(width) for level in np.unique(rows[:, at])]
    longest = min(max(map(len, [*texts, *(factor.name for factor in factors)])), LONGEST_LEVEL)
    inches = (longest + 3) * CHARACTER * FONT_SIZE / 72
    ax = given_or_new(ax, min(12, max(4.6, 1.4 + inches * width)), min(10, 1.5 + 0.22 * max(height, 1)))
    if height:
        colors = _colors(rows, [len(factor.levels) for factor in factors])
        colors[..., 3] = np.where(rows == BLANK, 0, np.where(faint, FAINT, 1))
        ax.imshow(colors, aspect="auto", interpolation="nearest")
    ax.set(xlim=(-0.5, width - 0.5), ylim=(max(height, 1) - 0.5, -0.5), ylabel="row")
    across, down = cell_size(ax, height, width)
    if down >= FONT_SIZE + 1 and across >= text_width(["0"], FONT_SIZE):
        room = int(across / (CHARACTER * FONT_SIZE))
        for row, at in np.argwhere(rows != BLANK).tolist():
            text = factors[at].labels[rows[row, at]]
            # A level cut to a letter or two would read as another.
            if len(text) <= room or room >= 7:
                color, alpha = (ink(), 0.65) if faint[row, at] else ("black", 1)
                style = {"ha": "center", "va": "center", "fontsize": FONT_SIZE, "in_layout": False, **LITERAL}
                ax.text(at, row, one_short_line(text, room), color=color, alpha=alpha, **style)
    starts = np.flatnonzero(np.diff(design.whole_plot[shown])) + 0.5
    ax.hlines(starts, -0.5, width - 0.5, color=ink(), linewidth=min(1.5, down / 5))
    ax.vlines(np.arange(1, width) - 0.5, -0.5, height - 0.5, color=ax.get_facecolor(), linewidth=1)
    ax.xaxis.tick_top()
    name_ticks(ax.xaxis, (factor.name for factor in factors), across, may_turn=True)
    hard = design.hard
    for label, factor in zip(ax.get_xticklabels(), factors, strict=True):
        label.set_fontweight("bold" if factor.name in hard else "normal")
    ticks = [int(at) for at in ticker.MaxNLocator(integer=True).tick_values(0, height) if 0 <= at < height]
    ax.set_yticks(ticks, [str(shown[at]) for at in ticks])
    keys = [*keys, "bold: hard factor", "line: reset"] if hard else keys
    cuts = (height, len(design), "rows"), (width, len(design.model._factors), "factors")
    notes = [f"{some:,} of {of:,} {noun} shown" for some, of, noun in cuts if some < of]
    ax.set_xlabel("\n".join("; ".join(each) for each in (keys, notes) if each), fontsize="small")
    ax.set_title(title, fontsize="medium", **LITERAL)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    return ax


def _colors(rows: Rows, counts: Sequence[int]) -> NDArray[np.float64]:
    """A factor with more levels than the palette has colours gets a ramp."""
    ramp = colormaps["YlGnBu"](0.05 + 0.5 * rows / np.array(counts))
    return np.where((np.array(counts) > len(PALETTE))[:, None], ramp, PALETTE[rows % len(PALETTE)])
