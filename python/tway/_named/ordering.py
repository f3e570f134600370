"""Ordering rows for the least cost of changes, and what stays true of them afterwards."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from tway._base.checks import amount, ordered
from tway._engine.plots import Plots
from tway._engine.problem import Quality, Rows
from tway._engine.search import Search
from tway._factors.factors import Factors

if TYPE_CHECKING:
    from tway._named.design import Design


def reorder(design: Design, change_costs: object, seed: object) -> tuple[Rows, Quality | None, Plots | None]:
    problem, strength, before = design.model._problem, design._strength, design._plots
    costs, seed = _costs(change_costs, design.model._factors), Search.checked({"seed": seed}).seed
    may_change = _may_change_cells(design)
    free = design.free if may_change else np.zeros(design.array.shape, dtype=np.bool_)
    rows, order = problem.core.ordered(design.array, free, costs, seed)
    plots = None if before is None else before.reordered(rows)
    if (quality := design._known_quality) is None:
        return rows, None, plots
    quality = quality._replace(free=quality.free[order])
    if may_change and quality.covered < quality.total:
        # The new levels may hold tuples that were missing.
        now = problem.assess(rows, strength)
        quality = quality._replace(free=quality.free & now.free, covered=now.covered)
    if before and plots and before.plan != plots.plan:
        # The bound was for plots of one size.
        quality = quality._replace(lower_bound=problem.core.lower_bound(strength), included=0)
    return rows, quality, plots


def _may_change_cells(design: Design) -> bool:
    if design._balanced or (design._plots and design._plots.plan.spends_free_cells):
        return False
    # The tuples of groups cannot be counted again, so an incomplete count must stay as it is.
    return not design._groups or design._quality.covered == design._quality.total


def _costs(given: object, factors: Factors) -> list[float]:
    if isinstance(given, Mapping):
        stated = {factors.position(name, "change_costs"): cost for name, cost in given.items()}
        costs = [stated.get(position, 0) for position in range(len(factors))]
    else:
        costs = list(ordered(given, "change_costs", "costs, or a dict from factors to costs"))
        if len(costs) != len(factors):
            raise ValueError(
                f"change_costs must have one cost for each of {len(factors)} factors, not {len(costs)}"
            )
    return [amount(cost, f"the change cost of {f.name!r}") for f, cost in zip(factors, costs, strict=True)]
