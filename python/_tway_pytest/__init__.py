"""The pytest plugin of tway.

pytest loads it in every run, so it stands beside `tway`, and imports that only for a feature in use.
Its own modules load late too, since pytest compiles them anew wherever it cannot cache bytecode.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import pytest

from _tway_pytest import options
from _tway_pytest.collection import Collector
from _tway_pytest.outcomes import Reporter


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not config.option.tway_check or config.option.help:
        return None
    from _tway_pytest.check import check

    return check(config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "tway(strength=2): run only enough cases to hold every combination of any `strength` stacked "
        'parameters. "all" runs every case.',
    )
    collector = Collector(config)
    config.pluginmanager.register(collector, "tway-collector")
    config.pluginmanager.register(Reporter(collector), "tway-reporter")
    if config.getoption("tx", None) or options.is_worker(config):
        from _tway_pytest.workers import Link

        config.pluginmanager.register(Link(config, collector), "tway-link")
    if config.option.tway_record and not config.option.collectonly:
        from _tway_pytest.record import Recorder

        config.pluginmanager.register(Recorder(config), "tway-recorder")
