"""Running a test on every row of a design."""

from __future__ import annotations

import inspect
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from itertools import pairwise
from queue import Empty, SimpleQueue
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

import numpy as np

from tway._base.progress import progress_bar
from tway._engine.search import Search
from tway._running.results import Results
from tway._running.task import Outcome, Task

if TYPE_CHECKING:
    from tway._named.design import Design

# After Ctrl-C, how long the tasks that are under way get to hand in their rows.
GRACE_SECONDS = 2.0
# On Windows, Ctrl-C does not end a wait.
POLL_SECONDS = 0.2


def run(
    design: Design,
    test: Callable[..., object],
    setup: Callable[[dict[str, Any]], object] | None,
    executor: Executor | None,
    progress: bool | None,
) -> Results:
    check_functions(test, setup, executor)
    if executor is not None and not isinstance(executor, Executor):
        advice = " Pass client.get_executor()." if hasattr(executor, "get_executor") else ""
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {brief(executor)}.{advice}")
    tasks, rows_done, interrupted = plot_tasks(design, test, setup), 0, False
    with progress_bar(Search.checked({"progress": progress}).progress, "running") as report:

        def advance(rows: int = 1) -> None:
            nonlocal rows_done
            rows_done += rows
            if report is not None:
                report(rows_done / len(design), rows_done)

        try:
            if executor is None:
                _run_here(tasks, advance)
            else:
                _run_on(executor, tasks, advance)
        except KeyboardInterrupt:
            interrupted = True
    results = Results(design, tasks, interrupted or any(task.outcome.interrupted for task in tasks))
    if results.interrupted:
        print(f"tway: {results.summary()}", file=sys.stderr)
    return results


def check_functions(test: object, setup: object, executor: object = None) -> None:
    _check_function(test, "test", ["row"] if setup is None else ["row", "context"], executor)
    if setup is not None:
        _check_function(setup, "setup", ["hard_levels"], executor)


def _check_function(function: object, name: str, arguments: Sequence[str], executor: object) -> None:
    """Refuse what would fail every row, or pass every row without running."""
    call = f"{name}({', '.join(arguments)})"
    if not callable(function):
        raise TypeError(f"{name} must be a function, called as {call}, not {brief(function)}")
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{name} is async, so calling it runs nothing. Wrap it in asyncio.run.")
    if inspect.isgeneratorfunction(function):
        advice = " Decorate it with contextlib.contextmanager." if name == "setup" else ""
        raise TypeError(f"{name} is a generator, so calling it runs nothing.{advice}")
    try:
        # A decorator may supply some arguments of the function that it wraps.
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except ValueError:
        pass  # Some built-in functions have no signature.
    except TypeError as error:
        advice = ". It gets the levels as one dict"
        advice += ", and a second argument only if you pass setup." if arguments == ["row"] else "."
        raise TypeError(f"{name} cannot be called as {call}: {error}{advice}") from None
    if isinstance(executor, ProcessPoolExecutor):
        try:
            pickle.dumps(function)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(
                f"{name} cannot be sent to a process pool: {error}. Define it at the top level of a module."
            ) from None


def plot_tasks(
    design: Design, test: Callable[..., object], setup: Callable[[dict[str, Any]], object] | None
) -> list[Task]:
    # Rows that share neither hard levels nor a set-up have no reason to wait for each other.
    numbers = design.whole_plot if design.hard or setup is not None else np.arange(len(design))
    starts = np.flatnonzero(np.diff(numbers, prepend=-1)).tolist()
    tasks, hard, run_id = [], design.hard, os.urandom(16)
    for start, end in pairwise([*starts, len(design)]):
        rows = design[start:end]
        hard_levels = {name: rows[0][name] for name in hard if name in rows[0]}
        tasks.append(Task((run_id, start), test, setup, hard_levels, rows))
    return tasks


def _run_here(tasks: Sequence[Task], advance: Callable[..., None]) -> None:
    for task in tasks:
        if task.run(advance).interrupted:
            return
        advance(len(task.rows) - len(task.outcome.verdicts))


def _run_on(executor: Executor, tasks: Sequence[Task], advance: Callable[[int], None]) -> None:
    pending: dict[Future[Outcome], Task] = {}
    # Unlike `as_completed`, a callback also hears of the futures that a shutdown cancels.
    finished: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        for task in tasks:
            try:
                future = executor.submit(task.run)
            except Exception as error:
                if not pending:
                    raise
                task.lost = error  # An earlier task broke the pool.
            else:
                pending[future] = task
                future.add_done_callback(finished.put)
        while pending:
            with suppress(Empty):
                future = finished.get(timeout=POLL_SECONDS)
                task = pending[future]
                _collect(future, task)
                del pending[future]
                if task.outcome.interrupted:
                    return
                advance(len(task.rows))
            advance(0)
    finally:
        _stop(pending)


def _collect(future: Future[Outcome], task: Task) -> None:
    if future.cancelled():
        task.lost = RuntimeError("the executor cancelled this whole plot")
    elif (error := future.exception()) is not None:
        task.lost = error
    else:
        task.outcome = future.result()


def _stop(pending: dict[Future[Outcome], Task]) -> None:
    for task in pending.values():
        task.outcome.interrupted = True
    started = [future for future in pending if not future.cancel()]
    try:
        wait(started, timeout=GRACE_SECONDS)
    finally:
        for future in started:
            if future.done():
                _collect(future, pending[future])
