"""Schedulers for pytest-xdist that give a whole plot to one worker."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pytest
from xdist.scheduler import LoadGroupScheduling, LoadScheduling, WorkStealingScheduling


class PlotScheduling(LoadScheduling):  # type: ignore[misc]
    plots: Mapping[str, str]

    def _send_tests(self, node: Any, num: int) -> None:
        def plot(index: int) -> str | None:
            return self.plots.get(self.collection[index])

        if begun := set(map(plot, self.pending[:num])) - {None}:
            rest = self.pending[num:]
            joining = [index for index in rest if plot(index) in begun]
            self.pending[num:] = [*joining, *(index for index in rest if plot(index) not in begun)]
            num += len(joining)
        super()._send_tests(node, num)


class PlotGroupScheduling(LoadGroupScheduling):  # type: ignore[misc]
    plots: Mapping[str, str]

    def _split_scope(self, nodeid: str) -> str:
        group: str = super()._split_scope(nodeid)
        return self.plots.get(nodeid, nodeid) if group == nodeid else group


# The other modes never split a test's cases, and the scheduler of another plugin is left alone.
_REPLACEMENTS = {
    LoadScheduling: PlotScheduling,
    WorkStealingScheduling: PlotScheduling,
    LoadGroupScheduling: PlotGroupScheduling,
}


def keep_together(config: pytest.Config, plots: Mapping[str, str]) -> None:
    """Replace the scheduler, before it is given the first collection. `plots` names the plot of each id."""
    session: Any = config.pluginmanager.getplugin("dsession")
    if replacement := _REPLACEMENTS.get(type(session.sched)):
        scheduler: Any = replacement(config, session.log)
        scheduler.plots = plots
        for node in session.sched.nodes:
            scheduler.add_node(node)
        session.sched = scheduler
