"""`--tway` and its marker on unchanged suites, and the summary."""

from itertools import combinations, product

import pytest

NAMES = "abcd"
STACKED = """
import pytest

@pytest.fixture(params=range(3))
def d(request):
    return request.param

{marker}
@pytest.mark.parametrize("a", {a})
@pytest.mark.parametrize("b", range(3))
@pytest.mark.parametrize("c", range(3))
def test_it(a, b, c, d):
    {body}
"""
EVERY = [dict(zip(NAMES, row, strict=True)) for row in product(range(3), repeat=4)]


def stacked(marker="", a="range(3)", body="pass"):
    return STACKED.format(marker=marker, a=a, body=body)


def tuples(cases, strength=2, names=NAMES):
    return {each for case in cases for each in combinations([(name, case[name]) for name in names], strength)}


@pytest.mark.parametrize(
    ("strength", "size", "noun"), [(1, 3, "levels"), (2, 9, "pairs"), (3, 27, "triples")]
)
def test_marks_and_fixtures_are_thinned_together(run_pytest, strength, size, noun):
    result = run_pytest(stacked(), f"--tway={strength}")
    result.assert_outcomes(passed=size, deselected=81 - size)
    assert tuples(result.cases, strength) == tuples(EVERY, strength)
    assert f"tway: ran {size} of 81 cases; all {noun} covered" in result.text


def test_the_summary_says_which_tests_shrank_or_why_none_did(run_pytest):
    line, reason = "tway: kept 9 of 81 cases of test_it.py::test_it\n", "only a test with 5 or more stacked"
    assert line in run_pytest(stacked(), "--tway=2", "-v", "--collect-only").text
    assert "kept" not in (text := run_pytest(stacked(), "--tway=2", "--collect-only").text)
    assert "none was left out" not in text
    assert reason in run_pytest(stacked(), "--tway=4", "--collect-only").text


@pytest.mark.parametrize(
    ("marker", "arguments", "size"),
    [
        ("", [], 81),
        ("", ["--tway=4"], 81),
        ("", ["-o", "tway=2"], 9),
        ("", ["-o", "tway=2", "--tway=3"], 27),
        ("@pytest.mark.tway", ["--strict-markers"], 9),
        ("pytestmark = pytest.mark.tway(2)", [], 9),
        ("@pytest.mark.tway(strength=3)", ["--tway=2"], 27),
        ("@pytest.mark.tway('all')", ["--tway=2"], 81),
        ("@pytest.mark.tway(2)", ["--tway=all"], 81),
        ("@pytest.mark.tway(2)", ["-o", "tway=all"], 9),
    ],
)
def test_which_setting_wins(run_pytest, marker, arguments, size):
    assert len(run_pytest(stacked(marker), *arguments).cases) == size


@pytest.mark.parametrize(
    ("marker", "argument", "message"),
    [
        ("", "--tway=0", "--tway must be a whole number from 1"),
        ("", "-otway=pairs", "the ini option tway must be"),
        ("", "--tway-seed=-1", "--tway-seed must be from 0"),
        ("", "--tway-suspects=many", "--tway-suspects must be a number"),
        ("@pytest.mark.tway(2.5)", "-q", "test_it.py::test_it: the strength of pytest.mark.tway must be"),
        ("@pytest.mark.tway(t=2)", "-q", "test_it.py::test_it: pytest.mark.tway takes one argument"),
    ],
)
def test_bad_settings_are_named(run_pytest, marker, argument, message):
    result = run_pytest(stacked(marker), argument)
    assert (result.ret, result.cases) == (pytest.ExitCode.USAGE_ERROR, [])
    assert message in result.text


def test_names_of_one_mark_are_one_factor_and_equal_values_stay_apart(run_pytest):
    source = """
    import pytest

    @pytest.mark.parametrize("given,expected", [(1, 1), (1, 1), (1, 2), (2, 2)])
    @pytest.mark.parametrize("b", range(2))
    @pytest.mark.parametrize("c", range(2))
    def test_it(given, expected, b, c): pass

    @pytest.mark.parametrize("x,y,z", [(x, y, z) for x in "ab" for y in "ab" for z in "ab"])
    def test_table(x, y, z): pass
    """
    run_pytest(source, "--tway=2").assert_outcomes(passed=8 + 8, deselected=8)


def test_skipped_cases_cover_nothing_and_one_keeps_the_reason(run_pytest):
    result = run_pytest(
        stacked(a="[pytest.param(0, marks=pytest.mark.skip('why')), 1, 2]"), "--tway=2", "-rs"
    )
    result.assert_outcomes(passed=9, skipped=1, deselected=71)
    assert tuples(result.cases) == tuples(case for case in EVERY if case["a"])
    assert "why" in result.text


