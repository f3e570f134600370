"""Random small models, against brute force."""

import operator
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from judge import Judge, allowed_rows
from strategies import models, named, partial_rows

import tway

pytestmark = pytest.mark.filterwarnings("ignore:the constraints allow no row with")


@given(models(), st.sampled_from([0, 0.1]), st.integers(0, 9))
def test_designs_are_valid_and_complete(model, effort, seed):
    levels, strength, forbid = model
    rows, bound = tway.covering_array(
        levels, strength, forbid=forbid, effort=effort, seed=seed, return_bound=True
    )
    Judge(*model).check(rows)
    assert bound <= len(rows)


@given(models(most_factors=4, most_levels=3))
def test_tiny_models_get_the_optimum_and_no_bound_above_it(model):
    levels, strength, forbid = model
    judge = Judge(*model)
    assume(len(judge.valid) <= 24)
    rows, bound = tway.covering_array(levels, strength, forbid=forbid, return_bound=True)
    assert bound <= judge.optimum() == len(rows)


@given(models(), st.data())
def test_coverage_is_exact(model, data):
    levels, strength, forbid = model
    judge, rows = Judge(*model), data.draw(partial_rows(levels))
    report = tway.coverage(rows, levels, strength, forbid=forbid)
    so_far = [judge.tuples(filter(judge.allows, rows[:end])) for end in range(len(rows) + 1)]
    missing = [
        tuple((f, level) for f, level in enumerate(row) if level >= 0) for row in report.missing().tolist()
    ]
    assert (report.covered, report.total) == (len(so_far[-1]), len(judge.feasible))
    assert report.invalid_rows.tolist() == [index for index, row in enumerate(rows) if not judge.allows(row)]
    assert report.curve.tolist() == [len(tuples) / report.total for tuples in so_far[1:]]
    assert sorted(missing) == sorted(judge.feasible - so_far[-1])


@given(models())
def test_free_cells_carry_no_tuple(model):
    levels, strength, forbid = model
    judge, made = Judge(*model), named(levels, forbid).covering_array(strength, effort=0)
    for design in (made, made.model.design(made, strength)):
        assert judge.tuples(np.where(design.free, -1, design.array).tolist()) == judge.feasible


@given(models(), st.data())
def test_included_rows_come_first(model, data):
    levels, strength, forbid = model
    judge = Judge(*model)
    include = list(filter(judge.allows, data.draw(partial_rows(levels))))
    rows = tway.covering_array(levels, strength, forbid=forbid, include=include, effort=0.1)
    judge.check(rows)
    for wanted, row in zip(include, rows[: len(include)].tolist(), strict=True):
        assert all(a in (b, -1) for a, b in zip(wanted, row, strict=True))


@given(models(), st.data())
def test_groups_get_their_strength(model, data):
    levels, strength, forbid = model
    members = data.draw(st.lists(st.sets(st.integers(0, len(levels) - 1), min_size=1), max_size=2))
    groups = [(factors, data.draw(st.integers(1, len(factors)))) for factors in members]
    rows = tway.covering_array(levels, strength, forbid=forbid, groups=groups, effort=0.1)
    Judge(*model, groups).check(rows)


@given(models(), st.integers(1, 8))
def test_max_rows_gives_valid_rows_and_honest_counts(model, most):
    levels, strength, forbid = model
    judge, design = Judge(*model), named(levels, forbid).covering_array(strength, max_rows=most, effort=0.1)
    rows = design.array.tolist()
    covered = judge.tuples(rows)
    assert all(map(judge.allows, rows))
    assert len(rows) <= most if covered == judge.feasible else (len(rows) == most and not design.is_minimal)
    assert f" {len(covered):,} of {len(judge.feasible):,} " in design.summary()


@given(models(most_factors=3, most_levels=2, satisfiable=False))
def test_a_conflict_names_no_needless_constraint(model):
    levels, _, forbid = model
    with pytest.raises(tway.ModelError) as caught:
        named(levels, forbid)
    blamed = [ban for index, ban in enumerate(forbid) if f"forbid[{index}]" in str(caught.value)]
    assert not Judge(levels, 1, blamed).valid
    assert all(Judge(levels, 1, blamed[:out] + blamed[out + 1 :]).valid for out in range(len(blamed)))


FACTORS = {"a": [1, 2, 10], "b": [2, 2.5, 10], "s": ["ab", "b", "cab"]}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def comparison(sign, right):
    """Like every expression here, a pair of text and a function of the row."""
    return f"[a] {sign} {right}", lambda row: COMPARISONS[sign](
        row["a"], row["b"] if right == "[b]" else right
    )


def joined(word, parts):
    join = all if word == "AND" else any
    return f"({f' {word} '.join(text for text, _ in parts)})", lambda row: join(
        test(row) for _, test in parts
    )


def negated(part):
    return f"NOT {part[0]}", lambda row: not part[1](row)


def conditional(condition, then, otherwise):
    text = f"IF {condition[0]} THEN {then[0]}" + (f" ELSE {otherwise[0]}" if otherwise else "")
    return text, lambda row: then[1](row) if condition[1](row) else not otherwise or otherwise[1](row)


TERMS = st.builds(
    comparison, st.sampled_from(list(COMPARISONS)), st.sampled_from([1, 2, 10, "[b]"])
) | st.sampled_from(
    [
        ('[s] LIKE "*ab"', lambda row: row["s"].endswith("ab")),
        ('[s] NOT LIKE "?"', lambda row: len(row["s"]) != 1),
        ('[s] > "ab"', lambda row: row["s"] > "ab"),
        ("[b] IN {2.5, 10}", lambda row: row["b"] != 2),
        ('[s] NOT IN {"b"}', lambda row: row["s"] != "b"),
    ]
)
EXPRESSIONS = st.recursive(
    TERMS,
    lambda inner: (
        inner.map(negated)
        | st.builds(joined, st.sampled_from(["AND", "OR"]), st.lists(inner, min_size=2, max_size=3))
    ),
    max_leaves=6,
)


@given(EXPRESSIONS | st.builds(conditional, EXPRESSIONS, EXPRESSIONS, st.none() | EXPRESSIONS))
def test_text_and_functions_mean_what_they_say(rule):
    text, test = rule
    expected = [row for row in product(*FACTORS.values()) if test(dict(zip(FACTORS, row, strict=True)))]
    for constraint in (text, lambda s, b, a: test({"a": a, "b": b, "s": s})):
        if expected:
            assert sorted(allowed_rows(tway.Model(FACTORS, constraints=[constraint]))) == expected
        else:
            with pytest.raises(tway.ModelError, match="no row can obey"):
                tway.Model(FACTORS, constraints=[constraint])
