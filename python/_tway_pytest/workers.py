"""Telling the controller of pytest-xdist what its workers found in collection, which it never does itself."""

from __future__ import annotations

from typing import Any

import pytest

from _tway_pytest.collection import Collector
from _tway_pytest.options import is_worker


class Link:
    def __init__(self, config: pytest.Config, collector: Collector) -> None:
        self._config, self._collector = config, collector
        self._has_collection = False

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # The scheduler needs the whole plots before any test runs, and xdist's events then carry only ids.
        channel = node.gateway.newchannel()
        channel.setcallback(self._collector.facts.update)
        node.workerinput["tway_channel"] = channel

    def pytest_sessionstart(self) -> None:
        # Taken out again, since other plugins may expect only plain values there.
        self._channel = getattr(self._config, "workerinput", {}).pop("tway_channel", None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self) -> None:
        # One connection carries both, so this arrives before xdist's own event.
        if is_worker(self._config) and self._channel and self._collector.facts:
            self._channel.send(self._collector.facts)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        if not self._has_collection and (plots := self._collector.facts.get("plots")):
            from _tway_pytest.scheduling import keep_together

            keep_together(self._config, plots)
        self._has_collection = True
