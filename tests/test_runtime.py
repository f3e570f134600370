"""Threads, processes, signals, progress and imports."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tway

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def search(**keywords):
    return tway.covering_array("4^3 3^8 2^9", forbid=[{0: 0, 1: 1}], effort=0.3, **keywords).tolist()


def python(code, **environment):
    command = [sys.executable, "-c", code]
    env = {**os.environ, **environment}
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


def test_the_thread_count_never_changes_the_rows():
    assert search(threads=1) == search(threads=2) == search(threads=7)


def test_the_vector_instructions_never_change_the_rows():
    code = "import tway; print(tway.covering_array('4^3 3^8 2^150', 2, effort=0.1).tolist())\n"
    code += "print(tway.covering_array('4^3 3^8', 3, forbid=[{0: 0, 1: 1}], effort=0.1).tolist())"
    assert len({python(code, TWAY_SIMD=level) for level in ("baseline", "avx2", "best")}) == 1


def test_calls_from_several_threads_agree(bookshop):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: search(), range(4))) == [search()] * 4
        assert set(pool.map(lambda _: len(bookshop.covering_array(3)), range(4))) == {36}


def test_every_process_gets_the_same_rows_even_from_sets():
    code = """import tway
levels = {"x", "y", "z", None, 1, (1, "a")}
model = tway.Model(dict.fromkeys("abcd", levels), forbid=[{"a": {"x", "y"}, "b": 1}])
print(list(model.covering_array(groups=[({"a", "b", "c"}, 3)], effort=0.1)))"""
    assert len({python(code, PYTHONHASHSEED=seed) for seed in "123"}) == 1


@posix_only
def test_calls_work_after_fork():
    code = """import multiprocessing, tway
def search(): return tway.covering_array("3^20", effort=0.2, threads=2).tolist()
before = search()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(search).get(60) == before)"""
    assert python(code) == "True\n"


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
