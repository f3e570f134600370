"""Choosing among the tests of a suite."""

from __future__ import annotations

import math
import os
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._arrays.covers import check_skipped, solve
from tway._base.checks import amount, choice, flag, ordered
from tway._base.display import counted
from tway._base.errors import listing, warn
from tway._engine.search import Search
from tway._labelled.costs import Costs, labelled_costs
from tway._suites.database import from_database, is_database
from tway._suites.reduction import Reduction, describe_uncovered
from tway._suites.suite import Suite, combined
from tway._suites.tables import from_table
from tway._tables.labelled import is_records, label_of, read_labelled

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords
    from tway._tables.read import Table


def minimize_suite(
    source: Table | Sequence[Table],
    *,
    costs: Costs | None = None,
    keep: Iterable[Hashable] = (),
    target: float = 1.0,
    tests: str | None = None,
    skip_uncovered: bool = False,
    require_imports: bool = False,
    trust_contexts: bool = False,
    **search: Unpack[SearchKeywords],
) -> Reduction:
    """Find the fewest, or cheapest, tests that cover all that the whole suite covers. Nothing is deleted.

    Args:
        source: A matrix of ticks or a long table, as a data frame or a file; a coverage.py database with
            test contexts; or a list of these, whose requirements must all be met.
        costs: Each test's cost: a dict, a list in the tests' order, a table, or one number for all.
            By default the durations in the source, or else 1.
        keep: Tests that are kept whatever they cover.
        target: The share of the requirements to cover, such as 0.95.
        tests: Whether a matrix has its tests in ``"columns"`` or ``"rows"``.
        skip_uncovered: Go on without the requirements that no test covers, and list them in the result.
        require_imports: Require a line that a test ran even if it also ran outside any test.
        trust_contexts: Accept a database whose tests share hardly a line, as the sysmon core leaves it.
        **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
    """
    settings, skip = Search.checked(search), flag(skip_uncovered, "skip_uncovered")
    if not 0 < amount(target, "target") <= 1:
        raise ValueError(f"target must be a share above 0 and up to 1, such as 0.95, not {target}")
    layout = None if tests is None else choice(tests, "tests", ("columns", "rows"))
    switches = flag(require_imports, "require_imports"), flag(trust_contexts, "trust_contexts")

    def read(one: Any, argument: str) -> Suite:
        if isinstance(one, (str, os.PathLike)) and is_database(Path(one)):
            return from_database(Path(one), *switches)
        return from_table(read_labelled(one, argument), layout)

    if isinstance(source, (list, tuple)) and not source:
        raise ValueError("source is an empty list. Give at least one table or database.")
    if isinstance(source, (list, tuple)) and not is_records(source):
        suite = combined([read(one, f"source[{at}]") for at, one in enumerate(source)])
    else:
        suite = read(source, "source")
    uncovered = [suite.requirement(row) for row in np.flatnonzero(suite.ones.counts == 0).tolist()]
    if uncovered:
        check_skipped(f"{suite.source}: {describe_uncovered(uncovered)}", "skip_uncovered", skip)
    prices, ones = _prices(costs, suite), suite.ones.without_empty_rows()
    core = _core.Matrix(ones.starts, ones.columns, np.ones(ones.width) if prices is None else prices)
    # In decimal, since 0.07 of 100 is over 7 in binary.
    spare = math.floor((1 - Decimal(str(float(target)))) * len(ones.counts))
    cover = solve(
        partial(core.shortest_cover, _kept(keep, suite), "auto", spare), settings, prices is not None
    )
    suite = suite if costs is None and prices is not None else suite._replace(unit="")
    return Reduction(suite, cover, prices, uncovered)


def _prices(costs: Costs | None, suite: Suite) -> NDArray[np.float64] | None:
    """None if tests are only counted."""
    if costs is not None:
        prices = labelled_costs(costs, suite.tests, "test")
        return None if (prices == 1).all() else prices
    absent = [repr(test) for test in suite.tests if str(test) not in suite.costs]
    if suite.costs and absent:
        warn(
            f"durations are ignored, since {counted(len(absent), 'test')} had none: {listing(absent, most=5)}"
        )
    return labelled_costs(suite.costs, suite.tests, "test") if suite.costs and not absent else None


def _kept(keep: Iterable[Hashable], suite: Suite) -> list[int]:
    position = {str(test): at for at, test in enumerate(suite.tests)}
    listed = keep if isinstance(keep, (set, frozenset)) else ordered(keep, "keep", "tests")
    names = [str(label_of(test)) for test in listed]
    for name in names:
        if name not in position:
            raise ValueError(
                f"keep: {suite.source} has no test {name!r}. {_core.suggestion(name, list(position))}"
            )
    return [position[name] for name in (*names, *suite.failed)]
