"""The one way into the core, shared by the array layer and the named layer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base.checks import flag, integer, members, ordered
from tway._base.errors import ModelError, listing, warn
from tway._base.levels import plain
from tway._engine.plots import Plan, Plots
from tway._engine.search import Search

if TYPE_CHECKING:
    from tway._core import _Formula, _Search

Rows: TypeAlias = NDArray[np.int64]
Indices: TypeAlias = NDArray[np.int64]
Groups: TypeAlias = list[tuple[list[int], int]]

# The level index that means "no level stated".
BLANK = -1

CONSTRUCT_ONLY = {"effort": 0, "progress": False}


class Constraint(NamedTuple):
    formula: _Formula
    # How messages quote it: where it was given, and its own words.
    text: str


class Quality(NamedTuple):
    """What the core knows about some rows."""

    free: NDArray[np.bool_]
    lower_bound: int
    covered: int
    total: int
    # The bound is for designs that hold this many given rows.
    included: int


class Problem:
    """Level counts and constraints that admit a row. `name_level` words a (factor, level) for messages."""

    def __init__(
        self,
        counts: Sequence[int],
        constraints: Sequence[Constraint],
        name_level: Callable[[int, int], str],
        negative: Sequence[tuple[int, int]] = (),
        absent: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.counts = counts
        self.constraints = constraints
        self.negative, self.absent = negative, absent
        self._name_level = name_level
        try:
            self.core = _core.Model(
                counts, [constraint.formula for constraint in constraints], negative, absent
            )
        except _core.Conflict as conflict:
            raise ModelError(f"no row can obey {self._quote(conflict.args[0])}") from None

    def __reduce__(self) -> tuple[object, ...]:
        return Problem, (self.counts, self.constraints, self._name_level, self.negative, self.absent)

    @property
    def is_plain(self) -> bool:
        """Whether only the level counts matter."""
        return not (self.constraints or self.negative or self.absent)

    def varied(self, constraints: Sequence[Constraint], absent: Sequence[tuple[int, int]]) -> Problem:
        return Problem(self.counts, constraints, self._name_level, self.negative, absent)

    def warn_of_impossible_levels(self) -> None:
        if levels := self.impossible_levels():
            warn(f"the constraints allow no row with {listing(levels, most=100)}")

    def impossible_levels(self) -> list[str]:
        """A factor that is never absent has lost nothing."""
        absent = set(self.absent)
        return [self._name_level(*cell) for cell in self.core.impossible if cell not in absent]

    def are_valid(self, rows: Rows) -> NDArray[np.bool_]:
        """Whether each row agrees with some row that obeys the constraints."""
        valid = np.ones(len(rows), dtype=np.bool_)
        valid[_core.coverage(self.core, rows, 1)[2]] = False
        return valid

    def fault_of(self, row: Rows) -> str:
        """Why a row is not valid, in words that follow its place."""
        if sum(row[factor] == level for factor, level in self.negative) > 1:
            return " has more than one negative level"
        try:
            self.core.covering_array(1, [], row[np.newaxis], None, (0, 0.0, None, 1, None))
        except _core.Conflict as conflict:
            return f", with {self._name_row(row)}, breaks {self._quote(conflict.args[0])}"
        return " is not valid"

    def checked_strength(self, strength: object) -> int:
        strength, factors = integer(strength, "strength", 1), len(self.counts)
        if strength > factors:
            raise ModelError(
                f"strength={strength} needs at least {strength} factors, but the model has {factors}. "
                f"Use strength={factors} for every combination."
            )
        return strength

    def cover(
        self,
        strength: int,
        groups: Groups,
        include: Rows,
        max_rows: int | None,
        keywords: Mapping[str, object],
    ) -> tuple[Rows, Quality]:
        max_rows = None if max_rows is None else integer(max_rows, "max_rows", 1)
        with self._searching(include, keywords) as search:
            rows, *facts = self.core.covering_array(strength, groups, include, max_rows, search)
        return rows, Quality._make([*facts, len(include)])

    def split(
        self, strength: int, groups: Groups, include: Rows, plan: Plan, keywords: Mapping[str, object]
    ) -> tuple[Rows, Quality, Plots]:
        with self._searching(include, keywords) as search:
            (rows, *facts), numbers, bound = self.core.split_plot(
                strength,
                groups,
                include,
                plan.hard,
                plan.method,
                plan.reset_cost,
                plan.rows_per_plot,
                search,
            )
        return rows, Quality._make([*facts, len(include)]), Plots(plan, numbers, bound)

    def plot_bound(self, strength: int, hard: list[int]) -> int:
        """No complete design has fewer whole plots."""
        nothing = np.empty((0, len(self.counts)), dtype=np.int64)
        return self.split(strength, [], nothing, Plan(hard), CONSTRUCT_ONLY)[2].lower_bound or 1

    @contextmanager
    def _searching(self, include: Rows, keywords: Mapping[str, object]) -> Iterator[_Search]:
        """Give the last argument of the core's searches, and word their refusal of an included row."""
        search = Search.checked(keywords)
        try:
            with search.watched() as watched:
                yield watched
        except _core.Conflict as conflict:
            broken, row = conflict.args
            raise ModelError(
                f"included row {row} (counting from 0), with {self._name_row(include[row])}, "
                f"breaks {self._quote(broken)}"
            ) from None

    def orthogonal(
        self, strength: int, collapse: object, merge: object, append: Rows
    ) -> tuple[Rows, str, str, bool, int]:
        """The rows, then the array's notation and construction, whether they are balanced, and a bound."""
        if self.negative:
            raise ModelError(
                "an orthogonal array holds every tuple equally often, so it cannot keep negative levels "
                "apart. Use covering_array, which can."
            )
        if self.constraints:
            raise ModelError(
                "an orthogonal array holds every tuple equally often, so it cannot obey "
                f"{self._quote(range(len(self.constraints)))}\nUse covering_array, which can."
            )
        rows, notation, construction, is_balanced, lower_bound = _core.orthogonal_array(
            self.counts, strength, flag(collapse, "collapse"), flag(merge, "merge")
        )
        if len(append):
            rows, is_balanced = np.concatenate([rows, append]), False
        return rows, notation, construction, is_balanced, lower_bound

    def fill(self, rows: Rows, strength: int) -> tuple[Rows, Quality]:
        """Give levels to the blanks of rows that lack no tuple. The bound is for any complete design."""
        filled, quality = self.cover(strength, [], rows, None, CONSTRUCT_ONLY)
        return filled, quality._replace(lower_bound=self.core.lower_bound(strength), included=0)

    def assess(self, rows: Rows, strength: int) -> Quality:
        total, gains, _ = _core.coverage(self.core, rows, strength)
        free, lower_bound = _core.free_cells(self.core, rows, strength), self.core.lower_bound(strength)
        return Quality(free, lower_bound, sum(gains), total, 0)

    def _name_row(self, row: Rows) -> str:
        return listing([self._name_level(*cell) for cell in enumerate(row.tolist()) if cell[1] != BLANK])

    def _quote(self, indices: Sequence[int]) -> str:
        texts = listing([self.constraints[index].text for index in indices], "\n  ", most=100)
        return f"{'this constraint' if len(indices) == 1 else 'these constraints together'}:\n  {texts}"


