from itertools import combinations, count

import numpy as np
import pytest
from judge import Judge

import tway


@pytest.mark.parametrize(
    ("levels", "strength", "size"),
    [
        ("2^3", 2, 4),
        ("3^3 4^1", 1, 4),
        ("3^3 4^1", 2, 12),
        ("3^3 4^1", 3, 36),
        ("3^3 4^1", 4, 108),
        ("3^1 2^4", 2, 6),
        ("3^4", 2, 9),
        ("1^3", 2, 1),
        ("300 2", 2, 600),
    ],
)
def test_known_optima_are_reached_and_proved(levels, strength, size):
    rows, bound = tway.covering_array(levels, strength, return_bound=True)
    assert (len(rows), bound) == (size, size)


@pytest.mark.parametrize(("factors", "strength", "size"), [(5, 2, 11), (4, 3, 27), (5, 3, 33), (5, 4, 81)])
def test_small_models_get_their_optimum(factors, strength, size):
    rows = tway.covering_array([3] * factors, strength)
    Judge([3] * factors, strength).check(rows)
    assert len(rows) == size


def test_rows_are_contiguous_int64():
    rows = tway.covering_array(np.array([3, 2, 2], dtype=np.uint8))
    assert (rows.dtype, rows.shape, rows.flags.c_contiguous) == (np.int64, (6, 3), True)


def test_implied_exclusions_are_not_required():
    forbid = [{0: 0, 2: 0}, {1: 0, 2: 1}]
    rows = tway.covering_array("2^3", forbid=forbid)
    Judge([2, 2, 2], 2, forbid).check(rows)
    assert tway.coverage(rows, "2^3", forbid=forbid).total == 12 - 3


def test_rows_come_in_order_of_gain():
    curve = tway.coverage(tway.covering_array("4^2 3^4 2^5"), "4^2 3^4 2^5").curve
    assert np.all(np.diff(curve, n=2, prepend=0) <= 1e-12)


def test_free_cells_use_levels_evenly():
    rows = tway.covering_array([12, 3, 2], 1)
    assert np.bincount(rows[:, 1]).tolist() == [4, 4, 4]
    assert np.bincount(rows[:, 2]).tolist() == [6, 6]


def test_the_seed_picks_the_rows():
    first, again, other = (tway.covering_array("3^8", seed=seed).tolist() for seed in (1, 1, 2**64 - 1))
    assert first == again != other


@pytest.mark.parametrize("search", [{"effort": 0}, {"time_limit": 0}, {"time_limit": 0.02}])
def test_any_budget_gives_a_complete_design(search):
    Judge([3] * 7, 2).check(tway.covering_array("3^7", **search))


