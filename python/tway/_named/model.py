"""Factors with names, levels that are any objects, and constraints."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tway._base import pickles
from tway._base.checks import amount
from tway._base.display import combinations, counted
from tway._base.errors import ModelError, listing, needs_extra
from tway._base.files import FilePath
from tway._engine.counted import Packed, Scope
from tway._engine.orthogonality import Orthogonality
from tway._engine.plots import Plan, Plots
from tway._engine.problem import Constraint, Groups, Problem, Rows, checked_groups, checked_hard
from tway._engine.search import on_time
from tway._factors.constraints import from_conditions, from_forbid, from_rules
from tway._factors.factors import Factor, Factors
from tway._named.demands import Demands
from tway._named.design import Design
from tway._named.model_files import read_model
from tway._reports import notebook
from tway._reports.coverage import Coverage
from tway._tables.frames import columns_of
from tway._tables.read import Table, read_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from narwhals.stable.v2.typing import IntoFrame
    from typing_extensions import Unpack

    from tway._engine.search import SearchKeywords
    from tway._reports.comparison import Comparison


class Model:
    """What can vary in a test, and which combinations cannot occur.

    Args:
        factors: Each name with its levels, which may be any objects.
        forbid: ``{name: level}`` combinations that no row may hold. A list means any of those levels.
        constraints: Rules that every row obeys: functions whose argument names pick the factors,
            or text in PICT's constraint language.
        negative: ``{name: levels}`` for error cases. A row holds at most one such level, and then covers
            only the tuples through it.
        only_if: ``{name: condition}``, where the condition is a function, text or a combination.
            Where it fails, the factor is `tway.ABSENT`, which no tuple holds.

    Raises:
        ModelError: A name or level is unknown, a function raises, or no row obeys all constraints.
    """

    # Pickles name the class by its public path, which never moves.
    __module__ = "tway"

    def __init__(
        self,
        factors: Mapping[str, Iterable[Any]],
        *,
        forbid: Iterable[Mapping[str, Any]] = (),
        constraints: str | Iterable[str | Callable[..., object]] = (),
        negative: Mapping[str, Any] | None = None,
        only_if: Mapping[str, str | Callable[..., object] | Mapping[str, Any]] | None = None,
    ) -> None:
        checked = Factors.checked(factors).with_roles(negative, only_if)
        rules = [*from_forbid(forbid, checked), *from_rules(constraints, checked)]
        self._build(checked, [*rules, *from_conditions(only_if, checked)], Demands())
        self._problem.warn_of_impossible_levels()

    @classmethod
    def read(cls, path: FilePath) -> Model:
        """Read a PICT, ACTS, CASA or DIMACS file, or a table with a column of levels for each factor."""
        model = cls._of(*read_model(Path(path)))
        model._problem.warn_of_impossible_levels()
        return model

    @classmethod
    def from_frame(
        cls,
        frame: IntoFrame,
        *others: IntoFrame,
        bins: int | Mapping[str, int | Iterable[float]] | None = None,
    ) -> Model:
        """Make a factor of each column of a data frame, with its distinct values as levels. Nulls are none.

        Args:
            frame: From pandas, Polars, PyArrow or any other library that narwhals knows.
            *others: Further frames whose values are levels too, such as a test set.
            bins: Cut numbers into ranges: for each named column, a count of bins of equal width, or their
                edges. A single count is for every numeric column that has more distinct values than that.
        """
        from tway._tables.datasets import levels_by_column

        return cls(levels_by_column([frame, *others], bins))

    @classmethod
    def _of(cls, factors: Factors, constraints: Sequence[Constraint], demands: Demands) -> Model:
        model = cls.__new__(cls)
        model._build(factors, constraints, demands)
        return model

    def _build(self, factors: Factors, constraints: Sequence[Constraint], demands: Demands) -> None:
        self._factors, self._demands = factors, demands
        counts = [len(factor.levels) for factor in factors]
        negative = [(at, level) for at, factor in enumerate(factors) for level in factor.negative]
        absent = [(at, counts[at] - 1) for at, factor in enumerate(factors) if factor.can_be_absent]
        self._problem = Problem(counts, constraints, factors.name_level, negative, absent)

    @property
    def strength(self) -> int:
        """The strength that the model's file states; otherwise 2, or 1 for a single factor."""
        return self._demands.default_strength(len(self._factors))

    @property
    def factors(self) -> dict[str, list[Any]]:
        """Each name with its levels. It is a copy: change it and build another `Model` to extend this one."""
        return {f.name: list(f.levels[:-1] if f.can_be_absent else f.levels) for f in self._factors}

    def covering_array(
        self,
        strength: int = 2,
        *,
        include: Table | Design | None = None,
        groups: Iterable[tuple[Iterable[str], int]] = (),
        max_rows: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Design:
        """Find few rows that hold every feasible combination of the levels of any `strength` factors.

        Args:
            strength: From 1 to the number of factors.
            include: Rows that come first, in order: dicts, a `Design`, a data frame or a file.
                The search fills in the factors that they leave out. By default, an ACTS file's test set.
            groups: ``(factor names, strength)`` pairs, for a higher strength inside those factors.
            max_rows: Stop at this many rows, with the best coverage found.
            **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
        """
        strength = self._problem.checked_strength(strength)
        with on_time(search) as left:
            required, included = self._required(strength, groups), self._included(include)
            rows, quality = self._demands.cover(self._problem, strength, required, included, max_rows, left())
        return Design(self, rows, *required, quality, asked=strength)

    def split_plot(
        self,
        hard: Iterable[str],
        strength: int = 2,
        *,
        include: Table | Design | None = None,
        groups: Iterable[tuple[Iterable[str], int]] = (),
        method: str = "direct",
        reset_cost: float | None = None,
        rows_per_plot: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Design:
        """Find a covering array in which the `hard` factors are seldom reset.

        Args:
            hard: The factors that are slow to change. Each whole plot holds them at one level each.
            strength: From 1 to the number of factors.
            include: Rows that must appear, each somewhere in a whole plot.
            groups: ``(factor names, strength)`` pairs, for a higher strength inside those factors.
            method: ``"direct"`` seeks the fewest whole plots, then the fewest rows. With
                ``"pseudo_factor"``, every whole plot meets every feasible level of the other factors.
            reset_cost: The cost of setting the hard factors, in rows. The direct method then seeks the
                least total cost.
            rows_per_plot: Give every whole plot this many rows. Spare rows cover the next strength.
            **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
        """
        plan = Plan.checked(checked_hard(hard, self._factors.position), method, reset_cost, rows_per_plot)
        strength = self._problem.checked_strength(strength)
        required = self._required(strength, groups)
        with on_time(search) as left:
            rows, quality, plots = self._problem.split(*required, self._included(include), plan, left())
        rows = self._demands.open_results(self._problem, rows)
        return Design(self, rows, *required, quality, plots=plots, asked=strength)

    def compare(
        self,
        hard: Iterable[str],
        strength: int = 2,
        *,
        reset_cost: float,
        row_time: float = 1.0,
        rows_per_plot: int | None = None,
        **search: Unpack[SearchKeywords],
    ) -> Comparison:
        """Build a plain covering array and both kinds of split plot, and compare their time and coverage.

        Args:
            hard: The factors that are slow to change.
            strength: From 1 to the number of factors. Coverage is also counted at the next two.
            reset_cost: The cost of setting the hard factors, in rows.
            row_time: The time of a row, in the unit that the estimates are to have.
            rows_per_plot: The size of the direct design's whole plots.
            **search: For each of the three searches.
        """
        from tway._reports.comparison import Comparison

        reset_cost, row_time = amount(reset_cost, "reset_cost"), amount(row_time, "row_time")
        positions = checked_hard(hard, self._factors.position)
        names = [self._factors[position].name for position in positions]
        direct = self.split_plot(
            names, strength, reset_cost=reset_cost, rows_per_plot=rows_per_plot, **search
        )
        pseudo_factor = self.split_plot(names, strength, method="pseudo_factor", **search)
        # Anyone who ran the plain array would first bring equal set-ups together.
        rows = self.covering_array(strength, **search).array
        rows = rows[np.lexsort(rows.T[positions[::-1]])] if positions else rows
        plain = Design(self, rows, direct.strength, [], None, plots=Plots.found(rows, positions, None))
        return Comparison(
            {"plain": plain, "pseudo_factor": pseudo_factor, "direct": direct}, reset_cost, row_time
        )

    def _required(self, strength: int, groups: object) -> tuple[int, Groups]:
        base, own = self._demands.required(strength, len(self._factors))
        return base, own + [
            group for group in checked_groups(groups, self._factors.position) if group[1] > base
        ]

    def _included(self, include: Table | Design | None) -> Rows:
        if include is None:
            return np.array(self._demands.rows, dtype=np.int64).reshape(-1, len(self._factors))
        return self._read(include, "include")[0]

    def orthogonal_array(
        self,
        strength: int = 2,
        *,
        collapse: bool = False,
        merge: bool = True,
        append: Table | Design | None = None,
    ) -> Design:
        """Build few rows in which the tuples of any `strength` factors all appear equally often.

        Args:
            strength: From 1 to the number of factors.
            collapse: Give up balance for fewer rows, cut from an array with more levels.
            merge: In a collapsed array, join the rows that agree wherever both need a level.
            append: Rows added at the end. The factors that they leave out are filled in.

        Raises:
            ModelError: The model has constraints, conditions or negative levels.
        """
        strength = self._problem.checked_strength(strength)
        if self._demands.results:
            raise ModelError(
                "an orthogonal array would have to guess the expected results. Use covering_array."
            )
        base, groups = self._required(strength, ())
        if max([base, *(order for _, order in groups)]) > strength:
            raise ModelError(
                f"the model's file asks for a strength above {strength} among some factors, but an "
                "orthogonal array has one strength for all. Raise it, or use covering_array."
            )
        appended = self._read([] if append is None else append, "append")[0]
        built = self._problem.orthogonal(strength, collapse, merge, appended)
        rows, notation, construction, is_balanced, lower_bound = built
        quality = None
        if not is_balanced:
            rows, quality = self._problem.fill(rows, strength)
        about = Orthogonality(notation, construction, is_balanced, lower_bound, len(appended), self._counts)
        return Design(self, rows, strength, [], quality, about)

    @property
    def _counts(self) -> dict[str, int]:
        return {factor.name: len(factor.levels) for factor in self._factors}

    @property
    def _present_counts(self) -> list[int]:
        return [len(factor.levels) - factor.can_be_absent for factor in self._factors]

    def design(
        self, table: Table | Design, strength: int | None = None, *, hard: Iterable[str] | None = None
    ) -> Design:
        """Take existing rows as they are. They are judged at `strength`: 2, or 1 for a single factor.

        A whole plot ends where a `hard` factor or the table's whole-plot column changes. If there is such a
        column, the hard factors are by default those that never change inside a whole plot.
        """
        if hard is None and isinstance(table, Design) and table._plots:
            hard = [name for name in table.hard if name in self._factors.by_name]
        return self._design(*self._read(table, "table"), strength, hard)

    def _design(
        self, rows: Rows, marks: Sequence[object] | None, strength: int | None, hard: Iterable[str] | None
    ) -> Design:
        strength = (
            min(2, len(self._factors)) if strength is None else self._problem.checked_strength(strength)
        )
        positions = None if hard is None else checked_hard(hard, self._factors.position)
        plots = None if positions is None and marks is None else Plots.found(rows, positions, marks)
        return Design(self, rows, strength, [], None, plots=plots)

    def coverage(
        self,
        table: Table | Design,
        strength: int = 2,
        *,
        groups: Iterable[tuple[Iterable[str], int]] = (),
        against: Table | Design | None = None,
    ) -> Coverage[pd.DataFrame]:
        """Count how many of the tuples that `covering_array` would cover some existing rows hold.

        Args:
            table: Dicts, a `Design`, a data frame or a file.
            strength: From 1 to the number of factors.
            groups: ``(factor names, strength)`` pairs, beside those of the model's file.
            against: Count only the tuples that these rows hold, such as those of a test set.
        """
        scope = self._scope(*self._required(self._problem.checked_strength(strength), groups))
        if against is not None:
            scope = scope.limited_to(Packed.of(self._levels(against, "against"), self._problem.counts))
        return Coverage._of(scope, self._levels(table, "table"), self._factors)

    def _scope(self, strength: int, groups: Groups) -> Scope:
        """An expected result is no input, so like an absent level it is in no tuple."""
        problem = self._problem
        results = {(f, level) for f in self._demands.results for level in range(problem.counts[f])}
        if results:
            unrequired = sorted({*problem.absent, *results} - set(problem.negative))
            problem = problem.varied(problem.constraints, unrequired)
        return Scope(problem, strength, groups)

    def _levels(self, table: Table | Design, argument: str) -> NDArray[np.integer]:
        """As `_read`, but quick on a long data frame."""
        may_be_frame = not isinstance(table, (Design, str, os.PathLike, list, tuple))
        if may_be_frame and (columns := columns_of(table, self._factors)):
            from tway._tables.datasets import read_columns

            return read_columns(columns, self._factors, argument)
        return self._read(table, argument)[0]

    def _read(self, table: Table | Design, argument: str) -> tuple[Rows, Sequence[object] | None]:
        """The rows, and what marks the whole plot of each."""
        if not isinstance(table, Design):
            return read_table(table, self._factors, argument)
        marks = table.whole_plot.tolist() if table._plots else None
        if table.model is self:
            return table.array, marks
        # A factor that this model has dropped is no slip.
        kept = [name for name in table.model.factors if name in self._factors.by_name]
        dicts = [{name: row[name] for name in kept if name in row} for row in table] if kept else table
        return read_table(dicts, self._factors, argument)[0], marks

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the share of each two factors' pairs that is feasible on matplotlib axes, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import coverage

        return coverage.allowed(self.design([]).coverage(), self._present_counts, ax)

    def _repr_html_(self) -> str:
        return notebook.model(self)

    def __repr__(self) -> str:
        names = listing([factor.name for factor in self._factors], most=8)
        return (
            f"<Model: {counted(len(self._factors), 'factor')} ({names}), "
            f"{combinations(self._present_counts)} combinations, "
            f"{counted(len(self._problem.constraints), 'constraint')}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": pickles.VERSION,
            "factors": {factor.name: list(factor.levels) for factor in self._factors},
            "roles": {f.name: (f.negative, f.aliases) for f in self._factors if f.negative or f.aliases},
            "demands": self._demands._asdict(),
            "constraints": [tuple(constraint) for constraint in self._problem.constraints],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        pickles.check_version(state)
        roles = state["roles"]
        factors = Factors(
            Factor(name, levels, *roles.get(name, ())) for name, levels in state["factors"].items()
        )
        constraints = [Constraint(*constraint) for constraint in state["constraints"]]
        self._build(factors, constraints, Demands(**state["demands"]))
