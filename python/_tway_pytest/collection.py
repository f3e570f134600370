"""The hooks of collection."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from _tway_pytest.options import Options

if TYPE_CHECKING:
    from _tway_pytest.cases import Grid
    from _tway_pytest.decorated import Decoration


class Deferred(ABC):
    """The values of a `parametrize` mark that depend on pytest's options."""

    @abstractmethod
    def resolve(self, options: Options, test: pytest.Item) -> Decoration:
        """Fix the cases for this test, before pytest reads them."""


class Collector:
    def __init__(self, config: pytest.Config) -> None:
        self.config, self.options = config, Options(config)
        # By the identity of pytest's callspecs, which the grids keep alive.
        self._cases: dict[int, tuple[Grid, int]] = {}
        # For the summary, in plain types that pytest-xdist can send.
        self.facts: dict[str, Any] = {}
        # The ids that --tway-select leaves out.
        self.dropped: set[str] | None = None
        self.chosen: set[str] = set()
        if config.option.tway_select:
            from _tway_pytest.selection import read_selection

            self.chosen, self.dropped = map(set, read_selection(config))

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
            from _tway_pytest.cases import Grid

            grid = Grid(test.nodeid, calls, decorations)
            self._cases.update({id(call): (grid, case) for case, call in enumerate(calls)})
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, object, object]:
        # Last, so as to choose among the cases that -k, -m and other plugins leave, with their marks.
        result = yield
        if self._cases or self.dropped is not None:
            from _tway_pytest.choice import choose

            choose(self, items)
        return result
