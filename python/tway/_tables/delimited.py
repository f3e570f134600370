"""Tab- and comma-separated text."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from tway._base.errors import ModelError
from tway._base.files import read_text
from tway._engine.problem import Rows
from tway._factors.factors import Factors
from tway._tables.cells import NUMBER, Headings
from tway._tables.grid import HEADER_LINES, Columns, Grid, find_header, from_grid, to_grid

# A spreadsheet takes these for a formula unless an apostrophe comes first. Text that already has one
# gets another, so that reading can always take one off.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def read_delimited(path: Path, factors: Factors) -> Columns:
    """The separator is the one under which the header names the most factors."""
    text, is_csv, headings = read_text(path), path.suffix.lower() == ".csv", Headings(factors)
    # A quote that opens a level of plain tab-separated text is part of that level.
    plain_tabs = not is_csv and not _needs_quotes(factors) and any(t.startswith('"') for t in _texts(factors))

    def lines(separator: str) -> Iterator[list[str]]:
        return _lines(text, path, separator, quoted=not (plain_tabs and separator == "\t"))

    best = max(
        _separators(path),
        key=lambda separator: find_header(islice(lines(separator), HEADER_LINES), headings)[0],
    )
    return from_grid(_whole(lines(best), path), factors, str(path))


def delimited_grid(path: Path) -> Grid:
    """With no names to look for, the separator is the one that splits the most lines alike."""
    text = read_text(path)

    def lines_alike(separator: str) -> int:
        widths = Counter(map(len, islice(_lines(text, path, separator), HEADER_LINES)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return _whole(_lines(text, path, max(_separators(path), key=lines_alike)), path)


def _whole(lines: Iterator[list[str]], path: Path) -> Grid:
    *grid, last = lines
    if last:
        raise ModelError(
            f"{path}, row {len(grid) + 1}: a quote is never closed, and would take in the rest of the file"
        )
    return grid


def _separators(path: Path) -> str:
    return ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"


def _lines(text: str, path: Path, separator: str, quoted: bool = True) -> Iterator[list[str]]:
    """An empty line is added. It comes out last, unless an open quote takes it in."""
    has_guards = path.suffix.lower() == ".csv" and "'" in text
    if separator != "\t" and f'{separator} "' in text:
        # People type a space before a quoted cell. Before any other it may be part of the level.
        text = re.sub(rf'(?<![^{separator}\r\n]) *("[^"]*(?:""[^"]*)*")', r"\1", text)
    reader = csv.reader(
        chain(io.StringIO(text, newline=""), ["\n"]),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    try:
        for line in reader:
            yield [_unguarded(cell) for cell in line] if has_guards else line
    except csv.Error as error:
        raise ModelError(f"{path}, line {reader.line_num}: {error}") from None


def to_tsv(factors: Factors, rows: Rows) -> bytes:
    """Exact text with no quoting, as PICT writes it, unless a level would break its line."""
    grid = to_grid(factors, rows)
    if _needs_quotes(factors):
        return quoted_text(grid, "\t").encode()
    return "".join("\t".join(line) + "\n" for line in grid).encode()


def to_csv(factors: Factors, rows: Rows) -> bytes:
    guarded = {text: _guarded(text) for text in _texts(factors)}
    text = quoted_text(([guarded[cell] for cell in line] for line in to_grid(factors, rows)), ",")
    # Excel reads UTF-8 only after a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def quoted_text(grid: Iterable[Sequence[object]], separator: str, line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(grid)
    return text.getvalue()


def _texts(factors: Factors) -> Iterator[str]:
    return (text for factor in factors for text in (factor.name, *factor.labels))


def _needs_quotes(factors: Factors) -> bool:
    """A lone empty cell needs them too, or its row would be an empty line."""
    is_lone_blank = len(factors) == 1 and "" in factors[0].labels
    return is_lone_blank or re.search(r"[\t\r\n]", "".join(_texts(factors))) is not None


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
