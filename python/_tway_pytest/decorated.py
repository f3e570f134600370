"""What `tway.parametrize` puts in its `parametrize` mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pytest
from _pytest.mark.structures import ParameterSet

from _tway_pytest import pinned
from _tway_pytest.collection import Deferred
from _tway_pytest.levels import Levels, distinct
from _tway_pytest.options import Options
from _tway_pytest.rows import complete
from _tway_pytest.sharing import share
from _tway_pytest.thinning import rotated
from tway import Design, Model, ModelError
from tway._base.display import counted
from tway._engine.problem import Rows

# The tests of each run that have claimed a suite file.
_OWNERS = pytest.StashKey[dict[Path, tuple["Request", str]]]()


class Decoration:
    """The rows that one `tway.parametrize` gives a test, in the order in which they run."""

    def __init__(self, request: Request, rows: Rows, ids: Sequence[str], plots: Sequence[int]) -> None:
        self._request, self.arguments = request, request.arguments
        order = sorted(range(len(rows)), key=plots.__getitem__)
        self._rows: list[list[int]] = rows[order].tolist()
        self.plots = [plots[at] for at in order]
        self.hard = [request.levels[factor].name for factor in request.hard]
        self.sets = [self._parameter_set(row, ids[at]) for row, at in zip(self._rows, order, strict=True)]
        # The suite file, and why it was written.
        self.written: tuple[str, str] | None = None

    def labels(self, row: int) -> list[tuple[str, str]]:
        cells = zip(self._request.levels, self._rows[row], strict=True)
        return [(factor.name, factor.labels[level]) for factor, level in cells]

    def share_hard_levels(self, metafunc: pytest.Metafunc) -> None:
        for factor in (self._request.levels[at] for at in self._request.hard):
            for at, name in enumerate(factor.arguments):
                share(metafunc, name, [each.values[at] for each in factor.sets], self._request.indirect)

    def _parameter_set(self, row: Sequence[int], id: str) -> ParameterSet:
        sets = [factor.sets[level] for factor, level in zip(self._request.levels, row, strict=True)]
        values = tuple(value for each in sets for value in each.values)
        return ParameterSet(values, [mark for each in sets for mark in each.marks], id)


@dataclass(eq=False, repr=False)
class Request(Deferred):
    """The checked arguments of `tway.parametrize`. To pytest it is the list of cases."""

    model: Model
    levels: list[Levels]
    design: Design | None
    strength: int
    hard: list[int]
    indirect: list[str]
    suite: Path | None
    seed: int
    # The plugin resolves it just before pytest reads it.
    _current: Decoration | None = None
    _known: dict[object, Decoration] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        return [name for factor in self.levels for name in factor.arguments]

    def resolve(self, options: Options, test: pytest.Item) -> Decoration:
        path = self.suite and test.path.parent / self.suite
        if (key := (options, path)) not in self._known:
            try:
                self._known[key] = self._decoration(options, path, test)
            except (ValueError, OSError) as error:
                raise pytest.fail.Exception(f"{test.nodeid}: {error}", pytrace=False) from None
        self._current = self._known[key]
        return self._current

    def _decoration(self, options: Options, path: Path | None, test: pytest.Item) -> Decoration:
        nothing = np.empty((0, len(self.levels)), np.int64)
        if options.runs_all:
            # Here an absent level counts like any other, so that every valid row is a tuple.
            every = self.model._problem.varied(self.model._problem.constraints, ())
            return self._of(complete(every, nothing, len(self.levels), [], [], 0))
        if self.design is not None:
            rows = self.design.array
            plots = self.design.whole_plot.tolist() if self.design.hard else None
            return self._of(rows, plots=plots)
        if path is not None:
            return self._pinned(path, options.update, test)
        rows = self._complete(nothing, (self.seed + options.seed) % 2**64)
        if (self.seed or options.seed) and self.model._problem.is_plain and not self._masking:
            rows = rotated(rows, self.model._problem.counts, Random(f"{self.seed} {options.seed}"))
        return self._of(rows)

    def _pinned(self, path: Path, update: bool, test: pytest.Item) -> Decoration:
        owner, name = test.config.stash.setdefault(_OWNERS, {}).setdefault(
            path.resolve(), (self, test.nodeid)
        )
        if owner._content != self._content:
            raise ModelError(
                f"{path} is also the suite file of {name}, with another model. Give each its own."
            )
        old = pinned.read(path, self.levels, self.model._problem)
        rows = self._complete(old.rows, self.seed)
        ids = self._ids(rows, old.ids)
        changes = old.changes
        if added := len(rows) - len(old.rows):
            changes = [*changes, f"coverage takes {counted(added, 'more row')}"]
        if changes and not update:
            raise ModelError(
                f"the suite file {path} is out of date: {'; '.join(changes)}. "
                "Run pytest with --tway-update, and commit the file."
            )
        decoration = self._of(rows, ids)
        if changes:
            pinned.write(path, self.levels, rows, ids)
            decoration.written = str(path), f"kept {counted(len(old.rows), 'row')} and added {added:,}"
        return decoration

    @property
    def _content(self) -> object:
        formulas = [constraint.formula for constraint in self.model._problem.constraints]
        return (
            [(f.name, f.labels) for f in self.levels],
            self.strength,
            self._masking,
            repr((formulas, self.model._problem.negative)),
        )

    @property
    def _masking(self) -> list[tuple[int, int]]:
        return [(at, level) for at, factor in enumerate(self.levels) for level in factor.masking]

    def _complete(self, rows: Rows, seed: int) -> Rows:
        return complete(self.model._problem, rows, self.strength, self.hard, self._masking, seed)

    def _ids(self, rows: Rows, known: Sequence[str] = ()) -> list[str]:
        made = ("-".join(f.ids[at] for f, at in zip(self.levels, row, strict=True)) for row in rows.tolist())
        return distinct((at < len(known) and known[at]) or text for at, text in enumerate(made))

    def _of(self, rows: Rows, ids: Sequence[str] = (), plots: Sequence[int] | None = None) -> Decoration:
        if plots is None:
            numbers: dict[bytes, int] = {}
            plots = [numbers.setdefault(levels.tobytes(), len(numbers)) for levels in rows[:, self.hard]]
        return Decoration(self, rows, ids or self._ids(rows), plots)

    @property
    def _sets(self) -> list[ParameterSet]:
        if self._current is None:
            pytest.fail("tway.parametrize needs its pytest plugin. Pass -p _tway_pytest.", pytrace=False)
        return self._current.sets

    def __len__(self) -> int:
        return len(self._sets)

    def __iter__(self) -> Iterator[ParameterSet]:
        return iter(self._sets)

    def __contains__(self, value: Any) -> bool:
        return value in self._sets
