"""The terminal summary: what was left out, and which combinations fail."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

import pytest

from _tway_pytest.collection import Collector

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

# With more, something that they share is broken, and the list would bury pytest's own summary.
MOST_TESTS = 10


class Reporter:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._started: set[str] = set()
        # For each test, what `Grid.describe` says of each run of a case, and how that ended.
        self._runs: dict[str, list[tuple[dict[str, Any], str]]] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        # A tear-down is left out, since it may be that of a fixture that many cases shared.
        decides = report.when == "call" or (report.when == "setup" and not report.passed)
        if decides and (found := self._collector.case_of(item)):
            report.tway_case = found[0].describe(found[1])
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._started.add(report.nodeid)
        if case := getattr(report, "tway_case", None):
            # pytest-rerunfailures calls a failure that it will repeat a rerun.
            outcome = "failed" if str(report.outcome) == "rerun" else report.outcome
            is_expected = hasattr(report, "wasxfail") and report.skipped and report.when == "call"
            self._runs.setdefault(case["test"], []).append((case, "xfailed" if is_expected else outcome))

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        if lines := list(self._suspects()):
            terminalreporter.section("tway: likeliest failing combinations")
        for line in (*lines, *(f"tway: {note}" for note in self._notes())):
            terminalreporter.line(line)

    def _notes(self) -> Iterator[str]:
        facts, seed = self._collector.facts, self._collector.options.seed
        for path, change in facts.get("written", {}).items():
            yield f"wrote {path}: {change}"
        if "total" in facts:
            yield self._thinned(facts) + (f"; seed {seed}" if seed else "")
        if "selected" in facts:
            yield "selected {:,} of {:,} tests".format(*facts["selected"])

    def _thinned(self, facts: dict[str, Any]) -> str:
        from tway._display import counted, tuple_noun

        total, chosen, noun = counted(facts["total"], "case"), facts["chosen"], tuple_noun(facts["strength"])
        option = self._collector.config.option
        if option.collectonly or getattr(option, "setuponly", False):
            return f"chose {chosen:,} of {total}, which hold all {noun}s"
        ran = f"ran {len(self._started):,} of {total}"
        if len(self._started) < chosen:
            return f"{ran}; covering all {noun}s takes {chosen:,}"
        if lost := sum(map(_lost_to_skips, self._runs.values())):
            return f"{ran}; {counted(lost, noun)} not covered, since their cases skipped themselves"
        return f"{ran}; all {noun}s covered"

    def _suspects(self) -> Iterator[str]:
        limit = self._collector.options.suspects
        failing = [test for test, runs in sorted(self._runs.items()) if limit and _can_be_explained(runs)]
        for test in failing[:MOST_TESTS]:
            from _tway_pytest.suspects import explain

            yield test
            yield from (f"  {line}" for line in explain(self._runs[test], limit))
        if len(failing) > MOST_TESTS:
            yield f"and {len(failing) - MOST_TESTS:,} more; run fewer tests to see theirs"


def _can_be_explained(runs: list[tuple[dict[str, Any], str]]) -> bool:
    """With one factor the ids say it all, and with no pass every combination is a suspect."""
    return len(runs[0][0]["levels"]) > 1 and {"passed", "failed"} <= {outcome for _, outcome in runs}


def _lost_to_skips(runs: list[tuple[dict[str, Any], str]]) -> int:
    """The tuples that thinning left to cases which then called `pytest.skip`."""
    skipped = [case for case, outcome in runs if outcome == "skipped" and case["strength"]]
    if not skipped:
        return 0
    ran = [case for case, outcome in runs if outcome != "skipped"]
    return len(_tuples(skipped, skipped[0]["strength"]) - _tuples(ran, skipped[0]["strength"]))


def _tuples(cases: list[dict[str, Any]], strength: int) -> set[object]:
    return {each for case in cases for each in combinations(enumerate(case["row"]), strength)}
