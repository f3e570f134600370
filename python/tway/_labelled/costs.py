"""The costs of labelled tests or symptoms, and how a choice among them is put in words."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tway._arrays.covers import Cover, checked_costs
from tway._base.checks import amount
from tway._base.display import counted, percent
from tway._base.errors import listing
from tway._tables.cells import NUMBER, loose, numbers_in
from tway._tables.labelled import Labelled, label_of, read_labelled

if TYPE_CHECKING:
    from tway._tables.read import Table

Costs: TypeAlias = "Mapping[Any, float] | Iterable[float] | float | Table"

_UNITS = ["s", "ms", "sec", "seconds", "min", "minutes"]
_AMOUNTS = ["cost", "costs", "duration", "durations", "time", "runtime"]
COST_HEADINGS = {*_UNITS[1:], *_AMOUNTS, *(f"{name} {unit}" for name in _AMOUNTS for unit in _UNITS)}


def cost_of(cell: object, place: str) -> float:
    if not isinstance(cell, str):
        return amount(cell, place)
    text = loose(cell)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(
            f"{place}: the comma in {cell!r} could mark thousands or decimals. Write it without."
        )
    numbers = [text] if NUMBER.fullmatch(text) else list(numbers_in(text))
    return amount(float(numbers[0]) if len(numbers) == 1 else cell, place)


def column_costs(table: Labelled, names: int, column: int) -> dict[str, float]:
    """By the text of each name. One that repeats may state its cost once, or the same each time."""
    costs: dict[str, float] = {}
    for row, (name, cell) in enumerate(zip(table.cells[names], table.cells[column], strict=True)):
        if label_of(cell) != "" and label_of(name) != "":
            name, cost = str(label_of(name)), cost_of(cell, table.place(row, column))
            if costs.setdefault(name, cost) != cost:
                raise ValueError(f"{table.place(row, column)}: {name!r} already costs {costs[name]:g}")
    return costs


def labelled_costs(costs: Any, labels: Sequence[object], noun: str) -> NDArray[np.float64]:
    if isinstance(costs, Real):
        return np.full(len(labels), amount(costs, "costs"))
    if isinstance(costs, (str, os.PathLike)) or hasattr(costs, "columns"):
        known = _table_costs(read_labelled(costs, "costs"), noun)
    elif hasattr(costs, "items"):
        known = {str(label_of(name)): amount(cost, f"costs[{name!r}]") for name, cost in costs.items()}
    else:
        return checked_costs(costs, len(labels))
    if absent := [repr(label) for label in labels if str(label) not in known]:
        raise ValueError(f"costs has none for {counted(len(absent), noun)}: {listing(absent, most=5)}")
    return np.array([known[str(label)] for label in labels], dtype=np.float64)


def _table_costs(table: Labelled, noun: str) -> dict[str, float]:
    columns = table.headed(COST_HEADINGS) or range(1, len(table.headings))
    if len(columns) != 1 or len(table.headings) < 2:
        raise ValueError(f"{table.source} needs a column of {noun}s, and one called cost or seconds")
    return column_costs(table, 0 if columns[0] else 1, columns[0])


class Choice:
    """What `Reduction` and `Diagnosis` share."""

    def __init__(self, labels: Sequence[Any], cover: Cover, costs: NDArray[np.float64] | None) -> None:
        self._labels, self._costs = labels, costs
        self._chosen: list[int] = cover.columns.tolist()
        self.selected: list[Any] = [labels[column] for column in self._chosen]
        self.lower_bound: float = cover.lower_bound
        self.is_minimal: bool = cover.is_minimal
        # Added in the core's order, so that a proved bound equals it exactly.
        self.cost: float = len(self._chosen) if costs is None else _total(costs[cover.columns])
        self.total_cost: float = len(labels) if costs is None else _total(costs)

    @property
    def saved(self) -> float:
        """The fraction of the total cost that is not selected."""
        return (self.total_cost - self.cost) / self.total_cost if self.total_cost else 0.0

    def _summary(self, noun: str, achievement: str, unit: str = "") -> str:
        text = f"{len(self.selected):,} of {counted(len(self._labels), noun)} {achievement}"
        # A measured time is not worth more than three digits.
        cost, total, bound = (
            f"{float(f'{each:.3g}') if unit else each:,.6g}{unit}"
            for each in (self.cost, self.total_cost, self.lower_bound)
        )
        text += "" if self._costs is None else f" at a cost of {cost} of {total}"
        proof = "minimal" if self.is_minimal else f"the lower bound is {bound}"
        return f"{text}; {percent(self.saved)} saved; {proof}"


def _total(costs: NDArray[np.float64]) -> float:
    return float(costs.cumsum()[-1]) if len(costs) else 0.0
