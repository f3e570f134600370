"""Running one whole plot, in this process or in another."""

from __future__ import annotations

import inspect
import pickle
import re
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

# The runs that Ctrl-C reached in this process. A pool cannot cancel the tasks that it has already sent here.
_interrupted_runs: set[bytes] = set()


class OriginalTraceback(Exception):
    """A traceback as text, which crosses processes and keeps no set-up alive."""


class Fault:
    """An error that was caught."""

    def __init__(self, error: BaseException, trace: str | None = None) -> None:
        self._trace = trace or "".join(traceback.format_exception(error))
        self.error = error.with_traceback(None)
        # The error's own class may be frozen.
        object.__setattr__(error, "__context__", None)
        object.__setattr__(error, "__cause__", OriginalTraceback(f"\n{self._trace}"))

    def __reduce__(self) -> tuple[object, ...]:
        # An error that fails to unpickle would break a whole process pool.
        try:
            error = pickle.loads(pickle.dumps(self.error))
        except Exception:
            error = RuntimeError(describe(self.error))
        return Fault, (error, self._trace)


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


class Verdict(NamedTuple):
    failed: bool
    seconds: float
    fault: Fault | None


@dataclass
class Outcome:
    """It is filled in as the task goes, so that it is true whenever the task is stopped."""

    # Of the first so many rows.
    verdicts: list[Verdict] = field(default_factory=list)
    # For a set-up that worked, with its tear-down.
    setup_seconds: float | None = None
    # Of the set-up or the tear-down.
    fault: Fault | None = None
    interrupted: bool = False


class Task:
    """Consecutive rows under one set-up. It is no tuple or dataclass, since Dask would take those apart."""

    def __init__(
        self,
        identity: tuple[bytes, int],
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None,
        hard_levels: dict[str, Any],
        rows: list[dict[str, Any]],
    ) -> None:
        self._test, self._setup, self._hard_levels, self.rows = test, setup, hard_levels, rows
        # The run, and the place in it. Dask would answer a task that equals an earlier one from its cache.
        self._run_id, self._place = identity
        self.outcome = Outcome()
        # Why the executor gave no outcome.
        self.lost: BaseException | None = None

    def run(self, after_row: Callable[[], None] = lambda: None) -> Outcome:
        """Setting `outcome.interrupted` from another thread stops it after the current row."""
        outcome = self.outcome
        if outcome.interrupted or self._run_id in _interrupted_runs:
            outcome.interrupted = True
            return outcome
        try:
            with ExitStack() as stack:
                context = self._set_up(stack)
                self._run_rows(context, after_row)
                start = perf_counter()
            if outcome.setup_seconds is not None:
                outcome.setup_seconds += perf_counter() - start
        except KeyboardInterrupt:
            outcome.interrupted = True
        except BaseException as error:
            outcome.fault = Fault(error)
        if outcome.interrupted:
            _interrupted_runs.add(self._run_id)
        return outcome

    def _set_up(self, stack: ExitStack) -> tuple[object, ...]:
        if self._setup is None:
            return ()
        start = perf_counter()
        context = self._setup(self._hard_levels)
        if isinstance(context, AbstractContextManager):
            context = stack.enter_context(context)
        self.outcome.setup_seconds = perf_counter() - start
        return (context,)

    def _run_rows(self, context: tuple[object, ...], after_row: Callable[[], None]) -> None:
        # The set-up never sees Ctrl-C, so that it tears down even if it has no `finally`.
        try:
            for row in self.rows:
                if self.outcome.interrupted:
                    break
                self.outcome.verdicts.append(self._judge(row, context))
                after_row()
        except KeyboardInterrupt:
            self.outcome.interrupted = True

    def _judge(self, row: dict[str, Any], context: tuple[object, ...]) -> Verdict:
        start = perf_counter()
        try:
            failed = _is_failure(self._test(row, *context))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit and pytest.fail raise no Exception.
            return Verdict(True, perf_counter() - start, Fault(error))
        return Verdict(failed, perf_counter() - start, None)


def _is_failure(answer: object) -> bool:
    if inspect.iscoroutine(answer):
        answer.close()
        raise TypeError("the test returned a coroutine, which nothing awaits. Pass it to asyncio.run.")
    if inspect.isgenerator(answer):
        raise TypeError("the test returned a generator, which nothing runs. Pass it to all.")
    if hasattr(answer, "__array__"):
        # By name, since converting any other array or frame could be slow, or fail.
        dtypes = [answer.dtype] if hasattr(answer, "dtype") else list(getattr(answer, "dtypes", []))
        if dtypes and all(re.match(r"(\w+\.)?bool", str(dtype), re.IGNORECASE) for dtype in dtypes):
            return not np.asanyarray(answer, dtype=np.bool_).all()
    return answer is False
