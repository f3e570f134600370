"""Markdown tables."""

from __future__ import annotations

import re
from itertools import groupby
from pathlib import Path

from tway._base.files import read_text
from tway._engine.problem import Rows
from tway._factors.factors import Factors
from tway._tables.grid import Columns, Grid, from_grid, to_grid

_RULE = re.compile(r"[|: ]*-[-|: ]*")
_CELL = re.compile(r"(?=.)((?:\\.|[^\\|])*)(?:\||$)")


def read_markdown(path: Path, factors: Factors) -> Columns:
    columns = from_grid(markdown_grid(path), factors, str(path))
    has_prose = re.search(r"^[^\S\n]*[^\s|]", read_text(path), re.MULTILINE) is not None
    return columns._replace(has_more=columns.has_more or has_prose)


def markdown_grid(path: Path) -> Grid:
    lines = [line.strip() for line in read_text(path).splitlines()]
    grid: list[list[str]] = []
    for is_table, block in groupby(lines, key=lambda line: line.startswith("|")):
        # Further down, a line of dashes is a row.
        grid += [
            _cells(line) if is_table and not (at < 2 and _RULE.fullmatch(line)) else []
            for at, line in enumerate(block)
        ]
    return grid


def to_markdown(factors: Factors, rows: Rows) -> bytes:
    header, *body = ([_escaped(cell) for cell in line] for line in to_grid(factors, rows))
    return "".join(f"| {' | '.join(line)} |\n" for line in [header, ["---"] * len(header), *body]).encode()


def _cells(line: str) -> list[str]:
    return [_unescaped(cell.strip()) for cell in _CELL.findall(line[1:])]


def _escaped(text: str) -> str:
    text = re.sub(r"[\\|`*_\[\]<>&~$]|^[-:](?=[-: ]*$)", r"\\\g<0>", text)
    # A table cannot hold line breaks, and loses the spaces at the ends of a cell.
    return re.sub(r"[^\S ]|^ | $", lambda space: f"&#{ord(space[0])};", text)


def _unescaped(cell: str) -> str:
    return re.sub(r"\\([^\w\s]|_)|&#(\d{1,5});", lambda escape: escape[1] or _character(int(escape[2])), cell)


def _character(code: int) -> str:
    """As in HTML, half of a surrogate pair is no character."""
    return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