def test_impossible_levels_are_named_in_one_warning():
    with pytest.warns(UserWarning, match="factor 0 at level 1, factor 1 at level 0") as caught:
        tway.covering_array("3^3", forbid=[{0: 1}, {1: 0, 2: [0, 1, 2]}])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"levels": []}, ValueError, "from 1 to"),
        ({"levels": [2, 0]}, ValueError, "factor 1 must be from 1 to 65535, not 0"),
        ({"levels": [2, 2.5]}, TypeError, "factor 1 must be an integer, not 2.5"),
        ({"levels": 3}, TypeError, "levels must be a list"),
        ({"levels": {2, 3}}, TypeError, "levels must be a list"),
        ({"levels": "3^x"}, ValueError, r"cannot read '3\^x'"),
        ({"levels": "2^999999999"}, ValueError, "100,000 factors"),
        ({"levels": "50^200", "strength": 6}, ValueError, r"\d.* ?[kMGTPE]?B|bytes"),
        ({"strength": 4}, ValueError, "strength=4 needs at least 4 factors, but the model has 3"),
        ({"strength": 0}, ValueError, "strength must be at least 1, not 0"),
        ({"strength": True}, TypeError, "strength must be an integer"),
        ({"forbid": [{3: 0}]}, ValueError, r"factor index in forbid\[0\] must be from 0 to 2, not 3"),
        ({"forbid": [{0: -1}]}, ValueError, r"factor 0 in forbid\[0\] must be from 0 to 1, not -1"),
        ({"forbid": [{}]}, ValueError, r"forbid\[0\] is empty"),
        ({"forbid": [(0, 1)]}, TypeError, r"forbid\[0\] must be a dict"),
        ({"forbid": [{0: 0}, {1: 0, 2: 0}, {0: 1}]}, tway.ModelError, r"\[0\]: \{0: 0\}\n  forbid\[2\]"),
        ({"include": [[0, 0]]}, ValueError, r"its shape is \(1, 2\)"),
        ({"include": [[0, 0, 0], [0]]}, ValueError, "differ in length"),
        ({"include": [[0, 2, 0]]}, ValueError, r"include\[0\]\[1\] is 2"),
        ({"include": [[0, np.nan, 0]]}, ValueError, r"include\[0\]\[1\] is nan"),
        ({"include": [["a", "b", "c"]]}, TypeError, "level indices"),
        (
            {"include": [[0, 0, 0], [1, 1, -1]], "forbid": [{0: 1, 1: 1}]},
            ValueError,
            r"(?s)row 1.*forbid\[0\]",
        ),
        ({"include": [[0, 0, 0], [1, 1, 1]], "max_rows": 1}, ValueError, "max_rows"),
        ({"groups": [([0, 1], 3)]}, ValueError, r"strength of groups\[0\] must be from 1 to 2"),
        ({"groups": [([0, 0, 1], 3)]}, ValueError, "each once"),
        ({"groups": [[0, 1, 2]]}, TypeError, "must be a pair"),
        ({"max_rows": 0}, ValueError, "max_rows must be at least 1"),
        ({"seed": -1}, ValueError, "seed must be at least 0"),
        ({"effort": float("nan")}, ValueError, "effort must be a finite number"),
        ({"time_limit": "1"}, TypeError, "time_limit must be a number"),
        ({"threads": 0}, ValueError, "threads must be from 1"),
        ({"progress": "yes"}, TypeError, "progress must be"),
        ({"timelimit": 1}, TypeError, 'Did you mean "time_limit"'),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        tway.covering_array(**{"levels": "2^3", **arguments})


def test_huge_limits_are_no_limits():
    assert len(tway.covering_array("2^3", effort=1e300, time_limit=1e300, max_rows=2**62)) == 4


def test_max_rows_covers_nearly_as_much_as_the_rows_can_hold():
    assert tway.coverage(tway.covering_array("10^10", max_rows=50), "10^10").covered >= 0.98 * 50 * 45


def test_the_bound_knows_the_stated_cells_of_partial_rows():
    rows, bound = tway.covering_array("2^4", include=[[0, -1, -1, -1]] * 6, return_bound=True)
    assert len(rows) == bound == 8


@pytest.mark.parametrize(
    ("levels", "strength", "most"),
    [("5^6", 2, 25), ("7^8", 2, 49), ("30^3", 2, 900), ("10^20", 2, 175), ("5^13", 3, 245), ("3^15", 4, 237)],
)
def test_algebra_is_used_where_it_wins(levels, strength, most):
    rows = tway.covering_array(levels, strength)
    assert len(rows) <= most
    for factors in combinations(range(rows.shape[1]), strength):
        assert len(np.unique(rows[:, factors], axis=0)) == (rows.max() + 1) ** strength


def test_algebra_serves_mixed_and_constrained_models():
    assert len(tway.covering_array("12^1 7^7 2^9")) == 84
    rows = tway.covering_array("7^8", forbid=[{0: 0, 1: 0}], effort=0)
    assert len(rows) <= 51
    assert not np.any((rows[:, 0] == 0) & (rows[:, 1] == 0))


def test_a_tiny_constrained_model_escapes_its_first_shape():
    assert len(tway.covering_array("3^5", 4, forbid=[{2: 1, 4: 0, 0: 2, 3: 1}, {2: 0, 1: 1, 4: 2}])) == 88


@pytest.mark.parametrize("build", [tway.covering_array, lambda v, **k: tway.split_plot(v, [0], **k)[0]])
def test_a_late_design_is_complete_and_says_so(build, monkeypatch):
    monkeypatch.setattr("time.perf_counter", count(step=2).__next__)
    with pytest.warns(UserWarning, match=r"time_limit=0\.001 is too short: a complete") as caught:
        rows = build([3] * 12, time_limit=0.001)
    assert caught[0].filename == __file__
    assert tway.coverage(rows, [3] * 12).fraction == 1


def test_a_table_that_threads_share_gives_the_same_rows():
    levels, forbid = [3, 3, *[2] * 68], [{0: 0, 5: 1}]
    one, several = (tway.covering_array(levels, 4, forbid=forbid, effort=0, threads=n) for n in (1, 3))
    assert np.array_equal(one, several)
