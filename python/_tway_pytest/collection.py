"""The hooks that decide which cases run, and in what order."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from _tway_pytest.cases import Deferred, Grid
from _tway_pytest.options import ALL, Options


class Collector:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.options = config, Options(config)
        # By the identity of pytest's callspecs, which the grids keep alive.
        self._cases: dict[int, tuple[Grid, int]] = {}
        # For the summary, in plain types that pytest-xdist can send.
        self.facts: dict[str, Any] = {}
        self._dropped: set[str] | None = None
        if config.option.tway_select:
            from _tway_pytest.selection import read_selection

            self._dropped = set(read_selection(config).dropped)

    def case_of(self, item: pytest.Item) -> tuple[Grid, int] | None:
        return self._cases.get(id(getattr(item, "callspec", None)))

    @pytest.hookimpl(wrapper=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, object, object]:
        test = metafunc.definition
        decorations = [
            values.resolve(self.options, test)
            for mark in test.iter_markers("parametrize")
            for values in mark.args[1:2]
            if isinstance(values, Deferred)
        ]
        result = yield
        calls = metafunc._calls
        for decoration in decorations:
            decoration.share_hard_levels(metafunc)
            if decoration.written:
                self.facts.setdefault("written", {})[decoration.written[0]] = decoration.written[1]
        if calls and (decorations or len(calls[0].indices) > 1):
            grid = Grid(test.nodeid, calls, decorations)
            self._cases.update({id(call): (grid, case) for case, call in enumerate(calls)})
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, object, object]:
        # Last, so as to choose among the cases that -k, -m and other plugins leave, with their marks.
        result = yield
        self._thin(items)
        if self._dropped is not None:
            self._select(items, self._dropped)
        self._order(items)
        return result

    def _thin(self, items: list[pytest.Item]) -> None:
        tests: dict[tuple[Grid, int], dict[int, list[pytest.Item]]] = {}
        strengths: dict[tuple[Grid, int], int | None] = {}
        for item in items:
            if found := self.case_of(item):
                grid, case = found
                marker = item.get_closest_marker("tway") if "tway" in item.keywords else None
                if (key := (grid, id(marker))) not in strengths:
                    strengths[key] = self.options.strength_of(marker, grid.test)
                if (strength := strengths[key]) and strength != ALL:
                    tests.setdefault((grid, strength), {}).setdefault(case, []).append(item)
        if not tests:
            return
        from _tway_pytest.thinning import thin

        total = len(items)
        dropped: set[int] = set()
        for (grid, strength), cases in tests.items():
            spare = thin(grid, cases, strength, self.options.seed)
            dropped.update(id(item) for case in spare for item in cases[case])
        self._deselect(items, dropped)
        self.facts.update(total=total, chosen=len(items), strength=min(strength for _, strength in tests))

    def _select(self, items: list[pytest.Item], dropped: set[str]) -> None:
        total = len(items)
        self._deselect(items, {id(item) for item in items if item.nodeid in dropped})
        self.facts["selected"] = [len(items), total]

    def _deselect(self, items: list[pytest.Item], dropped: set[int]) -> None:
        """Cases named on the command line stay, and so do the failures that --lf or --ff asks for."""
        named = {argument.partition("::")[2] for argument in self.config.args} - {""}
        failed = {}
        if self.config.getoption("lf", False) or self.config.getoption("failedfirst", False):
            failed = self.config.cache.get("cache/lastfailed", {})
        if named or failed:
            wanted = (i for i in items if i.nodeid in failed or i.nodeid.partition("::")[2] in named)
            dropped = dropped - set(map(id, wanted))
        if dropped:
            self.config.hook.pytest_deselected(items=[item for item in items if id(item) in dropped])
            items[:] = [item for item in items if id(item) not in dropped]

    def _order(self, items: list[pytest.Item]) -> None:
        """Bring each test with hard factors together, in whole-plot order. pytest's sorting breaks plots."""
        starts: dict[Grid, int] = {}
        places = {}
        for at, item in enumerate(items):
            if (found := self.case_of(item)) and found[0].decorations and (plot := found[0].plot(found[1])):
                places[at] = starts.setdefault(found[0], at), plot
        if places:
            self.facts["plots"] = {items[at].nodeid: repr(place) for at, place in places.items()}
            items[:] = [items[at] for at in sorted(range(len(items)), key=lambda i: places.get(i, (i, ())))]
