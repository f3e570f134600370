"""Negative levels, and factors that are sometimes absent."""

import pickle
from itertools import combinations, product

import pytest

import tway
from tway import ABSENT, Model, ModelError

LOGIN = {"login": ["guest", "user"], "role": ["reader", "admin"], "quota": [1, 5], "page": ["home", "edit"]}


def pairs(rows):
    return {pair for row in rows for pair in combinations(enumerate(row), 2)}


def test_a_row_with_a_negative_level_earns_only_that_levels_pairs():
    model = Model({"a": [1, 2, -1], "b": [1, 2, -1, -2], "c": [1, 2]}, negative={"a": -1, "b": [-1, -2]})
    rows = [tuple(row.values()) for row in model.covering_array()]
    valid = [row for row in product(*model.factors.values()) if sum(level < 0 for level in row) <= 1]
    assert set(rows) <= set(valid)
    assert pairs(rows) == pairs(valid)
    assert pairs(row for row in rows if min(row) > 0) == pairs(product([1, 2], repeat=3))
    assert model.coverage([{"a": -1, "b": 1, "c": 1}]).covered == 2
    with pytest.raises(ValueError, match="more than one negative level"):
        model.covering_array(include=[{"a": -1, "b": -2}])


@pytest.mark.parametrize("condition", [lambda login: login == "user", '[login] = "user"', {"login": "user"}])
def test_a_factor_is_absent_exactly_where_its_condition_fails(condition):
    model = Model(LOGIN, only_if={"role": condition})
    design = model.covering_array()
    assert model.factors == LOGIN
    assert all((row["role"] is ABSENT) == (row["login"] == "guest") for row in design)
    assert (design.coverage().covered, design.coverage().total) == (22, 22)


@pytest.mark.parametrize(
    ("rule", "quotas"),
    [
        ("[quota] > 1", {5}),
        ("[quota] <> 1", {5, ABSENT}),
        ("[quota] * 2 < 5", {1}),
        ('[quota] LIKE "*"', {1, 5}),
    ],
)
def test_an_absent_factor_stands_in_no_relation(rule, quotas):
    model = Model(LOGIN, only_if={"quota": {"login": "user"}}, constraints=f'IF [page] = "edit" THEN {rule}')
    rows = [{"quota": quota, "page": "edit"} for quota in (1, 5, ABSENT)]
    invalid = model.coverage(rows).invalid_rows
    assert {row["quota"] for at, row in enumerate(rows) if at not in invalid} == quotas


def test_roles_survive_pickles_and_files(tmp_path):
    only_if = {"role": {"login": "user"}, "quota": lambda role: role == "admin"}
    design = Model(LOGIN, only_if=only_if, negative={"page": "edit"}).covering_array()
    copy = pickle.loads(pickle.dumps(design))
    assert list(copy.model.covering_array()) == list(copy) == list(design)
    assert b"_levels" not in pickle.dumps(ABSENT)
    for extension in ("tsv", "csv", "json", "md", "xlsx"):
        design.write(tmp_path / f"rows.{extension}")
        assert list(design.model.design(tmp_path / f"rows.{extension}")) == list(design)
    assert design.model.design([{"role": "n/a"}])[0] == {"role": tway.ABSENT}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"negative": {"quota": [1, 5]}}, "needs a level that is not negative"),
        ({"negative": {"quota": 2}}, "negative: factor 'quota' has no level 2"),
        ({"only_if": {"rol": {"login": "user"}}}, 'Did you mean "role"'),
        ({"only_if": {"role": lambda role: role}}, "itself"),
        (
            {"only_if": {"quota": {"login": "user"}}, "constraints": lambda quota: quota > 1},
            "tway.ABSENT first",
        ),
        ({"negative": {"quota": 1}}, "cannot keep negative levels apart"),
        ({"only_if": {"role": {"login": "user"}}}, "cannot obey"),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises(ModelError, match=message):
        Model(LOGIN, **keywords).orthogonal_array()


def test_a_strength_with_no_feasible_tuple_is_fully_covered():
    model = tway.Model(dict.fromkeys("abc", (0, 1)), only_if={"b": {"a": 1}, "c": {"a": 0}})
    report = model.covering_array(3).coverage()
    assert (report.total, report.fraction, set(report.curve)) == (0, 1, {1})
    assert "100%" in repr(report)
    assert "direct" in str(model.compare(["a"], 2, reset_cost=2))


def test_the_summary_counts_levels_that_are_in_no_tuple():
    model = tway.Model({"a": [0, 1, 2], "b": [0, 1]}, only_if={"b": {"a": 1}})
    assert model.covering_array().summary().endswith("2 of 2 pairs and every level; minimal")
    assert "2 of 2 pairs but lack 2 levels" in model.covering_array(max_rows=2).summary()


def test_a_setting_under_which_the_easy_factors_are_absent_needs_no_plot():
    model = tway.Model(
        {"user": ["good", "bad"], "role": ["admin"], "db": ["pg", "mysql"]},
        negative={"user": ["bad"]},
        only_if={"role": {"user": "good"}},
    )
    design = model.split_plot(["user", "db"], 3)
    assert design.lower_bound <= 3 and design.resets_lower_bound <= 3


def test_a_pseudo_factor_meets_the_easy_levels_beside_an_absent_factor():
    model = tway.Model({"a": [0, 1], "b": [0, 1], "c": [0, 1, 2], "d": [0, 1]}, only_if={"d": {"a": 0}})
    assert model.split_plot(["a", "b"], 3, method="pseudo_factor").coverage().fraction == 1
