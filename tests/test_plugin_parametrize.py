"""`tway.parametrize`: levels, ids, whole plots and suite files."""

from collections import Counter, defaultdict
from itertools import combinations, groupby, product

import pytest

import tway

FACTORS = {"os": ["linux", "mac", "bsd"], "db": ["pg", "mysql", "lite"], "tls": [False, True], "n": [1, 2]}


def decorated(arguments, names="os, db, tls, n", body="pass", before=""):
    head = f"import pytest, tway\nF = {FACTORS}\n{before}"
    return f"{head}\n@tway.parametrize({arguments})\ndef test_it({names}):\n    {body}"


def pairs(cases, names=tuple(FACTORS)):
    return {each for case in cases for each in combinations([(name, case[name]) for name in names], 2)}


def every(factors=FACTORS):
    return [dict(zip(factors, row, strict=True)) for row in product(*factors.values())]


def ids(result):
    return [case["id"].removeprefix("test_it[")[:-1] for case in result.cases]


@pytest.mark.parametrize("model", ["F", "tway.Model(F)", "tway.Model(F).covering_array()"])
def test_rows_cover_all_pairs_under_ids_that_name_them(run_pytest, model):
    result = run_pytest(decorated(model))
    result.assert_outcomes(passed=9)
    assert pairs(result.cases) == pairs(every())
    assert ids(result) == ["os={os}-db={db}-tls={tls}-n={n}".format(**case) for case in result.cases]


def test_constraints_hold_also_when_all_cases_run(run_pytest):
    source = decorated("F, forbid=[{'os': 'mac', 'db': 'pg'}], constraints=[lambda tls, n: tls or n == 1]")
    valid = [c for c in every() if (c["os"], c["db"]) != ("mac", "pg") and (c["tls"] or c["n"] == 1)]
    assert pairs(run_pytest(source).cases) == pairs(valid)
    result = run_pytest(None, "--tway=all")
    assert (len(result.cases), pairs(result.cases)) == (len(valid), pairs(valid))


def test_the_product_is_never_built(run_pytest):
    names = [f"x{at}" for at in range(40)]
    result = run_pytest(decorated(f"dict.fromkeys({names}, range(2))", ", ".join(names)))
    assert len(pairs(result.cases, names)) == 4 * 40 * 39 // 2


def test_levels_arrive_as_they_are_and_ids_hold_no_address(run_pytest):
    before = "L = [object(), object(), [1], {'b', 'a'}, 1, '1', len, None, pytest.param(2, id='two')]"
    body = "assert x == 2 or any(x is level for level in L)"
    result = run_pytest(decorated("{'x': L}", "x", body, before))
    result.assert_outcomes(passed=9)
    labels = ["object", "object#2", "(1)", "(a,b)", "1", "1#2", "len", "None", "two"]
    assert sorted(ids(result)) == sorted(f"x={label}" for label in labels)


def test_marked_levels_carry_their_marks_and_hide_no_pair(run_pytest):
    before = """
F["os"][0] = pytest.param("linux", marks=pytest.mark.xfail(strict=True))
F["db"][0] = pytest.param("pg", marks=pytest.mark.skip)
"""
    result = run_pytest(decorated("F", body="assert os != 'linux'", before=before))
    assert result.ret == 0
    running = [case for case in every() if case["db"] != "pg"]
    assert pairs(result.cases) == pairs(running)
    assert pairs(c for c in result.cases if c["os"] != "linux") == pairs(
        c for c in running if c["os"] != "linux"
    )


def test_indirect_joint_names_and_ordinary_marks_combine(run_pytest):
    before = """
@pytest.fixture(params=["overridden"])
def db(request):
    return request.param.upper()

@pytest.mark.parametrize("n", [1, 2])"""
    arguments = "{('host', 'port'): [('a', 1), ('b', 2)], 'db': ['x', 'y'], 'tls': [0, 1]}, indirect=['db']"
    body = "assert db in 'XY' and (host, port) in [('a', 1), ('b', 2)]"
    result = run_pytest(decorated(arguments, "host, port, db, tls, n", body, before))
    result.assert_outcomes(passed=8)
    assert all(name.startswith(("host=a-port=1-db=", "host=b-port=2-db=")) for name in ids(result))


