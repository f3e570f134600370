"""Coverage and suspects of existing rows in the array layer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tway._arrays.arguments import Forbid, Groups, Levels, checked_demands, checked_rows, problem_of
from tway._base.checks import check_unmasked
from tway._base.errors import listing, warn
from tway._engine.counted import Counted, Packed, Scope
from tway._engine.problem import (
    Rows,
)
from tway._engine.ranking import Ranking
from tway._reports.coverage import Coverage


def coverage(
    rows: ArrayLike,
    levels: Levels,
    strength: int = 2,
    *,
    forbid: Forbid = (),
    groups: Groups = (),
    against: ArrayLike | None = None,
) -> Coverage[Rows]:
    """Count the feasible tuples that `rows` hold. A cell of -1 covers nothing.

    `groups` adds their tuples, as in `covering_array`. With `against`, only the tuples of those rows count.
    """
    problem = problem_of(levels, forbid)
    strength, checked, _ = checked_demands(problem, strength, groups, None)
    scope = Scope(problem, strength, [group for group in checked if group[1] > strength])
    if against is not None:
        scope = scope.limited_to(_packed(against, "against", problem.counts))
    return Coverage(Counted.of(scope, _packed(rows, "rows", problem.counts)), None)


def suspects(
    rows: ArrayLike, failed: Iterable[object], levels: Levels, *, max_strength: int = 3, forbid: Forbid = ()
) -> tuple[Rows, NDArray[np.float64]]:
    """Find the tuples of up to `max_strength` levels that are in a failing row and in no passing one.

    `failed` has True or False for each row, or None or NaN for one that was not run.

    Returns:
        The tuples, the likeliest first, with -1 for the other factors; and the chance that each is a cause.
    """
    problem = problem_of(levels, forbid)
    ranking = Ranking(problem, checked_rows(rows, "rows", problem.counts), failed, max_strength)
    if len(ranking.invalid_rows):
        warn(
            f"rows that break a constraint count for nothing: {listing(list(map(str, ranking.invalid_rows)))}"
        )
    return ranking.tuples(), ranking.probability


def _packed(given: ArrayLike, name: str, counts: Sequence[int]) -> Packed:
    """The core takes the usual integers at once. `checked_rows` converts others, and words faults."""
    check_unmasked(given, name)
    with suppress(TypeError, ValueError):
        return Packed.of(np.asarray(given), counts)
    return Packed.of(checked_rows(given, name, counts), counts)
