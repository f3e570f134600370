"""Matching cells to levels and headings to factors, as people write them."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from functools import cached_property

from tway._base.errors import ModelError
from tway._base.levels import is_missing, is_nan, plain, text_of
from tway._engine.problem import BLANK
from tway._factors.bins import is_number
from tway._factors.factors import Factor, Factors

NUMBER = re.compile(r"[+-]?(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d{1,4})?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})")
_NAMED_MONTH = re.compile(r"(\d\d?)[- ]([A-Za-z]{3})[a-z]*[- ](\d{4})")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?")
_SWAP_POINT_AND_COMMA = str.maketrans(".,", ",.")
# What pandas reads as a missing value unless it is told not to.
LOST_BY_PANDAS = {"None", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan"}
# What people type in a file for a factor that does not matter.
OPEN_WORDS = frozenset({"-", "--", "\u2013", "\u2014", "*", "any", "n/a", "don't care"})

# A cell that is known to state no level, even for a factor that has None as one.
UNSTATED = object()


def loose(text: str) -> str:
    """The text without what people do not see or mean: letter case, spacing and Unicode's variant forms."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def numbers_in(text: str) -> set[Decimal]:
    """What the text means with a decimal point, and with a decimal comma."""
    spellings = text, text.translate(_SWAP_POINT_AND_COMMA)
    readings = {re.sub("[, ]", "", each) if _GROUPED_NUMBER.fullmatch(each) else each for each in spellings}
    return {Decimal(reading) for reading in readings if NUMBER.fullmatch(reading)}


def _number(text: str) -> Decimal | None:
    return Decimal(text) if NUMBER.fullmatch(text) else None


class Headings:
    """Finds the factor that a column's heading names."""

    def __init__(self, factors: Factors) -> None:
        self._exact = factors.by_name
        self._loose: dict[str, list[int]] = defaultdict(list)
        for name, position in factors.by_name.items():
            self._loose[loose(name)].append(position)

    def factor(self, heading: object) -> int | None:
        text = str(heading)
        if text in self._exact:
            return self._exact[text]
        alike = self._loose.get(loose(text), [])
        return alike[0] if len(alike) == 1 else None

    def count(self, row: Iterable[object]) -> int:
        return len({self.factor(cell) for cell in row} - {None})


