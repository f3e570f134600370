"""``tway pict``: the pict program's output and exit codes."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np

from tway import _core
from tway._base.errors import listing
from tway._base.files import read_text
from tway._cli.pict_flags import USAGE, Flags
from tway._cli.pict_seeds import read_seeds
from tway._cli.streams import emit, emit_json, tell
from tway._engine.problem import BLANK, Constraint, Problem, Rows, forbidding
from tway._factors.factors import Factor
from tway._named.model import Model
from tway._named.model_files import parts_of

GENERATION_FAILED, BAD_OPTION, BAD_MODEL, BAD_CONSTRAINTS, BAD_SEEDS = range(2, 7)
_LABELS = {GENERATION_FAILED: "Generation Error", BAD_SEEDS: "Seeding Error"}


class _Exit(Exception):
    """args: the exit code."""


@contextmanager
def _failing_with(code: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, MemoryError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)
        tell(f"{_LABELS.get(code, 'Input Error')}: {message or 'out of memory'}")
        raise _Exit(BAD_CONSTRAINTS if isinstance(error, _core.BadConstraint) else code) from None


def run(arguments: Sequence[str]) -> int:
    wants_help = not {"-h", "--help"}.isdisjoint(arguments)
    if wants_help or not arguments or not {"/?", "-?"}.isdisjoint(arguments):
        emit(f"{USAGE}\n".encode())
        return 0 if wants_help else BAD_OPTION
    try:
        _generate(Path(arguments[0]), arguments[1:])
    except _Exit as stop:
        return int(stop.args[0])
    return 0


def _generate(path: Path, arguments: Sequence[str]) -> None:
    started = time.monotonic()
    with _failing_with(BAD_OPTION):
        flags = Flags(arguments)
    model, strength = _read(path, flags)
    seeds = model._included(None)
    if flags.seeding_file is not None:
        with _failing_with(BAD_SEEDS):
            seeds = read_seeds(Path(flags.seeding_file), model, flags)
    if flags.seed is not None:
        tell(f"Used seed: {flags.seed}")
    with _failing_with(GENERATION_FAILED):
        required, search = model._required(strength, ()), {"seed": flags.seed or 0}
        rows, quality = model._demands.cover(model._problem, strength, required, seeds, None, search)
    if flags.statistics:
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        elapsed = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        facts = {"Combinations:": quality.total, "Generated tests:": len(rows), "Generation time:": elapsed}
        emit("".join(f"{label:16}{value}\n" for label, value in facts.items()).encode())
    else:
        _print_rows(model, rows, flags)


def _read(path: Path, flags: Flags) -> tuple[Model, int]:
    with _failing_with(BAD_MODEL):
        marks = flags.separator, flags.alias, flags.negative
        file = _core.read_pict((str(path), read_text(path)), *marks, flags.case_counts, lenient=True)
        for message, in_constraint in file["warnings"]:
            if not (in_constraint and flags.statistics):
                tell(f"{'Constraints' if in_constraint else 'Input'} Warning: {message}")
        factors, constraints, demands = parts_of(file, path)
        most = demands.units(len(factors))
        strength = most if flags.order == "max" else int(flags.order or min(2, most))
        if strength > most:
            raise ValueError(f"order {strength} is above the number of parameters and sub-models, {most}")
    with _failing_with(BAD_CONSTRAINTS):
        model = Model._of(factors, constraints, demands)
        if cells := model._problem.negative:
            ordinary = [forbidding([(factor, [level])]) for factor, level in cells]
            rule = Constraint(("all", ordinary), "some row has no negative value")
            Problem(model._problem.counts, [*constraints, rule], factors.name_level)
    if not flags.statistics and (levels := model._problem.impossible_levels()):
        tell(f"Constraints Warning: no row can hold {listing(levels, most=100)}")
    return model, strength


def _print_rows(model: Model, rows: Rows, flags: Flags) -> None:
    factors, is_negative = model._factors, np.zeros(len(rows), dtype=np.bool_)
    for factor, level in model._problem.negative:
        is_negative |= rows[:, factor] == level
    rows = rows[np.argsort(is_negative, kind="stable")]
    prefix = "" if flags.as_json else flags.negative
    columns = [
        _texts(factor, column, prefix) for factor, column in zip(factors, rows.T.tolist(), strict=True)
    ]
    names, lines = [factor.name for factor in factors], zip(*columns, strict=True)
    if flags.as_json:
        emit_json([[{"key": k, "value": v} for k, v in zip(names, line, strict=True)] for line in lines])
    else:
        emit("".join("\t".join(line) + "\n" for line in [names, *lines]).encode())


def _texts(factor: Factor, column: Sequence[int], prefix: str) -> list[str]:
    """Each level takes its names in turn."""
    names = {level: [text] for level, text in enumerate(factor.levels)} | {BLANK: ["?"]}
    for alias, level in factor.aliases:
        names[level].append(alias)
    for level in factor.negative:
        names[level] = [prefix + name for name in names[level]]
    turns = {level: cycle(texts) for level, texts in names.items()}
    return [next(turns[level]) for level in column]
