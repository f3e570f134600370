import enum
import functools
import itertools
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from judge import allowed_rows

import tway

Colour = enum.Enum("Colour", "RED BLUE")
FACTORS = {"os": ["linux", "mac"], "browser": ["firefox", "safari", "edge"]}


def levels_left(levels, **rules):
    """The indices of the levels of `x` that the rules allow."""
    with pytest.warns(UserWarning, match="allow no row with x="):
        return sorted(tway.Model({"x": levels}, **rules).covering_array(1).array[:, 0].tolist())


def test_levels_come_back_as_the_same_objects():
    levels = [[1], {"a": 1}, np.arange(3), np.arange(2), None, float("nan"), 1, 1.0, True, 0.0, -0.0, len]
    design = tway.Model({"x": levels}).covering_array(1)
    assert sorted(id(row["x"]) for row in design) == sorted(map(id, levels))


@pytest.mark.parametrize(
    ("levels", "value", "left"),
    [
        ([1, 1.0, True], np.float32(1), [0, 2]),
        ([1, 1.0, True], np.True_, [0, 1]),
        ([1, 2], 2.0, [0]),
        ([0.0, -0.0], -float("0"), [0]),
        ([None, float("nan")], np.float64("nan"), [0]),
        ([1, 2, [1, 2]], [1, 2], [0, 1]),
        ([1, 2, 3], [1, 2], [2]),
        ([np.arange(2), np.arange(3), 0], np.arange(3), [0, 2]),
    ],
)
def test_forbid_finds_the_level_that_is_meant(levels, value, left):
    assert levels_left(levels, forbid=[{"x": value}]) == left


@pytest.mark.parametrize(
    ("levels", "text", "left"),
    [
        (["a", "A", "b"], '[x] = "A"', [1]),
        (["a", "b"], '[X] = "B"', [1]),
        ([False, True], "[x] = TRUE", [1]),
        ([False, True], '[x] = "false"', [0]),
        ([None, "None", 1], "[x] = none", [0]),
        ([None, "None", 1], '[x] = "None"', [1]),
        ([1, "auto", 8], '[x] IN {1, "auto"}', [0, 1]),
        ([1, "auto", 8], "[x] > 4", [2]),
        ([1, "1", True], "[x] = 1", [0]),
        ([1, "1", True], '[x] = "1"', [1]),
        (["3.1", "3.10"], '[x] = "3.10"', [1]),
        (["9", "10"], "[x] > 9", [1]),
        ([2**60, 2**60 + 1], f"[x] = {2**60 + 1}", [1]),
        (Colour, '[x] = "blue"', [1]),
        ([int, str], '[x] <> "int"', [1]),
    ],
)
def test_text_finds_the_level_that_is_meant(levels, text, left):
    assert levels_left(levels, constraints=[text]) == left


def test_text_tells_names_apart_by_case_when_it_must():
    model = tway.Model({"n": ["a", "A"], "N": ["a", "A"]}, constraints="[n] <> [N];")
    assert sorted(allowed_rows(model)) == [("A", "a"), ("a", "A")]


def test_a_function_is_called_once_for_each_combination_of_its_arguments():
    calls = Counter()

    def rule(browser, /, *, os, wanted="mac"):
        calls[os, browser] += 1
        return browser != "safari" or os == wanted

    rows = allowed_rows(tway.Model({**FACTORS, "ram": [4]}, constraints=[rule]))
    assert calls == Counter(itertools.product(*FACTORS.values()))
    assert len(rows) == 5
    assert ("linux", "safari", 4) not in rows


def test_a_function_that_raises_is_named_with_its_arguments():
    with pytest.raises(
        tway.ModelError, match=r"<lambda>\(n\) at test_model.py.*ZeroDivision.* n=0"
    ) as caught:
        tway.Model({"n": [1, 0]}, constraints=[lambda n: 1 / n])
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_conflict_quotes_only_the_constraints_in_it():
    with pytest.raises(tway.ModelError) as caught:
        tway.Model(FACTORS, forbid=[{"os": "mac"}], constraints=['[browser] <> "edge";', '[os] = "mac";'])
    assert str(caught.value).splitlines()[1:] == ["  forbid[0]: os=mac", '  constraints[1]: [os] = "mac";']


