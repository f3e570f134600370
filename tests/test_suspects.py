from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tway
from tway._cli import main

MODEL = tway.Model({"a": [0, 1], "b": [0, 1], "c": [0, 1]})


def design(rows, **keywords):
    return MODEL.design([dict(zip("abc", row, strict=True)) for row in rows], **keywords)


@given(
    st.lists(
        st.tuples(st.tuples(*[st.integers(-1, 2)] * 4), st.sampled_from([True, False, None])), max_size=9
    )
)
def test_suspects_are_exact_and_in_order(runs):
    def held(outcome):
        cells = [
            [cell for cell in enumerate(row) if cell[1] >= 0] for row, failed in runs if failed is outcome
        ]
        return {part for row in cells for size in (1, 2, 3) for part in combinations(row, size)}

    tuples, probability = tway.suspects([row for row, _ in runs], [failed for _, failed in runs], "3^4")
    found = [tuple(cell for cell in enumerate(row) if cell[1] >= 0) for row in tuples.tolist()]
    assert sorted(found) == sorted(held(True) - held(False))
    assert np.all(np.diff(probability) <= 0)


def test_planted_causes_lead_among_many_failures():
    rows = np.random.default_rng(0).integers(0, 4, (600, 30))
    failed = ((rows[:, 3] == 1) & (rows[:, 7] == 2)) | ((rows[:, [0, 9, 20]] == 3).all(axis=1))
    tuples, probability = tway.suspects(rows, failed, "4^30")
    assert sorted(np.flatnonzero(row >= 0).tolist() for row in tuples[:2]) == [[0, 9, 20], [3, 7]]
    assert probability[1] > 0.9 > 0.1 > probability[2]


def test_ties_are_shown_as_ties():
    lines = design([(0, 0, 0), (1, 1, 0)]).suspects([True, False]).lines()
    assert [line.split(":")[0] for line in lines] == ["a=0", "b=0"]
    assert all("tied with 1 other" in line for line in lines)


def test_flaky_rows_and_cleared_hard_factors_are_reported():
    found = design([(0, 0, 0), (0, 0, 0), (1, 1, 0), (1, 0, 1)], hard=["a"]).suspects(
        [True, False, False, True]
    )
    assert (found.flaky_rows.tolist(), found.hard_cleared, found[0]) == ([0], True, {"c": 1})
    assert "flaky: row 0" in str(found)
    assert found.to_frame(1)["failures"].tolist() == [1]


@pytest.mark.parametrize(
    ("failed", "error"), [([True], ValueError), (["pass", "fail"], TypeError), ([0, 2], TypeError)]
)
def test_outcomes_must_be_one_truth_value_for_each_row(failed, error):
    with pytest.raises(error, match="failed"):
        design([(0, 0, 0), (1, 1, 0)]).suspects(failed)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Result", ["FAIL", "ok", ""]), ("passed", ["0", "TRUE", "skipped"]), ("failed?", ["yes", "no", "-"])],
)
def test_the_command_reads_outcomes_as_people_write_them(save, capsys, heading, cells):
    table = f"a;b;{heading}\n" + "".join(
        f"{row};{cell}\n" for row, cell in zip(["x;1", "x;2", "y;1"], cells, strict=True)
    )
    assert main(["suspects", str(save("m.pict", "a: x, y\nb: 1, 2")), str(save("r.csv", table))]) == 0
    assert capsys.readouterr().out.splitlines()[1].split("\t")[:2] == ["~", "1"]


def test_a_bare_truth_value_under_result_is_ambiguous(save, capsys):
    assert main(["suspects", str(save("m.pict", "a: x, y")), str(save("r.csv", "a,result\nx,1\n"))]) == 2
    assert "row 2" in capsys.readouterr().err


def test_no_factor_is_blamed_when_everything_fails():
    rows = np.random.default_rng(0).integers(3, size=(300, 15))
    assert tway.suspects(rows, np.ones(300, bool), "3^15")[1].max() < 0.15


@pytest.mark.parametrize("sizes", [(2, 2, 3), (3, 3, 2), (300, 2, 3)])
def test_a_pass_with_a_negative_level_clears_only_tuples_through_it(sizes):
    model = tway.Model(dict(zip("abn", map(range, sizes), strict=True)), negative={"n": [0]})
    rows = [dict(zip("abn", row, strict=True)) for row in [(1, 1, 1), (1, 1, 0), (0, 1, 1), (1, 0, 0)]]
    found = model.design(rows, hard=["a"]).suspects([True, False, False, True], max_strength=2)
    assert {" ".join(f"{name}{level}" for name, level in suspect.items()) for suspect in found} == {
        *("a1", "a1 b1", "a1 n1"),
        *("b0", "a1 b0", "b0 n0"),
    }
    assert not found.hard_cleared
