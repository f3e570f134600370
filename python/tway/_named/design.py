"""Rows, with the model that names them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from tway import _core
from tway._base import display, pickles
from tway._base.errors import needs_extra
from tway._base.files import FilePath
from tway._engine.orthogonality import Balance, Orthogonality, measure_balance
from tway._engine.plots import Plots
from tway._engine.problem import BLANK, Groups, Quality, Rows
from tway._factors.factors import Factors
from tway._named.ordering import reorder
from tway._reports import notebook
from tway._reports.coverage import Coverage
from tway._tables.frames import to_frame
from tway._tables.grid import preview
from tway._tables.plot_column import with_plot_column
from tway._tables.write import write_rows

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd
    from matplotlib.axes import Axes

    from tway._named.model import Model
    from tway._reports.causes import Causes
    from tway._reports.suspects import Suspects
    from tway._running.results import Results

# From this many rows, the summary of an orthogonal array names the smaller choices.
LARGE = 100


class Design:
    """A sequence of rows, each a dict from factor names to levels.

    `Model.covering_array`, `Model.split_plot`, `Model.orthogonal_array` and `Model.design` make one. A cell
    that existing rows left open is -1 in `array` and absent from its dict.
    """

    # Pickles name the class by its public path, which never moves.
    __module__ = "tway"
    # Where the command read each row, for reports to name instead of its index.
    _file_rows: Sequence[int] = ()

    def __init__(
        self,
        model: Model,
        rows: Rows,
        strength: int,
        groups: Groups,
        quality: Quality | None,
        orthogonal: Orthogonality | None = None,
        plots: Plots | None = None,
        asked: int = 0,
    ) -> None:
        """`strength` is among all factors. Results and sub-models keep it under the one that was `asked`."""
        self._model = model
        self._rows = rows
        self._strength, self._asked = strength, asked
        self._groups = groups
        self._known_quality = quality
        self._orthogonal = orthogonal
        self._plots = plots

    @property
    def model(self) -> Model:
        """The model that names the rows."""
        return self._model

    @property
    def array(self) -> Rows:
        """Level indices, with a row for each test and a column for each factor. It is read-only."""
        return _read_only(self._rows)

    @property
    def strength(self) -> int:
        """The strength that the rows were made for, or are judged at."""
        return max(self._strength, self._asked)

    @property
    def orthogonal(self) -> Orthogonality | None:
        """The orthogonal array that the rows come from, if `Model.orthogonal_array` made them."""
        return self._orthogonal

    @property
    def _balanced(self) -> Orthogonality | None:
        return self._orthogonal if self._orthogonal and self._orthogonal.is_balanced else None

    @property
    def hard(self) -> list[str]:
        """The factors that keep one level throughout each whole plot."""
        return [self._model._factors[factor].name for factor in self._plots.plan.hard] if self._plots else []

    @property
    def whole_plot(self) -> NDArray[np.int64]:
        """Each row's whole plot, from 0. With no hard factors, nothing is reset, so all are in the first."""
        return _read_only(self._plots.numbers if self._plots else np.zeros(len(self), dtype=np.int64))

    @property
    def resets(self) -> int:
        """The number of whole plots: how often the hard factors are set, the first time included."""
        return int(self.whole_plot.max(initial=-1)) + 1

    @property
    def resets_lower_bound(self) -> int:
        """No complete design has fewer whole plots, among those that `lower_bound` compares with."""
        if self._plots and self._plots.lower_bound is None:
            bound = self._model._problem.plot_bound(self._strength, self._plots.plan.hard)
            self._plots = replace(self._plots, lower_bound=bound)
        return (self._plots and self._plots.lower_bound) or 1

    @property
    def lower_bound(self) -> int:
        """No complete design has fewer rows, among those that hold any included rows.

        For an orthogonal array that is still balanced, it is among the balanced designs. With
        `rows_per_plot`, it is among those with whole plots of that size.
        """
        return (self._balanced or self._quality).lower_bound

    @property
    def is_minimal(self) -> bool:
        """Whether the design is complete, and proved to have the fewest rows and whole plots possible."""
        is_complete = self._balanced is not None or self._quality.covered == self._quality.total
        is_smallest = len(self) == self.lower_bound and self.resets == self.resets_lower_bound
        return is_complete and is_smallest and not self._lacking_levels

    @property
    def _lacking_levels(self) -> int | None:
        """Beside absent factors a level may be in no tuple, so it is required alone. None elsewhere."""
        if not self._model._problem.absent or self._strength == 1:
            return None
        levels = self.coverage(1)
        return levels.total - levels.covered

    @property
    def free(self) -> NDArray[np.bool_]:
        """A mask of the cells that can all change at once with no tuple lost, if the rows stay valid."""
        return _read_only(self._quality.free)

    @property
    def _quality(self) -> Quality:
        if self._known_quality is None:
            self._known_quality = self._model._problem.assess(self._rows, self._strength)
        return self._known_quality

    def coverage(self, strength: int | None = None) -> Coverage[pd.DataFrame]:
        """Count the feasible tuples that the rows hold, by default those that the design was made for."""
        model = self._model
        if strength is None:
            scope = model._scope(self._strength, self._groups)
        else:
            scope = model._scope(model._problem.checked_strength(strength), [])
        return Coverage._of(scope, self._rows, model._factors)

    def suspects(self, failed: Iterable[object], *, max_strength: int = 3) -> Suspects:
        """Rank the combinations of up to `max_strength` levels that are in a failing row and no passing one.

        `failed` has True or False for each row, or None or NaN for one that was not run.
        """
        from tway._reports.suspects import Suspects

        return Suspects(self, failed, max_strength)

    def follow_up(self, failed: Iterable[object], *, max_rows: int = 10) -> Design:
        """Propose up to `max_rows` further rows that tell the suspects apart, or none if all is settled.

        `failed` is as for `suspects`. To go on, add the rows to this design, and ask with all outcomes.
        """
        from tway._running.follow_up import follow_up

        return follow_up(self, failed, max_rows)

    def causes(self, failed: Iterable[object]) -> Causes:
        """What these outcomes say about the smallest failing combinations, with no further row run."""
        from tway._running.follow_up import causes

        return causes(self, failed)

    def find_causes(
        self,
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None = None,
        *,
        max_rows: int | None = None,
        progress: bool | None = None,
    ) -> Causes:
        """Run the design as `run` does, then more rows until the smallest failing combinations are settled.

        `max_rows` limits the further rows: by default to 200, and twice the design's rows and factors.
        """
        return self._find_causes(None, test, setup, max_rows, progress)

    def _find_causes(
        self,
        results: Results | None,
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None,
        max_rows: int | None,
        progress: bool | None,
    ) -> Causes:
        from tway._running.follow_up import find_causes

        return find_causes(self, results, test, setup, max_rows, progress)

    def balance(self) -> Balance[str]:
        """Find the strength at which the rows are balanced, and factors that keep it from being higher."""
        return measure_balance(self._rows, self._model._counts)

    def ordered(self, change_costs: Mapping[str, float] | Iterable[float], *, seed: int = 0) -> Design:
        """Order the rows, and choose their free cells, for a low total cost of changes from row to row.

        Args:
            change_costs: What it costs to change each factor. One that a dict leaves out costs nothing,
                even if it is hard.
            seed: Another seed may give another order.
        """
        rows, quality, plots = reorder(self, change_costs, seed)
        return Design(
            self._model, rows, self._strength, self._groups, quality, self._orthogonal, plots, self._asked
        )

    def run(
        self,
        test: Callable[..., object],
        setup: Callable[[dict[str, Any]], object] | None = None,
        executor: Executor | None = None,
        *,
        progress: bool | None = None,
    ) -> Results:
        """Run a test on every row. After Ctrl-C, it returns the results so far.

        Args:
            test: Called as ``test(row)``, or with a `setup` as ``test(row, context)``. It fails by raising
                or by returning False.
            setup: Called with the levels of the hard factors, once for each whole plot, to give the context.
                If it gives a context manager, that is entered, and left after the last row of the plot.
            executor: Runs each whole plot as one task. It is left open.
            progress: Whether to show a bar. By default there is one in a terminal or notebook.
        """
        from tway._running.runner import run  # concurrent.futures is slow to import.

        return run(self, test, setup, executor, progress)

    def summary(self) -> str:
        """One line, such as "12 rows instead of 108 cover 63 of 63 pairs; minimal"."""
        if self._orthogonal is None:
            return self._summary_of_coverage()
        if self._orthogonal.is_balanced:
            return self._summary_of_balanced(self._orthogonal.notation)
        appended = self._orthogonal.appended
        change = f" and {display.counted(appended, 'appended row')}" if appended else ""
        return f"{self._summary_of_coverage()}; from {self._orthogonal.notation}{change}, no longer balanced"

    def _summary_of_coverage(self) -> str:
        _, lower_bound, covered, total, included = self._quality
        noun = "tuple" if self._groups else display.tuple_noun(self._strength)
        size, least = display.counted(len(self), "row"), f"{lower_bound:,}"
        if self._plots:
            each = f" of {self._plots.plan.rows_per_plot:,}" if self._plots.plan.rows_per_plot else ""
            size += f" in {display.counted(self.resets, 'whole plot')}{each}"
            least = f"{display.counted(lower_bound, 'row')} and "
            least += display.counted(self.resets_lower_bound, "whole plot") + each
        verdict = "minimal" if self.is_minimal else f"a complete design needs at least {least}"
        verdict += f" with the {display.counted(included, 'included row')}" if included else ""
        held, ending = f"{covered:,} of {display.counted(total, noun)}", "s" * (len(self) == 1)
        if (lacking := self._lacking_levels) is not None:
            held += (
                f" but lack{ending} {display.counted(lacking, 'level')}" if lacking else " and every level"
            )
        return (
            f"{size} instead of {display.combinations(self._model._present_counts)} "
            f"cover{ending} {held}; {verdict}"
        )

    def _summary_of_balanced(self, notation: str) -> str:
        counts, noun = self._model._problem.counts, display.tuple_noun(self._strength)
        verdict = "minimal" if self.is_minimal else f"balance needs at least {self.lower_bound:,}"
        text = (
            f"{notation}: {display.counted(len(self), 'row')} instead of {display.combinations(counts)}, "
            f"with balanced {noun}s; {verdict}"
        )
        if len(self) >= max(LARGE, 2 * math.prod(sorted(counts)[-self._strength :])):
            # Advice that is itself too large to work out is left out.
            with suppress(ValueError):
                collapsed = _core.orthogonal_array(counts, self._strength, True, True)[0]
                covering = self._model.covering_array(self._strength, effort=0, progress=False)
                text += (
                    f". Without balance, collapse=True needs {len(collapsed):,} rows, "
                    f"and a covering array at most {min(len(covering), len(collapsed)):,}"
                )
        return text

    def to_frame(self) -> pd.DataFrame:
        """A pandas data frame whose dtypes keep every level as it is. Whole plots get a column."""
        return to_frame(*self._table)

    def write(self, path: FilePath) -> None:
        """Save the rows as tsv, csv, json, md or xlsx, by extension. `Model.design` reads them back."""
        write_rows(Path(path), *self._table, self.whole_plot)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the rows and their whole plots on matplotlib axes, new ones by default, and return them."""
        with needs_extra("plot", "Plotting"):
            from tway._pictures import design

        return design.design(self, ax)

    @property
    def _dimmed(self) -> NDArray[np.bool_]:
        """The free cells, of which a balanced array has none to spare."""
        return np.zeros(self._rows.shape, dtype=np.bool_) if self._balanced else self.free

    @property
    def _table(self) -> tuple[Factors, Rows]:
        """The columns that are shown and written."""
        factors, rows = self._model._factors, self._rows
        return with_plot_column(factors, rows, self._plots.numbers) if self._plots else (factors, rows)

    def __add__(self, other: Design) -> Design:
        """These rows and then the other's, with the model, strength and hard factors of this design."""
        if not isinstance(other, Design):
            return NotImplemented
        other = self._model.design(other)
        marks = [*self.whole_plot.tolist(), *(other.whole_plot + self.resets).tolist()]
        return self._with_rows(np.concatenate([self._rows, other._rows]), marks)

    def _with_rows(self, rows: Rows, marks: Sequence[object] | None = None) -> Design:
        """Other rows of this model, strength and hard factors. A new mark starts a new whole plot."""
        plots = self._plots and Plots.found(rows, self._plots.plan.hard, marks)
        return Design(self._model, rows, self.strength, [], None, plots=plots)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        if isinstance(index, slice):
            return [self._named(row) for row in self._rows[index].tolist()]
        if not isinstance(index, (int, np.integer)):
            raise TypeError(f"a design is indexed by row number, not {index!r}. For columns, use to_frame().")
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no row {index} in a design of {display.counted(len(self), 'row')}")
        return self._named(self._rows[int(index)].tolist())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self._named(row.tolist()) for row in self._rows)

    def _named(self, row: Sequence[int]) -> dict[str, Any]:
        cells = zip(self._model._factors, row, strict=True)
        return {factor.name: factor.levels[level] for factor, level in cells if level != BLANK}

    def __repr__(self) -> str:
        return f"{display.as_text(preview(*self._table))}\n{self.summary()}"

    def _repr_html_(self) -> str:
        return notebook.design(self)

    def __getstate__(self) -> dict[str, Any]:
        quality = self._known_quality
        return {
            "version": pickles.VERSION,
            "model": self._model,
            "shape": self._rows.shape,
            "rows": self._rows.astype("<i4").tobytes(),
            "strength": self._strength,
            "asked": self._asked,
            "groups": self._groups,
            "orthogonal": None if self._orthogonal is None else asdict(self._orthogonal),
            "plots": None if self._plots is None else self._plots.to_state(),
            "quality": None if quality is None else {**quality._asdict(), "free": quality.free.tobytes()},
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        pickles.check_version(state)
        rows = np.frombuffer(state["rows"], "<i4").astype(np.int64).reshape(state["shape"])
        quality = state["quality"]
        if quality is not None:
            free = np.frombuffer(quality["free"], np.bool_).reshape(rows.shape)
            quality = Quality(**{**quality, "free": free})
        orthogonal = None if state["orthogonal"] is None else Orthogonality(**state["orthogonal"])
        plots = None if state["plots"] is None else Plots.from_state(state["plots"])
        required, asked = (state["strength"], state["groups"]), state.get("asked", 0)
        Design.__init__(self, state["model"], rows, *required, quality, orthogonal, plots, asked)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
