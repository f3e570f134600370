"""PICT's sub-models, as models that the core knows: each becomes a factor whose levels are its rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tway._base.errors import ModelError
from tway._engine.problem import BLANK, CONSTRUCT_ONLY, Constraint, Groups, Problem, Quality, Rows, forbidding
from tway._engine.search import Search
from tway._named.sub_model_bound import Unit, forced_rows

if TYPE_CHECKING:
    from tway._core import _Formula
    from tway._named.demands import Demands


class _Array(NamedTuple):
    unit: Unit
    rows: Rows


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
        keywords = {**keywords, "time_limit": seconds / (2 * len(demands.sub_models) + 3)}
    # This also fills in the included rows, once for all sub-models.
    plain, bounded = problem.cover(*required, include, max_rows, CONSTRUCT_ONLY)
    rows, bound = plain[: len(include)], bounded.lower_bound
    # Constraints may leave no way to join the rows of the sub-models.
    with suppress(ModelError):
        groups = demands.sub_model_groups(strength)
        arrays = [_array(problem, members, order, rows, keywords) for members, order in groups]
        rows = _joined(problem, demands, strength, arrays, rows, max_rows, keywords)
        if max_rows is None:
            bound = max(bound, _forced_rows(problem, demands, strength, arrays))
    # They may also rule out some tuples among those rows alone. Further rows then hold them.
    rows, quality = problem.cover(*required, rows, max_rows, keywords)
    if bound < len(rows) <= len(plain):
        # The sub-models cost no rows, so a search without them may prove more.
        bound = max(bound, problem.cover(*required, include, max_rows, keywords)[1].lower_bound)
    return rows, quality._replace(lower_bound=bound, included=len(include))


def _forced_rows(problem: Problem, demands: Demands, strength: int, arrays: Sequence[_Array]) -> int:
    """Rows with a negative level only add to those without."""
    if problem.negative:
        problem = Problem(problem.counts, [*problem.constraints, *_bans(problem.negative)], _unnamed)
    lost = Counter(factor for factor, _ in problem.core.impossible)
    units = [Unit([f], 1, problem.counts[f] - lost[f]) for f in demands.outside(len(problem.counts))]
    return forced_rows(problem, [*(array.unit for array in arrays), *units], strength)


def _joined(
    problem: Problem,
    demands: Demands,
    strength: int,
    arrays: Sequence[_Array],
    include: Rows,
    max_rows: int | None,
    keywords: Mapping[str, object],
) -> Rows:
    width, joined = len(problem.counts), _with_compounds(problem, arrays)
    units = [*demands.outside(width), *range(width, len(joined.counts))]
    groups = [(units, min(strength, len(units)))] if min(strength, len(units)) > 1 else []
    padded = np.pad(include, [(0, 0), (0, len(arrays))], constant_values=BLANK)
    return np.ascontiguousarray(joined.cover(1, groups, padded, max_rows, keywords)[0][:, :width])


def _with_compounds(problem: Problem, arrays: Sequence[_Array]) -> Problem:
    marked = set(problem.negative)
    counts, constraints = list(problem.counts), list(problem.constraints)
    inside = {factor for array in arrays for factor in array.unit.members}
    negative = [cell for cell in problem.negative if cell[0] not in inside]
    for unit, rows in arrays:
        compound = len(counts)
        counts.append(len(rows))
        for level, row in enumerate(rows.tolist()):
            cells = list(zip(unit.members, row, strict=True))
            unchosen, differing = forbidding([(compound, [level])]), forbidding((f, [at]) for f, at in cells)
            either: list[_Formula] = [unchosen, ("not", differing)]
            constraints.append(Constraint(("any", either), ""))
            negative += [] if marked.isdisjoint(cells) else [(compound, level)]
    return Problem(counts, constraints, _unnamed, negative, problem.absent)


def _array(
    problem: Problem, members: list[int], order: int, include: Rows, keywords: Mapping[str, object]
) -> _Array:
    """A covering array of the members alone: the other factors only have to make each row valid."""
    others = [factor for factor in range(len(problem.counts)) if factor not in members]
    alone = Problem(
        problem.counts,
        [*problem.constraints, *_bans(cell for cell in problem.negative if cell[0] not in members)],
        _unnamed,
        [cell for cell in problem.negative if cell[0] in members],
        [(factor, level) for factor in others for level in range(problem.counts[factor])],
    )
    groups = [(members, order)] * (order > 1)

    def searched(start: Rows) -> tuple[Rows, int]:
        rows, quality = alone.cover(1, groups, start[alone.are_valid(start)], None, keywords)
        return np.unique(np.concatenate([rows, include])[:, members], axis=0), quality.lower_bound

    start = include.copy()
    start[:, others] = BLANK
    rows, bound = searched(start)
    if len(include) or problem.negative:
        # That bound counts rows which another array need not have.
        bound = 1
    array = _Array(Unit(members, order, bound), rows)
    if problem.constraints and len(stranded := _stranded(problem, array)):
        array = array._replace(rows=searched(np.concatenate([start, stranded]))[0])
    return array


def _stranded(problem: Problem, array: _Array) -> Rows:
    """A row with one cell for each level that goes with no row of the array."""
    width = len(problem.counts)
    lost = set(_with_compounds(problem, [array]).core.impossible) - set(problem.core.impossible)
    cells = sorted(cell for cell in lost if cell[0] < width)
    rows = np.full((len(cells), width), BLANK, dtype=np.int64)
    for row, (factor, level) in zip(rows, cells, strict=True):
        row[factor] = level
    return rows


def _bans(cells: Iterable[tuple[int, int]]) -> list[Constraint]:
    return [Constraint(forbidding([(factor, [level])]), "") for factor, level in cells]


def _unnamed(*_: int) -> str:
    return ""
