"""Diagnostic tests of labelled tables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._arrays.covers import Cover, check_skipped, solve
from tway._arrays.diagnostic import Codes, codes_of, describe_inseparable
from tway._base.checks import flag, ordered
from tway._base.display import counted
from tway._base.errors import listing, needs_extra, warn
from tway._base.levels import is_missing
from tway._engine.search import Search
from tway._labelled.costs import Choice, Costs, labelled_costs
from tway._tables.cells import NUMBER, loose
from tway._tables.delimited import quoted_text
from tway._tables.labelled import Labelled, check_distinct, check_formulas, label_of, read_labelled, words
from tway._tables.ticks import REMARKS, are_ticks, tick, without_missing, without_remarks

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords
    from tway._tables.read import Table

_DEFECT_HEADINGS = {"defect", "defects", "fault", "faults", "class", "diagnosis"}


class _Symptom:
    """One column. Cells that differ only in their spelling must not tell defects apart."""

    def __init__(self, cells: Sequence[object]) -> None:
        self.cells = cells
        texts = list(map(str, cells))
        distinct = dict(zip(texts, cells, strict=True))
        # Letters such as x and y, or f and n, are values of their own unless one is yes and one no.
        are_letters = all(len(text) == 1 and text.isalpha() for text in distinct)
        ticks = set(map(tick, distinct.values()))
        self._is_boolean = None not in ticks and not (are_letters and len(ticks) == 1 < len(distinct))
        meanings = {text: self.meaning(cell) for text, cell in distinct.items()}
        self.meanings = [meanings[text] for text in texts]

    def meaning(self, cell: object) -> Hashable:
        if self._is_boolean and (answer := tick(cell)) is not None:
            return answer
        text = loose(str(cell))
        return Decimal(text) if NUMBER.fullmatch(text) else text


class Diagnosis(Choice):
    """The result of `diagnose`.

    Attributes:
        selected: The headings of the chosen symptoms.
        cost, total_cost: Of those symptoms, and of all. Without costs, these are counts.
        lower_bound: No symptoms that tell the defects apart cost less.
        is_minimal: Whether `selected` is proved to reach it.
        inseparable: The groups of defects that no symptom tells apart.
        notes: What the summary leaves out, in words.
    """

    __module__ = "tway"

    def __init__(
        self,
        symptoms: Mapping[Any, _Symptom],
        cover: Cover,
        costs: NDArray[np.float64] | None,
        heading: object,
        defects: Sequence[Any],
        inseparable: list[list[Any]],
    ) -> None:
        super().__init__(list(symptoms), cover, costs)
        self._symptoms = [symptoms[name] for name in self.selected]
        self._heading, self._defects, self.inseparable = heading, defects, inseparable
        self.notes: list[str] = [_describe(inseparable)] if inseparable else []

    def matches(self, observed: Mapping[Any, object] | Iterable[object]) -> list[Any]:
        """The defects that show these values of the selected symptoms, given by name or in their order."""
        if hasattr(observed, "items"):
            named = {str(label_of(name)): value for name, value in observed.items()}
            if absent := [repr(name) for name in self.selected if str(name) not in named]:
                raise ValueError(f"observed has no value for {listing(absent)}")
            values = [named[str(name)] for name in self.selected]
        else:
            values = list(ordered(observed, "observed", "values, or a dict from symptoms to values"))
            if len(values) == len(self._labels):
                values = [values[column] for column in self._chosen]
            if len(values) != len(self.selected):
                raise ValueError(f"observed needs a value for each of {self.selected}, but has {len(values)}")
        for name, value in zip(self.selected, values, strict=True):
            if is_missing(value):
                raise ValueError(f"observed has NaN or no value for {name!r}")
        return list(self._rows.get(tuple(map(_Symptom.meaning, self._symptoms, values)), ()))

    def classify(self, observed: Mapping[Any, object] | Iterable[object]) -> Any:
        """The one defect that `matches`, or None if none does. Inseparable ones raise ValueError."""
        defects = self.matches(observed)
        if len(defects) > 1:
            raise ValueError(f"{_describe([defects])}, which all match. matches() lists them.")
        return defects[0] if defects else None

    @cached_property
    def _rows(self) -> dict[tuple[Hashable, ...], dict[Any, int]]:
        """For each pattern of the selected symptoms, the first row of each defect that shows it."""
        rows: dict[tuple[Hashable, ...], dict[Any, int]] = {}
        for row, defect in enumerate(self._defects):
            pattern = tuple(symptom.meanings[row] for symptom in self._symptoms)
            rows.setdefault(pattern, {}).setdefault(defect, row)
        return rows

    def _reduced(self) -> tuple[list[Any], list[list[object]]]:
        rows = sorted(row for defects in self._rows.values() for row in defects.values())
        return [self._defects[row] for row in rows], [
            [label_of(s.cells[row]) for s in self._symptoms] for row in rows
        ]

    def to_frame(self) -> pd.DataFrame:
        """The reduced table: the selected symptoms, indexed by defect, without rows that repeat."""
        with needs_extra("pandas", "A data frame"):
            import pandas as pd
        defects, lines = self._reduced()
        index = pd.Index(defects, name=self._heading, tupleize_cols=False)
        return pd.DataFrame(lines, index=index, columns=self.selected)

    def _to_tsv(self) -> bytes:
        body = ([defect, *line] for defect, line in zip(*self._reduced(), strict=True))
        return quoted_text([[self._heading, *self.selected], *body], "\t", "\n").encode()

    def summary(self) -> str:
        """One line, such as "2 of 4 symptoms tell 4 defects apart; 50% saved; minimal"."""
        text = f"tell {counted(len(set(self._defects)), 'defect')} apart"
        text += f", but for {counted(len(self.inseparable), 'group')}" if self.inseparable else ""
        return self._summary("symptom", text)

    def __repr__(self) -> str:
        return f"<Diagnosis: {self.summary()}>"


def diagnose(
    frame: Table,
    *,
    defect: Hashable | None = None,
    costs: Costs | None = None,
    skip_inseparable: bool = False,
    **search: Unpack[SearchKeywords],
) -> Diagnosis:
    """Find the fewest, or cheapest, symptoms that tell all defects apart.

    Args:
        frame: A data frame or a file, with a row for each defect and a column for each symptom.
        defect: The column that names each row's defect; rows with the same name need no telling apart.
            By default the one called defect, fault, class or diagnosis, or else the index or first column.
        costs: Each symptom's cost: a dict, a list in their order, or a table.
        skip_inseparable: Go on although some defects have the same symptoms, and list them in the result.
        **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
    """
    settings, skip = Search.checked(search), flag(skip_inseparable, "skip_inseparable")
    table = read_labelled(frame, "frame")
    table = without_remarks(table) if defect is None or words(defect) not in REMARKS else table
    check_distinct(table.headings, table.source, "column")
    named = _defect_column(table, defect)
    defects = list(table.row_numbers) if named is None else table.labels(named)
    columns = [at for at in range(table.has_index, len(table.headings)) if at != named]
    if named and not table.has_index and _names_rows(table):
        warn(f"{table.source}: column {table.headings[0]!r} names the rows, so it is not taken as a symptom")
        del columns[0]
    check_formulas(table, columns)
    cells = without_missing(table, columns)
    _check_blank_rows(table, cells, defects)
    symptoms = {table.headings[at]: _Symptom(column) for at, column in zip(columns, cells, strict=True)}
    prices = None if costs is None else labelled_costs(costs, list(symptoms), "symptom")
    core = _core.Symptoms(_values(symptoms.values(), len(defects)), codes_of(defects))
    groups = [list(dict.fromkeys(defects[row] for row in group)) for group in core.inseparable]
    if groups:
        check_skipped(f"{table.source}: {_describe(groups)}", "skip_inseparable", skip)
    find = partial(core.diagnostic_test, [1.0] * len(symptoms) if prices is None else prices.tolist())
    heading = "defect" if named is None else table.headings[named] or "defect"
    return Diagnosis(symptoms, solve(find, settings, prices is not None), prices, heading, defects, groups)


def _check_blank_rows(table: Labelled, cells: Sequence[Sequence[object]], defects: Sequence[object]) -> None:
    """Where no is spelled out, a row of blanks is likelier a footnote than a defect without symptoms."""
    blank = [repr(defect) for row, defect in enumerate(defects) if all(c[row] == "" for c in cells)]
    if blank and any(cell != "" and not tick(cell) for column in cells for cell in column):
        warn(f"{table.source}: taken for defects, although they state no symptom: {listing(blank)}")


def _values(symptoms: Iterable[_Symptom], height: int) -> Codes:
    columns = [codes_of(symptom.meanings) for symptom in symptoms]
    return np.array(columns, dtype=np.uint32).reshape(len(columns), height).T


def _defect_column(table: Labelled, defect: object) -> int | None:
    """None if the rows have only their numbers."""
    headings = list(map(str, table.headings))
    if defect is not None:
        if str(defect) not in headings:
            hint = _core.suggestion(str(defect), headings)
            raise ValueError(f"{table.source} has no column {defect!r}. {hint}")
        return headings.index(str(defect))
    if headings and words(headings[0]) in ("symptom", "symptoms"):
        raise ValueError(
            f"{table.source} has a row for each symptom. Transpose it: the rows are the defects."
        )
    known = table.headed(_DEFECT_HEADINGS)
    if len(known) == 1:
        return known[0]
    if not known:
        if table.has_index or (headings and _names_rows(table)):
            return 0
        if not table.is_file and (not headings or are_ticks(table.cells[0]) or not _is_text(table.cells[0])):
            return None
    raise ValueError(
        f"{table.source}: it is not clear which column names the defects. "
        "Say so with defect=COLUMN (--defect in a command)."
    )


def _names_rows(table: Labelled) -> bool:
    """Whether the first column looks like names or serial numbers, which would make a perfect symptom."""
    cells = table.cells[0]
    is_id = words(table.headings[0]) in ("", "id", "name", "unnamed 0")
    return is_id or (len(set(map(str, cells))) == len(cells) and _is_text(cells) and not are_ticks(cells))


def _is_text(cells: Iterable[object]) -> bool:
    return any(isinstance(cell, str) and not NUMBER.fullmatch(cell.strip()) for cell in cells)


def _describe(groups: Sequence[Sequence[object]]) -> str:
    return describe_inseparable([list(map(repr, group)) for group in groups])