def test_an_included_row_that_breaks_a_constraint_is_named_with_it():
    model = tway.Model(FACTORS, forbid=[{"os": "linux", "browser": ["safari", "edge"]}])
    with pytest.raises(tway.ModelError, match=r"(?s)row 1.*browser='edge'.*os=linux, browser=safari or edge"):
        model.covering_array(include=[{"os": "mac"}, {"os": "linux", "browser": "edge"}])


def test_impossible_levels_are_named_once_when_the_model_is_built():
    with pytest.warns(UserWarning, match="os='mac', browser='safari'") as caught:
        model = tway.Model(FACTORS, constraints='[os] = "linux"; IF [browser] = "safari" THEN [os] = "mac";')
    assert [warning.filename for warning in caught] == [__file__]
    assert len(model.covering_array()) == 2


def test_a_new_factor_is_filled_into_the_old_rows(bookshop):
    old = bookshop.covering_array()
    new = tway.Model({"Gift": [False, True], **bookshop.factors}).covering_array(include=old)
    assert new.array[:, 1:].tolist() == old.array.tolist()
    assert new.coverage().fraction == 1


def test_a_new_level_adds_only_the_rows_that_it_needs(bookshop):
    old = bookshop.covering_array()
    new = tway.Model({**bookshop.factors, "Card": ["Staff", *bookshop.factors["Card"]]}).covering_array(
        include=old
    )
    assert new[:12] == list(old)
    assert [row["Card"] for row in new[12:]] == ["Staff"] * 3


def test_groups_take_names(bookshop):
    design = bookshop.covering_array(groups=[(["Books", "Sum", "Period"], 3)])
    assert len({(row["Books"], row["Sum"], row["Period"]) for row in design}) == 27


def test_a_chain_of_comparisons_is_solved():
    chain = [f"[n{index}] <= [n{index + 1}];" for index in range(11)]
    design = tway.Model({f"n{index}": range(8) for index in range(12)}, constraints=chain).covering_array(
        effort=0
    )
    assert np.all(np.diff(design.array) >= 0)
    assert (design.coverage().covered, design.coverage().total) == (66 * 36, 66 * 36)


def test_a_switch_over_dozens_of_factors_is_solved():
    options = {f"o{index}": ["n/a", "x", "y"] for index in range(40)}
    rules = [f'IF [on] = false THEN [{name}] = "n/a" ELSE [{name}] <> "n/a";' for name in options]
    design = tway.Model({"on": [False, True], **options}, constraints=rules).covering_array(effort=0)
    assert all((row[name] == "n/a") != row["on"] for row in design for name in options)
    assert design.coverage().covered == 40 * 3 + 780 * 5


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"factors": {}}, tway.ModelError, "from 1 to"),
        ({"factors": [2, 2]}, TypeError, "factors must be a dict"),
        ({"factors": {1: [1]}}, TypeError, "must be a string"),
        ({"factors": {"a": []}}, tway.ModelError, "'a' has no levels"),
        ({"factors": {"a": "xy"}}, TypeError, "'a' must be a list of levels"),
        ({"factors": {"a": ["x", "y", "x"]}}, tway.ModelError, "'x' twice"),
        ({"factors": {"a": itertools.count()}}, tway.ModelError, "over 65,535 levels"),
        ({"factors": {"a": {object(), object()}}}, TypeError, "no fixed order"),
        ({"forbid": [{"brwoser": "edge"}]}, tway.ModelError, r'forbid\[0\].*Did you mean "browser"'),
        ({"forbid": [{"os": "linus"}]}, tway.ModelError, r'forbid\[0\].*Did you mean "linux"'),
        ({"factors": {"a": [1, 2]}, "forbid": [{"a": "1"}]}, tway.ModelError, r"Did you mean 1\?"),
        ({"factors": {"a": [1, 1.0]}, "forbid": [{"a": True}]}, tway.ModelError, "could mean level 1 or 1.0"),
        ({"constraints": [lambda brwoser: True]}, tway.ModelError, 'Did you mean "browser"'),
        ({"constraints": [lambda **row: True]}, TypeError, "must name the factors"),
        ({"constraints": [{"os": "mac"}]}, TypeError, "go in forbid"),
        ({"constraints": ['[os] = "linus";']}, tway.ModelError, r'constraints\[0\].*Did you mean "linux"'),
        ({"constraints": ["[os] > 1;"]}, tway.ModelError, "not all numbers"),
        ({"constraints": ["(" * 100_000]}, tway.ModelError, "nested over 100 deep"),
        (
            {"factors": {"a": range(1001), "b": range(1000)}, "constraints": [lambda a, b: a < b]},
            tway.ModelError,
            "1,001,000 combinations.*write it as text",
        ),
    ],
)
def test_bad_input_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        tway.Model(**{"factors": FACTORS, **arguments})


