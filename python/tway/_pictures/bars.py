"""Bar charts: the designs of a comparison, and ranked suspects."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from tway._base.display import counted, fraction_text, time_text
from tway._pictures.axes import LITERAL, given_or_new, percent_tick

if TYPE_CHECKING:
    from tway._reports.comparison import Comparison
    from tway._reports.suspects import Suspects


def times(comparison: Comparison, ax: Axes | None) -> Axes:
    ax, designs = given_or_new(ax, 6.4, 2.9), comparison.designs
    labels = [
        f"{name}\n{counted(d.resets, 'reset')}, {counted(len(d), 'row')}" for name, d in designs.items()
    ]
    resets = np.array([design.resets * comparison._reset_time for design in designs.values()])
    totals = np.array(list(comparison.times.values()))
    ax.barh(labels, resets, 0.65, label="resets")
    bars = ax.barh(labels, totals - resets, 0.65, left=resets, label="rows")
    ax.bar_label(bars, list(map(time_text, totals)), padding=3)
    ax.set(xlabel="estimated time", xlim=(0, 1.15 * totals.max() or 1), ylim=(len(labels) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def fractions(comparison: Comparison, ax: Axes | None) -> Axes:
    ax, strengths = given_or_new(ax, 6.4, 3.4), comparison._strengths
    width = 0.84 / len(comparison.designs)
    for at, (name, by_strength) in enumerate(comparison.coverage.items()):
        shares = list(by_strength.values())
        bars = ax.bar([t + (at - 1) * width for t in strengths], np.nan_to_num(shares), width, label=name)
        ax.bar_label(bars, list(map(fraction_text, shares)), fontsize=8, padding=2)
    ax.set(ylabel="tuples covered", ylim=(0, 1.1))
    ax.set_xticks(strengths, [f"{strength}-way" for strength in strengths])
    ax.yaxis.set_major_formatter(percent_tick)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax


def suspects(suspects: Suspects, ax: Axes | None, limit: int) -> Axes:
    top = suspects._top(limit)
    labels = [fill(suspects._worded(index), 48, max_lines=3, placeholder="...") for index in top]
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    ax = given_or_new(ax, 7.2, min(12, 1.2 + (0.14 + 0.16 * lines) * max(len(top), 1)))
    bars = ax.barh(range(len(top)), suspects.probability[top], 0.7)
    notes = [f"{suspects._chance(at)}, in {counted(suspects.failures[at], 'failure')}" for at in top]
    ax.bar_label(bars, notes, padding=3, fontsize=8)
    ax.set_yticks(range(len(top)), labels, fontsize=9, **LITERAL)
    highest = suspects.probability[top].max(initial=0) or 1
    ax.set_xticks([at for at in ticker.MaxNLocator(5).tick_values(0, highest) if 0 <= at <= 1])
    ax.xaxis.set_major_formatter(percent_tick)
    ax.set(xlabel="probability of being a cause", xlim=(0, 1.45 * highest), ylim=(len(top) - 0.4, -0.6))
    ax.set_title(suspects._caption(len(top)), fontsize="medium")
    return ax
