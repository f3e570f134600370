from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import NDArray

# Plain data, so that it pickles. A table names (factor, level count) axes and has one byte, 0 or 1,
# for each of their combinations, with the last axis changing fastest.
_Formula: TypeAlias = (
    tuple[Literal["is"], int, Sequence[int]]
    | tuple[Literal["table"], Sequence[tuple[int, int]], bytes]
    | tuple[Literal["not"], _Formula]
    | tuple[Literal["all", "any"], Sequence[_Formula]]
)
_Rows: TypeAlias = NDArray[np.int64]
_Covering: TypeAlias = tuple[_Rows, NDArray[np.bool_], int, int, int]
_Groups: TypeAlias = Sequence[tuple[Sequence[int], int]]
# Called about every 50 ms with the share of the work done and the fewest rows so far (0 at first).
_Progress: TypeAlias = Callable[[float, int], None]
# The seed, effort, time limit, threads and progress callback.
_Search: TypeAlias = tuple[int, float | None, float | None, int | None, _Progress | None]

__all__ = [
    "MAX_FACTORS",
    "MAX_LEVELS",
    "MAX_LISTED_CELLS",
    "BadConstraint",
    "Conflict",
    "Matrix",
    "Model",
    "Symptoms",
    "Table",
    "__version__",
    "array_with_rows",
    "balance",
    "causes",
    "coverage",
    "free_cells",
    "list_arrays",
    "nearest",
    "orthogonal_array",
    "read_acts",
    "read_casa",
    "read_constraints",
    "read_dimacs",
    "read_pict",
    "suggestion",
    "suspects",
]

__version__: str
MAX_FACTORS: int
MAX_LEVELS: int
MAX_LISTED_CELLS: int

class Conflict(ValueError):
    """args: the indices of a smallest set of constraints, and the included row that they rule out.

    The row is None if they rule out every row.
    """

@final
class Model:
    def __new__(
        cls,
        levels: Sequence[int],
        constraints: Sequence[_Formula],
        negative: Sequence[tuple[int, int]] = ...,
        absent: Sequence[tuple[int, int]] = ...,
    ) -> Model: ...
    @property
    def impossible(self) -> list[tuple[int, int]]:
        """The (factor, level) pairs that no valid row holds."""

    def covering_array(
        self,
        strength: int,
        groups: _Groups,
        include: _Rows,
        max_rows: int | None,
        search: _Search,
    ) -> _Covering:
        """Rows, free cells, a lower bound for complete designs, tuples covered, feasible tuples."""

    def split_plot(
        self,
        strength: int,
        groups: _Groups,
        include: _Rows,
        hard: Sequence[int],
        method: str,
        reset_cost: float | None,
        rows_per_plot: int | None,
        search: _Search,
    ) -> tuple[_Covering, NDArray[np.int64], int]:
        """As `covering_array`, then each row's whole plot, and a lower bound on the whole plots."""

    def ordered(
        self, rows: _Rows, free: NDArray[np.bool_], costs: Sequence[float], seed: int
    ) -> tuple[_Rows, NDArray[np.int64]]:
        """The rows in a cheap order, with other levels in `free` cells only, and each one's old index."""

    def lower_bound(self, strength: int) -> int: ...

# The model, strength, groups, and the rows whose tuples alone count.
_Scope: TypeAlias = tuple[Model, int, _Groups, Table | None]

