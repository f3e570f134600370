"""Counts and tables in words, for terminals and notebooks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

ELLIPSIS = "..."
MOST_ROWS = 60
MOST_COLUMNS = 20
WIDEST_CELL = 40
LONGEST_TEXT = 300
# Without it, a notebook stripes the rows, which would read as whole plots.
CLEAR = "background:transparent"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float) -> str:
    """Rounded down, so that only the whole shows as 100%."""
    # The float nearest to a round share may lie just under it.
    return f"{math.floor(math.nextafter(fraction * 1000, math.inf)) / 10:g}%"


def fraction_text(fraction: float) -> str:
    return "?" if math.isnan(fraction) else percent(fraction)


def time_text(time: float) -> str:
    return f"{time:,.0f}" if time >= 100 else f"{time:.3g}"


def tuple_noun(strength: int) -> str:
    return {1: "level", 2: "pair", 3: "triple"}.get(strength, f"{strength}-tuple")


def combinations(counts: Sequence[int]) -> str:
    """The product of the counts, which may have too many digits to print or to fit a float."""
    digits = math.fsum(map(math.log10, counts))
    if digits < 12:
        return f"{math.prod(counts):,}"
    mantissa, carry = f"{10 ** (digits % 1):.1e}".split("e")
    return f"{mantissa}e{int(digits) + int(carry)}"


def as_text(grid: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in grid)


def as_html(
    grid: Sequence[Sequence[str]],
    caption: str,
    notes: Iterable[str] = (),
    *,
    row_styles: Mapping[int, str] | None = None,
    cell_styles: Mapping[tuple[int, int], str] | None = None,
) -> str:
    """A table under its first line, unless that is empty. Styles go by position in the other lines."""
    from html import escape

    def cell(tag: str, text: str, style: str = "") -> str:
        return f'<{tag} style="text-align:left;{style}">{escape(one_short_line(text, LONGEST_TEXT))}</{tag}>'

    rows, cells = row_styles or {}, cell_styles or {}
    head = "".join(cell("th", text) for text in grid[0])
    body = "".join(
        f'<tr style="{rows.get(row, CLEAR)}">'
        + "".join(cell("td", text, cells.get((row, at), "")) for at, text in enumerate(line))
        + "</tr>"
        for row, line in enumerate(grid[1:])
    )
    table = f'<table style="margin:0.4em 0"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    # The classes keep MathJax from reading text between dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><div><strong>{escape(caption)}</strong></div>'
        + (f'<div style="overflow-x:auto">{table.replace("<tr></tr>", "")}</div>' if body else "")
        + "".join(f'<div style="font-size:90%">{escape(note)}</div>' for note in notes if note)
        + "</div>"
    )


def ends(count: int, most: int) -> list[int | None]:
    """Up to `most` of the first and last indices, with None for the others."""
    if count <= most:
        return list(range(count))
    return [*range(most // 2), None, *range(count - most // 2, count)]


def one_short_line(text: str, most: int = WIDEST_CELL) -> str:
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= most else text[: most - len(ELLIPSIS)] + ELLIPSIS
