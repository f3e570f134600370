"""The flags, the ini options and the marker."""

from __future__ import annotations

import sys
from pathlib import Path

import pytest

# The strength of every combination, however many factors a test has.
ALL = sys.maxsize


def declare(parser: pytest.Parser) -> None:
    add = parser.getgroup("tway", "combinatorial testing").addoption
    add("--tway", metavar="N|all", help="run only enough cases to cover any N stacked parameters, or run all")
    add("--tway-seed", type=int, default=0, metavar="N", help="another seed runs other cases (default: 0)")
    add("--tway-update", action="store_true", help="create or extend the suite files of tway.parametrize")
    add("--tway-suspects", metavar="N", help="list up to N suspects of a failing test; 0 for none")
    add("--tway-record", metavar="FILE", help="record each test's coverage and time, for `tway minimize`")
    add("--tway-source", action="append", metavar="SOURCE", help="a package or folder to record; repeatable")
    add("--tway-select", metavar="FILE", help="run what `tway minimize -o FILE` chose, and all newer tests")
    add("--tway-check", metavar="RECORD", help="add tests to --tway-select's file until no line is lost")
    parser.addini("tway", "the default for --tway")
    parser.addini("tway_suspects", "the default for --tway-suspects", default="5")


class Options:
    """Those that shape collection and the summary, checked."""

    def __init__(self, config: pytest.Config) -> None:
        given, place = _setting(config, "tway")
        self.strength = _strength(given, place) if given else None
        self.seed: int = config.option.tway_seed
        if not 0 <= self.seed < 2**64:
            raise pytest.UsageError(f"--tway-seed must be from 0 to 2**64 - 1, not {self.seed}")
        self.update: bool = config.option.tway_update
        given, place = _setting(config, "tway_suspects")
        if not given.isdecimal():
            raise pytest.UsageError(f"{place} must be a number of lines, 0 or more, not {given!r}")
        self.suspects = int(given)
        # The ini option is only a default, so unlike the flag it yields to a marker.
        self.runs_all: bool = config.option.tway == "all"

    def strength_of(self, marker: pytest.Mark | None, test: str) -> int | None:
        if self.runs_all or marker is None:
            return self.strength
        given = [*marker.args, *marker.kwargs.values()]
        if len(given) > 1 or set(marker.kwargs) - {"strength"}:
            raise pytest.UsageError(f"{test}: pytest.mark.tway takes one argument, the strength")
        return _strength(str(given[0]) if given else "2", f"{test}: the strength of pytest.mark.tway")


def is_worker(config: pytest.Config) -> bool:
    return hasattr(config, "workerinput")


def path_of(config: pytest.Config, name: str) -> Path:
    """Tests may change the working directory."""
    return config.invocation_params.dir / name


def _setting(config: pytest.Config, name: str) -> tuple[str, str]:
    """A flag, or else its ini option, and how messages name it."""
    if (given := config.getoption(name)) is not None:
        return given, f"--{name.replace('_', '-')}"
    try:
        return str(config.getini(name)), f"the ini option {name}"
    except TypeError as error:  # A number in a TOML table that keeps its types.
        raise pytest.UsageError(f"{error}. Put it in quotes.") from None


def _strength(text: str, place: str) -> int:
    if text == "all":
        return ALL
    if not text.isdecimal() or int(text) < 1:
        raise pytest.UsageError(f'{place} must be a whole number from 1, or "all", not {text!r}')
    return int(text)
