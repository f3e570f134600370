"""The hooks that note how each case ends."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from _tway_pytest.collection import Collector

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter


class Reporter:
    def __init__(self, collector: Collector) -> None:
        self.collector = collector
        self.started: set[str] = set()
        self._failed_inside: set[str] = set()
        # For each test, what `Grid.describe` says of each run of a case, and how that ended.
        self.runs: dict[str, list[tuple[dict[str, Any], str]]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        # A tear-down is left out, since it may be that of a fixture that many cases shared.
        decides = report.when == "call" or (report.when == "setup" and not report.passed)
        if decides and (found := self.collector.case_of(item)) and found[0].has_combinations:
            report.tway_case = found[0].describe(found[1])
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.started.add(report.nodeid)
        if hasattr(report, "context"):  # A subtest. Its case fails with it, and is reported later.
            if report.failed:
                self._failed_inside.add(report.nodeid)
        elif case := getattr(report, "tway_case", None):
            # pytest-rerunfailures calls a failure that it will repeat a rerun.
            has_failed = str(report.outcome) == "rerun" or report.nodeid in self._failed_inside
            outcome = "failed" if has_failed else report.outcome
            is_expected = hasattr(report, "wasxfail") and report.skipped and report.when == "call"
            self.runs.setdefault(case["test"], []).append((case, "xfailed" if is_expected else outcome))

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        if self.runs or self.collector.facts:
            from _tway_pytest.summary import summarise

            summarise(self, terminalreporter)
