"""Threads, processes, signals, progress and imports."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jobs
import pytest

import tway

pytestmark = pytest.mark.filterwarnings("ignore:the constraints allow no row")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def search(**keywords):
    return tway.covering_array("4^3 3^8 2^9", forbid=[{0: 0, 1: 1}], effort=0.3, **keywords).tolist()


def python(code, **environment):
    command = [sys.executable, "-c", code]
    env, folder = {**os.environ, **environment}, os.path.dirname(__file__)
    return subprocess.check_output(command, env=env, cwd=folder, text=True, timeout=120)


@pytest.fixture(scope="module")
def digests():
    return {name: jobs.digest(name) for name in jobs.JOBS}


def test_the_threads_keyword_never_changes_the_rows():
    assert search(threads=1) == search(threads=2) == search(threads=7)


@pytest.mark.parametrize(("threads", "simd"), [("1", "baseline"), ("2", "avx2"), ("7", "best")])
def test_no_result_depends_on_the_process_its_threads_or_its_instructions(digests, threads, simd):
    code = f"import runpy; runpy.run_path({jobs.__file__!r}, run_name='__main__')"
    printed = python(code, RAYON_NUM_THREADS=threads, TWAY_SIMD=simd, PYTHONHASHSEED=threads)
    assert json.loads(printed) == digests


def test_calls_from_several_threads_agree(digests, bookshop):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(jobs.digest, digests)) == list(digests.values())
        assert set(pool.map(lambda _: len(bookshop.covering_array(3)), range(4))) == {36}


def test_every_process_gets_the_same_rows_even_from_sets():
    code = """import tway
levels = {"x", "y", "z", None, 1, (1, "a")}
model = tway.Model(dict.fromkeys("abcd", levels), forbid=[{"a": {"x", "y"}, "b": 1}])
print(list(model.covering_array(groups=[({"a", "b", "c"}, 3)], effort=0.1)))"""
    assert len({python(code, PYTHONHASHSEED=seed) for seed in "123"}) == 1


@posix_only
def test_calls_work_after_a_fork_in_the_middle_of_a_search(digests):
    code = """import json, multiprocessing, threading, jobs, tway
jobs.digest("triples")
threading.Thread(target=lambda: tway.covering_array("6^30", time_limit=0.5, threads=2)).start()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps(pool.map_async(jobs.digest, jobs.JOBS).get(100)))"""
    assert json.loads(python(code)) == list(digests.values())


LONG_CALLS = [
    "tway.covering_array('6^30', time_limit=3600)",
    "tway.covering_array('4^30', 6)",
    "tway.covering_array('5^100', 4, max_rows=300, effort=1e3)",
    "tway.covering_array([13] * 14, forbid=pigeons)",
    "named(negative={'a': [0]}).covering_array(4, effort=1e3)",
    "tway.split_plot('6^40', [0, 1, 2], 4, effort=1e3)",
    "tway.split_plot('6^40', [0, 1, 2], 4, method='pseudo_factor', effort=1e3)",
    "named().compare(['a', 'b'], 4, reset_cost=5, effort=1e3)",
    "tway.orthogonal_array('2^8000')",
    "tway.orthogonal_array('13^6 10^7 3^20', 4, collapse=True)",
    "tway.coverage(rows, [3] * 300, 5)",
    "tway.coverage(rows[:, :20], [3] * 20, 3).smallest_subset(time_limit=3600)",
    "tway.suspects(rows, rows[:, 0] == 0, [3] * 300, max_strength=5)",
    "tway.shortest_cover(rows == 0, time_limit=3600)",
    "tway.diagnostic_test(rows, time_limit=3600)",
]


@posix_only
def test_ctrl_c_ends_every_long_call_and_leaves_no_trace(capfd):
    code = f"""import signal, tway
from jobs import digest, named, table
rows = table(3000, 300, 3)
pigeons = [{{a: hole, b: hole}} for a in range(14) for b in range(a) for hole in range(13)]
signal.signal(signal.SIGALRM, signal.default_int_handler)
for call in {LONG_CALLS}:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.15)
        eval(compile(call, "call", "eval"))  # From text, Python would take it for unhandled.
    except KeyboardInterrupt:
        print(call)
print(digest("triples"))"""
    assert python(code).splitlines() == [*LONG_CALLS, jobs.digest("triples")]
    assert not capfd.readouterr().err


@posix_only
def test_ctrl_c_ends_the_command_quietly(save):
    # The signal comes from a thread, which can run during the search only if the GIL is released.
    path = save("m.pict", "".join(f"F{index}: 1, 2, 3, 4, 5, 6\n" for index in range(30)))
    code = f"""import os, signal, sys, threading, tway._cli
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.stderr = sys.stdout
threading.Timer(0.5, os.kill, [os.getpid(), {int(signal.SIGINT)}]).start()
print(tway._cli.main(["generate", {str(path)!r}, "--time-limit", "3600"]))"""
    assert python(code) == "130\n"


@pytest.mark.parametrize(
    ("progress", "terminal", "quiet_seconds", "shown"),
    [
        (True, False, 99, True),
        (None, True, 0, True),
        (None, True, 99, False),
        (None, False, 0, False),
        (False, True, 0, False),
    ],
)
def test_when_the_bar_is_shown(capsys, monkeypatch, progress, terminal, quiet_seconds, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("tway._base.progress.QUIET_SECONDS", quiet_seconds)
    search(progress=progress)
    assert ("searching" in capsys.readouterr().err) == shown


def test_a_plain_call_imports_nothing_optional():
    code = """import sys, tway
print(tway.Model({"a": [1, 2], "b": [1, 2]}).covering_array(include=[{"a": 1}]), file=sys.stderr)
print(*sys.modules)"""
    optional = {"pandas", "polars", "matplotlib", "openpyxl", "narwhals", "tqdm", "charset_normalizer"}
    assert not optional & set(python(code).split())


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("pandas", "pandas", lambda design: design.to_frame()),
        ("openpyxl", "xlsx", lambda design: design.write("rows.xlsx")),
        ("openpyxl", "xlsx", lambda design: design.model.design("rows.xlsx")),
    ],
)
def test_a_missing_extra_is_named(bookshop, monkeypatch, module, extra, use):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"tway\[{extra}\]"):
        use(bookshop.covering_array())