class Cells:
    """Finds the level that a cell of one factor's column means. The strictest reading that fits wins."""

    def __init__(
        self, factor: Factor, column: Iterable[object] = (), open_words: Container[str] = ()
    ) -> None:
        self._factor, self._column, self._open_words = factor, column, open_words
        self._known: dict[tuple[type, object], int] = {}

    def level(self, cell: object) -> int:
        # Other types are not remembered, since their equal values may be different levels: 0.0 and -0.0.
        if type(cell) not in (str, int, bool):
            return self._match(cell)
        key = type(cell), cell
        if (level := self._known.get(key)) is None:
            level = self._known[key] = self._match(cell)
        return level

    def levels_of_texts(self, cells: Sequence[object]) -> list[int] | None:
        """In bulk, or None unless every cell is a text that means a level."""
        if set(map(type, cells)) != {str}:
            return None
        try:
            return list(map({text: self._match(text) for text in set(cells)}.__getitem__, cells))
        except ModelError:
            return None

    def _match(self, cell: object) -> int:
        if cell is UNSTATED:
            return BLANK
        found = self._factor.find(cell)
        if not found and (cell is None or is_nan(plain(cell))):
            return self._match_null(cell)
        if not found and is_missing(cell):
            return BLANK  # pandas' NaT, or its NA, which `to_frame` puts in open cells.
        if not found and is_number(cell):
            # A number has lost its spelling, so 3.1 may have been "3.10", and its point is a decimal point.
            found = self._by_value(_number(text_of(cell)))
        if not found:
            # A spreadsheet gives a date as its midnight.
            text = text_of(cell.date() if isinstance(cell, datetime) and cell.time() == time.min else cell)
            found = self._by_label.get(text) or self._by_label.get(text.strip()) or []
            if not found and not text.strip().strip("~"):
                return BLANK
            found = found or self._by_alias.get(text.strip()) or self._by_loose_label.get(loose(text)) or []
            found = found or self._by_loose_alias(loose(text))
            found = found or ([] if is_number(cell) else self._by_number(loose(text)))
            found = found or self._by_date(text.strip()) or self._by_display(cell, loose(text))
            if not found and loose(text) in self._open_words:
                return BLANK
        return self._factor.only(found, cell)

    def _match_null(self, cell: object) -> int:
        """Data frames turn None and NaN into each other."""
        if found := self._factor.find(None) or self._factor.find(float("nan")):
            return found[0]
        if cell is not None and (lost := self._lost_texts):
            raise ModelError(
                f"NaN could be an open cell, or the level {lost[0]!r} of factor {self._factor.name!r} "
                "as pandas reads it. Pass the file itself, read it with keep_default_na=False, "
                "or mark open cells with ~."
            )
        return BLANK

    @cached_property
    def _lost_texts(self) -> list[str]:
        """The levels that pandas may have made NaN. It did not, if the column still has such a text."""
        lost = sorted(LOST_BY_PANDAS.intersection(self._by_label))
        is_kept = (isinstance(cell, str) and cell in LOST_BY_PANDAS for cell in self._column)
        return [] if not lost or any(is_kept) else lost

    def _by_number(self, text: str) -> list[int]:
        return sorted(level for number in numbers_in(text) for level in self._by_value(number))

    def _by_value(self, number: Decimal | None) -> list[int]:
        # Plain equality comes second, for 1 and 0 as True and False.
        return [] if number is None else self._numbers.get(number) or self._factor.find(number)

    def _by_date(self, text: str) -> list[int]:
        """A spreadsheet saves 2024-01-31 in the order of its own country."""
        if (named := _NAMED_MONTH.fullmatch(text)) and named[2].lower() in _MONTHS:
            text = f"{named[3]}-{_MONTHS.index(named[2].lower()) + 1}-{named[1]}"
        if not (date := _DATE.fullmatch(text)):
            return []
        a, b, c = date.groups()
        orders = [(a, b, c)] if len(a) == 4 else [(c, a, b), (c, b, a)]
        labels = {f"{year}-{month:0>2}-{day:0>2}" for year, month, day in orders}
        return sorted(
            at for label in labels if _ISO_DATE.fullmatch(label) for at in self._by_label.get(label, [])
        )

    def _by_display(self, cell: object, text: str) -> list[int]:
        """A spreadsheet keeps 10% as 0.1 and 9:30 as a time, and people write yes for True."""
        if _TIME.fullmatch(text):
            spellings = {text, text.removesuffix(":00") if text.count(":") == 2 else text}
            spellings |= {spelling.removeprefix("0") for spelling in spellings}
            return sorted(at for each in spellings for at in self._by_loose_label.get(each, []))
        if text in ("yes", "no"):
            return self._by_loose_label.get("true" if text == "yes" else "false", [])
        # Text such as 1 could as well be 1% without its sign.
        return [] if isinstance(cell, str) else self._percentages.get(_number(text), [])

    @cached_property
    def _percentages(self) -> dict[Decimal | None, list[int]]:
        levels: dict[Decimal | None, list[int]] = defaultdict(list)
        for label, alike in self._by_loose_label.items():
            if label.endswith("%") and (number := _number(label[:-1].strip())) is not None:
                levels[number / 100] += alike
        return levels

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        return {label: [level] for level, label in enumerate(self._factor.labels[:-1])}

    @cached_property
    def _by_alias(self) -> dict[str, list[int]]:
        """PICT prints a level by any of its names, and a negative one after a ~."""
        levels: dict[str, list[int]] = defaultdict(list)
        factor = self._factor
        marked = [(f"~{factor.labels[level]}", level) for level in factor.negative]
        marked += [(f"~{alias}", level) for alias, level in factor.aliases if level in factor.negative]
        for text, level in dict.fromkeys([*factor.aliases, *marked]):
            levels[text].append(level)
        return levels

    def _by_loose_alias(self, text: str) -> list[int]:
        return sorted(
            {at for alias, levels in self._by_alias.items() if loose(alias) == text for at in levels}
        )

    @cached_property
    def _by_loose_label(self) -> dict[str, list[int]]:
        levels: dict[str, list[int]] = defaultdict(list)
        for label, level in self._by_label.items():
            levels[loose(label)] += level
        return levels

    @cached_property
    def _numbers(self) -> dict[Decimal, list[int]]:
        levels: dict[Decimal, list[int]] = defaultdict(list)
        for label, alike in self._by_loose_label.items():
            if NUMBER.fullmatch(label):
                levels[Decimal(label)] += alike
        return levels
