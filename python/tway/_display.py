"""Counts and tables in words, for terminals and notebooks."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tway._factors import Factor
from tway._problem import Rows

ELLIPSIS = "..."
MOST_ROWS = 60
MOST_COLUMNS = 20
WIDEST_CELL = 40


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float) -> str:
    """Rounded down, so that only the whole shows as 100%."""
    return f"{math.floor(fraction * 1000) / 10:g}%"


def tuple_noun(strength: int) -> str:
    return {1: "level", 2: "pair", 3: "triple"}.get(strength, f"{strength}-tuple")


def combinations(counts: Sequence[int]) -> str:
    """The product of the counts, which may have too many digits to print or to fit a float."""
    digits = math.fsum(map(math.log10, counts))
    if digits < 12:
        return f"{math.prod(counts):,}"
    mantissa, carry = f"{10 ** (digits % 1):.1e}".split("e")
    return f"{mantissa}e{int(digits) + int(carry)}"


def preview(factors: Sequence[Factor], rows: Rows) -> list[list[str]]:
    """A header and numbered rows, with the middle of a large table left out."""
    columns = _ends(len(factors), MOST_COLUMNS)
    grid = [["", *(ELLIPSIS if column is None else factors[column].name for column in columns)]]
    for row in _ends(len(rows), MOST_ROWS):
        cells = [
            ELLIPSIS if row is None or column is None else factors[column].labels[rows[row, column]]
            for column in columns
        ]
        grid.append([ELLIPSIS if row is None else str(row), *cells])
    return [[_one_short_line(cell) for cell in line] for line in grid]


def as_text(grid: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in grid)


def as_html(grid: Sequence[Sequence[str]], caption: str) -> str:
    from html import escape

    def line(cells: Sequence[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line(cells, "td") for cells in grid[1:])
    # The classes keep MathJax from reading text between dollar signs as a formula.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<caption>{escape(caption)}</caption>"
        f"<thead>{line(grid[0], 'th')}</thead><tbody>{body}</tbody></table>"
    )


def _ends(count: int, most: int) -> list[int | None]:
    if count <= most:
        return list(range(count))
    return [*range(most // 2), None, *range(count - most // 2, count)]


def _one_short_line(text: str) -> str:
    text = text if text.isprintable() else repr(text)
    return text if len(text) <= WIDEST_CELL else text[: WIDEST_CELL - len(ELLIPSIS)] + ELLIPSIS
