"""The rows that sub-models force, whichever covering array each of them is given.

A design holds every feasible way to join the rows of any t units, so it has at least as many rows as there
are ways. Units that no constraint or shared factor links join freely, and their counts multiply.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tway._arrays.covers import shortest_cover
from tway._engine.problem import BLANK, Problem, Rows
from tway._factors.constraints import named_factors

# How many sets of linked units, and how many cells of their joined rows, may be looked at for each size.
MAX_SETS = 200
MAX_CELLS = 500_000


class Unit(NamedTuple):
    """A sub-model, or a factor outside them."""

    members: list[int]
    order: int
    # No covering array of the members has fewer rows.
    least_rows: int

    @property
    def has_choice(self) -> bool:
        """At full order the only array is that of all feasible combinations."""
        return self.order < len(self.members)


def forced_rows(problem: Problem, units: Sequence[Unit], strength: int) -> int:
    """The problem must have no negative levels."""
    # The most ways that are proved for up to so many units.
    best = [1] * (min(strength, len(units)) + 1)
    for linked in _linked(problem, units):
        ways = [1, *(_most_ways(problem, linked, size) for size in range(1, len(best))[: len(linked)])]
        best = [max(w * best[n - size] for size, w in enumerate(ways[: n + 1])) for n in range(len(best))]
    return max(best)


def _linked(problem: Problem, units: Sequence[Unit]) -> list[list[Unit]]:
    leader = list(range(len(problem.counts)))

    def find(factor: int) -> int:
        while leader[factor] != factor:
            leader[factor] = leader[leader[factor]]
            factor = leader[factor]
        return factor

    scopes = [list(named_factors(constraint.formula)) for constraint in problem.constraints]
    for scope in [*scopes, *(unit.members for unit in units)]:
        for factor in scope:
            leader[find(factor)] = find(scope[0])
    classes: dict[int, list[Unit]] = {}
    for unit in units:
        classes.setdefault(find(unit.members[0]), []).append(unit)
    return list(classes.values())


def _most_ways(problem: Problem, linked: Sequence[Unit], size: int) -> int:
    # The choice of an array can rule out ways to join other units, so each set counted must hold that unit.
    choosing = [unit for unit in linked if unit.has_choice]
    if len(choosing) > 1:
        return 1
    if size == 1:
        return max(unit.least_rows for unit in choosing or linked)
    fixed = sorted((unit for unit in linked if not unit.has_choice), key=lambda unit: -unit.least_rows)
    most, cells_left = 1, MAX_CELLS
    for others in islice(combinations(fixed, size - len(choosing)), MAX_SETS):
        factors = sorted({factor for unit in (*choosing, *others) for factor in unit.members})
        cells = math.prod(problem.counts[factor] for factor in factors) * len(problem.counts)
        if cells <= cells_left:
            cells_left -= cells
            if len(joined := _feasible(problem, factors)) > most:
                most = max(most, _cheapest_array(joined, choosing[0]) if choosing else len(joined))
    return most


def _feasible(problem: Problem, factors: list[int]) -> Rows:
    levels = list(product(*(range(problem.counts[factor]) for factor in factors)))
    rows = np.full((len(levels), len(problem.counts)), BLANK, dtype=np.int64)
    rows[:, factors] = levels
    return rows[problem.are_valid(rows)]


def _cheapest_array(joined: Rows, unit: Unit) -> int:
    """A bound on the unit's arrays, if each row costs as many ways as it has to join the others."""
    rows, ways = np.unique(joined[:, unit.members], axis=0, return_counts=True)
    holders: list[NDArray[np.bool_]] = []
    for columns in islice(combinations(range(len(unit.members)), unit.order), MAX_SETS):
        held = np.unique(rows[:, columns], axis=0, return_inverse=True)[1].ravel()
        if (sum(map(len, holders)) + held.max() + 1) * len(rows) <= MAX_CELLS:
            holders.append(held == np.arange(held.max() + 1)[:, None])
    if not holders:
        return 1
    _, bound = shortest_cover(np.vstack(holders), costs=ways, return_bound=True, effort=0.05, progress=False)
    return int(bound)