def test_a_keyword_that_partial_binds_is_no_factor():
    rule = functools.partial(lambda n, g: n > g, g=1)
    with pytest.warns(UserWarning, match="n=1"):
        model = tway.Model({"n": [1, 2], "g": [0, 5]}, constraints=[rule])
    assert sorted(allowed_rows(model)) == [(2, 0), (2, 5)]


def lacks_a_return(a, b):  # noqa: RET503
    if a == 0:
        return b == 1


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lacks_a_return, "Is a return missing"),
        (lambda a, b: (a != 0, b != 0), "forbids nothing"),
        (lambda a, b: a == 1 or [b != 0], "forbids nothing"),
        (lambda a, b: (level != 0 for level in (a, b)), "forbids nothing"),
        (lambda a, b: ~int(a == b), "forbids nothing"),
    ],
)
def test_a_function_that_cannot_mean_what_it_returns_is_refused(rule, message):
    with pytest.raises(tway.ModelError, match=message):
        tway.Model({"a": [0, 1], "b": [0, 1]}, constraints=[rule])


@pytest.mark.parametrize(
    "rule",
    [
        lambda a, b: b == 1 or (a and a == "x"),
        lambda a, b: b == 1 or (a is not None and re.match("x", a)),
        lambda a, b: b == 1 or {"x": True}.get(a),
    ],
)
def test_other_true_and_false_values_count(rule):
    assert len(tway.Model({"a": [None, "x", "y"], "b": [0, 1]}, constraints=[rule]).covering_array()) == 4


EDGES = [-(2**63) - 1, -(2**63), -1, 0, 1, 3, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]


@pytest.mark.filterwarnings("ignore:the constraints allow no row")
@pytest.mark.parametrize(
    ("levels", "text", "holds"),
    [
        (EDGES, "[a] <= 9223372036854775807", lambda a, b: a <= 2**63 - 1),
        (EDGES, "[a] = 0x7fffffffffffffff", lambda a, b: a == 2**63 - 1),
        (EDGES, "[a] = [b]", lambda a, b: a == b),
        (EDGES, "[a] + [b] <= 9223372036854775807", lambda a, b: a + b < 2**63),
        (EDGES, "[a] - [b] = 1", lambda a, b: a - b == 1),
        (EDGES, "[a] * 3 % 2 = 0", lambda a, b: a % 2 == 0),
        ([0.25, 0.3, 0.7, 1], "[a] % 0.1 = 0", lambda a, b: a != 0.25),
        ([Fraction(1, 3), Fraction(3, 2), Fraction(10)], "[a] < [b] * 2", lambda a, b: a < b * 2),
    ],
)
def test_text_constraints_lose_nothing_to_floats(levels, text, holds):
    design = tway.Model({"a": levels, "b": levels}, constraints=text).covering_array()
    assert {(row["a"], row["b"]) for row in design} == {(a, b) for a in levels for b in levels if holds(a, b)}
