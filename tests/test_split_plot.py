import pickle
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from judge import Judge, plots_of
from strategies import models, partial_rows

import tway

pytestmark = pytest.mark.filterwarnings("ignore:the constraints allow no row with")
PLANS = [{}, {"method": "pseudo_factor"}, {"reset_cost": 0}, {"reset_cost": 2.5}, {"rows_per_plot": 1}]


def hard_factors(levels):
    return st.lists(st.integers(0, len(levels) - 1), unique=True)


@given(models(), st.sampled_from(PLANS), st.data())
def test_split_plots_are_complete_and_hold_included_rows(model, plan, data):
    levels, strength, forbid = model
    hard, group = data.draw(hard_factors(levels)), data.draw(hard_factors(levels))
    groups = [(group, len(group))] if group else []
    judge = Judge(*model, groups)
    include = list(filter(judge.allows, data.draw(partial_rows(levels))))
    options = {"forbid": forbid, "include": include, "groups": groups, "effort": 0.05, "return_bound": True}
    rows, whole_plot, bounds = tway.split_plot(levels, hard, strength, **plan, **options)
    judge.check(rows)
    assert bounds[0] <= len(plots_of(rows, whole_plot, hard))
    assert bounds[1] <= len(rows)
    for wanted in include:
        assert ((rows == wanted) | [level < 0 for level in wanted]).all(axis=1).any()


@given(models(most_factors=4, most_levels=3), st.data())
def test_tiny_models_get_the_fewest_plots_and_no_bound_above_the_optimum(model, data):
    levels, strength, forbid = model
    judge, hard = Judge(*model), data.draw(hard_factors(levels))
    assume(len(judge.valid) <= 18)
    rows, whole_plot, bounds = tway.split_plot(levels, hard, strength, forbid=forbid, return_bound=True)
    assert bounds[0] <= judge.fewest_plots(hard) == len(plots_of(rows, whole_plot, hard))
    assert bounds[1] <= judge.optimum()


@given(models(), st.data())
def test_each_pseudo_factor_plot_meets_every_feasible_easy_level(model, data):
    levels, strength, forbid = model
    assume(strength > 1)
    judge, hard = Judge(levels, 1, forbid), data.draw(hard_factors(levels))
    made = tway.split_plot(levels, hard, strength, forbid=forbid, method="pseudo_factor", effort=0.05)
    for plot in plots_of(*made, hard):
        possible = [row for row in judge.valid if all(row[factor] == plot[0][factor] for factor in hard)]
        assert judge.tuples(plot) == judge.tuples(possible)


@given(models(), st.data())
def test_plots_have_the_size_asked_for(model, data):
    levels, strength, forbid = model
    judge, hard = Judge(*model), data.draw(hard_factors(levels))
    size = data.draw(st.integers(1, min(5, judge.largest_plot(hard))))
    include = list(filter(judge.allows, data.draw(partial_rows(levels))))
    options = {"forbid": forbid, "include": include, "rows_per_plot": size, "effort": 0.05}
    rows, whole_plot = tway.split_plot(levels, hard, strength, **options)
    judge.check(rows)
    assert {len(plot) for plot in plots_of(rows, whole_plot, hard)} == {size}


@pytest.mark.parametrize(
    ("levels", "hard", "resets", "most_rows"),
    [
        ("3^10 5^4 3^13", 10, 14, 30),
        ("2^4 4^6", 4, 5, 19),
        ("3^3 4^3 2^10", 3, 9, 17),
        ("3^2 2 3^2 4", 3, 9, 12),
    ],
)
def test_known_sizes_are_reached(levels, hard, resets, most_rows):
    rows, whole_plot = tway.split_plot(levels, range(hard))
    assert len(plots_of(rows, whole_plot, range(hard))) == resets
    assert len(rows) <= most_rows
    assert tway.coverage(rows, levels).fraction == 1


def test_no_hard_factors_give_one_plot_and_all_give_a_plot_for_each_row(bookshop):
    assert bookshop.covering_array().whole_plot.tolist() == [0] * 12
    assert bookshop.split_plot([]).whole_plot.tolist() == [0] * 12
    assert bookshop.split_plot(set(bookshop.factors)).whole_plot.tolist() == list(range(12))


