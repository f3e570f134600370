import json
import pickle
import random
from contextlib import contextmanager
from itertools import combinations, count, cycle, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import models, named

import tway
from tway._cli import main

pytestmark = pytest.mark.filterwarnings("ignore:the constraints allow no row")


def grid(factors, levels, **keywords):
    return tway.Model({name: range(levels) for name in "abcdefghijklmnopqrst"[:factors]}, **keywords)


def holds(row, *combinations):
    return any(each.items() <= row.items() for each in combinations)


def passes(*faults):
    return lambda row, context=None: not holds(row, *faults)


def as_set(combinations):
    return {frozenset(each.items()) for each in combinations}


def rows_of(model, strength=2, **keywords):
    return model.covering_array(strength, effort=0.01, **keywords)


@st.composite
def planted(draw):
    """A design, all valid rows, and faults of up to its strength."""
    levels, strength, forbid = draw(models(most_factors=6, most_levels=3))
    model, strength = named(levels, forbid), min(strength, 3)
    bans = [{str(factor): level for factor, level in ban.items()} for ban in forbid]
    rows = [dict(zip(model.factors, row, strict=True)) for row in product(*map(range, levels))]
    valid = [row for row in rows if not holds(row, *bans)]
    names = st.lists(st.sampled_from(list(model.factors)), min_size=1, max_size=strength, unique=True)
    drawn = draw(st.lists(st.tuples(st.sampled_from(valid), names), min_size=1, max_size=3))
    return rows_of(model, strength), valid, [{name: row[name] for name in names} for row, names in drawn]


@given(planted())
def test_the_causes_make_just_the_rows_fail_that_the_faults_do(case):
    design, valid, faults = case
    found = design.find_causes(passes(*faults))
    assert all(row in valid for row in found.results.design)
    passing = [row for row in valid if not holds(row, *faults)]
    if not passing:
        assert not found.causes and not found.is_settled
        return
    assert found.is_settled
    assert [row for row in valid if not holds(row, *found.causes)] == passing
    for cause in found.causes:
        parts = map(dict, combinations(cause.items(), len(cause) - 1))
        assert all(any(holds(row, part) for row in passing) for part in parts)
    for cause, *rivals in found.inseparable:
        others = [each for each in found.causes if each != cause]
        for rival in rivals:
            assert [row for row in valid if not holds(row, rival, *others)] == passing


@pytest.mark.parametrize(
    "faults",
    [
        [{"c": 1}],
        [{"a": 0, "b": 1}, {"a": 0, "c": 2}],
        [{"a": 0, "b": 1}, {"a": 0, "b": 2}],
        [{"a": 0, "b": 1}, {"b": 1, "c": 2}, {"a": 0, "c": 2}],
        [{"j": 2}, {"a": 0, "b": 1}, {"e": 1, "f": 1}],
    ],
)
def test_single_several_and_overlapping_causes(faults):
    design, calls = rows_of(grid(10, 3)), []
    found = design.find_causes(lambda row: calls.append(row) or not holds(row, *faults))
    assert as_set(found.causes) == as_set(faults)
    assert found.is_settled and not found.inseparable and not found.unconfirmed
    assert calls == list(found.results.design) and calls[: len(design)] == list(design)
    assert found.rows_run == len(calls) <= len(design) + 12 * len(faults)
    assert found.failures == [sum(holds(row, cause) for row in calls) for cause in found.causes]


def test_two_pairs_are_not_taken_for_the_level_that_they_share():
    design = rows_of(grid(10, 3))
    for shared, first, second in (random.Random(seed).sample("abcdefghij", 3) for seed in range(60)):
        faults = [{shared: 1, first: 2}, {shared: 1, second: 1}]
        assert as_set(design.find_causes(passes(*faults)).causes) == as_set(faults)


@pytest.mark.parametrize("seed", range(20))
def test_nor_when_a_constraint_bars_one_way_past_both(seed):
    model = grid(5, 3, forbid=[{"b": 1, "c": 1}])
    faults = [{"a": 0, "b": 0}, {"a": 0, "c": 0}]
    assert {"a": 0} not in rows_of(model, seed=seed).find_causes(passes(*faults)).causes


@pytest.mark.parametrize("size", [3, 4, 6, 10])
@pytest.mark.parametrize("levels", [2, 3])
def test_a_cause_larger_than_the_strength(levels, size):
    design = rows_of(grid(10, levels))
    fault = dict(random.Random(size).sample(list(design[3].items()), size))
    assert design.find_causes(passes(fault)).causes == [fault]


