"""The curve of a coverage report, and maps of factor by factor."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from numpy.typing import NDArray

from tway._base.display import percent
from tway._pictures.axes import cell_size, given_or_new, name_ticks, percent_tick, text_width

if TYPE_CHECKING:
    from tway._reports.coverage import Coverage

MOST_FACTORS = 50
MOST_MARKERS = 60
# A longer table does nearly all its covering in a sliver of a linear axis.
MOST_LINEAR_ROWS = 2000


def curve(report: Coverage[Any], ax: Axes | None) -> Axes:
    ax, rows = given_or_new(ax, 5.6, 3.6), report.row_count
    ax.plot(np.append(0, report.curve), marker="." if rows <= MOST_MARKERS else None)
    ax.set(xlabel="rows", ylabel=f"{report._noun}s covered", ylim=(0, 1.03))
    ax.set_title(report._headline, fontsize="medium")
    if rows > MOST_LINEAR_ROWS:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    ax.set_xlim(0, 1.03 * max(rows, 1, *(np.max(line.get_xdata(), initial=0) for line in ax.lines)))
    ax.yaxis.set_major_formatter(percent_tick)
    ax.grid(alpha=0.3)
    return ax


def heatmap(report: Coverage[Any], ax: Axes | None) -> Axes:
    title = f"{report._noun}s covered" + (", of those through both factors" if report.strength > 2 else "")
    return _factor_map(ax, report._names, *report._sets, title)


def allowed(report: Coverage[Any], counts: Sequence[int], ax: Axes | None) -> Axes:
    """The report's feasible tuples, as a share of those that the level counts give."""
    width = len(counts)
    sets, _, feasible = report._sets
    # The report leaves out factors that never meet, so the two counts come from two lists of sets.
    every = np.column_stack(np.triu_indices(width, 1)) if width > 1 else sets
    possible = np.array(counts)[every].prod(axis=1)
    part, whole = np.pad(feasible, (0, len(every))), np.pad(possible, (len(sets), 0))
    title = f"{report._noun}s that the model allows"
    return _factor_map(ax, report._names, np.concatenate([sets, every]), part, whole, title)


def _factor_map(
    ax: Axes | None,
    names: Sequence[object],
    sets: NDArray[np.integer],
    part: NDArray[np.int64],
    whole: NDArray[np.int64],
    title: str,
) -> Axes:
    """Each cell pools the sets that hold both its factors, so the diagonal pools all of one factor."""
    shown = np.arange(len(names))
    if len(names) > MOST_FACTORS:
        sums = [sum(np.bincount(at + 1, each, len(names) + 1) for at in sets.T) for each in (part, whole)]
        shown = np.sort(np.argsort(_shares(*sums)[1:], kind="stable")[:MOST_FACTORS])
        title += f"\nthe lowest {MOST_FACTORS} of {len(names):,} factors"
    count = len(shown)
    shares = _shares(*(_pooled(sets, each, shown, len(names)) for each in (part, whole)))
    side = min(9.0, 2.6 + 0.36 * count)
    ax = given_or_new(ax, side + 1, side)
    # The scale spans the values, since a table that covers 99% has its gaps in that last percent.
    lowest = np.nanmin(shares, initial=1)
    floor = max(lowest - (1 - lowest) / 4, 0) if lowest < 1 else 0
    image = ax.imshow(shares, cmap="YlOrRd_r", vmin=floor, vmax=1, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, fraction=0.05, format=ticker.FuncFormatter(percent_tick))
    ax.set_title(title, fontsize="medium")
    ax.grid(False)
    room = min(cell_size(ax, count, count))
    name_ticks(ax.xaxis, [names[at] for at in shown.tolist()], room, may_turn=True)
    name_ticks(ax.yaxis, [names[at] for at in shown.tolist()], room)
    if text_width(["99.9%"], 7) <= room:
        for row, column in np.argwhere(~np.isnan(shares)).tolist():
            share = shares[row, column]
            color = "white" if share < floor + 0.35 * (1 - floor) else "black"
            ax.text(column, row, percent(share), ha="center", va="center", fontsize=7, color=color)
    return ax


def _pooled(
    sets: NDArray[np.integer], counts: NDArray[np.int64], shown: NDArray[np.integer], width: int
) -> NDArray[np.float64]:
    # Padding and the factors that are not shown land in one more row and column.
    side = len(shown) + 1
    places = np.full(width + 1, len(shown))
    places[shown] = range(len(shown))
    sums = np.zeros(side * side)
    for first, second in combinations_with_replacement(places[sets.T], 2):
        sums += np.bincount(first * side + second, counts, side * side)
    upper = sums.reshape(side, side)[:-1, :-1]
    return upper + np.triu(upper, 1).T


def _shares(part: Any, whole: Any) -> NDArray[np.float64]:
    shares = np.full(np.shape(part), np.nan)
    np.divide(part, whole, out=shares, where=whole > 0)
    return shares