def forbidden_combinations(forbid: object) -> Iterator[tuple[str, Mapping[Any, object]]]:
    """Each entry of a `forbid` argument, with its place for messages."""
    combinations = [forbid] if isinstance(forbid, Mapping) else ordered(forbid, "forbid", "dicts")
    for index, combination in enumerate(combinations):
        place = f"forbid[{index}]"
        if not isinstance(combination, Mapping):
            raise TypeError(f"{place} must be a dict from factors to levels, not {brief(combination)}")
        if not combination:
            raise ModelError(f"{place} is empty, which would forbid every row")
        yield place, combination


def forbidding(cells: Iterable[tuple[int, Sequence[int]]]) -> _Formula:
    """No row gives each of these factors one of its listed levels."""
    parts: list[_Formula] = [("is", factor, levels) for factor, levels in cells]
    return ("not", ("all", parts))


def factor_index(factor: object, place: str, width: int) -> int:
    """The position of a factor in the array layer, which has no names."""
    return integer(factor, f"a factor index in {place}", 0, width - 1)


def checked_groups(groups: object, position: Callable[[Any, str], int]) -> Groups:
    """`position` takes a factor as the user names it, and its place for messages."""
    checked = []
    for index, group in enumerate(ordered(groups, "groups", "(factors, strength) pairs")):
        place = f"groups[{index}]"
        if not isinstance(group, (tuple, list)) or len(group) != 2:
            raise TypeError(f"{place} must be a pair (factors, strength), not {brief(group)}")
        given, strength = group
        factors = sorted(
            position(member, place) for member in members(given, f"the factors of {place}", "factors")
        )
        if not factors or len(set(factors)) < len(factors):
            raise ValueError(f"{place} must name one or more factors, each once, not {brief(given)}")
        checked.append((factors, integer(strength, f"the strength of {place}", 1, len(factors))))
    return checked


def checked_hard(hard: object, position: Callable[[Any, str], int]) -> list[int]:
    return sorted(checked_factors(hard, "hard", position))


def checked_factors(given: object, argument: str, position: Callable[[Any, str], int]) -> list[int]:
    """In the order given, or for a set in the model's."""
    factors: dict[int, None] = {}
    for member in members(given, argument, "factors"):
        if (factor := position(member, argument)) in factors:
            raise ModelError(f"{argument} names factor {plain(member)!r} twice")
        factors[factor] = None
    return sorted(factors) if isinstance(given, (set, frozenset)) else list(factors)