def test_a_seed_rotates_the_rows(run_pytest):
    runs = [run_pytest(decorated("F"), f"--tway-seed={seed}") for seed in (0, 1)]
    assert set(ids(runs[0])) != set(ids(runs[1]))
    assert pairs(runs[1].cases) == pairs(every())


def test_a_contradiction_is_a_collection_error(run_pytest):
    result = run_pytest(decorated("F, forbid=[{'tls': True}, {'tls': False}]"))
    result.assert_outcomes(errors=1)
    assert "no row can obey" in result.text


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        ([1], {}, "takes a dict of levels"),
        ({"a": []}, {}, "'a' has no levels"),
        ({"a,b": [(1, 2), (3,)]}, {}, "needs one value for each name"),
        ({"a,b": [(1, 2)], "b": [1]}, {}, "two factors set the argument 'b'"),
        (FACTORS, {"hard": ["dbs"]}, "unknown factor 'dbs'"),
        (FACTORS, {"indirect": ["dbs"]}, "unknown argument 'dbs'"),
        (FACTORS, {"strength": 5}, "needs at least 5 factors"),
        (FACTORS, {"suite": "rows.xlsx"}, "must be a tsv, csv or json file"),
        (tway.Model(FACTORS), {"forbid": [{"n": 1}]}, "Give them to the Model"),
        (tway.Model(FACTORS).covering_array(), {"hard": ["db"]}, "takes no hard"),
        (tway.Model(FACTORS).design([]), {}, "has no rows"),
        (tway.Model(FACTORS).design([{"n": 1}]), {}, "has open cells"),
    ],
)
def test_bad_arguments_are_named(model, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tway.parametrize(model, **keywords)


SERVERS = {
    "argument": ("@pytest.fixture(scope='module')\ndef server(db):", "db", "", "server"),
    "indirect": (
        "@pytest.fixture(scope='session')\ndef db(request):",
        "request.param",
        "indirect=['db']",
        "db",
    ),
    "widened": ("@pytest.fixture\ndef db(request):", "request.param", "indirect=['db']", "db"),
}


def with_server(kind):
    head, level, keywords, name = SERVERS[kind]
    tests = (
        f"@pytest.mark.parametrize('again', [0, 1])\n@tway.parametrize(F, hard=['db'], {keywords})\n"
        f"def test_{test}(os, tls, n, again, request, {name}):\n"
        f"    assert {name} == request.node.callspec.params['db']\n"
        for test in ("one", "two")
    )
    log = f"    with open('setups', 'a') as file: print({level}, file=file)\n    return {level}\n"
    return f"import pytest, tway\nF = {FACTORS}\n{head}\n{log}{''.join(tests)}"


def plot_of(case):
    return case["id"].partition("[")[0], case["db"]


@pytest.mark.parametrize("kind", SERVERS)
def test_a_fixture_is_set_up_once_for_each_whole_plot(run_pytest, pytester, kind):
    result = run_pytest(with_server(kind))
    result.assert_outcomes(passed=36)
    assert pairs(result.cases) == pairs(every())
    assert len(list(groupby(result.cases, plot_of))) == 6
    setups = (pytester.path / "setups").read_text().split()
    assert setups == [db for db, _ in groupby(case["db"] for case in result.cases)]


@pytest.mark.parametrize(
    ("levels", "needs", "message"),
    [("[1, 2]", "tmp_path", "cannot use 'tmp_path'"), ("[1, True]", "", "takes 1 and True of hard factor")],
)
def test_fixtures_that_cannot_be_shared_are_refused(run_pytest, levels, needs, message):
    before = f"@pytest.fixture\ndef db(request, {needs}): pass"
    result = run_pytest(decorated(f"{{'db': {levels}}}, hard=['db'], indirect=True", "db", before=before))
    result.assert_outcomes(errors=1)
    assert message in result.text


@pytest.mark.parametrize(("mode", "hash_seed"), [("load", "0"), ("loadgroup", "2"), ("worksteal", "random")])
def test_a_whole_plot_stays_on_one_worker(run_pytest, monkeypatch, mode, hash_seed):
    monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
    source = with_server("argument").replace("['linux', 'mac', 'bsd']", "{'linux', 'mac', 'bsd'}")
    result = run_pytest(source, "-n2", f"--dist={mode}")
    result.assert_outcomes(passed=36)
    workers = defaultdict(set)
    for case in result.cases:
        workers[plot_of(case)].add(case["worker"])
    assert Counter(map(len, workers.values())) == {1: 6}
    assert len(set.union(*workers.values())) == 2


def test_the_summary_names_levels_of_the_model(run_pytest):
    result = run_pytest(decorated("F, 3, hard=['os']", body="assert not (db == 'mysql' and tls)"))
    assert "db=mysql and tls=True: 3 of 3 fail; in no passing case" in result.text


@pytest.mark.parametrize(("name", "hard"), [("rows.tsv", []), ("in/rows.csv", ["db"]), ("rows.json", [])])
def test_a_suite_file_keeps_its_rows_and_ids_as_the_model_changes(run_pytest, pytester, name, hard):
    def step(factors, reason):
        source = decorated(f"{factors}, hard={hard}, suite={name!r}", ", ".join(factors))
        stale = run_pytest(source)
        stale.assert_outcomes(errors=1)
        assert reason in stale.text and "--tway-update" in stale.text
        updated, content = run_pytest(None, "--tway-update"), (pytester.path / name).read_bytes()
        assert "tway: wrote" in updated.text
        assert pairs(updated.cases, factors) == pairs(every(factors), factors)
        assert run_pytest(None, "--tway-seed=3", "--tway-update").cases == updated.cases
        assert (pytester.path / name).read_bytes() == content
        return {case.pop("id"): case for case in updated.cases}

    first = step(FACTORS, "does not exist")
    factors = {**FACTORS, "os": ["win", *FACTORS["os"]]}
    second = step(factors, "coverage takes 3 more rows")
    assert first.items() <= second.items()
    third = step({**factors, "gpu": [0, 1]}, "no level for gpu")
    assert all(case.items() <= third[name].items() for name, case in second.items())
    fourth = step({**FACTORS, "gpu": [0, 1]}, "no longer allows")
    assert first.keys() <= fourth.keys()
    assert not any("gpu" in name for name in step(FACTORS, "has no factor gpu"))


def test_a_suite_file_is_a_plain_table(run_pytest, pytester):
    (pytester.path / "rows.tsv").write_text("test id\ta\tb\nfirst\t1\tx\nsecond\t2\tx\n")
    result = run_pytest(decorated("{'a': [2, 1], 'b': ['x']}, suite='rows.tsv'", "a, b"))
    assert (ids(result), [case["a"] for case in result.cases]) == (["first", "second"], [1, 2])


def test_workers_update_a_suite_file_alike(run_pytest):
    updated = run_pytest(decorated("F, hard=['db'], suite='rows.tsv'"), "--tway-update", "-n2")
    updated.assert_outcomes(passed=9)
    assert sorted(ids(run_pytest(None))) == sorted(ids(updated))


def test_another_file_is_never_overwritten(run_pytest, pytester):
    (pytester.path / "rows.csv").write_text("price,amount\n1,2\n")
    run_pytest(decorated("F, suite='rows.csv'"), "--tway-update").assert_outcomes(errors=1)
    assert (pytester.path / "rows.csv").read_text() == "price,amount\n1,2\n"
    other = "@tway.parametrize({'os': [1]}, suite='rows.tsv')\ndef test_other(os): pass"
    result = run_pytest(decorated("F, suite='rows.tsv'", before=other), "--tway-update")
    assert "also the suite file of test_it.py::test_other" in result.text


@pytest.mark.parametrize("flags", [[], ["--tway=all"], ["--tway-seed=1"]])
def test_an_absent_factor_reaches_the_test_as_absent(run_pytest, flags):
    model = 'tway.Model({"login": ["guest", "user"], "role": [1, 2]}, only_if={"role": {"login": "user"}})'
    body = 'assert (role is tway.ABSENT) == (login == "guest")'
    run_pytest(decorated(model, "login, role", body), *flags).assert_outcomes(passed=3)


@pytest.mark.parametrize("seed", [0, 1])
def test_negative_levels_never_meet(run_pytest, seed):
    model = 'tway.Model({"a": [0, 1], "b": [0, 1]}, negative={"a": [0], "b": [0]})'
    run_pytest(decorated(model, "a, b", "assert a or b"), f"--tway-seed={seed}").assert_outcomes(passed=3)