def test_a_design_shows_its_whole_plots(bookshop):
    design = bookshop.split_plot(["Card"])
    assert design.summary() == "12 rows in 4 whole plots instead of 108 cover 63 of 63 pairs; minimal"
    assert (design.hard, design.resets, design.resets_lower_bound) == (["Card"], 4, 4)
    assert design.to_frame()["whole_plot"].tolist() == design.whole_plot.tolist() == sorted([0, 1, 2, 3] * 3)
    assert repr(design).split()[:2] == ["whole_plot", "Books"]
    assert ">whole_plot</th>" in design._repr_html_()
    assert list(design[0]) == list(bookshop.factors)
    assert repr(pickle.loads(pickle.dumps(design))) == repr(design)


def test_the_fewest_rows_are_not_minimal_in_too_many_plots():
    model = tway.Model({"a": [0, 1], "b": [0, 1]})
    rows = [{"a": a, "b": b} for a, b in product([0, 1], repeat=2)]
    assert model.design(rows, hard=["a"]).is_minimal
    assert not model.design(rows, hard=["b"]).is_minimal
    assert model.design(rows, hard=["b"]).summary().endswith("needs at least 4 rows and 2 whole plots")


@pytest.mark.parametrize("extension", ["tsv", "csv", "json", "md", "xlsx"])
@pytest.mark.parametrize(("name", "column"), [("a", "whole_plot"), ("Whole_Plot", "whole_plot_")])
def test_what_is_written_reads_back_with_its_plots(tmp_path, extension, name, column):
    model = tway.Model({name: [1, 0], "b": range(4), "c": ["x", "y"]})
    # Neighbouring plots share their hard level, so only the column can tell them apart.
    design, path = model.split_plot([name], rows_per_plot=2), tmp_path / f"rows.{extension}"
    design.write(path)
    frame = design.to_frame()
    assert list(frame) == [column, name, "b", "c"]
    for table in (path, frame, frame.to_dict("records"), design):
        copy = model.design(table)
        assert copy.to_frame().equals(frame)
        assert name in copy.hard
    assert model.design(path, hard=[name]).hard == [name]


def test_a_grown_model_takes_the_rows_of_a_split_plot(bookshop):
    old = bookshop.split_plot(["Card"])
    grown = tway.Model({**bookshop.factors, "Gift": [False, True]})
    assert grown.design(old).hard == ["Card"]
    new = grown.split_plot(["Card"], include=old.to_frame())
    assert all(any(row.items() <= other.items() for other in new) for row in old)


@pytest.mark.parametrize(
    ("hard", "keywords", "error", "message"),
    [
        (["Crad"], {}, tway.ModelError, "hard: unknown factor 'Crad'. Did you mean"),
        (["Card", "Card"], {}, tway.ModelError, "hard names factor 'Card' twice"),
        ("Card", {}, TypeError, "hard must be a list of factors"),
        (["Card"], {"method": "fast"}, ValueError, "method must be 'direct' or 'pseudo_factor', not 'fast'"),
        (["Card"], {"reset_cost": -1}, ValueError, "reset_cost must be a finite number, 0 or more"),
        (["Card"], {"reset_cost": 1, "method": "pseudo_factor"}, ValueError, "reset_cost cannot change"),
        (["Card"], {"rows_per_plot": 0}, ValueError, "rows_per_plot must be at least 1"),
        (["Card"], {"rows_per_plot": 2.5}, TypeError, "rows_per_plot must be an integer"),
        (["Card"], {"rows_per_plot": 2**62}, ValueError, "would repeat rows"),
        (["Card"], {"rows_per_plot": 2, "method": "pseudo_factor"}, ValueError, "rows_per_plot"),
        (["Card"], {"max_rows": 3}, TypeError, "unexpected keyword 'max_rows'"),
    ],
)
def test_bad_input_is_named(bookshop, hard, keywords, error, message):
    with pytest.raises(error, match=message):
        bookshop.split_plot(hard, **keywords)


def test_the_array_layer_names_bad_input():
    with pytest.raises(ValueError, match="a factor index in hard must be from 0 to 2, not 3"):
        tway.split_plot("2^3", [3])
    with pytest.raises(tway.ModelError, match="included row 0"):
        tway.split_plot("2^3", [0], forbid=[{0: 0, 1: 0}], include=[[0, 0, -1]])
