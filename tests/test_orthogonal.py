import math
import pickle
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from judge import Judge

import tway
from tway._arrays.orthogonal import TAGUCHI
from tway._cli import main


def assert_balanced(rows, strength):
    for factors in combinations(range(rows.shape[1]), strength):
        columns = rows[:, factors]
        counts = Counter(map(tuple, columns.tolist()))
        assert len(counts) == math.prod(columns.max(axis=0) + 1)
        assert len(set(counts.values())) == 1


@pytest.mark.parametrize(
    ("levels", "strength", "rows"),
    [
        ("2^3", 2, 4), ("3^3", 2, 9), ("3^4", 2, 9), ("2^4 4", 2, 8), ("4^5", 2, 16), ("3^6 6", 2, 18),
        ("3^3 4", 2, 36), ("2^20 4", 2, 24), ("6^6", 2, 72), ("5^20", 2, 100), ("7^29", 2, 196),
        ("4^15 8^5", 2, 128), ("31^5", 2, 961), ("2^4", 3, 8), ("2^12", 3, 24), ("3^10", 3, 81),
        ("4^6", 3, 64), ("2^12 4^2", 3, 64), ("2^7 6", 3, 48), ("6^4", 3, 216), ("3^11", 4, 243),
        ("2^15", 4, 256), ("3^12", 5, 729), ("2 3 4", 1, 12), ("2 3 4", 3, 24), ("1^3", 2, 1),
        ("1 3 1 2", 3, 6),
    ],
)  # fmt: skip
def test_known_sizes(levels, strength, rows):
    array = tway.orthogonal_array(levels, strength)
    assert (len(array), array.dtype, array.flags.c_contiguous) == (rows, np.int64, True)
    assert_balanced(array, strength)


def test_columns_follow_the_order_of_the_levels():
    rng = random.Random(0)
    for _ in range(60):
        levels = rng.choices(rng.sample(range(1, 11), 3), k=rng.randint(2, 9))
        rows = tway.orthogonal_array(levels)
        assert (rows.max(axis=0) + 1).tolist() == levels
        assert_balanced(rows, 2)


@pytest.mark.parametrize("name", TAGUCHI)
def test_taguchi_arrays(name):
    rows = tway.named_array(name)
    counts = Counter((rows.max(axis=0) + 1).tolist())
    assert " ".join(f"{level}^{count}" for level, count in counts.items()) == TAGUCHI[name]
    assert len(rows) == int(name.lstrip("L'"))
    assert_balanced(rows, 2)


def test_notations():
    first, *others = map(tway.named_array, ["L8(2^4,3)", "OA(8,2^4,3)", "OA(8,4,2,3)", " oa(8, 4, 2, 3) "])
    assert all(np.array_equal(first, other) for other in others)
    assert_balanced(first, 3)
    assert np.array_equal(tway.named_array("L8(2^4 4^1)"), tway.named_array("L8(2^4, 4^1, 2)"))
    assert tway.named_array("L16(2^3)").shape == (16, 3)
    assert all(len(tway.named_array(name)) <= 32 for name in tway.list_arrays(32, 3))


@pytest.mark.parametrize("levels", [[3, 3, 3, 4], [3, 3, 4, 4, 6], [2, 5, 1, 3]])
def test_collapsed_arrays_cover_every_pair(levels):
    merged, whole = (tway.orthogonal_array(levels, collapse=True, merge=merge) for merge in (True, False))
    judge = Judge(levels, 2)
    assert judge.tuples(merged.tolist()) == judge.tuples(whole.tolist()) == judge.feasible
    assert len(merged) <= len(whole) <= len(tway.orthogonal_array(levels))


def test_the_book_shop(bookshop):
    exact, collapsed = bookshop.orthogonal_array(), bookshop.orthogonal_array(collapse=True)
    assert (len(exact), exact.lower_bound, exact.is_minimal, exact.balance().strength) == (36, 36, True, 2)
    assert len(bookshop.orthogonal_array(collapse=True, merge=False)) == 16
    assert (len(collapsed) <= 14, collapsed.lower_bound, collapsed.is_minimal) == (True, 12, False)
    assert (collapsed.array.min(), collapsed.coverage().fraction, collapsed.free.any()) == (0, 1, True)
    assert not collapsed.orthogonal.is_balanced
    assert "no longer balanced" in collapsed.summary()
    assert bookshop.covering_array().orthogonal is None
    for design in exact, collapsed:
        copy = pickle.loads(pickle.dumps(design))
        assert (copy.orthogonal, copy.summary()) == (design.orthogonal, design.summary())


