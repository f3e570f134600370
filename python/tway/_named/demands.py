"""What a model file asks of a design, beyond its factors and constraints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tway._engine.problem import BLANK, Groups, Problem, Quality, Rows
from tway._engine.search import Search


class Demands(NamedTuple):
    """Factors and levels are indices."""

    strength: int | None = None
    groups: Sequence[tuple[list[int], int]] = ()
    # Each with its order, if it has one.
    sub_models: Sequence[tuple[list[int], int | None]] = ()
    # (factor, order) pairs.
    orders: Sequence[tuple[int, int]] = ()
    results: Sequence[int] = ()
    # (factor, the weight of each level) pairs.
    weights: Sequence[tuple[int, list[int]]] = ()
    # To include, unless the caller gives others.
    rows: Sequence[list[int]] = ()

    def outside(self, factors: int) -> list[int]:
        """The factors that are in no sub-model and are no result."""
        taken = {*self.results, *(factor for members, _ in self.sub_models for factor in members)}
        return [factor for factor in range(factors) if factor not in taken]

    def units(self, factors: int) -> int:
        """How many things the strength combines."""
        return len(self.sub_models) + len(self.outside(factors))

    def default_strength(self, factors: int) -> int:
        return self.strength or min(2, factors)

    def sub_model_groups(self, strength: int) -> Groups:
        return [(members, order or min(strength, len(members))) for members, order in self.sub_models]

    def required(self, strength: int, factors: int) -> tuple[int, Groups]:
        """The tuples that a design of this strength must hold, as a strength for all factors and groups."""
        results = set(self.results)
        inputs = [factor for factor in range(factors) if factor not in results]
        across = min(strength, len(inputs))
        groups = list(self.groups)
        if self.sub_models:
            own = self.sub_model_groups(strength)
            weak = [(set(members), order) for members, order in own if order < min(across, len(members))]
            tuples = combinations(inputs, across) if weak else [inputs]
            groups += own
            groups += [(list(t), across) for t in tuples if all(len(m.intersection(t)) <= n for m, n in weak)]
        else:
            orders = dict.fromkeys(inputs, across) | {f: n for f, n in self.orders if f not in results}
            orders = {factor: min(order, len(inputs)) for factor, order in orders.items()}
            for order in sorted(set(orders.values())):
                members = [factor for factor in inputs if orders[factor] >= order]
                groups += [(members, order)] if len(members) >= order else []
        base = max((order for members, order in groups if len(members) == factors), default=1)
        return base, [group for group in groups if group[1] > base]

    def cover(
        self,
        problem: Problem,
        strength: int,
        required: tuple[int, Groups],
        include: Rows,
        max_rows: int | None,
        keywords: Mapping[str, object],
    ) -> tuple[Rows, Quality]:
        if self.sub_models:
            from tway._named.sub_models import cover

            rows, quality = cover(problem, self, strength, required, include, max_rows, keywords)
        else:
            rows, quality = problem.cover(*required, include, max_rows, keywords)
        if self.weights:
            self._weigh(
                problem, rows[len(include) :], quality.free[len(include) :], Search.checked(keywords).seed
            )
        return self.open_results(problem, rows), quality

    def _weigh(self, problem: Problem, rows: Rows, free: np.typing.NDArray[np.bool_], seed: int) -> None:
        """Draw anew, by weight, the cells that no tuple needs."""
        from random import Random

        random, negative = Random(seed), set(problem.negative)
        for factor, weights in self.weights:
            levels = [level for level in range(len(weights)) if (factor, level) not in negative]
            at = np.flatnonzero(free[:, factor] & np.isin(rows[:, factor], levels))
            drawn = rows[at]
            drawn[:, factor] = random.choices(levels, [weights[level] for level in levels], k=len(at))
            valid = problem.are_valid(drawn)
            rows[at[valid]] = drawn[valid]

    def open_results(self, problem: Problem, rows: Rows) -> Rows:
        """Leave open each result that the constraints do not settle, since any level would be a guess."""
        for factor in self.results:
            trial, fitting = rows.copy(), np.zeros(len(rows), dtype=np.int64)
            trial[:, list(self.results)] = BLANK
            for level in range(problem.counts[factor]):
                trial[:, factor] = level
                fitting += problem.are_valid(trial)
            rows[fitting > 1, factor] = BLANK
        return rows
