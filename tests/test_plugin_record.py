"""`--tway-record`, `--tway-select` and `--tway-check`, with `tway minimize` between them."""

import sqlite3
from contextlib import closing

import pytest
from coverage import CoverageData

from tway._cli import main

CODE = """\
CACHE = {}

def sign(x):
    if x < 0:
        return -1
    return 1

def cached(key):
    if key in CACHE:
        return CACHE[key]
    CACHE[key] = key
    return key
"""
TESTS = """
import pytest
from shop import cached, sign

@pytest.mark.parametrize("x", [-2, -1, 1, 2])
def test_sign(x):
    assert sign(x) * x > 0

@pytest.mark.skip
def test_skipped(): pass

def test_fails():
    assert sign(1) < 0
"""


@pytest.fixture(autouse=True)
def shop(pytester):
    pytester.makepyfile(shop=CODE)


def contexts(path):
    data = CoverageData(str(path))
    data.read()
    return data.contexts_by_lineno(str(path.with_name("shop.py")))


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "workers"])
def test_a_record_leads_to_a_selection_that_also_runs_new_tests(run_pytest, pytester, monkeypatch, workers):
    monkeypatch.setenv("COVERAGE_CORE", "sysmon")
    (pytester.path / ".coveragerc").write_text(
        "[run]\ndynamic_context=test_function\nparallel=true\ncontext=x"
    )
    assert "recorded 6 tests" in run_pytest(TESTS, "--tway-record=record", *workers, fresh=True).text
    assert sorted(contexts(pytester.path / "record")[5]) == [
        f"test_it.py::test_sign[{x}]|run" for x in (-1, -2)
    ]
    with closing(sqlite3.connect("record")) as database:
        outcomes = dict(
            database.execute("SELECT outcome, count(*) FROM tway_test WHERE seconds > 0 GROUP BY 1")
        )
    assert outcomes == {"passed": 4, "skipped": 1, "failed": 1}

    main(["minimize", "record", "-o", "chosen"])
    result = run_pytest(TESTS + "\ndef test_new(): pass", "--tway-select=chosen")
    result.assert_outcomes(passed=2, failed=1, skipped=1, deselected=3)
    assert "tway: selected 4 of 7 tests; 2 of them new, renamed or skipped in the record" in result.text
    with open("chosen", "a") as file:
        file.write("test_it.py::test_sign\n")
    run_pytest(None, "--tway-select=chosen").assert_outcomes(passed=5, failed=1, skipped=1)


def test_the_check_adds_back_the_test_that_fills_a_cache(run_pytest, pytester):
    source = """
    from shop import cached, sign

    def test_spare(): sign(1)
    def test_fill(): cached("a")
    def test_other(): sign(2)
    def test_hit(): cached("a"), cached("b"), sign(1)
    """
    run_pytest(source, "--tway-record=record", fresh=True)
    main(["minimize", "record", "-o", "chosen"])
    assert (pytester.path / "chosen").read_text() == "test_it.py::test_hit\n"
    result = run_pytest(None, "--tway-select=chosen", "--tway-check=record")
    assert (result.ret, "added 1 test to chosen: test_it.py::test_fill" in result.text) == (0, True)
    assert (
        "the chosen tests cover all" in run_pytest(None, "--tway-select=chosen", "--tway-check=record").text
    )

    (pytester.path / "chosen.dropped").write_text("")
    result = run_pytest(source.replace('cached("a"), ', ""), "--tway-select=chosen", "--tway-check=record")
    assert (result.ret, "even the whole suite now misses 1 line" in result.text) == (1, True)


@pytest.mark.parametrize(
    ("source", "workers", "reason"),
    [
        ("def test_it(): pass", [], "no test ran a line"),
        ("def test_it(): raise KeyboardInterrupt", [], "the run did not finish"),
        ("import os\ndef test_it(): os._exit(1)", ["-n2"], "a worker crashed"),
    ],
    ids=["idle", "interrupted", "crashed"],
)
def test_a_record_that_would_mislead_is_not_written(run_pytest, pytester, source, workers, reason):
    (pytester.path / "record").write_text("old")
    result = run_pytest(source, "--tway-record=record", *workers, fresh=True)
    assert (result.ret != 0, (pytester.path / "record").read_text()) == (True, "old")
    assert f"was not written, since {reason}" in result.text


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--tway-select=absent", "No such file"),
        ("--tway-select=shop.py", "shop.py.dropped is missing"),
        ("--tway-check=record", "needs --tway-select"),
        ("--tway-record=absent/record", "no file name in an existing folder"),
    ],
)
def test_bad_files_are_named(run_pytest, argument, message):
    result = run_pytest(TESTS, argument)
    assert (result.ret, message in result.text) == (pytest.ExitCode.USAGE_ERROR, True)
