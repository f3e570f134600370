"""Choosing, among the cases of a test, few that hold every tuple that any of them holds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import combinations
from random import Random

import numpy as np
import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks
from numpy.typing import NDArray

import tway
from _tway_pytest.cases import Grid
from tway import _core
from tway._arrays.covers import solve
from tway._arrays.matrices import Ones
from tway._engine.problem import Rows
from tway._engine.search import Search

# A test with more cases is covered from a sample of them, and one more case for each tuple.
MOST_CANDIDATES = 4000
# A suite may need a thousand covers before its first test runs, so their effort goes by the case.
EFFORT_PER_CASE, MOST_EFFORT = 1e-5, 0.05
# Marks under which a case may not show a fault.
MASKING = frozenset({"skip", "skipif", "xfail"})

_PLAIN, _XFAIL, _BROKEN = object(), object(), object()


def thin(grid: Grid, cases: Mapping[int, Sequence[pytest.Item]], strength: int, seed: int) -> list[int]:
    """Give the cases that need not run, and note in the grid which ones cover for them."""
    columns = [column for column in grid.factors.values() if any(column)]
    if len(columns) <= strength:
        return []
    running, xfails, kept = [], [], {}
    for case, kind in _kinds(cases):
        if kind is _PLAIN or kind is _XFAIL:
            running.append(case)
            xfails.append(kind is _XFAIL)
        else:
            # One case stays for each reason to skip, so that the report still gives it.
            kept[case if kind is _BROKEN else kind] = case
    chosen = set(kept.values())
    if running:
        rows = np.array(columns, dtype=np.int64).T[running]
        # A string seeds alike in every process.
        random = Random(f"{seed} {grid.test}" if seed else 0)
        covering = [running[at] for at in _choose(rows, np.array(xfails), strength, random, bool(seed))]
        chosen.update(covering)
        if len(covering) < len(running):
            grid.strengths.update(dict.fromkeys(covering, strength))
    return [case for case in cases if case not in chosen]


def _kinds(cases: Mapping[int, Sequence[pytest.Item]]) -> Iterator[tuple[int, object]]:
    known: dict[tuple[int, ...], object] = {}
    for case in sorted(cases):
        item = cases[case][0]
        marks = tuple([id(mark) for mark in item.own_markers if mark.name in MASKING])
        if marks not in known:
            known[marks] = _kind(item)
        yield case, known[marks]


def _kind(item: pytest.Item) -> object:
    """How the marks let the case run, or the reason why they do not."""
    try:
        skip, xfail = evaluate_skip_marks(item), evaluate_xfail_marks(item)
    except (Exception, pytest.fail.Exception):
        return _BROKEN  # pytest reports the faulty mark when the case runs.
    if skip:
        return str(skip.reason)
    if xfail is None or item.config.getoption("runxfail", False):
        return _PLAIN
    return _XFAIL if xfail.run else str(xfail.reason)


def _choose(rows: Rows, xfails: NDArray[np.bool_], strength: int, random: Random, rotate: bool) -> list[int]:
    # Levels are numbered anew, since a product that has lost whole levels is still a product.
    ranks = [(np.cumsum(np.bincount(column) > 0) - 1)[column] for column in rows.T]
    columns = [column for column in ranks if column.any()]
    if len(columns) <= strength:
        return list(range(len(rows)))
    counts = tuple(int(column.max()) + 1 for column in columns)
    is_product = math.prod(counts) == len(rows) and xfails.all() == xfails.any()
    if is_product and len(np.unique(places := np.ravel_multi_index(columns, counts))) == len(rows):
        design = rotated(_array(counts, strength), counts, random) if rotate else _array(counts, strength)
        return np.flatnonzero(np.isin(places, np.ravel_multi_index(tuple(design.T), counts))).tolist()
    return _cover(columns, counts, xfails, strength, random)


@cache
def _array(counts: tuple[int, ...], strength: int) -> Rows:
    return tway.covering_array(counts, strength, threads=1, progress=False)


def rotated(rows: Rows, counts: Sequence[int], random: Random) -> Rows:
    """The same design under other names for the levels. A seed alone leaves an algebraic design as it is."""
    orders = (np.array(random.sample(range(count), count)) for count in counts)
    return np.column_stack([order[column] for order, column in zip(orders, rows.T, strict=True)])


def _cover(
    columns: Sequence[Rows], counts: Sequence[int], xfails: NDArray[np.bool_], strength: int, random: Random
) -> list[int]:
    """A shortest cover. A case that is expected to fail earns only the tuples that no other kind holds."""
    order = np.argsort(np.frombuffer(random.randbytes(4 * len(xfails)), "<u4"), kind="stable")
    order = order[np.argsort(xfails[order], kind="stable")]
    columns, xfails = [column[order] for column in columns], xfails[order]
    sets = list(combinations(range(len(counts)), strength))
    is_candidate = np.arange(len(order)) % math.ceil(len(order) / MOST_CANDIDATES) == 0
    firsts = []
    for factors in sets:
        first = np.full(math.prod(counts[factor] for factor in factors), len(order))
        np.minimum.at(first, _tuples(columns, counts, factors), np.arange(len(order)))
        is_candidate[first[first < len(order)]] = True
        firsts.append(first)
    candidates = np.flatnonzero(is_candidate)
    columns = [column[candidates] for column in columns]
    requirements, holders, height = [], [], 0
    for factors, first in zip(sets, firsts, strict=True):
        tuples = _tuples(columns, counts, factors)
        earns = np.flatnonzero(xfails[candidates] == xfails[first[tuples]])
        requirements.append(height + tuples[earns])
        holders.append(earns)
        height += len(first)
    ones = Ones.from_pairs(np.concatenate(requirements), np.concatenate(holders), height, len(candidates))
    ones = ones.without_empty_rows()
    matrix = _core.Matrix(ones.starts, ones.columns, np.ones(ones.width))
    effort = min(EFFORT_PER_CASE * len(order), MOST_EFFORT)
    search = Search.checked({"effort": effort, "threads": 1, "progress": False})
    cover = solve(partial(matrix.shortest_cover, [], "auto", 0), search, has_costs=False)
    return list(order[candidates[cover.columns]].tolist())


def _tuples(columns: Sequence[Rows], counts: Sequence[int], factors: Sequence[int]) -> Rows:
    """A number for each row's tuple in these factors."""
    numbers = columns[factors[0]]
    for factor in factors[1:]:
        numbers = numbers * counts[factor] + columns[factor]
    return numbers
