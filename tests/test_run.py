import _thread
import multiprocessing
import os
import pickle
import sys
import threading
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tway
from tway._running import runner, task

MODEL = tway.Model({"db": ["a", "b", "c"], "size": [1, 2]})
DESIGN = MODEL.design([{"db": db, "size": size} for db in "abc" for size in (1, 2)], hard=["db"])


class NeedsTwo(Exception):
    """It pickles, but does not unpickle."""

    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


@contextmanager
def logged(folder, hard):
    with (folder / hard["db"]).open("a") as log:
        log.write("up ")
        yield hard["db"]
        log.write("down ")


def logs(folder):
    return [path.read_text() for path in sorted(folder.iterdir())]


def faulty(row, db):
    assert row["db"] == db
    if row == {"db": "a", "size": 2}:
        raise KeyError("lost")
    if row == {"db": "b", "size": 1}:
        raise NeedsTwo("this", "that")
    return row != {"db": "c", "size": 2}


def dies_on_c(row):
    if row["db"] == "c":
        os._exit(1)


def interrupted_on_a(row, db):
    if row == {"db": "a", "size": 2}:
        raise KeyboardInterrupt


def check_faulty(results):
    assert results.ran.all()
    assert results.failed.tolist() == [False, True, True, False, False, True]
    assert (list(results.errors), results.plot_errors) == ([1, 2], {})
    assert isinstance(results.errors[1], KeyError)
    assert "in faulty" in str(results.errors[1].__cause__)
    assert "this and that" in str(results.errors[2])
    assert (results.setup_seconds > 0).all()


def process_pool(workers):
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))


@contextmanager
def dask_client():
    import dask
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(n_workers=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_each_whole_plot_is_set_up_and_torn_down_once(tmp_path):
    results = DESIGN.run(faulty, partial(logged, tmp_path))
    check_faulty(results)
    assert logs(tmp_path) == ["up down "] * 3
    assert (repr(results), results.ok) == ("<Results: 6 rows: 3 passed, 3 failed>", False)


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, process_pool])
def test_a_pool_gives_the_same_results(pool, tmp_path):
    with pool(2) as executor:
        check_faulty(DESIGN.run(faulty, partial(logged, tmp_path), executor))
    assert logs(tmp_path) == ["up down "] * 3


def test_a_dead_process_loses_only_unfinished_plots():
    with process_pool(1) as executor:
        results = DESIGN.run(dies_on_c, executor=executor)
    assert (results.ran.tolist(), results.failed.any()) == ([True] * 4 + [False] * 2, False)
    assert isinstance(results.plot_errors[2], BrokenProcessPool)


def test_dask_runs_every_plot_and_outlives_a_worker(tmp_path):
    from distributed import KilledWorker

    with dask_client() as client:
        executor = client.get_executor()
        check_faulty(DESIGN.run(faulty, partial(logged, tmp_path), executor))
        # Equal tasks must each run, and not come from Dask's cache.
        repeated = MODEL.design([{"db": db, "size": 1} for db in "aca"], hard=["db"])
        assert repeated.run(faulty, partial(logged, tmp_path), executor).ok
        assert logs(tmp_path) == ["up down " * 3, "up down ", "up down " * 2]

        results = DESIGN.run(dies_on_c, executor=executor)
        assert isinstance(results.plot_errors[2], KilledWorker)
        # Dask may blame the tasks that waited on the same worker too.
        assert results.ran.tolist() == [plot not in results.plot_errors for plot in DESIGN.whole_plot]
        assert not results.failed.any()
        assert DESIGN.run(lambda row: True, executor=executor).ok
        with pytest.raises(TypeError, match="get_executor"):
            DESIGN.run(bool, executor=client)


@pytest.mark.parametrize(
    ("answer", "fails"),
    [
        (False, True),
        (np.False_, True),
        (np.array([True, False]), True),
        (None, False),
        (0, False),
        ("", False),
    ],
)
def test_only_false_is_a_failure(answer, fails):
    assert DESIGN.run(lambda row: answer).failed.tolist() == [fails] * 6


async def asynchronous(row):
    return False


def generator(row):
    yield False


@pytest.mark.parametrize(
    "test",
    [
        lambda row: sys.exit(0),
        lambda row: pytest.fail(),
        lambda row: asynchronous(row),
        lambda row: generator(row),
    ],
)
def test_an_unusual_end_is_a_failure(test):
    assert list(DESIGN.run(test).errors) == list(range(6))


def test_a_failed_setup_leaves_its_rows_not_run():
    results = DESIGN.run(lambda row, context: context == 1, lambda hard: {"a": 1, "c": 2}[hard["db"]])
    frame = results.to_frame()
    assert results.summary() == "6 rows: 2 passed, 2 failed, 2 not run; KeyError in whole plot 1"
    assert results.failed.tolist() == [False] * 4 + [True] * 2
    assert frame["ran"].tolist() == frame["failed"].notna().tolist() == frame["seconds"].notna().tolist()
    assert frame["error"].dropna().to_dict() == {2: "KeyError: 'b'", 3: "KeyError: 'b'"}
    assert frame["setup_seconds"].dropna().index.tolist() == [0, 4]
    assert list(MODEL.design(frame)) == list(DESIGN)
    assert pickle.loads(pickle.dumps(results)).summary() == results.summary()