def test_expected_failures_earn_only_what_nothing_else_holds(run_pytest):
    result = run_pytest(stacked(a="[pytest.param(0, marks=pytest.mark.xfail), 1, 2]"), "--tway=2")
    assert tuples(result.cases) == tuples(EVERY)
    assert tuples(case for case in result.cases if case["a"]) == tuples(case for case in EVERY if case["a"])
    assert len(result.cases) < 15


@pytest.mark.parametrize("most", [4000, 5], ids=["whole", "sampled"])
def test_cases_that_are_no_product_keep_their_tuples(run_pytest, pytester, monkeypatch, most):
    monkeypatch.setattr("_tway_pytest.thinning.MOST_CANDIDATES", most)
    pytester.makepyfile(
        holes="""
        def pytest_collection_modifyitems(items):
            items[:] = [item for item in items if sum(item.callspec.params.values()) in (2, 3, 4, 8)]
        """
    )
    pytester.syspathinsert()
    result = run_pytest(stacked(), "--tway=2", "-p", "holes")
    assert tuples(result.cases) == tuples(case for case in EVERY if sum(case.values()) in (2, 3, 4, 8))
    assert len(result.cases) < 20


def test_named_and_last_failed_cases_always_run(run_pytest):
    names = [f"test_it.py::test_it[{'-'.join(map(str, case.values()))}]" for case in EVERY[:40]]
    assert len(run_pytest(stacked(), "--tway=2", *names).cases) == 40
    run_pytest(stacked(body="assert a")).assert_outcomes(passed=54, failed=27)
    assert len(run_pytest(None, "--tway=2", "--lf").cases) == 27


def test_seeds_rotate_the_cases(run_pytest):
    runs = [run_pytest(stacked(), "--tway=2", f"--tway-seed={seed}") for seed in (1, 1, 2)]
    assert runs[0].cases == runs[1].cases != runs[2].cases
    assert all(tuples(result.cases) == tuples(EVERY) for result in runs)
    assert "all pairs covered; seed 2" in runs[2].text


def test_the_summary_claims_no_coverage_that_is_not_there(run_pytest):
    skipping = run_pytest(stacked(body="a or pytest.skip()"), "--tway=2")
    assert "ran 9 of 81 cases; 18 pairs not covered, since their cases skipped themselves" in skipping.text
    stopped = run_pytest(stacked(body="assert False"), "--tway=2", "-x")
    assert "ran 1 of 81 cases; covering all pairs takes 9" in stopped.text
    assert "chose 9 of 81 cases, which hold all pairs" in run_pytest(None, "--tway=2", "--co").text


def test_the_summary_names_the_failing_combination(run_pytest):
    source = stacked('@pytest.mark.parametrize("unused", [0])', body="assert (a, d) != (1, 2)")
    source = source.replace("c, d)", "c, d, unused, other)").replace(
        "def test_it", '@pytest.mark.parametrize("other", [0])\ndef test_it'
    )
    assert "d=2 and a=1: 9 of 9 fail; in no passing case" in run_pytest(source).text
    assert "tway:" not in run_pytest(None, "--tway-suspects=0").text


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
def test_a_case_with_a_failing_subtest_fails_and_is_not_flaky(run_pytest):
    body = "for x in (0, 1):\n        with subtests.test(): assert (x, a, b) != (1, 1, 2)"
    result = run_pytest(stacked(body=body).replace("c, d)", "c, d, subtests)"))
    assert "b=2 and a=1: 9 of 9 fail" in result.text


@pytest.mark.parametrize("hash_seed", ["1", "random"])
def test_workers_agree_and_the_controller_reports(run_pytest, monkeypatch, hash_seed):
    source = stacked(a="[pytest.param(0, marks=pytest.mark.xfail), 1, 2]", body="assert (a, b) != (1, 2)")
    alone = run_pytest(source, "--tway=3", "--tway-seed=7")
    monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
    shared = run_pytest(None, "--tway=3", "--tway-seed=7", "-n2")
    assert sorted(case["id"] for case in shared.cases) == sorted(case["id"] for case in alone.cases)
    assert f"ran {len(alone.cases)} of 81 cases; all triples covered" in shared.text
    failures = shared.parseoutcomes()["failed"]
    assert f"b=2 and a=1: {failures} of {failures} fail" in shared.text


def test_unused_it_imports_nothing_heavy(run_pytest):
    source = stacked(body="import sys; assert {'numpy', 'tway', 'coverage'}.isdisjoint(sys.modules)")
    result = run_pytest(source, fresh=True)
    result.assert_outcomes(passed=81)
    assert "tway:" not in result.text
