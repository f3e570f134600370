"""Letting fixtures that take a hard factor live for a whole plot.

One `parametrize` call has one scope, and a row needs two. pytest keeps a scope for each argument all the
same, and sets up a fixture anew only when its scope ends or its parameter changes.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import combinations
from reprlib import repr as brief
from typing import Any

import pytest
from _pytest.scope import Scope

from tway._base.levels import equal


def share(metafunc: pytest.Metafunc, name: str, values: Sequence[object], indirect: Collection[str]) -> None:
    fixtures = {each: stack[-1] for each, stack in metafunc._arg2fixturedefs.items() if stack}
    if name in indirect:
        if name not in fixtures:
            return  # pytest reports the missing fixture.
        scope = Scope(fixtures[name].scope)
        if scope is Scope.Function:
            _check_needs(metafunc, name, fixtures)
            scope = Scope.Module
    elif any(name in fixture.argnames and fixture.scope != "function" for fixture in fixtures.values()):
        scope = Scope.Session
        _widen_argument(metafunc, name)
    else:
        return
    for a, b in combinations(values, 2):
        if type(a) is not type(b) and equal(a, b):
            _refuse(metafunc, f"pytest takes {brief(a)} and {brief(b)} of hard factor {name!r} for one level")
    for call in metafunc._calls:
        call._arg2scope[name] = scope  # type: ignore[index]


def _widen_argument(metafunc: pytest.Metafunc, name: str) -> None:
    """Have pytest give the argument the stand-in fixture that all tests of the session share.

    With one for each test, a fixture on top of it would outlive a change of level between two tests.
    """
    calls, metafunc._calls = metafunc._calls, []
    metafunc.parametrize([name], [(None,)], ids=[name], scope="session")
    metafunc._calls = calls


def _check_needs(metafunc: pytest.Metafunc, name: str, fixtures: dict[str, Any]) -> None:
    scopes = metafunc._calls[0]._arg2scope
    for need in fixtures[name].argnames:
        if need != name and need in fixtures and scopes.get(need, Scope(fixtures[need].scope)) < Scope.Module:
            _refuse(
                metafunc,
                f"the fixture of hard factor {name!r} lasts for a whole plot, so it cannot use {need!r}, "
                "which does not. Give that module scope, or use another, such as tmp_path_factory",
            )


def _refuse(metafunc: pytest.Metafunc, fault: str) -> None:
    pytest.fail(f"{metafunc.definition.nodeid}: {fault}.", pytrace=False)
