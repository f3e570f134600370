"""Suites from the SQLite databases of coverage.py."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tway._arrays.covers import spellings
from tway._arrays.matrices import Indices, Ones
from tway._base.checks import amount
from tway._base.files import STANDARD_INPUT
from tway._suites.suite import Suite

if TYPE_CHECKING:
    from sqlite3 import Connection

SCHEMA = 7
# Real suites share half their lines or more, and under sysmon well under 1%. Few tests prove nothing.
LEAST_SHARED = 0.05
FEWEST_TO_JUDGE = 5

# A requirement is one integer: a file, then two signed line numbers, the second 0 unless it is a branch.
_BITS = 21
_ZERO = 1 << (_BITS - 1)
# In place of a test's column.
_OUTSIDE, _UNKNOWN = -1, -2
_PHASE = re.compile(r"(.+)\|(?:setup|run|teardown)", re.DOTALL)
_RECORD = "COVERAGE_CORE=ctrace pytest --cov --cov-context=test"


def is_database(path: Path) -> bool:
    if not path.is_file():  # Looking into a pipe would use it up.
        return False
    if str(path) == STANDARD_INPUT:
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0" or path.name.endswith(".coverage")


def from_database(path: Path, require_imports: bool, trust_contexts: bool) -> Suite:
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")  # One view of it, even if a test run is writing.
            return _read(database, str(path), require_imports, trust_contexts)
    except (sqlite3.Error, TypeError, LookupError) as error:
        raise ValueError(f"{path} cannot be read as a coverage.py database: {error}") from None


def _read(database: Connection, source: str, require_imports: bool, trust_contexts: bool) -> Suite:
    schema = database.execute("SELECT version FROM coverage_schema").fetchone()[0]
    if schema != SCHEMA:
        raise ValueError(f"{source} has schema {schema} of coverage.py, and only {SCHEMA} can be read")
    is_record = bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'tway_test'").fetchone())
    query = "SELECT id, seconds, outcome FROM tway_test ORDER BY rowid"
    recorded = database.execute(query).fetchall() if is_record else []
    contexts = dict(database.execute("SELECT id, context FROM context ORDER BY id"))
    has_phases = is_record or any(map(_PHASE.fullmatch, contexts.values()))
    names, statics = _test_names(contexts, has_phases)
    tests = list(dict.fromkeys([*(row[0] for row in recorded), *names.values()]))
    if not has_phases and len(tests) < 2:
        raise ValueError(
            f"{source} has no test contexts, so it does not say which test ran a line. Record with: {_RECORD}"
        )
    position = {test: at for at, test in enumerate(tests)}
    owners = {key: _OUTSIDE for key, context in contexts.items() if not context or context in statics}
    owners.update({key: position[name] for key, name in names.items()})
    keys, columns = _hits(database, owners, source)
    distinct, rows = np.unique(keys, return_inverse=True)
    is_test = columns >= 0
    ones = Ones.from_pairs(rows[is_test], columns[is_test], len(distinct), len(tests))
    if not is_record and not trust_contexts:
        _check_core(ones, source)
    is_required = ones.counts > 0
    if not require_imports:
        is_required[rows[columns == _OUTSIDE]] = False
    starts = np.concatenate([[0], np.cumsum(ones.counts[is_required])])
    unrunnable = (
        ""
        if has_phases
        else (
            f"{source} has contexts such as {tests[0]!r}, as dynamic_context = test_function gives. "
            "They are no pytest ids, merge parametrized cases and leave out fixtures. "
            f"For a list to run, record with: {_RECORD}"
        )
    )
    notes = [unrunnable] if unrunnable else []
    if not is_required.any():
        notes.append(f"{source}: no test ran a line of its own. Was the right package measured?")
    if statics:
        notes.append(
            f"{source}: what ran in the static context {min(statics)!r} alone, as imports and child "
            "processes do, is credited to no test. Add to the list any test that works in a child process."
        )
    if unknown := [context for key, context in contexts.items() if key not in owners]:
        notes.append(f"{source}: contexts that are no pytest tests, such as {unknown[0]!r}, are ignored")
    return Suite(
        source,
        tests,
        Ones(starts, ones.columns[np.repeat(is_required, ones.counts)], len(tests)),
        partial(_requirement, dict(database.execute("SELECT id, path FROM file")), distinct[is_required]),
        {
            test: amount(time, f"{source}: the time of {test}")
            for test, time, _ in recorded
            if time is not None
        },
        [test for test, _, outcome in recorded if outcome == "failed"],
        notes,
        unrunnable,
        [test for test, _, outcome in recorded if outcome == "skipped"],
        "requirement" if database.execute("SELECT 1 FROM arc").fetchone() else "line",
        " s",
    )


def _test_names(contexts: Mapping[int, str], has_phases: bool) -> tuple[dict[int, str], set[str]]:
    """The test of each context that has one, and the static contexts that were put before them."""
    names, statics, known = {}, set(), set(contexts.values())
    for key, context in contexts.items():
        if phased := _PHASE.fullmatch(context):
            # Bars in a test's id come after its file.
            static = phased[1].partition("::")[0].rpartition("|")[0]
            names[key] = phased[1].removeprefix(f"{static}|")
        elif has_phases or not context:
            continue
        else:
            static = context.partition("|")[0]
            static = static if static != context and static in known else ""
            names[key] = context.removeprefix(f"{static}|")
        statics.add(static)
    return {key: name for key, name in names.items() if contexts[key] not in statics}, statics - {""}


def _hits(database: Connection, owners: Mapping[int, int], source: str) -> tuple[Indices, Indices]:
    """Each line or branch that ran in each context, and that context's owner."""
    groups: list[tuple[int, int]] = []
    parts = [np.empty(0, np.int64)]
    for file, context, bits in database.execute("SELECT file_id, context_id, numbits FROM line_bits"):
        lines = np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little"))
        groups.append((file, context))
        parts.append(lines << _BITS)
    # Joined as text, a million branches come out several times as fast as in rows.
    query = f"SELECT file_id, context_id, group_concat(fromno * {1 << _BITS} + tono) FROM arc GROUP BY 1, 2"
    for file, context, text in database.execute(query):
        groups.append((file, context))
        parts.append(np.fromstring(text, np.int64, sep=","))
    places, sizes = np.concatenate(parts), [len(part) for part in parts[1:]]
    if np.abs(places).max(initial=0) >= (_ZERO - 1) << _BITS:
        raise ValueError(f"{source} has line numbers over the limit of {_ZERO - 2:,}")
    files = np.array([file for file, _ in groups], dtype=np.int64).repeat(sizes)
    columns = np.array([owners.get(context, _UNKNOWN) for _, context in groups], dtype=np.int64).repeat(sizes)
    return (files << 2 * _BITS) + places + (_ZERO << _BITS) + _ZERO, columns


def _requirement(files: Mapping[int, str], keys: Indices, row: int) -> str:
    file, place = divmod(int(keys[row]), 1 << 2 * _BITS)
    start, end = (number - _ZERO for number in divmod(place, 1 << _BITS))
    branch = f"->{'exit' if end < 0 else end}" if end else ""
    return f"{files.get(file, file)}:{f'entry({-start})' if start < 0 else start}{branch}"


def _check_core(ones: Ones, source: str) -> None:
    shared, reached = int((ones.counts > 1).sum()), int((ones.counts > 0).sum())
    if ones.width >= FEWEST_TO_JUDGE and shared < LEAST_SHARED * reached:
        raise ValueError(
            f"{source}: only {shared:,} of {reached:,} lines or branches ran in more than one test. "
            "The sysmon core of coverage.py, its default from Python 3.14, credits each to its first test "
            f"only. Record with: {_RECORD}. "
            f"If the data is right, pass {spellings('trust_contexts')}."
        )
