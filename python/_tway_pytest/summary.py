"""The terminal summary: what was left out, and which combinations fail."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from _pytest.terminal import TerminalReporter

from _tway_pytest.outcomes import Reporter

# With more, something that they share is broken, and the list would bury pytest's own summary.
MOST_TESTS = 10


def summarise(reporter: Reporter, terminal: TerminalReporter) -> None:
    if lines := list(_suspects(reporter)):
        terminal.section("tway: likeliest failing combinations")
    for line in (*lines, *(f"tway: {note}" for note in _notes(reporter))):
        terminal.line(line)


def _notes(reporter: Reporter) -> Iterator[str]:
    facts, seed = reporter.collector.facts, reporter.collector.options.seed
    for path, change in facts.get("written", {}).items():
        yield f"wrote {path}: {change}"
    if reporter.collector.config.get_verbosity() > 0:
        for test, chosen, total in sorted(facts.get("thinned", ()), key=lambda size: size[1] - size[2]):
            yield f"kept {chosen:,} of {total:,} cases of {test}"
    if "total" in facts:
        yield _thinned(reporter, facts) + (f"; seed {seed}" if seed else "")
        if not facts["thinned"]:
            least = facts["strength"] + 1
            yield f"none was left out: only a test with {least} or more stacked parameters can shrink"
    if "selected" in facts:
        unknown = f"; {facts['unknown']:,} of them new, renamed or skipped in the record"
        yield "selected {:,} of {:,} tests".format(*facts["selected"]) + unknown * bool(facts["unknown"])


def _thinned(reporter: Reporter, facts: dict[str, Any]) -> str:
    from tway._base.display import counted, tuple_noun

    total, chosen, noun = counted(facts["total"], "case"), facts["chosen"], tuple_noun(facts["strength"])
    option = reporter.collector.config.option
    if option.collectonly or getattr(option, "setuponly", False):
        return f"chose {chosen:,} of {total}, which hold all {noun}s"
    ran = f"ran {len(reporter.started):,} of {total}"
    if len(reporter.started) < chosen:
        return f"{ran}; covering all {noun}s takes {chosen:,}"
    if lost := sum(map(_lost_to_skips, reporter.runs.values())):
        return f"{ran}; {counted(lost, noun)} not covered, since their cases skipped themselves"
    return f"{ran}; all {noun}s covered"


def _suspects(reporter: Reporter) -> Iterator[str]:
    limit = reporter.collector.options.suspects
    failing = [test for test, runs in sorted(reporter.runs.items()) if limit and _can_be_explained(runs)]
    for test in failing[:MOST_TESTS]:
        from _tway_pytest.suspects import explain

        yield test
        yield from (f"  {line}" for line in explain(reporter.runs[test], limit))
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
