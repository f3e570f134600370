"""Suites from tables: a matrix of ticks, or a long table with a row for each test and requirement."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tway._arrays.matrices import Ones, ones_of
from tway._base.errors import warn
from tway._base.levels import plain
from tway._labelled.costs import COST_HEADINGS, column_costs, cost_of
from tway._suites.suite import Suite
from tway._tables.labelled import Labelled, check_distinct, check_visibly_distinct, label_of, words
from tway._tables.ticks import are_ticks, tick, ticks_of, without_missing, without_remarks


def _headings(*nouns: str) -> set[str]:
    return {noun + ending for noun in nouns for ending in ("", "s", " id", "id", " name")}


_TESTS = _headings("test", "test case", "testcase", "case", "tc", "node")
_REQUIREMENTS = _headings("requirement", "req", "feature", "line", "statement", "branch", "fault", "mutant")
_LIKE_A_TEST = re.compile(r"^(test|tc?[ _-]?\d)|::", re.IGNORECASE)


def from_table(table: Labelled, tests: str | None) -> Suite:
    test, requirement = table.headed(_TESTS), table.headed(_REQUIREMENTS)
    if tests is None and test:
        # In a matrix, a feature or a test may happen to have such a name.
        others = [at for at in range(len(table.headings)) if at not in test + table.headed(COST_HEADINGS)]
        if len(others) != 1:
            requirement = [at for at in requirement if not are_ticks(table.cells[at])]
        elif not are_ticks(table.cells[others[0]]):
            requirement = others
        if len(test) == len(requirement) == 1 and (len(others) == 1 or not are_ticks(table.cells[test[0]])):
            return _from_long(table, test[0], requirement[0])
    return _from_matrix(_labels_first(without_remarks(table)), tests)


def _labels_first(table: Labelled) -> Labelled:
    named = [at for at in table.headed(_TESTS | _REQUIREMENTS) if not are_ticks(table.cells[at])]
    if len(named) != 1 or table.has_index or not are_ticks(table.cells[0]):
        return table
    return table.only([*named, *(at for at in range(len(table.headings)) if at not in named)])


def _from_long(table: Labelled, test: int, requirement: int) -> Suite:
    """A blank requirement lists a test that covers nothing, and a blank test the reverse."""
    priced = table.headed(COST_HEADINGS)[:1]
    others = [at for at in range(len(table.headings)) if at not in (test, requirement, *priced)]
    marks = [at for at in others if words(table.headings[at]) in ("covered", "covers", "hit", "value")]
    files = [at for at in others if words(table.headings[at]) in ("file", "filename", "path", "module")][:1]
    for at in others:
        if at not in marks:
            _check_ignored(table, at)
    names = list(map(label_of, table.cells[requirement]))
    for at in files:  # Line 5 of one file is not line 5 of another.
        names = [
            "" if name == "" else f"{file}:{name}" for file, name in zip(table.cells[at], names, strict=True)
        ]
    counts = _ticks(table, marks).all(axis=1)
    tests: dict[Any, int] = {}
    requirements: dict[Any, int] = {}
    rows, columns = (
        np.array(
            [-1 if (label := label_of(c)) == "" else seen.setdefault(label, len(seen)) for c in cells],
            np.int64,
        )
        for seen, cells in ((requirements, names), (tests, table.cells[test]))
    )
    counts = counts & (rows >= 0) & (columns >= 0)
    ones = Ones.from_pairs(rows[counts], columns[counts], len(requirements), len(tests))
    costs = column_costs(table, test, priced[0]) if priced else {}
    covering = set(columns[counts].tolist())
    _check_tests(list(tests), [name for name, at in tests.items() if at not in covering], table.source)
    check_visibly_distinct(requirements, table.source, "requirement")
    for name in requirements:
        parts = [part.strip() for part in re.split("[,;]", str(name))]
        if len(parts) > 1 and any(part in requirements for part in parts):
            warn(f"{table.source}: {name!r} is taken for one requirement. If it is a list, give each a row.")
            break
    return Suite(table.source, list(tests), ones, list(requirements).__getitem__, costs)


def _check_tests(names: Sequence[object], may_be_totals: Sequence[object], source: str) -> None:
    check_distinct(names, source, "test")
    check_visibly_distinct(names, source, "test")
    if totals := [name for name in may_be_totals if words(name) in ("total", "sum")]:
        raise ValueError(f"{source}: {totals[0]!r} would be taken for a test. Leave it out.")


def _check_ignored(table: Labelled, column: int) -> None:
    cells = table.cells[column]
    if are_ticks(cells) and len(set(map(tick, cells))) > 1:
        raise ValueError(
            f"{table.source}: column {table.headings[column]!r} holds yes and no. If it says whether the "
            'test covers the requirement, call it "covered". If not, leave it out.'
        )


def _from_matrix(table: Labelled, tests: str | None) -> Suite:
    is_labelled = bool(table.headings) and _starts_with_labels(table)
    labels = table.labels(0) if is_labelled else list(table.row_numbers)
    columns = list(range(is_labelled, len(table.headings)))
    in_rows = _has_tests_in_rows(table, labels, is_labelled) if tests is None else tests == "rows"
    costs: dict[str, float] = {}
    # A line that is called "time" and holds only ticks is a requirement.
    if in_rows:
        for at in table.headed(COST_HEADINGS):
            if is_labelled and at and not are_ticks(table.cells[at]):
                costs = column_costs(table, 0, at)
                columns.remove(at)
                break
    else:
        for row, label in enumerate(labels):
            if words(label) in COST_HEADINGS and not are_ticks(table.cells[at][row] for at in columns):
                costs = {
                    str(table.headings[c]): cost_of(table.cells[c][row], table.place(row, c)) for c in columns
                }
                table = _without_row(table, row)
                del labels[row]
                break
    ticks, headings = _ticks(table, columns), [table.headings[at] for at in columns]
    names, requirements = (labels, headings) if in_rows else (headings, labels)
    _check_tests(names, names, table.source)
    return Suite(table.source, names, ones_of(ticks.T if in_rows else ticks), requirements.__getitem__, costs)


def _starts_with_labels(table: Labelled) -> bool:
    """A test with a slip or a count among its ticks must not be taken for the labels, and so be lost."""
    heading, cells = table.headings[0], table.cells[0]
    if table.has_index or words(heading) in {"", "id", "name", "unnamed 0", *_TESTS, *_REQUIREMENTS}:
        return True
    others = [cell for cell in cells if not are_ticks([cell])]
    if 2 * sum(isinstance(cell, str) for cell in others) > len(cells):
        return True
    is_name = isinstance(heading, str) and not _LIKE_A_TEST.search(heading)
    return bool(others) and is_name and len(set(map(str, cells))) == len(cells)


def _without_row(table: Labelled, row: int) -> Labelled:
    numbers, *cells = ([*line[:row], *line[row + 1 :]] for line in (table.row_numbers, *table.cells))
    return table._replace(cells=list(cells), row_numbers=numbers)


def _has_tests_in_rows(table: Labelled, labels: Sequence[object], is_labelled: bool) -> bool:
    corner = words(table.headings[0]) if is_labelled else ""
    in_rows, in_columns = (
        2 * sum(bool(_LIKE_A_TEST.search(str(name))) for name in names) > len(names)
        for names in (labels, table.headings[is_labelled:])
    )
    if corner in _TESTS and (in_rows or not in_columns):
        return True
    if corner in _TESTS or (in_rows and not in_columns and corner not in _REQUIREMENTS):
        raise ValueError(
            f"{table.source}: its labels leave it unclear whether the tests are the rows or the columns. "
            'Say which with tests="rows" or tests="columns" (--tests in a command).'
        )
    return False


def _ticks(table: Labelled, columns: Sequence[int]) -> NDArray[np.bool_]:
    cells = without_missing(table, columns)
    ticks = np.array([ticks_of(column) for column in cells]).reshape(len(columns), len(table.row_numbers))
    matrix = ticks.astype(np.bool_, copy=False)
    if (slips := matrix != ticks).any():
        at, row = np.argwhere(slips)[0].tolist()
        raise ValueError(
            f"{table.place(row, columns[at])}: {plain(cells[at][row])!r} is no tick. Write 1, x, yes or "
            'true, and 0, no, false or nothing. A long table needs the headings "test" and "requirement".'
        )
    return matrix.T
