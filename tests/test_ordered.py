from itertools import groupby, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge import Judge, plots_of
from strategies import models, named, partial_rows

import tway

pytestmark = pytest.mark.filterwarnings("ignore:the constraints allow no row with")


def change_costs(levels):
    return st.lists(st.integers(0, 9), min_size=len(levels), max_size=len(levels))


def total(rows, costs):
    return sum(cost for pair in pairwise(rows) for a, b, cost in zip(*pair, costs, strict=True) if a != b)


def same_rows(one, other):
    return sorted(one.array.tolist()) == sorted(other.array.tolist())


@given(models(), st.data())
def test_ordering_loses_no_tuple_and_adds_no_cost(model, data):
    levels, strength, forbid = model
    judge, costs = Judge(*model), data.draw(change_costs(levels))
    hard = data.draw(st.lists(st.integers(0, len(levels) - 1), unique=True))
    size = data.draw(st.sampled_from([None, min(2, judge.largest_plot(hard))]))
    design = named(levels, forbid).split_plot(map(str, hard), strength, rows_per_plot=size, effort=0)
    ordered = design.ordered(costs)
    judge.check(ordered.array)
    assert total(ordered.array.tolist(), costs) <= total(design.array.tolist(), costs)
    assert judge.tuples(np.where(ordered.free, -1, ordered.array).tolist()) == judge.feasible
    assert (
        ordered.resets_lower_bound <= ordered.resets == len(plots_of(ordered.array, ordered.whole_plot, hard))
    )
    assert ordered.lower_bound <= len(ordered) == len(design)
    if size is None:
        assert ordered.resets == len(list(groupby(ordered.array[:, hard].tolist())))


@given(models(), st.data())
def test_a_few_rows_get_the_best_order(model, data):
    levels, strength, forbid = model
    costs, valid = data.draw(change_costs(levels)), Judge(*model).valid
    rows = data.draw(st.lists(st.sampled_from(valid), max_size=6))
    design = named(levels, forbid).design([{str(f): x for f, x in enumerate(row)} for row in rows], strength)
    best = min(total(order, costs) for order in permutations(rows))
    assert total(design.ordered(costs).array.tolist(), costs) <= best


@given(models(), st.data())
def test_existing_rows_keep_their_open_cells_and_their_tuples(model, data):
    levels, strength, forbid = model
    judge, rows = Judge(*model), data.draw(partial_rows(levels))
    table = [{str(factor): level for factor, level in enumerate(row) if level >= 0} for row in rows]
    design = named(levels, forbid).design(table, strength)
    ordered = design.ordered(data.draw(change_costs(levels)))
    before, after = (judge.tuples(filter(judge.allows, each.array.tolist())) for each in (design, ordered))
    assert before <= after
    assert f" {len(after):,} of " in ordered.summary()
    assert (ordered.array < 0).sum() == (design.array < 0).sum()


def test_tiers_of_cost_nest_the_plots():
    model = tway.Model(dict.fromkeys("abc", range(3)))
    rows = model.covering_array(3).ordered({"a": 100, "b": 10, "c": 1}).array
    assert (rows[1:] != rows[:-1]).sum(axis=0).tolist() == [2, 6, 18]


def test_free_cells_are_chosen_but_included_ones_stay():
    model = tway.Model({"a": range(6), "b": range(2)})
    assert total(model.covering_array(1).ordered({"b": 1}).array.tolist(), [0, 1]) == 1
    pinned = model.covering_array(1, include=[{"a": a, "b": int(a == 3)} for a in range(6)] * 2)
    assert same_rows(pinned.ordered([1, 1]), pinned)


def test_cells_that_serve_a_purpose_stay():
    model = tway.Model({"a": range(4), "b": range(4), **dict.fromkeys("cdef", range(2))})
    balanced = model.orthogonal_array()
    for design in (balanced, model.split_plot(["c", "d", "e"], method="pseudo_factor")):
        assert same_rows(design.ordered([1] * 6), design)
    assert balanced.ordered([1] * 6).summary() == balanced.summary()


def test_plots_that_an_order_breaks_up_are_counted_anew():
    design = tway.Model({"a": range(2), "b": range(3)}).split_plot(["a"], rows_per_plot=3)
    kept, broken = design.ordered({"a": 9, "b": 1}), design.ordered({"a": 1, "b": 9})
    assert (kept.summary(), kept.is_minimal) == (design.summary(), True)
    assert (broken.resets, broken.resets_lower_bound, broken.is_minimal) == (4, 2, False)


@pytest.mark.parametrize(
    ("costs", "error", "message"),
    [
        ({"Crad": 1}, tway.ModelError, "change_costs: unknown factor 'Crad'"),
        ({"Card": -1}, ValueError, "the change cost of 'Card' must be a finite number, 0 or more"),
        ([1, 1, 1, np.inf], ValueError, "the change cost of 'Period' must be a finite"),
        ({"Card": "1"}, TypeError, "the change cost of 'Card' must be a number"),
        ([1, 2], ValueError, "one cost for each of 4 factors, not 2"),
        (3, TypeError, "change_costs must be a list of costs, or a dict"),
    ],
)
def test_bad_costs_are_named(bookshop, costs, error, message):
    with pytest.raises(error, match=message):
        bookshop.covering_array().ordered(costs)
