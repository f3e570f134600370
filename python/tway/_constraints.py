"""Forbidden combinations, functions and text, turned into formulas."""

from __future__ import annotations

import inspect
import math
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from reprlib import repr as brief

from tway import _core
from tway._checks import ordered
from tway._errors import ModelError, reading_model
from tway._factors import Factor, Factors
from tway._levels import is_string, text_of
from tway._problem import Constraint, forbidden_combinations, forbidding

MAX_COMBINATIONS = 1_000_000


def from_forbid(forbid: object, factors: Factors) -> Iterator[Constraint]:
    for place, combination in forbidden_combinations(forbid):
        cells, words = [], []
        for name, value in combination.items():
            position = factors.position(name, place)
            factor = factors[position]
            try:
                levels = _any_of(factor, value)
            except ModelError as error:
                raise ModelError(f"{place}: {error}") from None
            cells.append((position, levels))
            words.append(f"{name}={' or '.join([factor.labels[level] for level in levels])}")
        yield Constraint(forbidding(cells), f"{place}: {', '.join(words)}")


def _any_of(factor: Factor, value: object) -> list[int]:
    found = factor.find(value)
    if not found and isinstance(value, (list, tuple, set, frozenset, range)):
        return sorted(factor.only(factor.find(each), each) for each in value)
    return [factor.only(found, value)]


def from_rules(rules: object, factors: Factors) -> Iterator[Constraint]:
    """The `constraints` argument: functions and text, in their order."""
    if isinstance(rules, str) or callable(rules):
        rules = [rules]
    given = ordered(rules, "constraints", "functions or strings")
    placed = {f"constraints[{index}]": rule for index, rule in enumerate(given)}
    parsed = _parse({place: rule for place, rule in placed.items() if isinstance(rule, str)}, factors)
    for place, rule in placed.items():
        if isinstance(rule, str):
            yield from parsed[place]
        elif callable(rule):
            yield _tabulate(rule, place, factors)
        else:
            raise TypeError(
                f"{place} must be a function or a string, not {brief(rule)}. "
                "Combinations to rule out go in forbid."
            )


def _parse(texts: dict[str, str], factors: Factors) -> dict[str, list[Constraint]]:
    """All texts in one call, so that the factors cross into the core once."""
    if not texts:
        return {}
    scope = [(f.name, [(text_of(level), is_string(level)) for level in f.levels]) for f in factors]
    with reading_model():
        parsed = _core.read_constraints(list(texts.items()), scope)
    return {
        place: [Constraint(formula, f"{place}: {text}") for formula, text, _ in statements]
        for place, statements in zip(texts, parsed, strict=True)
    }


def _tabulate(function: Callable[..., object], place: str, factors: Factors) -> Constraint:
    parameters = _factor_parameters(function, place, factors)
    names = [parameter.name for parameter in parameters]
    text = f"{place}: {_describe(function, names)}"
    positions = [factors.position(name, text) for name in names]
    levels = [factors[position].levels for position in positions]
    if (size := math.prod(map(len, levels))) > MAX_COMBINATIONS:
        raise ModelError(
            f"{text} has {size:,} combinations of arguments, and the limit is {MAX_COMBINATIONS:,}. "
            "Split it into functions of fewer factors, or write it as text."
        )
    positional = sum(parameter.kind is parameter.POSITIONAL_ONLY for parameter in parameters)
    keywords = names[positional:]
    allowed = bytearray()
    for values in product(*levels):
        try:
            answer = function(*values[:positional], **dict(zip(keywords, values[positional:], strict=True)))
            allowed.append(bool(answer))
        except Exception as error:
            arguments = ", ".join(f"{name}={brief(value)}" for name, value in zip(names, values, strict=True))
            raise ModelError(f"{text} raised {error!r} for {arguments}") from error
    axes = list(zip(positions, map(len, levels), strict=True))
    return Constraint(("table", axes, bytes(allowed)), text)


def _factor_parameters(
    function: Callable[..., object], place: str, factors: Factors
) -> list[inspect.Parameter]:
    """A parameter with a default that names no factor keeps it, as in ``lambda size, n=n: ...``."""
    advice = f"{place} must name the factors that it uses as its arguments, as in lambda os, browser: ..."
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise TypeError(f"{place} must return True or False, but it is a generator or async function")
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise TypeError(advice) from None
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    bound = function.keywords if isinstance(function, partial) else {}
    chosen = [p for p in named if p.default is p.empty or (p.name in factors.by_name and p.name not in bound)]
    if not chosen:
        raise TypeError(advice)
    return chosen


def _describe(function: Callable[..., object], names: Sequence[str]) -> str:
    call = f"{getattr(function, '__name__', type(function).__name__)}({', '.join(names)})"
    code = getattr(function, "__code__", None)
    return call if code is None else f"{call} at {os.path.basename(code.co_filename)}:{code.co_firstlineno}"
