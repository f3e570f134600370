"""The fewest tests worth running: covering arrays with exact constraints, and orthogonal arrays."""

from tway._arrays import coverage, covering_array
from tway._core import __version__
from tway._coverage import Coverage
from tway._design import Design
from tway._errors import ModelError
from tway._model import Model
from tway._orthogonal import balance, format_array, list_arrays, named_array, orthogonal_array
from tway._orthogonality import Balance, Orthogonality

__all__ = [
    "Balance",
    "Coverage",
    "Design",
    "Model",
    "ModelError",
    "Orthogonality",
    "__version__",
    "balance",
    "coverage",
    "covering_array",
    "format_array",
    "list_arrays",
    "named_array",
    "orthogonal_array",
]