@final
class Table:
    def __new__(cls, rows: NDArray[np.integer], counts: Sequence[int]) -> Table: ...
    def __len__(self) -> int: ...
    def array(self) -> NDArray[np.int32]: ...
    def select(self, mask: NDArray[np.bool_]) -> Table: ...
    def coverage(self, scope: _Scope) -> tuple[int, NDArray[np.uint64], NDArray[np.int64]]:
        """As the function `coverage`."""

    def missing(self, scope: _Scope, limit: int | None) -> _Rows: ...
    def sets(self, scope: _Scope) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The factors of each set, padded with -1; and its covered and all its tuples."""

    def frequencies(
        self, scope: _Scope, factors: Sequence[int]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
        """The factors and the levels of each tuple, padded with -1; and the rows that hold it."""

    def smallest_subset(self, scope: _Scope, search: _Search) -> tuple[NDArray[np.int64], int]: ...

def coverage(model: Model, rows: _Rows, strength: int) -> tuple[int, list[int], list[int]]:
    """Feasible tuples, those that each row is the first to cover, and the invalid rows."""

def free_cells(model: Model, rows: _Rows, strength: int) -> NDArray[np.bool_]: ...

# The chosen columns, a lower bound on the cost, and whether they are proved cheapest.
_Cover: TypeAlias = tuple[NDArray[np.int64], float, bool]

@final
class Matrix:
    def __new__(
        cls, starts: NDArray[np.int64], columns: NDArray[np.uint32], costs: NDArray[np.float64]
    ) -> Matrix: ...
    def shortest_cover(
        self,
        keep: Sequence[int],
        method: str,
        spare_rows: int,
        search: _Search,
    ) -> _Cover:
        """Up to `spare_rows` rows may stay uncovered."""

    def sole_columns(self, chosen: Sequence[int]) -> NDArray[np.int64]:
        """For each row, the one chosen column that covers it, or -1 if none or several do."""

    def stand_ins(self, chosen: Sequence[int], dropped: Sequence[int]) -> list[list[int]]:
        """For each of `dropped`, a few chosen columns that cover all of its rows that any do."""

@final
class Symptoms:
    def __new__(cls, values: NDArray[np.uint32], classes: NDArray[np.uint32]) -> Symptoms: ...
    @property
    def inseparable(self) -> list[list[int]]:
        """The sets of rows that have the same values but not the same class."""

    def diagnostic_test(
        self,
        costs: Sequence[float],
        search: _Search,
    ) -> _Cover: ...

def orthogonal_array(
    levels: Sequence[int], strength: int, collapse: bool, merge: bool
) -> tuple[_Rows, str, str, bool, int]:
    """Rows, notation, construction, whether the rows are balanced, a lower bound for balanced arrays."""

def array_with_rows(rows: int, levels: Sequence[int], strength: int) -> _Rows: ...
def list_arrays(max_rows: int, strength: int) -> list[tuple[int, str]]: ...
def balance(rows: _Rows, levels: Sequence[int]) -> tuple[int, list[int], tuple[int, int]]:
    """The strength, one factor more that are not balanced, and their least and greatest tuple counts."""

# The readers take (a name for messages, text) and raise ValueError with that name, the line and a caret.
_NamedText: TypeAlias = tuple[str, str]
# Each with its text and line.
_Constraints: TypeAlias = list[tuple[_Formula, str, int]]

class BadConstraint(ValueError):
    """A reader's error in PICT's constraint language."""

@type_check_only
class _FileFactor(TypedDict):
    name: str
    kind: Literal["text", "integer", "boolean"]
    # Each with its aliases, whether it is negative, and its weight.
    levels: list[tuple[str, list[str], bool, int]]
    order: int | None
    is_result: bool

@type_check_only
class _ModelFile(TypedDict):
    factors: list[_FileFactor]
    constraints: _Constraints
    strength: int | None
    groups: list[tuple[list[int], int]]
    sub_models: list[tuple[list[int], int | None]]
    rows: list[list[int | None]]
    # Each with whether it is about a constraint.
    warnings: list[tuple[str, bool]]

def read_pict(
    file: _NamedText,
    separator: str = ",",
    alias: str = "|",
    negative: str = "~",
    case_counts: bool = False,
    lenient: bool = False,
) -> _ModelFile: ...
def read_acts(file: _NamedText) -> _ModelFile: ...
def read_dimacs(file: _NamedText) -> _ModelFile: ...
def read_casa(model: _NamedText, constraints: _NamedText | None) -> _ModelFile: ...
def read_constraints(
    texts: Sequence[_NamedText], factors: Sequence[tuple[str, Sequence[tuple[str | None, bool, bool]]]]
) -> list[_Constraints]:
    """The constraints in each text. A level is its text or None, is_string and is_negative."""

def nearest(word: str, candidates: Sequence[str]) -> str | None: ...
def suggestion(word: str, candidates: Sequence[str]) -> str:
    """A sentence that suggests the nearest candidate, or else lists the first few."""

def causes(
    model: Model, rows: _Rows, failed: Sequence[bool | None], inquiry: tuple[int, Sequence[int], int, bool]
) -> tuple[
    _Rows, list[tuple[list[tuple[int, int]], bool, list[list[tuple[int, int]]]]], bool, list[list[int]]
]:
    """`inquiry` is the strength, the hard factors, the most rows to propose and whether a loop asks. It gives
    the next rows; each cause, whether it is confirmed, and its rivals; whether all is settled; and the
    flaky, unexplained and invalid rows."""

def suspects(
    model: Model, rows: _Rows, failed: Sequence[bool], max_strength: int
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64], list[bool], list[int]]:
    """Each suspect's (factor, level) pairs padded with -1, its probability and its failing rows' count;
    whether each row holds one; and the invalid rows."""
