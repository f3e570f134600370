"""The decorator that runs a pytest test on the rows of a design."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

from tway import _core
from tway._base.checks import integer, ordered
from tway._base.errors import ModelError
from tway._base.files import FilePath
from tway._engine.problem import BLANK, checked_hard
from tway._factors.factors import Factor
from tway._named.demands import Demands
from tway._named.design import Design
from tway._named.model import Model

if TYPE_CHECKING:
    import pytest


def parametrize(
    model: Mapping[Any, Iterable[Any]] | Model | Design,
    strength: int | None = None,
    *,
    hard: Iterable[str] = (),
    forbid: Iterable[Mapping[str, Any]] = (),
    constraints: str | Iterable[str | Callable[..., object]] = (),
    indirect: bool | Iterable[str] = False,
    suite: FilePath | None = None,
    seed: int = 0,
) -> pytest.MarkDecorator:
    """Run a test once for each row of a covering array, with an argument for each factor.

    Args:
        model: Each argument with its levels, a `Model`, or a `Design` whose rows run as they are. A level
            may be a ``pytest.param``. A name such as ``"host,port"`` sets several arguments together.
        strength: By default 2, or 1 for a single factor.
        hard: The factors that are slow to change. Rows run in whole plots, and share fixtures inside one.
        forbid, constraints: As for `Model`, with a dict.
        indirect: The arguments that go to fixtures of the same name, as ``request.param``, or True for all.
        suite: A tsv, csv or json file, relative to the test's own, that pins the rows.
            ``pytest --tway-update`` writes it.
        seed: Another seed gives other rows.
    """
    import pytest

    from _tway_pytest.decorated import Request
    from _tway_pytest.levels import Levels

    design = model if isinstance(model, Design) else None
    if isinstance(model, Mapping):
        model, factors = _from_dict(model, forbid, constraints)
    elif not isinstance(model, (Model, Design)):
        raise TypeError(f"tway.parametrize takes a dict of levels, a Model or a Design, not {brief(model)}")
    elif forbid or constraints:
        raise TypeError("forbid and constraints go with a dict of levels. Give them to the Model instead.")
    else:
        model = model.model if isinstance(model, Design) else model
        factors = {factor.name: list(factor.levels) for factor in model._factors}
        if design is None and model._demands._replace(strength=None, weights=()) != Demands():
            raise ModelError(
                "this model's file asks for more than one strength, or for given rows, which only a design "
                "keeps. Pass model.covering_array() or model.split_plot(hard) instead of the model."
            )
    if design is not None:
        _check_design(design, strength=strength is not None, hard=hard, suite=suite, seed=seed)
    levels = [Levels(name, given) for name, given in factors.items()]
    arguments = [name for factor in levels for name in factor.arguments]
    if repeats := [name for name, uses in Counter(arguments).items() if uses > 1]:
        raise ModelError(f"two factors set the argument {repeats[0]!r}")
    request = Request(
        model,
        levels,
        design,
        model._problem.checked_strength(model.strength if strength is None else strength),
        checked_hard(hard if design is None else design.hard, _position_in(model)),
        _indirect(indirect, arguments),
        None if suite is None else _suite_path(suite),
        integer(seed, "seed", 0, 2**64 - 1),
    )
    return pytest.mark.parametrize(arguments, request, indirect=request.indirect or False)


def _from_dict(given: Mapping[Any, Any], forbid: Any, constraints: Any) -> tuple[Model, dict[str, list[Any]]]:
    """The model of the bare levels, and the levels as they were given."""
    from _tway_pytest.levels import bare

    factors = {}
    for key, levels in given.items():
        factor = Factor.checked(_name(key), levels)
        if factor.name in factors:
            raise ModelError(f"factor {factor.name!r} is given twice")
        factors[factor.name] = list(factor.levels)
    bare_levels = {name: list(map(bare, levels)) for name, levels in factors.items()}
    return Model(bare_levels, forbid=forbid, constraints=constraints), factors


def _name(key: object) -> object:
    return ",".join(key) if isinstance(key, tuple) and all(isinstance(name, str) for name in key) else key


def _position_in(model: Model) -> Callable[[Any, str], int]:
    return lambda key, place: model._factors.position(_name(key), place)


def _check_design(design: Design, **keywords: object) -> None:
    for name, given in keywords.items():
        if given:
            raise TypeError(f"a Design runs as it is, so it takes no {name}. Pass its model instead.")
    if not len(design):
        raise ModelError("the design has no rows, so the test would never run")
    if BLANK in design.array:
        raise ModelError("the design has open cells. Fill them with model.covering_array(include=design).")


def _indirect(given: bool | Iterable[str], arguments: list[str]) -> list[str]:
    if isinstance(given, bool):
        return arguments if given else []
    names = list(dict.fromkeys(ordered(given, "indirect", "argument names")))
    for name in names:
        if name not in arguments:
            raise ModelError(f"indirect: unknown argument {name!r}. {_core.suggestion(str(name), arguments)}")
    return names


def _suite_path(name: FilePath) -> Path:
    path = Path(name)
    if path.suffix.lower() not in (".tsv", ".txt", ".csv", ".json"):
        raise ValueError(f"suite must be a tsv, csv or json file, not {path}")
    return path
