"""Suite minimisation from tables, and its report."""

import io
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tway
from tway._cli import main

MATRIX = "feature,a,b,c\nr1,x,,\nr2,x,x,\nr3,,,x\n"
FRAME = pd.read_csv(io.StringIO(MATRIX))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", MATRIX),
        ("m.csv", "```\na,feature,b,c,Notes\nx,r1,,,new\nx,r2,x,,\n,r3,,x,\n```\n"),
        ("m.csv", "Release 3, final\n\n;;a;b;c;\n;r1;YES;no;-;\n;;;;;\n;r2;1,0; X ;0;\n;r3;FALSE;;\u2713;\n"),
        ("m.tsv", "Test ID\tr1\tr2\tr3\na\t1\t1\t0\nb\t0\t1\t0\nc\t0\t0\t1\n"),
        ("m.csv", "a,b,c\n1,0,0\n1,1,0\n0,0,1\n"),
        ("m.md", "| | a | b | c |\n|-|-|-|-|\n| r1 | x | | |\n| r2 | x | x | |\n| r3 | | | x |\n"),
        ("m.json", '[{"id": 1, "a": true}, {"id": 2, "a": 1, "b": 1}, {"id": 3, "c": "x"}]'),
        ("long.csv", "Requirement,Test\n1,a\n2,a\n2,a\n2,b\n3,c\n"),
        ("long.csv", "test,rule\na,r1\na,r2\nb,\nc,r3\n"),
        ("long.csv", "test,requirement,covered\na,r1,1\na,r2,1\nb,r3,0\nc,r3,1\n"),
        ("long.csv", "test,file,line\na,x.py,1\na,x.py,2\nb,x.py,2\nc,y.py,1\n"),
    ],
)
def test_files_as_people_type_them(name, text, save):
    result = tway.minimize_suite(save(name, text))
    assert (result.selected, result.dropped, result.total, result.is_minimal) == (["a", "c"], ["b"], 3, True)


def test_frames_and_workbooks(tmp_path):
    FRAME.to_excel(tmp_path / "m.xlsx", index=False)
    bools = FRAME.set_index("feature").notna()
    frames = FRAME, FRAME[::-1], bools, bools.reset_index(drop=True), pl.read_csv(MATRIX.encode())
    for source in (*frames, tmp_path / "m.xlsx"):
        assert tway.minimize_suite(source).selected == ["a", "c"]
    assert tway.minimize_suite(bools.T, tests="rows").selected == ["a", "c"]
    assert tway.minimize_suite(pd.DataFrame(bools.to_numpy())).selected == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "req,a,b,c\nseconds,9,2,1.5\nr1,x,x,\nr2,x,,x\n",
        "test,r1,r2,Duration (s)\na,x,x,9\nb,x,,2\nc,,x,1.5\n",
        "test;requirement;ms\na;r1;9\na;r2;\nb;r1;2\nc;r2;1,5\n",
        "test,requirement,ms\na,r1,9\na,r2,9\nb,r1,2\nc,r2,1.5\n",
    ],
)
def test_durations_are_the_default_costs(text, save):
    path = save("m.csv", text)
    result = tway.minimize_suite(path)
    assert (result.selected, result.cost, result.lower_bound, result.saved) == (["b", "c"], 3.5, 3.5, 0.72)
    table = save("costs.tsv", "test\tms\nc\t5\nb\t5\na\t2\ngone\t1\n")
    for costs in (1, [2, 5, 5], {"c": 5, "b": 5, "a": 2}, pd.Series({"c": 5, "b": 5, "a": 2}), table):
        assert tway.minimize_suite(path, costs=costs).selected == ["a"]


@given(
    st.lists(st.sets(st.integers(0, 9), min_size=1), min_size=1, max_size=7), st.sampled_from([1, 0.7, 0.5])
)
def test_the_report_is_true(covers, target):
    table = [{"test": test, "requirement": row} for test, rows in enumerate(covers) for row in rows]
    result = pickle.loads(pickle.dumps(tway.minimize_suite(table, target=target)))

    def union(tests):
        return set().union(*(covers[test] for test in tests))

    everything, reached = union(tests := range(len(covers))), union(result.selected)
    needed = target * len(everything) - 1e-9
    best = min(n for n in range(8) for some in combinations(tests, n) if len(union(some)) >= needed)
    assert result.lower_bound <= best <= len(result.selected)
    assert result.is_minimal == (result.lower_bound == len(result.selected))
    assert (result.covered, set(result.lost)) == (len(reached), everything - reached)
    assert result.covered >= needed
    for row in result.to_frame().itertuples():
        others = set(result.selected) - {row.test}
        assert (row.kept, row.covers) == (row.test in result.selected, len(covers[row.test]))
        if row.kept:
            assert set(row.only_covers) == covers[row.test] - union(others)
        else:
            assert set(row.stand_ins) <= others
            assert covers[row.test] & reached <= union(row.stand_ins)


