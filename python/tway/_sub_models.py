"""PICT's sub-models, as models that the core knows: each becomes a factor whose levels are its rows."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from tway._errors import ModelError
from tway._problem import BLANK, CONSTRUCT_ONLY, Constraint, Groups, Problem, Quality, Rows, forbidding
from tway._search import Search

if TYPE_CHECKING:
    from tway._core import _Formula
    from tway._demands import Demands


def cover(
    problem: Problem,
    demands: Demands,
    strength: int,
    required: tuple[int, Groups],
    include: Rows,
    max_rows: int | None,
    keywords: Mapping[str, object],
) -> tuple[Rows, Quality]:
    # Searches that follow one another share the time.
    if (seconds := Search.checked(keywords).time_limit) is not None:
        keywords = {**keywords, "time_limit": seconds / (len(demands.sub_models) + 2)}
    # This also fills in the included rows, once for all sub-models.
    plain, bounded = problem.cover(*required, include, max_rows, CONSTRUCT_ONLY)
    rows = plain[: len(include)]
    # Constraints may leave no way to join the rows of the sub-models.
    with suppress(ModelError):
        rows = _joined(problem, demands, strength, rows, max_rows, keywords)
    # They may also rule out some tuples among those rows alone. Further rows then hold them.
    rows, quality = problem.cover(*required, rows, max_rows, keywords)
    return rows, quality._replace(lower_bound=bounded.lower_bound, included=len(include))


def _joined(
    problem: Problem,
    demands: Demands,
    strength: int,
    include: Rows,
    max_rows: int | None,
    keywords: Mapping[str, object],
) -> Rows:
    width, marked = len(problem.counts), set(problem.negative)
    counts, constraints = list(problem.counts), list(problem.constraints)
    inside = {factor for members, _ in demands.sub_models for factor in members}
    negative = [cell for cell in problem.negative if cell[0] not in inside]
    for members, order in demands.sub_model_groups(strength):
        compound, array = len(counts), _array(problem, members, order, include, keywords)
        counts.append(len(array))
        for level, row in enumerate(array.tolist()):
            cells = list(zip(members, row, strict=True))
            unchosen, differing = forbidding([(compound, [level])]), forbidding((f, [at]) for f, at in cells)
            either: list[_Formula] = [unchosen, ("not", differing)]
            constraints.append(Constraint(("any", either), ""))
            negative += [] if marked.isdisjoint(cells) else [(compound, level)]
    units = [*demands.outside(width), *range(width, len(counts))]
    groups = [(units, min(strength, len(units)))] if min(strength, len(units)) > 1 else []
    padded = np.pad(include, [(0, 0), (0, len(counts) - width)], constant_values=BLANK)
    joined = Problem(counts, constraints, lambda *_: "", negative, problem.absent)
    return np.ascontiguousarray(joined.cover(1, groups, padded, max_rows, keywords)[0][:, :width])


def _array(
    problem: Problem, members: list[int], order: int, include: Rows, keywords: Mapping[str, object]
) -> Rows:
    """A covering array of the members alone: the other factors only have to make each row valid."""
    others = [factor for factor in range(len(problem.counts)) if factor not in members]
    bans = [Constraint(forbidding([(f, [level])]), "") for f, level in problem.negative if f not in members]
    alone = Problem(
        problem.counts,
        [*problem.constraints, *bans],
        lambda *_: "",
        [cell for cell in problem.negative if cell[0] in members],
        [(factor, level) for factor in others for level in range(problem.counts[factor])],
    )
    start = include.copy()
    start[:, others] = BLANK
    rows = alone.cover(1, [(members, order)] * (order > 1), start[alone.are_valid(start)], None, keywords)[0]
    return np.unique(np.concatenate([rows, include])[:, members], axis=0)
