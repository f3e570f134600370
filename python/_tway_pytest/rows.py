"""Finding the rows of `tway.parametrize`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from tway import _core
from tway._base.errors import ModelError
from tway._engine.plots import Plan
from tway._engine.problem import BLANK, Constraint, Problem, Rows, forbidding
from tway._engine.search import SearchKeywords

# Every collection searches anew. On 8 factors, the full effort saves under 1% of the rows.
EFFORT = 0.1


def complete(
    problem: Problem,
    given: Rows,
    strength: int,
    hard: list[int],
    masking: Sequence[tuple[int, int]],
    seed: int,
) -> Rows:
    """Fill in the given rows, which stay first, and add what they lack.

    A row with a `masking` level may be skipped or expected to fail, so it must not be the only one to hold
    a tuple that other rows can. Hence rows with no such level come first, then those with one, then any.
    """
    rows = given
    for stage, banned in _stages(problem, masking):
        inside = stage.are_valid(rows) if banned else np.ones(len(rows), np.bool_)
        if not _is_complete(stage, rows[inside], strength):
            rows = np.concatenate([_search(stage, rows[inside], strength, hard, seed), rows[~inside]])
    return _given_first(rows, given)


def _stages(problem: Problem, masking: Sequence[tuple[int, int]]) -> Iterator[tuple[Problem, bool]]:
    for allowed in (None, *masking):
        if bans := [Constraint(forbidding([(f, [at])]), "") for f, at in masking if (f, at) != allowed]:
            with suppress(ModelError):  # Every valid row has a banned level.
                yield problem.varied([*problem.constraints, *bans], problem.absent), True
    yield problem, False


def _is_complete(problem: Problem, rows: Rows, strength: int) -> bool:
    if not len(rows) or BLANK in rows:
        return False
    # Beside absent factors, a level may be in no tuple at all.
    counts = (
        _core.coverage(problem.core, rows, each) for each in {strength, 1 if problem.absent else strength}
    )
    return all(sum(gains) == total for total, gains, _ in counts)


def _search(problem: Problem, include: Rows, strength: int, hard: list[int], seed: int) -> Rows:
    if not problem.is_plain or len(include):
        return _run(problem, include, strength, hard, seed)
    return _of_shape(tuple(problem.counts), strength, tuple(hard), seed)


@cache
def _of_shape(counts: tuple[int, ...], strength: int, hard: tuple[int, ...], seed: int) -> Rows:
    nothing = np.empty((0, len(counts)), np.int64)
    return _run(Problem(counts, [], "{}={}".format), nothing, strength, list(hard), seed)


def _run(problem: Problem, include: Rows, strength: int, hard: list[int], seed: int) -> Rows:
    # One thread, since under pytest-xdist every worker searches at once.
    search: SearchKeywords = {"seed": seed, "effort": EFFORT, "threads": 1, "progress": False}
    if hard and strength < len(problem.counts):
        return problem.split(strength, [], include, Plan(hard), search)[0]
    return problem.cover(strength, [], include, None, search)[0]


def _given_first(rows: Rows, given: Rows) -> Rows:
    """A search moves included rows into its whole plots. Two that it filled in alike may share one row."""
    is_new = np.ones(len(rows), np.bool_)
    firsts = []
    for row in given:
        fits = ((rows == row) | (row == BLANK)).all(axis=1)
        firsts.append(int(np.argmax(fits & is_new if (fits & is_new).any() else fits)))
        is_new[firsts[-1]] = False
    return np.concatenate([rows[firsts], rows[is_new]])