def test_sources_share_tests_but_not_requirements():
    faults = [{"test": "b", "fault": "r1"}]
    result = tway.minimize_suite([FRAME, faults])
    assert (result.selected, result.only_covers["b"]) == (["a", "b", "c"], ["source[1]: r1"])
    with pytest.warns(UserWarning, match="shares no test"):
        tway.minimize_suite([FRAME, [{"test": "B", "fault": "r1"}]])


def test_uncovered_requirements_can_be_skipped(save):
    result = tway.minimize_suite(save("m.csv", "req,a,b\nr0,,\nr1,,x\n"), skip_uncovered=True, keep=["a"])
    assert (result.uncovered, result.only_covers, result.total) == (["r0"], {"a": [], "b": ["r1"]}, 1)


def test_empty_tables(save):
    for source in (pd.DataFrame(), save("m.csv", "req,a,b\n"), save("long.csv", "test,requirement\n")):
        result = tway.minimize_suite(source)
        assert (result.selected, result.is_minimal, result.to_frame().kept.sum()) == ([], True, 0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (MATRIX + "r4,,,\n", [], "no test covers 1 requirement: 'r4'"),
        (MATRIX + "r4,,maybe,\n", [], "row 5, column 'b': 'maybe' is no tick"),
        (MATRIX + ",x,,\n", [], "row 5, column 'feature': the row has no name"),
        (MATRIX + "r4,,,,x\n", [], "row 5: 'x' has no heading"),
        ("req,a,a\nr,1,0\n", [], "2 tests called 'a'"),
        ("req,a,Total\nr,1,1\n", [], "'Total' would be taken for a test"),
        (",r1,r2\ntest_a,1,0\ntest_b,1,1\n", [], "rows or the columns"),
        ("one,two\na,r1\nb,r2\n", [], "A long table needs"),
        ("test,requirement,ok\na,r1,1\nb,r2,0\n", [], 'call it "covered"'),
        ("test,requirement,cost\na,r1,1\na,r2,2\n", [], "already costs 1"),
        ("test,requirement,cost\na,r1,-2\n", [], "row 2, column 'cost'"),
        ("test;requirement;cost\na;r1;1,234\n", [], "thousands or decimals"),
        ("", [], "holds no table"),
        (MATRIX, ["--keep", "d"], "no test 'd'"),
        (MATRIX, ["-o", "m.csv"], "would be overwritten"),
    ],
)
def test_the_command_names_bad_input(text, options, message, save, capsys, monkeypatch):
    monkeypatch.chdir(save("m.csv", text).parent)
    assert main(["minimize", "m.csv", *options]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        (pd.DataFrame({"a": [1, np.nan], "b": [0, 1]}), {}, "row 1, column 'a' is NaN"),
        (pd.DataFrame({"t1": [2, 0], "t2": [1, 1]}), {}, "2 is no tick"),
        (FRAME, {"costs": {"a": 1}}, "none for 2 tests: 'b', 'c'"),
        (FRAME, {"target": 95}, "such as 0.95"),
        (FRAME, {"keep": "a"}, "a list of tests"),
        (np.eye(2), {}, "must be a data frame"),
    ],
)
def test_bad_arguments_are_named(source, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tway.minimize_suite(source, **keywords)


def test_the_command_writes_the_list_and_prints_the_report(save, tmp_path, capsys):
    arguments = [save("m.csv", MATRIX), "--target", "60%", "--report", "-o", tmp_path / "list"]
    assert main(["minimize", *map(str, arguments)]) == 0
    assert (tmp_path / "list").read_text() == "a\n"
    assert capsys.readouterr().out.splitlines()[1:3] == ["a\tTrue\t1\t2\tr1; r2\t", "b\tFalse\t1\t1\t\ta"]