def test_nothing_more_runs_when_all_pass():
    design = rows_of(grid(4, 3))
    found = design.find_causes(passes())
    assert (found.causes, found.rows_run, found.is_settled) == ([], len(design), True)
    more = design.follow_up([False] * len(design))
    assert len(more) == 0 and more.to_frame().shape == (0, 4)


def test_no_factor_is_blamed_when_all_fail():
    found = rows_of(grid(10, 3)).find_causes(lambda row: False)
    assert not found.causes and not found.is_settled and found.rows_run <= 40
    assert "every row failed" in found.summary()


def test_suspects_that_constraints_make_inseparable():
    model = grid(5, 3, constraints=[lambda a, b: (a == 0) == (b == 1)])
    found = rows_of(model).find_causes(passes({"a": 0, "c": 2}))
    assert found.is_settled and len(found.causes) == 1
    assert [as_set(each) for each in found.inseparable] == [as_set([{"a": 0, "c": 2}, {"b": 1, "c": 2}])]
    assert "no valid row tells it from" in str(found)


def test_a_present_level_is_named_before_an_absent_one():
    factors = {"login": ["guest", "user"], "role": ["admin", "editor"], "os": range(3), "db": range(3)}
    model = tway.Model(factors, only_if={"role": lambda login: login == "user"})
    fault = {"login": "guest", "db": 1}
    assert rows_of(model).find_causes(passes(fault)).causes == [fault]


def test_a_pass_with_a_negative_level_clears_no_other_levels():
    design = rows_of(grid(5, 3, negative={"a": [0], "b": [0]}))
    found = design.find_causes(lambda row: 0 in (row["a"], row["b"]) or not holds(row, {"c": 1, "d": 2}))
    assert found.causes == [{"c": 1, "d": 2}]
    assert not any(holds(row, {"a": 0, "b": 0}) for row in found.results.design)
    assert design.find_causes(passes({"a": 0, "e": 1})).causes == [{"a": 0, "e": 1}]


@pytest.mark.parametrize("seed", range(5))
def test_chance_failures_end_with_a_statement(seed):
    rng = random.Random(seed)
    found = rows_of(grid(10, 3)).find_causes(lambda row: rng.random() > 0.3)
    assert not found.is_settled and not found.causes and found.rows_run < 80
    assert len(found.flaky_rows) and "flaky" in found.summary()


def test_one_chance_failure_does_not_hide_a_real_cause():
    design, calls, fault = rows_of(grid(10, 3)), count(), {"a": 1, "b": 2}
    unlucky = next(at for at, row in enumerate(design) if not holds(row, fault))
    found = design.find_causes(lambda row: next(calls) != unlucky and not holds(row, fault))
    assert found.causes == [fault] and not found.is_settled
    assert len(found.flaky_rows) == 1


def test_a_fault_that_shows_only_at_times_is_not_confirmed():
    fault, shows = {"a": 1, "b": 2}, cycle([True, True, False])
    found = rows_of(grid(10, 3)).find_causes(lambda row: not (holds(row, fault) and next(shows)))
    assert not found.causes and not found.is_settled and len(found.flaky_rows)
    assert found.unconfirmed == [fault]


def test_whole_plots_are_set_up_once_for_many_rows_and_torn_down():
    design, events = grid(8, 3).split_plot(hard=["a", "b"], effort=0.01), []

    @contextmanager
    def setup(levels):
        events.append("up")
        yield levels
        events.append("down")

    def test(row, levels):
        return holds(row, levels) and not holds(row, {"d": 0, "e": 1})

    found = design.find_causes(test, setup)
    assert found.causes == [{"d": 0, "e": 1}]
    assert events == ["up", "down"] * found.results.design.resets
    assert found.results.design.resets - design.resets < found.rows_run - len(design)


def test_follow_up_keeps_to_whole_plots_that_have_run():
    design = grid(8, 3).split_plot(hard=["a", "b", "c"], effort=0.01)
    more = design.follow_up([holds(row, {"d": 0, "e": 1}) for row in design])
    plots = {tuple(row) for row in more.array[:, :3].tolist()}
    assert more.hard == design.hard and 0 < more.resets == len(plots) < len(more)
    assert plots <= {tuple(row) for row in design.array[:, :3].tolist()}


