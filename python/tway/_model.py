"""Factors with names, levels that are any objects, and constraints."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tway import _pickles
from tway._constraints import from_forbid, from_rules
from tway._coverage import Coverage
from tway._design import Design
from tway._display import combinations, counted
from tway._errors import listing
from tway._factors import Factor, Factors
from tway._files import FilePath
from tway._model_files import read_model
from tway._orthogonality import Orthogonality
from tway._problem import Constraint, Problem, Rows, checked_groups
from tway._tables.read import Table, read_rows

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from tway._search import SearchKeywords


class Model:
    """What can vary in a test, and which combinations cannot occur.

    Args:
        factors: Each name with its levels, which may be any objects.
        forbid: ``{name: level}`` combinations that no row may hold. A list means any of those levels.
        constraints: Rules that every row obeys: functions whose argument names pick the factors,
            or text in PICT's constraint language.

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
    ) -> None:
        checked = Factors.checked(factors)
        self._build(checked, [*from_forbid(forbid, checked), *from_rules(constraints, checked)])
        self._problem.warn_of_impossible_levels()

    @classmethod
    def read(cls, path: FilePath) -> Model:
        """Read a PICT file, or a CASA ``.model`` file with its ``.constraints`` beside it."""
        model = cls.__new__(cls)
        model._build(*read_model(Path(path)))
        model._problem.warn_of_impossible_levels()
        return model

    def _build(self, factors: Factors, constraints: Sequence[Constraint]) -> None:
        self._factors = factors
        self._problem = Problem([len(factor.levels) for factor in factors], constraints, factors.name_level)

    @property
    def factors(self) -> dict[str, list[Any]]:
        """Each name with its levels. It is a copy: change it and build another `Model` to extend this one."""
        return {factor.name: list(factor.levels) for factor in self._factors}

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
                The search fills in the factors that they leave out.
            groups: ``(factor names, strength)`` pairs, for a higher strength inside those factors.
            max_rows: Stop at this many rows, with the best coverage found.
            **search: ``seed``, ``effort``, ``time_limit``, ``threads`` and ``progress``.
        """
        strength = self._problem.checked_strength(strength)
        higher = [group for group in checked_groups(groups, self._factors.position) if group[1] > strength]
        included = self._rows([] if include is None else include, "include")
        rows, quality = self._problem.cover(strength, higher, included, max_rows, search)
        return Design(self, rows, strength, higher, quality)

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
            ModelError: The model has constraints.
        """
        strength = self._problem.checked_strength(strength)
        appended = self._rows([] if append is None else append, "append")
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

    def design(self, table: Table | Design, strength: int | None = None) -> Design:
        """Take existing rows as they are. They are judged at `strength`: 2, or 1 for a single factor."""
        strength = (
            min(2, len(self._factors)) if strength is None else self._problem.checked_strength(strength)
        )
        return Design(self, self._rows(table, "table"), strength, [], None)

    def coverage(self, table: Table | Design, strength: int = 2) -> Coverage[pd.DataFrame]:
        """Count the feasible tuples that existing rows hold."""
        return self.design(table, strength).coverage()

    def _rows(self, table: Table | Design, argument: str) -> Rows:
        if isinstance(table, Design):
            if table.model is self:
                return table.array
            # A factor that this model has dropped is no slip.
            kept = [name for name in table.model.factors if name in self._factors.by_name]
            table = [{name: row[name] for name in kept if name in row} for row in table] if kept else table
        return read_rows(table, self._factors, argument)

    def __repr__(self) -> str:
        names = listing([factor.name for factor in self._factors], most=8)
        return (
            f"<Model: {counted(len(self._factors), 'factor')} ({names}), "
            f"{combinations(self._problem.counts)} combinations, "
            f"{counted(len(self._problem.constraints), 'constraint')}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _pickles.VERSION,
            "factors": self.factors,
            "constraints": [tuple(constraint) for constraint in self._problem.constraints],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        _pickles.check_version(state)
        factors = Factors(Factor(name, levels) for name, levels in state["factors"].items())
        self._build(factors, [Constraint(*constraint) for constraint in state["constraints"]])
