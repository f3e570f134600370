"""What a suite's tests cover, whatever it was read from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tway._arrays.matrices import Indices, Ones
from tway._base.errors import warn


class Suite(NamedTuple):
    source: str
    tests: Sequence[Any]
    # A row for each requirement, and a column for each test.
    ones: Ones
    # Gives the label of a row. Most are never asked for.
    requirement: Callable[[int], Any]
    # By the text of each test's label.
    costs: Mapping[str, float]
    failed: Sequence[str] = ()
    notes: Sequence[str] = ()
    # Why pytest cannot run a list of these tests, if that is known.
    unrunnable: str = ""
    skipped: Sequence[str] = ()
    # What the summary calls a requirement, and what it puts after one of `costs`.
    noun: str = "requirement"
    unit: str = ""


def combined(suites: Sequence[Suite]) -> Suite:
    """Tests are matched by name. Requirements stay apart, since statement 7 is not fault 7."""
    if len(suites) == 1:
        return suites[0]
    labels: dict[str, Any] = {}
    costs: dict[str, float] = {}
    for suite in suites:
        if labels and suite.tests and labels.keys().isdisjoint(map(str, suite.tests)):
            warn(f"{suite.source} shares no test with the sources before it. Do they name tests alike?")
        for test in suite.tests:
            labels.setdefault(str(test), test)
        costs.update({test: max(cost, costs.get(test, 0)) for test, cost in suite.costs.items()})
    position = {text: at for at, text in enumerate(labels)}
    columns = [np.array([position[str(t)] for t in s.tests], dtype=np.int64)[s.ones.columns] for s in suites]
    counts = np.concatenate([suite.ones.counts for suite in suites])
    rows = np.repeat(np.arange(len(counts)), counts)
    firsts = np.cumsum([0, *(len(suite.ones.counts) for suite in suites)])
    return Suite(
        ", ".join(suite.source for suite in suites),
        list(labels.values()),
        Ones.from_pairs(rows, np.concatenate(columns), len(counts), len(labels)),
        partial(_requirement, [(suite.source, suite.requirement) for suite in suites], firsts),
        costs,
        [test for suite in suites for test in suite.failed],
        [note for suite in suites for note in suite.notes],
        max(suite.unrunnable for suite in suites),
        [test for suite in suites for test in suite.skipped],
    )


def _requirement(sources: Sequence[tuple[str, Callable[[int], Any]]], firsts: Indices, row: int) -> str:
    at = int(np.searchsorted(firsts, row, side="right")) - 1
    source, requirement = sources[at]
    return f"{source}: {requirement(row - int(firsts[at]))}"
