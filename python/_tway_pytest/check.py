"""--tway-check: rerunning the chosen tests, and adding others back until no recorded line is lost.

A record credits a line to the tests that ran it, but a test may reach it only after another has filled a
cache or used a shared fixture. Which one that was is not recorded, so it is found by bisection.
"""

from __future__ import annotations

import subprocess
import sys
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from _tway_pytest.options import path_of
from _tway_pytest.selection import read_selection
from tway._base.display import counted
from tway._base.errors import listing
from tway._suites.selection import Selection

Lines = set[tuple[str, int]]


def check(config: pytest.Config) -> int:
    if not config.option.tway_select or config.option.tway_record:
        raise pytest.UsageError("--tway-check needs --tway-select=FILE, and cannot go with --tway-record")
    chosen, dropped = read_selection(config)
    wanted = _lines(path_of(config, config.option.tway_check))
    known: dict[frozenset[str], Lines] = {}

    def lost_with(extra: Sequence[str]) -> Lines:
        if (key := frozenset(extra)) not in known:
            known[key] = wanted - _rerun(config, [test for test in dropped if test not in key])
            if key or known[key]:
                _say(f"with {counted(len(key), 'test')} added back, {counted(len(known[key]), 'line')} lost")
        return known[key]

    if not lost_with([]):
        _say(f"the chosen tests cover all {counted(len(wanted), 'line')}, those of imports included")
        return pytest.ExitCode.OK
    beyond = lost_with(dropped)
    added = _needed(dropped, lambda extra: lost_with(extra) <= beyond)
    if added:
        rest = [test for test in dropped if test not in added]
        Selection([*chosen, *added], rest).write(path_of(config, config.option.tway_select))
        _say(f"added {counted(len(added), 'test')} to {config.option.tway_select}: {listing(added)}")
    if beyond:
        places = listing([f"{file}:{line}" for file, line in sorted(beyond)], most=5)
        _say(f"even the whole suite now misses {counted(len(beyond), 'line')}, so record it again: {places}")
    return pytest.ExitCode.TESTS_FAILED if beyond else pytest.ExitCode.OK


def _needed(tests: list[str], suffice: Callable[[Sequence[str]], bool]) -> list[str]:
    """Few tests that suffice, given that all do. The last of the shortest prefix that suffices is needed."""
    needed: list[str] = []
    while not suffice(needed):
        last = bisect_left(range(1, len(tests)), True, key=lambda size: suffice([*tests[:size], *needed]))
        needed.insert(0, tests[last])
        tests = tests[:last]
    return needed


def _rerun(config: pytest.Config, dropped: list[str]) -> Lines:
    """The user's own command, in a fresh process so that no cache is warm."""
    with TemporaryDirectory(prefix="tway-") as folder:
        selection, record = Path(folder, "selection"), Path(folder, "record")
        Selection([], dropped).write(selection)
        arguments = list(map(str, config.invocation_params.args))
        end = arguments.index("--") if "--" in arguments else len(arguments)
        arguments[end:end] = ["--tway-check=", f"--tway-select={selection}", f"--tway-record={record}"]
        run = subprocess.run(
            [sys.executable, "-m", "pytest", *arguments],
            cwd=config.invocation_params.dir,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if not record.exists():
            raise pytest.UsageError(f"--tway-check: the rerun left no record. It said:\n{run.stdout[-3000:]}")
        if run.returncode:
            _say("some tests failed in this rerun")
        return _lines(record)


def _lines(path: Path) -> Lines:
    from coverage import CoverageData, CoverageException

    if not path.is_file():
        raise pytest.UsageError(f"--tway-check: there is no record {path}")
    try:
        data = CoverageData(str(path))
        data.read()
        return {(file, line) for file in data.measured_files() for line in data.lines(file) or ()}
    except CoverageException as error:
        raise pytest.UsageError(f"--tway-check: {error}") from None


def _say(message: str) -> None:
    print(f"tway: {message}", flush=True)
