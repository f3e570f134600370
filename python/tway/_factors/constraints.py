"""Forbidden combinations, functions and text, turned into formulas."""

from __future__ import annotations

import inspect
import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import product
from numbers import Rational
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any

import numpy as np

from tway import _core
from tway._base.checks import ordered
from tway._base.errors import ModelError, reading_model
from tway._base.levels import ABSENT, is_string, text_of
from tway._engine.problem import Constraint, forbidden_combinations, forbidding
from tway._factors.factors import Factor, Factors

if TYPE_CHECKING:
    from tway._core import _Formula

MAX_COMBINATIONS = 1_000_000


def from_forbid(forbid: object, factors: Factors) -> Iterator[Constraint]:
    for place, combination in forbidden_combinations(forbid):
        cells, words = _cells(combination, place, factors)
        yield Constraint(forbidding(cells), words)


def _cells(
    combination: Mapping[Any, object], place: str, factors: Factors
) -> tuple[list[tuple[int, list[int]]], str]:
    """Each factor with its levels, and the words for them."""
    cells, words = [], []
    for name, value in combination.items():
        position = factors.position(name, place)
        levels = factors[position].any_of(value, place)
        cells.append((position, levels))
        words.append(f"{name}={' or '.join([factors[position].labels[level] for level in levels])}")
    return cells, f"{place}: {', '.join(words)}"


def from_conditions(only_if: object, factors: Factors) -> Iterator[Constraint]:
    """Each of these factors is absent exactly where its condition fails."""
    given = factors.keyed(only_if, "only_if")
    places = {at: f"only_if[{factors[at].name!r}]" for at in given}
    parsed = _parse({places[at]: rule for at, rule in given.items() if isinstance(rule, str)}, factors)
    for at, rule in given.items():
        if isinstance(rule, str) and parsed[places[at]]:
            parts = [constraint.formula for constraint in parsed[places[at]]]
            holds = Constraint(("all", parts), f"{places[at]}: {rule}")
        elif isinstance(rule, Mapping) and rule:
            cells, words = _cells(rule, places[at], factors)
            holds = Constraint(("not", forbidding(cells)), words)
        elif callable(rule):
            holds = _tabulate(rule, places[at], factors)
        else:
            raise TypeError(
                f"{places[at]} must be a function, a condition as text or a dict, not {brief(rule)}"
            )
        if at in named_factors(holds.formula):
            raise ModelError(f"{holds.text} depends on {factors[at].name!r} itself. Use other factors only.")
        absent: _Formula = ("is", at, [len(factors[at].levels) - 1])
        either: list[_Formula] = [holds.formula, absent]
        exactly_one: list[_Formula] = [("any", either), ("not", ("all", either))]
        yield Constraint(("all", exactly_one), holds.text)


def named_factors(formula: _Formula) -> Iterator[int]:
    if formula[0] == "is":
        yield formula[1]
    elif formula[0] == "table":
        yield from dict(formula[1])
    elif formula[0] == "not":
        yield from named_factors(formula[1])
    else:
        for part in formula[1]:
            yield from named_factors(part)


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
    scope = [(f.name, _values(f)) for f in factors]
    with reading_model():
        parsed = _core.read_constraints(list(texts.items()), scope)
    return {
        place: [Constraint(formula, f"{place}: {text}") for formula, text, _ in statements]
        for place, statements in zip(texts, parsed, strict=True)
    }


def _values(factor: Factor) -> list[tuple[str | None, bool, bool]]:
    negative = set(factor.negative)
    return [
        (None if level is ABSENT else _operand(level), is_string(level), at in negative)
        for at, level in enumerate(factor.levels)
    ]


def _operand(level: object) -> str:
    """A fraction prints as a word, but compares as a number."""
    if isinstance(level, Rational) and level.denominator != 1:
        return str(Decimal(int(level.numerator)) / int(level.denominator))
    return text_of(level)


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
    allowed, no_bools, said_false = bytearray(), [], False
    for values in product(*levels):
        try:
            answer = function(*values[:positional], **dict(zip(keywords, values[positional:], strict=True)))
            allowed.append(bool(answer))
            if answer is False:
                said_false = True
            elif answer is not True and all(answer is not v for v in values):
                no_bools.append(answer)
        except Exception as error:
            arguments = ", ".join(f"{name}={brief(value)}" for name, value in zip(names, values, strict=True))
            advice = ". Test for tway.ABSENT first." * any(value is ABSENT for value in values)
            raise ModelError(f"{text} raised {error!r} for {arguments}{advice}") from error
    _check_answers(no_bools, said_false, 0 not in allowed, text)
    axes = list(zip(positions, map(len, levels), strict=True))
    return Constraint(("table", axes, bytes(allowed)), text)


def _check_answers(no_bools: Sequence[object], said_false: bool, allows_all: bool, text: str) -> None:
    """Refuse the slips that would silently allow too much, or too little. Other values count as in `if`."""
    if no_bools and said_false and all(answer is None for answer in no_bools):
        raise ModelError(
            f"{text} returns False for some levels, and None for others. "
            "Is a return missing? Return True for what is allowed."
        )
    if no_bools and allows_all and all(map(_is_always_true, no_bools)):
        raise ModelError(
            f"{text} forbids nothing, since it returns values such as {brief(no_bools[0])}. "
            "Return True or False, and combine conditions with and, or, not, all or any."
        )


def _is_always_true(answer: object) -> bool:
    """As are conditions in a tuple, a list or a generator, and ~True and ~False."""
    if isinstance(answer, (tuple, list)):
        return all(isinstance(each, (bool, np.bool_)) for each in answer)
    return isinstance(answer, Iterator) or (type(answer) is int and answer in (-1, -2))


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
