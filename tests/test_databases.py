"""Suite minimisation from coverage.py databases."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from coverage import CoverageData

import tway
from tway._cli import main

A, B, C = (f"t.py::test_{name}" for name in "abc")


@pytest.fixture
def record(tmp_path):
    def record(contexts, branches=False):
        data = CoverageData(tmp_path / "odd #?% name")
        for context, places in contexts.items():
            data.set_context(context)
            (data.add_arcs if branches else data.add_lines)({"m.py": places})
        data.close(force=True)
        return tmp_path / "odd #?% name"

    return record


@pytest.mark.parametrize("static", ["", "ci"])
def test_phases_join_and_imports_are_not_required(record, static):
    odd = "t.py::test[a|run]"
    contexts = {"": [1], f"{odd}|setup": [2], f"{odd}|run": [3], f"{odd}|teardown": [70], f"{B}|run": [1, 3]}
    path = record({f"{static}|{context}".strip("|"): lines for context, lines in contexts.items()})
    before = path.read_bytes()
    result = tway.minimize_suite(path)
    assert (result.only_covers, result.dropped) == ({odd: ["m.py:2", "m.py:3", "m.py:70"]}, [B])
    assert ("child process" in "".join(result.notes)) == bool(static)
    assert tway.minimize_suite(path, require_imports=True).selected == [odd, B]
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_branches(record):
    path = record({f"{A}|run": [(-1, 2), (2, -1)], f"{B}|run": [(2, 3)], f"{C}|run": [(2, 3), (3, 2)]}, True)
    only = {A: ["m.py:entry(1)->2", "m.py:2->exit"], C: ["m.py:2->3", "m.py:3->2"]}
    assert tway.minimize_suite(path).only_covers == only


@pytest.mark.parametrize("context", ["", "ci"])
def test_data_without_test_contexts_is_refused(record, context):
    with pytest.raises(ValueError, match=r"no test contexts.*--cov-context=test"):
        tway.minimize_suite(record({context: [1, 2]}))


def test_data_in_which_tests_reach_nothing_is_doubted(record):
    result = tway.minimize_suite(record({"": [1], f"{A}|run": [1]}))
    assert (result.selected, "right package" in result.notes[0]) == ([], True)


def test_dotted_names_are_not_written_for_pytest(record, tmp_path):
    result = tway.minimize_suite(record({"": [1], "t.test_a": [2], "t.test_b": [2, 3]}))
    assert result.selected == ["t.test_b"]
    with pytest.raises(ValueError, match="test_function"):
        result.write(tmp_path / "list")


def test_sysmon_data_is_refused_unless_trusted(record):
    path = record({f"{A}{line}|run": [line] for line in range(1, 7)})
    with pytest.raises(ValueError, match=r"sysmon.*COVERAGE_CORE=ctrace.*trust_contexts"):
        tway.minimize_suite(path)
    assert len(tway.minimize_suite(path, trust_contexts=True).selected) == 6


def test_a_record_gives_costs_failures_and_idle_tests(record):
    path = record({f"{A}|run": [1], f"{B}|run": [1], f"{C}|run": range(2, 99)})
    tests = [
        (A, 9, "passed"),
        (B, 2, "passed"),
        (C, 1, "passed"),
        ("t.py::d", 4, "failed"),
        ("t.py::e", 0, "skipped"),
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE tway_test(id TEXT PRIMARY KEY, seconds REAL, outcome TEXT)")
        database.executemany("INSERT INTO tway_test VALUES (?, ?, ?)", tests)
    result = tway.minimize_suite(path)
    assert (result.selected, result.dropped, result.cost) == ([B, C, "t.py::d"], [A, "t.py::e"], 7)


@pytest.mark.parametrize("content", [b"", b"!coverage.py: private", b"SQLite format 3\0" + bytes(200)])
def test_damaged_databases_are_named(save, content):
    with pytest.raises(ValueError, match=r"cannot be read as a coverage\.py database"):
        tway.minimize_suite(save(".coverage", content))


def test_ids_that_pytest_would_misread_are_mended(record, tmp_path):
    ids = [f"{A}[a@b]@group", f"{B}[a\nb]", f"-{C}"]
    tway.minimize_suite(record({f"{id}|run": [at] for at, id in enumerate(ids, 1)})).write(tmp_path / "list")
    assert (tmp_path / "list").read_text().splitlines() == [f"{A}[a@b]", B, f"./-{C}"]


def test_pytest_runs_the_list(save, tmp_path):
    cases = ["a|run", "b c", "d::e", "\xe9\n", "[f]", "'g\"", "@h", " # "]
    save(
        "m.py", "def f(case):\n" + "".join(f"    if case == {case!r}:\n        return 1\n" for case in cases)
    )
    save(
        "test_m.py",
        f"import m, pytest\n@pytest.mark.parametrize('case', {cases!r})\n"
        "def test_f(case): assert m.f(case)\ndef test_idle(): pass\n",
    )

    def run(*arguments):
        command, env = [sys.executable, "-m", *arguments], {**os.environ, "COVERAGE_CORE": "ctrace"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, encoding="utf-8")

    assert "9 passed" in run("pytest", "--cov=m", "--cov-context=test")
    run("tway", "minimize", ".coverage", "-o", "list")
    assert "8 passed" in run("pytest", "@list")


def test_the_report_of_a_record_is_in_lines_seconds_and_short_paths(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data = CoverageData("record")
    for test, lines in {A: [1, 2], B: [1]}.items():
        data.set_context(f"{test}|run")
        data.add_lines({os.path.abspath("m.py"): lines})
    data.close(force=True)
    with closing(sqlite3.connect("record")) as database, database:
        database.execute("CREATE TABLE tway_test(id, seconds, outcome)")
        database.executemany("INSERT INTO tway_test VALUES (?, ?, 'passed')", [(A, 1 / 3), (B, 1)])
    assert main(["minimize", "record", "--report"]) == 0
    report, summary = capsys.readouterr()
    assert f"{A}\tTrue\t0.333333\t2\tm.py:1; m.py:2\t\n" in report
    assert summary.startswith("1 of 2 tests cover 2 of 2 lines at a cost of 0.333 s of 1.33 s;")
    assert "at a cost of 2 of 5;" in tway.minimize_suite("record", costs=[2, 3]).summary()
