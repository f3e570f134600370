"""Which of the collected cases run, and in what order."""

from __future__ import annotations

import pytest

from _tway_pytest.cases import Grid
from _tway_pytest.collection import Collector
from _tway_pytest.options import ALL


def choose(collector: Collector, items: list[pytest.Item]) -> None:
    _thin(collector, items)
    if collector.dropped is not None:
        _select(collector, items, collector.dropped)
    _order(collector, items)


def _thin(collector: Collector, items: list[pytest.Item]) -> None:
    tests: dict[tuple[Grid, int], dict[int, list[pytest.Item]]] = {}
    strengths: dict[tuple[Grid, int], int | None] = {}
    for item in items:
        if found := collector.case_of(item):
            grid, case = found
            marker = item.get_closest_marker("tway") if "tway" in item.keywords else None
            if (key := (grid, id(marker))) not in strengths:
                strengths[key] = collector.options.strength_of(marker, grid.test)
            if (strength := strengths[key]) and strength != ALL:
                tests.setdefault((grid, strength), {}).setdefault(case, []).append(item)
    if not tests:
        return
    from _tway_pytest.thinning import thin

    total = len(items)
    dropped: set[int] = set()
    for (grid, strength), cases in tests.items():
        spare = thin(grid, cases, strength, collector.options.seed)
        dropped.update(id(item) for case in spare for item in cases[case])
    _deselect(collector.config, items, dropped)
    collector.facts.update(total=total, chosen=len(items), strength=min(strength for _, strength in tests))
    left = set(map(id, items))
    sizes = (
        [
            grid.test,
            sum(id(item) in left for each in cases.values() for item in each),
            sum(map(len, cases.values())),
        ]
        for (grid, _), cases in tests.items()
    )
    collector.facts["thinned"] = [size for size in sizes if size[1] != size[2]]


def _select(collector: Collector, items: list[pytest.Item], dropped: set[str]) -> None:
    total = len(items)
    _deselect(collector.config, items, {id(item) for item in items if item.nodeid in dropped})
    known = collector.chosen | dropped
    unknown = sum(known.isdisjoint([item.nodeid, item.nodeid.partition("[")[0]]) for item in items)
    collector.facts.update(selected=[len(items), total], unknown=unknown)


def _deselect(config: pytest.Config, items: list[pytest.Item], dropped: set[int]) -> None:
    """Cases named on the command line stay, and so do the failures that --lf or --ff asks for."""
    named = {argument.partition("::")[2] for argument in config.args} - {""}
    failed = {}
    if config.getoption("lf", False) or config.getoption("failedfirst", False):
        failed = config.cache.get("cache/lastfailed", {})
    if named or failed:
        wanted = (i for i in items if i.nodeid in failed or i.nodeid.partition("::")[2] in named)
        dropped = dropped - set(map(id, wanted))
    if dropped:
        config.hook.pytest_deselected(items=[item for item in items if id(item) in dropped])
        items[:] = [item for item in items if id(item) not in dropped]


def _order(collector: Collector, items: list[pytest.Item]) -> None:
    """Bring each test with hard factors together, in whole-plot order. pytest's sorting breaks plots."""
    starts: dict[Grid, int] = {}
    places = {}
    for at, item in enumerate(items):
        if (found := collector.case_of(item)) and found[0].decorations and (plot := found[0].plot(found[1])):
            places[at] = starts.setdefault(found[0], at), plot
    if places:
        collector.facts["plots"] = {items[at].nodeid: repr(place) for at, place in places.items()}
        items[:] = [items[at] for at in sorted(range(len(items)), key=lambda i: places.get(i, (i, ())))]