def test_minimal_needs_a_proof():
    design = tway.Model({name: range(6) for name in "abcd"}).orthogonal_array()
    assert (len(design), design.lower_bound, design.is_minimal) == (72, 36, False)


def test_appended_rows_come_last(bookshop):
    assert tway.orthogonal_array("2^3", append=[[1, 1, 1]])[4:].tolist() == [[1, 1, 1]]
    design = bookshop.orthogonal_array(append=[{"Card": "Gold"}])
    assert design[:36] == list(bookshop.orthogonal_array())
    assert (design[36]["Card"], len(design[36]), design.orthogonal.is_balanced) == ("Gold", 4, False)


def test_degrees_of_freedom():
    freedom = tway.Model({"a": range(3), "b": range(4), "c": [0, 1]}).orthogonal_array().orthogonal
    assert freedom.degrees_of_freedom() == 7
    assert freedom.degrees_of_freedom([("a", "b"), {"b", "a"}, ["a", "b", "c"]]) == 7 + 6 + 6
    with pytest.raises(tway.ModelError, match=r"interactions\[0\] names 'd'"):
        freedom.degrees_of_freedom([["a", "d"]])


def test_balance_of_other_rows():
    assert tway.balance([[0, 0], [1, 1]]) == tway.Balance(1, (0, 1), 0, 1)
    assert tway.balance([[0, 0], [1, 1]], [2, 3]) == tway.Balance(0, (1,), 0, 1)
    assert tway.balance([[0], [1], [-1], [-1]]).strength == 0
    assert tway.format_array([[0, -1], [10, 1]]) == "0   ~\n10  1"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tway.orthogonal_array("2^3", 4), "needs at least 4 factors"),
        (lambda: tway.orthogonal_array("2^100", 100), "too large"),
        (lambda: tway.orthogonal_array(range(2, 40)), "too large.*collapse=True"),
        (lambda: tway.orthogonal_array("2^3", collapse="yes"), "collapse must be True or False"),
        (lambda: tway.orthogonal_array("2^3", append=[[0, 0, 2]]), r"append\[0\]\[2\] is 2"),
        (lambda: tway.named_array("L7"), "names no array"),
        (lambda: tway.named_array(18), "must be a string"),
        (lambda: tway.named_array("L18(3^2 4^2 6^1)"), "cannot exist"),
        (lambda: tway.named_array("L36(6^4)"), "no construction"),
        (lambda: tway.list_arrays(10**6), "max_rows"),
        (lambda: tway.balance([[0], [0, 1]]), "one length"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_constraints_are_refused():
    model = tway.Model({"a": [0, 1], "b": [0, 1]}, forbid=[{"a": 0, "b": 0}])
    with pytest.raises(tway.ModelError, match=r"(?s)forbid\[0\].*covering_array"):
        model.orthogonal_array()


def test_command(bookshop_file, capsys):
    def run(*options):
        return main(["generate", str(bookshop_file), *options]), *capsys.readouterr()

    code, rows, summary = run("--orthogonal")
    assert (code, rows.count("\n"), summary.startswith("L36(3^3 4^1)")) == (0, 37, True)
    assert "no longer balanced" in run("--orthogonal", "--collapse")[2]
    assert run("--collapse") == (2, "", "tway: error: --collapse needs --orthogonal\n")
    assert run("--orthogonal", "--max-rows", "5")[0] == 2


@pytest.mark.parametrize("rows", [[[0, -1], [1, -1]], [[0, 0], [0, -1]]])
def test_an_open_cell_unbalances_even_a_factor_of_one_level(rows):
    found = tway.balance(rows)
    assert (found.strength, found.uneven) == (0, (1,))