def test_set_ups_that_keep_failing_end_the_search():
    design = grid(6, 3).split_plot(hard=["a"], effort=0.01)
    results = design.run(passes({"b": 0, "c": 1}), dict)
    found = results.find_causes(passes({"b": 0, "c": 1}), lambda levels: 1 / 0)
    assert not found.is_settled and found.rows_run == len(design)
    assert "ZeroDivisionError" in found.summary()


def test_the_limit_and_ctrl_c_keep_the_results_so_far():
    design, fault, calls = rows_of(grid(10, 3)), {"a": 1, "b": 2}, count()
    found = design.find_causes(passes(fault), max_rows=1)
    assert found.rows_run == len(design) + 1 and found.unconfirmed and "max_rows" in found.summary()

    def test(row):
        if next(calls) > len(design):
            raise KeyboardInterrupt
        return not holds(row, fault)

    found = design.find_causes(test)
    assert found.rows_run == len(design) + 1 and "interrupted" in found.summary()
    assert found.results.find_causes(passes(fault)).causes == [fault]


@given(planted())
def test_rounds_of_follow_up_settle_the_same_failing_rows(case):
    design, valid, faults = case
    while more := design.follow_up(failed := [holds(row, *faults) for row in design], max_rows=4):
        assert len(more) <= 4 and all(row in valid and row not in design for row in more)
        assert not design.causes(failed).is_settled
        design += more
    found = design.causes(iter(failed))
    assert found.is_settled == (not all(holds(row, *faults) for row in valid))
    if found.is_settled:
        assert all(holds(row, *found.causes) == holds(row, *faults) for row in valid)


def test_a_row_that_could_not_be_run_is_not_proposed_again():
    design, fault = rows_of(grid(6, 3)), {"a": 1, "b": 2}
    failed = [holds(row, fault) for row in design]
    more = design.follow_up(failed)
    again = (design + more).follow_up(failed + [None] * len(more))
    assert len(again) and not any(row in more for row in again)


def test_added_designs_keep_their_whole_plots_apart():
    design = grid(4, 2).split_plot(hard=["a"], effort=0.01)
    both = design + design
    assert list(both) == [*design, *design] and (both.hard, both.resets) == (["a"], 2 * design.resets)
    with pytest.raises(TypeError):
        design + [design[0]]  # noqa: RUF005


def test_the_command_proposes_rows_until_the_cause_is_settled(save, capsys):
    model = save("m.pict", "".join(f"{name}: x, y, z\n" for name in "abcde"))
    rows, fault = list(rows_of(tway.Model.read(model))), {"b": "y", "d": "z"}
    for _ in range(10):
        lines = [",".join([*row.values(), "fail" if holds(row, fault) else "pass"]) for row in rows]
        results = save("r.csv", "\n".join(["a,b,c,d,e,result", *lines]))
        assert main(["suspects", str(model), str(results), "--follow-up"]) == 0
        output, report = capsys.readouterr()
        rows += [dict(zip("abcde", line.split("\t"), strict=True)) for line in output.splitlines()[1:]]
    assert output == "a\tb\tc\td\te\n" and "b=y and d=z" in report and "1 cause, settled" in report
    assert main(["suspects", str(model), str(results), "--follow-up", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer == {"rows": [], "causes": [fault], "unconfirmed": [], "is_settled": True}


def test_levels_come_back_as_the_same_objects_and_the_result_pickles():
    levels = [[1], [2], None]
    model = tway.Model({"failures": levels, "<b>": ["<i>", "x"], "c": [0, 1]})
    found = rows_of(model).find_causes(lambda row: np.bool_(row["failures"] != [2] or row["<b>"] == "x"))
    assert found.causes == [{"failures": [2], "<b>": "<i>"}] and found.causes[0]["failures"] is levels[1]
    assert found.to_frame().shape == (1, 4) and "<i>" not in found._repr_html_()
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_bad_input_is_refused_before_anything_runs():
    design, calls = rows_of(grid(3, 2)), []
    with pytest.raises(ValueError, match="max_rows"):
        design.find_causes(calls.append, max_rows=-1)
    with pytest.raises(TypeError, match="test must be a function"):
        design.find_causes(None)
    with pytest.raises(ValueError, match="an outcome for each"):
        design.follow_up([True])
    assert not calls