def test_a_failed_teardown_keeps_its_rows():
    @contextmanager
    def setup(hard):
        yield
        raise OSError("still mounted")

    results = DESIGN.run(lambda row, context: True, setup)
    assert results.summary() == "6 rows: 6 passed, 0 failed; OSError in whole plot 0, and errors in 2 others"
    assert not results.ok


def test_times_give_the_reset_cost(monkeypatch):
    spent = []
    monkeypatch.setattr(task, "perf_counter", lambda: sum(spent))

    @contextmanager
    def setup(hard):
        spent.append(25)
        yield
        spent.append(5)

    results = DESIGN.run(lambda row, context: spent.append(row["size"]), setup)
    assert (results.seconds.tolist(), results.setup_seconds.tolist()) == ([1, 2] * 3, [30] * 3)
    assert (results.row_seconds, results.reset_cost, results.ok) == (1.5, 20, True)
    assert DESIGN.run(lambda row: spent.append(1)).reset_cost is None


def test_a_kept_error_does_not_keep_its_setup():
    alive = weakref.WeakSet()

    def setup(hard):
        alive.add(context := threading.Event())
        return context

    results = DESIGN.run(lambda row, context: 1 / 0, setup)
    assert (len(results.errors), len(alive)) == (6, 0)


def test_ctrl_c_tears_down_and_keeps_the_results_so_far(tmp_path, capsys):
    def test(row, db):
        if row == {"db": "b", "size": 2}:
            raise KeyboardInterrupt

    results = DESIGN.run(test, partial(logged, tmp_path))
    assert (results.ran.tolist(), results.interrupted, results.ok) == ([True] * 3 + [False] * 3, True, False)
    assert logs(tmp_path) == ["up down "] * 2
    assert capsys.readouterr().err == "tway: 6 rows: 3 passed, 0 failed, 3 not run; interrupted\n"


def test_ctrl_c_stops_the_tasks_of_an_executor(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "GRACE_SECONDS", 0)
    returned = threading.Event()

    def test(row, db):
        if row == {"db": "b", "size": 2}:
            _thread.interrupt_main()
            returned.wait(60)

    with ThreadPoolExecutor(1) as executor:
        results = DESIGN.run(test, partial(logged, tmp_path), executor)
        returned.set()
    assert (results.ran.tolist(), results.interrupted) == ([True] * 3 + [False] * 3, True)
    assert logs(tmp_path) == ["up down "] * 2


def test_a_worker_that_saw_ctrl_c_starts_no_other_plot_of_that_run(tmp_path):
    with process_pool(1) as executor:
        results = DESIGN.run(interrupted_on_a, partial(logged, tmp_path), executor)
        assert DESIGN.run(bool, executor=executor).ok
    assert (results.ran.tolist(), results.interrupted) == ([True] + [False] * 5, True)
    assert logs(tmp_path) == ["up down "]


def test_plots_that_the_executor_drops_are_not_run():
    with ThreadPoolExecutor(1) as executor:
        results = DESIGN.run(lambda row: executor.shutdown(False, cancel_futures=True), executor=executor)
    assert (results.ran.tolist(), list(results.plot_errors)) == ([True] * 2 + [False] * 4, [1, 2])


def test_with_no_hard_factors_one_setup_serves_all_and_rows_without_one_run_apart():
    plain, calls, together = MODEL.design(list(DESIGN)), [], threading.Barrier(6)
    assert plain.run(lambda row, context: True, calls.append).ok
    assert calls == [{}]
    with ThreadPoolExecutor(6) as executor:
        assert plain.run(lambda row: together.wait(60), executor=executor).ok
    assert MODEL.design([]).run(bool, progress=True).summary() == "0 rows: 0 passed, 0 failed"


def test_result_columns_never_replace_a_factor():
    design = tway.Model({"failed": ["x"], "Error": ["y"]}).covering_array()
    frame = design.run(bool).to_frame()
    assert list(frame) == ["failed", "Error", "ran", "failed_", "seconds", "setup_seconds", "error_"]


def test_progress_counts_rows(capsys):
    DESIGN.run(bool)
    assert capsys.readouterr().err == ""
    DESIGN.run(bool, progress=True)
    assert "running: 100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None,), "test must be a function"),
        ((faulty,), r"test cannot be called as test\(row\): missing .* 'db'.* only if you pass setup"),
        ((dies_on_c, dict), r"test cannot be called as test\(row, context\)"),
        ((faulty, lambda: 1), r"setup cannot be called as setup\(hard_levels\)"),
        ((asynchronous,), "test is async"),
        ((generator,), "test is a generator"),
        ((faulty, generator), "contextlib.contextmanager"),
        ((bool, None, 4), "executor must be a concurrent.futures.Executor, not 4"),
    ],
)
def test_what_cannot_run_is_refused_at_once(arguments, message):
    with pytest.raises(TypeError, match=message):
        DESIGN.run(*arguments)


def test_a_process_pool_refuses_a_lambda_at_once():
    with process_pool(1) as executor, pytest.raises(TypeError, match="top level of a module"):
        DESIGN.run(lambda row: True, executor=executor)


@pytest.mark.parametrize(
    "kind", [pd.Series, pd.DataFrame, pl.Series, pl.DataFrame, partial(pd.array, dtype="boolean")]
)
def test_a_false_in_a_series_or_frame_fails_but_a_zero_does_not(kind):
    assert DESIGN.run(lambda row: kind([True, False])).failed.all()
    assert DESIGN.run(lambda row: kind([True, True])).ok
    assert DESIGN.run(lambda row: pd.Series([0, 1])).ok
