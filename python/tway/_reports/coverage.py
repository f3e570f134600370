"""How much of a model some rows cover."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base.checks import choice, flag, integer
from tway._base.display import counted, one_short_line, percent, tuple_noun
from tway._base.errors import listing, needs_extra
from tway._engine.counted import MAX_MERGED_FREQUENCIES, Counted, Packed, Scope
from tway._engine.problem import BLANK, Indices, Rows, checked_factors, factor_index
from tway._engine.search import Search
from tway._factors.factors import Factors
from tway._reports import notebook
from tway._tables.frames import to_frame
from tway._tables.plot_column import unused_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords

Tuples = TypeVar("Tuples")

# A summary measures the sets of factors only where that takes about a second.
QUICK_TUPLES = 200_000_000


class FactorSet(NamedTuple):
    """Factors by name, or by index in the array layer, with the measures of their tuples."""

    factors: tuple[Any, ...]
    covered: int
    total: int
    fraction: float
    diversity: float


class Coverage(Generic[Tuples]):
    """The result of `tway.coverage`, `Model.coverage` and `Design.coverage`.

    The sum of two reports is the report of the first one's rows followed by the second one's.

    Attributes:
        strength: The number of factors in a tuple. Groups may ask for more.
        covered: The feasible tuples that some valid row holds.
        total: All feasible tuples, or those of the valid rows of `against`.
        row_count: The rows that were measured, valid or not.
        invalid_rows: The indices of the rows that break a constraint. They count for nothing.
    """

    __module__ = "tway"

    def __init__(self, rows: Counted, factors: Factors | None) -> None:
        self._counted, self._factors = rows, factors
        self.strength = rows.scope.strength
        self.covered, self.total = int(rows.gains.sum()), rows.total
        self.row_count = rows.row_count
        self.invalid_rows: Indices = rows.invalid

    @classmethod
    def _of(cls, scope: Scope, rows: NDArray[np.integer], factors: Factors) -> Coverage[Tuples]:
        return cls(Counted.of(scope, Packed.of(rows, scope.problem.counts)), factors)

    @property
    def fraction(self) -> float:
        """`covered` out of `total`, or 1 where no tuple is feasible."""
        return self.covered / self.total if self.total else 1.0

    @cached_property
    def curve(self) -> NDArray[np.float64]:
        """The fraction covered after each row."""
        gains = np.zeros(self.row_count)
        gains[self._counted.places] = self._counted.gains
        return np.cumsum(gains) / self.total if self.total else np.ones_like(gains)

    @cached_property
    def _sets(self) -> tuple[NDArray[np.int32], Indices, Indices]:
        factors, counts = self._counted.firsts.sets(self._counted.scope.core)
        return factors, counts[:, 0], counts[:, 1]

    @property
    def mean_fraction(self) -> float:
        """The mean fraction of the sets of factors, in which a small set weighs as much as a large one."""
        _, covered, total = self._sets
        return float(np.mean(covered / total)) if len(total) else 1.0

    @property
    def complete_fraction(self) -> float:
        """The share of the sets of factors that lack no tuple."""
        _, covered, total = self._sets
        return float(np.mean(covered == total)) if len(total) else 1.0

    @property
    def diversity(self) -> float:
        """The share of the valid rows that bring a set of factors a new tuple, as a mean over the sets."""
        return self._per_row(self.covered) / max(len(self._sets[0]), 1)

    def _per_row(self, tuples: int) -> float:
        return tuples / max(self.row_count - len(self.invalid_rows), 1)

    def least_covered(self, limit: int | None = 10) -> list[FactorSet]:
        """The sets of factors with the lowest fractions, lowest first. ``limit=None`` gives all sets."""
        _, covered, total = self._sets
        order = np.argsort(covered / total, kind="stable")[: _limit(limit)]
        names = self._names
        return [
            FactorSet(tuple(names[at] for at in own if at != BLANK), some, of, some / of, self._per_row(some))
            for own, some, of in zip(*(each[order].tolist() for each in self._sets), strict=True)
        ]

    @property
    def _names(self) -> list[Any]:
        return list(self._factors.by_name if self._factors else range(self._width))

    @property
    def _width(self) -> int:
        return len(self._counted.scope.problem.counts)

    def missing(self, limit: int | None = None) -> Tuples:
        """List the feasible tuples that no row holds, one to a row. Only the first `limit` are looked for.

        The array layer gives an array with -1 for the other factors; a `Model` gives a data frame.
        """
        tuples = self._missing(limit)
        return cast(Tuples, to_frame(self._factors, tuples) if self._factors else tuples)

    def _missing(self, limit: int | None) -> Rows:
        return self._counted.firsts.missing(self._counted.scope.core, _limit(limit))

    def frequencies(self, factors: Iterable[Any] | None = None) -> Tuples:
        """List the tuples as `missing` does, the rarest first, with a last column that counts their rows.

        Args:
            factors: List only the tuples within these factors, and only their columns.
        """
        rows, everything = self._counted, list(range(self._width))
        wanted = everything if factors is None else self._positions(factors)
        if rows.dropped is None:
            raise ValueError(
                f"a merged or pickled report keeps the frequencies of up to {MAX_MERGED_FREQUENCIES:,} "
                f"tuples, and this one has {self.total:,}. Add up the frequencies of the chunks instead."
            )
        listed = wanted if rows.is_whole else everything
        members, levels, counts = rows.kept.core.frequencies(rows.scope.core, listed)
        counts += rows.dropped
        # Padding and the factors that are not wanted land in one more column.
        columns = np.full(self._width + 1, len(wanted))
        columns[wanted] = range(len(wanted))
        within = np.flatnonzero(np.isin(members, [*wanted, BLANK]).all(axis=1))
        if len(within) * len(wanted) > _core.MAX_LISTED_CELLS:
            raise ValueError(f"{len(within):,} tuples are too many to list. Name fewer factors.")
        order = within[np.argsort(counts[within], kind="stable")]
        table = np.full((len(order), len(wanted) + 1), BLANK, dtype=np.int64)
        np.put_along_axis(table, columns[members[order]], levels[order], axis=1)
        table[:, -1] = counts[order]
        if not self._factors:
            return cast(Tuples, table)
        frame = to_frame(Factors(self._factors[at] for at in wanted), table[:, :-1])
        frame[unused_heading("count", self._factors)] = table[:, -1]
        return cast(Tuples, frame)

    def _positions(self, factors: object) -> list[int]:
        index = partial(factor_index, width=self._width)
        positions = checked_factors(factors, "factors", self._factors.position if self._factors else index)
        if len(positions) < self.strength:
            raise ValueError(
                f"a {tuple_noun(self.strength)} needs {counted(self.strength, 'factor')}, but factors names "
                f"{len(positions)}. Name more, or measure at a lower strength."
            )
        return positions

    @overload
    def smallest_subset(
        self, *, return_bound: Literal[False] = ..., **search: Unpack[SearchKeywords]
    ) -> Indices: ...
    @overload
    def smallest_subset(
        self, *, return_bound: Literal[True], **search: Unpack[SearchKeywords]
    ) -> tuple[Indices, int]: ...
    def smallest_subset(
        self, *, return_bound: bool = False, **search: Unpack[SearchKeywords]
    ) -> Indices | tuple[Indices, int]:
        """Find few of the rows that hold every covered tuple, and give their positions in rising order.

        Args:
            return_bound: Also return a number of rows that no such subset is under.
            **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
        """
        rows, settings = self._counted, Search.checked(search)
        wants_bound = flag(return_bound, "return_bound")
        with settings.watched() as keywords:
            chosen, bound = rows.kept.core.smallest_subset(rows.scope.core, keywords)
        if not wants_bound:
            return rows.places[chosen]
        # The core's bound is among the kept rows. That of the fullest set of factors holds among any.
        bound = bound if rows.is_whole else 0
        if bound < len(chosen):
            with suppress(ValueError):
                bound = max(bound, int(self._sets[1].max()))
        return rows.places[chosen], bound

    def __add__(self, other: Coverage[Tuples]) -> Coverage[Tuples]:
        if not isinstance(other, Coverage):
            return NotImplemented
        ours, theirs = self._identity(), other._identity()
        if differing := [name for name in ours if ours[name] != theirs[name]]:
            raise ValueError(
                f"only reports of one model, strength and against can be added, but these differ in their "
                f"{differing[0]}. Build the model once, and measure every chunk with it."
            )
        return Coverage(self._counted.followed_by(other._counted), self._factors)

    def __radd__(self, other: Literal[0]) -> Coverage[Tuples]:
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def _identity(self) -> dict[str, object]:
        levels = self._factors and [(factor.name, factor.labels) for factor in self._factors]
        return {"factors or levels": levels, **self._counted.scope.identity()}

    def summary(self) -> str:
        """A few lines with the main measures, the least-covered sets, and how to fill the gaps."""
        lines = [self._headline, *(f"{name}: {value}" for name, value in self._facts())]
        return "\n".join([*lines, *filter(None, [self._advice])])

    @property
    def _noun(self) -> str:
        return "tuple" if self._counted.scope.groups else tuple_noun(self.strength)

    @property
    def _share(self) -> str:
        where = " in against" if self._counted.scope.against else ""
        return f"{self.covered:,} of {counted(self.total, self._noun)}{where} ({percent(self.fraction)})"

    @property
    def _headline(self) -> str:
        return f"{counted(self.row_count, 'row')} cover{'s' * (self.row_count == 1)} {self._share}"

    @property
    def _is_quick(self) -> bool:
        return self.total <= QUICK_TUPLES

    def _facts_of_sets(self) -> list[tuple[str, str]]:
        facts = []
        with suppress(ValueError):
            if self._is_quick:
                _, covered, total = self._sets
                facts += [
                    ("complete sets of factors", f"{np.count_nonzero(covered == total):,} of {len(total):,}"),
                    ("mean over the sets", percent(self.mean_fraction)),
                    ("diversity", percent(self.diversity)),
                ]
                worst = [each for each in self.least_covered(3) if each.covered < each.total]
                texts = [f"{_crossed(w.factors)} ({w.covered:,} of {w.total:,})" for w in worst]
                facts += [("least covered", ", ".join(texts))] if worst else []
        return facts

    def _facts(self) -> list[tuple[str, str]]:
        facts = self._facts_of_sets()
        if count := len(self.invalid_rows):
            shown = listing(list(map(str, self.invalid_rows[:10].tolist())))
            facts.append(("invalid rows", shown + (f" and {count - 10:,} more" if count > 10 else "")))
        return facts

    @property
    def _advice(self) -> str:
        if self.covered == self.total:
            return ""
        listed = f"missing() lists the {counted(self.total - self.covered, 'gap')}"
        if self._counted.scope.against:
            return f"{listed}."
        rows = "valid_rows" if len(self.invalid_rows) else "rows"
        return f"{listed}; covering_array(..., include={rows}) adds the fewest rows that it can to fill them."

    def plot(self, ax: Axes | None = None, *, kind: str = "curve") -> Axes:
        """Draw the ``"curve"`` or a factor-by-factor ``"heatmap"`` on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import coverage

        draw = {"curve": coverage.curve, "heatmap": coverage.heatmap}
        return draw[choice(kind, "kind", list(draw))](self, ax)

    def _repr_html_(self) -> str:
        return notebook.coverage(self)

    def __repr__(self) -> str:
        invalid = f"; {counted(len(self.invalid_rows), 'invalid row')}" if len(self.invalid_rows) else ""
        return f"<Coverage: {self._share}{invalid}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"rows": self._counted.compact(), "factors": self._factors}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Coverage.__init__(self, state["rows"], state["factors"])


def _crossed(names: Iterable[object]) -> str:
    return " x ".join(one_short_line(str(name)) for name in names)


def _limit(limit: object) -> int | None:
    return None if limit is None else integer(limit, "limit")
