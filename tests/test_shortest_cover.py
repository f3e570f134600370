"""The array layer of shortest covers and diagnostic tests, against brute force and HiGHS."""

from itertools import combinations, product

import highspy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import tway


@st.composite
def priced(draw, values):
    matrix = draw(
        arrays(np.int8, st.tuples(st.integers(0, 9), st.integers(1, 7)), elements=values, fill=st.nothing())
    )
    width = matrix.shape[1]
    return matrix, draw(
        st.none() | st.lists(st.sampled_from([0, 0.1, 1, 2.5, 7]), min_size=width, max_size=width)
    )


def cost(columns, costs):
    return len(columns) if costs is None else sum(costs[column] for column in columns)


def least_cost(matrix, costs, keep=()):
    choices = (np.flatnonzero(bits) for bits in product([0, 1], repeat=matrix.shape[1]))
    return min(cost(c, costs) for c in choices if set(keep) <= set(c) and matrix[:, c].any(axis=1).all())


@given(priced(st.integers(0, 1)), st.sampled_from([(), (0,)]), st.sampled_from(["auto", "minimax"]))
def test_covers_and_bounds_agree_with_brute_force(case, keep, method):
    matrix, costs = case[0][case[0].any(axis=1)], case[1]
    columns, bound = tway.shortest_cover(matrix, costs=costs, keep=keep, method=method, return_bound=True)
    best = least_cost(matrix, costs, keep)
    assert matrix[:, columns].any(axis=1).all()
    assert columns.tolist() == sorted({*columns, *keep})
    assert bound <= best + 1e-9
    assert method == "minimax" or bound == pytest.approx(best) == cost(columns, costs)


@pytest.mark.parametrize("seed", range(8))
def test_proofs_agree_with_highs(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.random((70, 90)) < 0.07
    matrix = matrix[matrix.any(axis=1)]
    costs = [np.ones(90), rng.uniform(1, 9, 90)][seed % 2]
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("mip_rel_gap", 0)
    taken = [highs.addBinary(obj=price) for price in costs]
    for row in matrix:
        highs.addConstr(sum(taken[column] for column in np.flatnonzero(row)) >= 1)
    highs.run()
    columns, bound = tway.shortest_cover(matrix, costs=costs, return_bound=True)
    assert costs[columns].sum() == pytest.approx(highs.getObjectiveValue()) == bound


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
def test_explicit_zeros_cover_nothing(layout, kind):
    matrix = kind(([0.0, 1, 0, 2], ([0, 0, 1, 1], [0, 1, 0, 2]))).asformat(layout)
    stored = matrix.nnz
    assert tway.shortest_cover(matrix).tolist() == [1, 2]
    assert (matrix.nnz, matrix.dtype) == (stored, float)


def test_duplicates_neither_overflow_nor_are_changed():
    matrix = sparse.csr_array((np.array([128, 0, 128, 1], np.uint8), [2, 0, 2, 1], [0, 3, 4]))
    assert tway.shortest_cover(matrix).tolist() == [1, 2]
    assert matrix.indices.tolist() == [2, 0, 2, 1]


@pytest.mark.parametrize("dtype", [bool, np.uint8, int, np.float16, float, object])
def test_dense_matrices_of_any_dtype_and_order(dtype, monkeypatch):
    monkeypatch.setattr("tway._arrays.matrices.BLOCK_CELLS", 6)
    matrix = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 3]], dtype=dtype, order="F")
    assert tway.shortest_cover(matrix).tolist() == [0, 2]


@pytest.mark.parametrize("matrix", [[], np.zeros((0, 0)), np.zeros((0, 3)), sparse.csr_array((0, 3))])
def test_empty_matrices(matrix):
    for find in (tway.shortest_cover, tway.diagnostic_test):
        columns, bound = find(matrix, return_bound=True)
        assert (columns.tolist(), columns.dtype, bound) == ([], np.int64, 0)
    assert len(tway.distinction_matrix(matrix)) == 0


@pytest.mark.parametrize(
    ("matrix", "keywords", "message"),
    [
        ([[1, 0], [0, 0]], {}, "covers 1 row: 1. .*skip_uncovered"),
        (np.zeros((2, 0)), {}, "covers 2 rows"),
        ([[1, 1], [1, np.nan]], {}, r"matrix\[1, 1\] is NaN"),
        (sparse.csc_array([[1, np.nan], [1, 1]]), {}, r"matrix\[0, 1\] is NaN"),
        ([[1, -1]], {}, r"matrix\[0, 1\] is -1"),
        ([["0", "1"]], {}, "a bool or a number"),
        ([[1], [1, 0]], {}, "differ in length"),
        ([1, 0], {}, r"shape is \(2,\)"),
        (None, {}, "NoneType"),
        ([[1, 0]], {"costs": [1]}, "has 1 number, but needs 2"),
        ([[1, 0]], {"costs": [1, -1]}, r"costs\[1\]"),
        ([[1, 0]], {"keep": [2]}, "from 0 to 1"),
        ([[1, 0]], {"keep": [True, False]}, "integer"),
        ([[1, 0]], {"method": "greedy"}, "minimax"),
        ([[1, 0]], {"sed": 1}, "seed"),
    ],
)
def test_bad_input_is_named(matrix, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tway.shortest_cover(matrix, **keywords)


def test_what_is_skipped_is_listed():
    with pytest.warns(UserWarning, match="2 rows: 0, 2"):
        assert tway.shortest_cover([[0, 0], [0, 1], [0, 0]], skip_uncovered=True).tolist() == [1]
    with pytest.warns(UserWarning, match="row 0 and row 2"):
        assert tway.diagnostic_test([[0, 0], [0, 1], [0, 0]], skip_inseparable=True).tolist() == [1]


def test_distinctions_are_the_exclusive_or():
    defects = [np.isin(range(1, 10), shown) for shown in ([1, 8], [2, 6, 7, 8])]
    assert tway.distinction_matrix(defects).tolist() == [[1, 1, 0, 0, 0, 1, 1, 0, 0]]
    with pytest.raises(ValueError, match="over the limit"):
        tway.distinction_matrix(np.zeros((100_000, 2)))


@given(priced(st.integers(-1, 1)), st.integers(2, 9), st.sampled_from([int, float, str, object]))
def test_diagnostic_tests_agree_with_brute_force(case, kinds, dtype):
    matrix, costs = np.unique(case[0], axis=0), case[1]
    pairs = list(combinations(range(len(matrix)), 2))
    distinctions = tway.distinction_matrix(matrix.astype(dtype))
    assert distinctions.tolist() == [(matrix[a] != matrix[b]).tolist() for a, b in pairs]
    needed = distinctions[np.array([a % kinds != b % kinds for a, b in pairs], bool)]
    classes = [f"class {row % kinds}" for row in range(len(matrix))]
    columns, bound = tway.diagnostic_test(
        matrix.astype(dtype), classes=classes, costs=costs, return_bound=True
    )
    assert needed[:, columns].any(axis=1).all()
    assert cost(columns, costs) == pytest.approx(least_cost(needed, costs)) == bound


@pytest.mark.parametrize(
    ("matrix", "classes", "message"),
    [
        ([[0], [1], [0]], None, "row 0 and row 2. .*skip_inseparable"),
        ([[0], [np.nan]], None, r"matrix\[1, 0\] is NaN"),
        ([["a"], [np.nan]], None, r"matrix\[1, 0\] is NaN"),
        ([[0], [1]], [1], "1 labels, but the matrix has 2"),
        ([[0], [1]], [1, None], r"classes\[1\]"),
    ],
)
def test_bad_symptoms_are_named(matrix, classes, message):
    with pytest.raises(ValueError, match=message):
        tway.diagnostic_test(matrix, classes=classes)
