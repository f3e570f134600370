"""The fewest tests worth running: constrained covering arrays, split plots and orthogonal arrays."""

from tway._arrays import coverage, covering_array, split_plot, suspects
from tway._comparison import Comparison
from tway._core import __version__
from tway._coverage import Coverage
from tway._covers import shortest_cover
from tway._design import Design
from tway._diagnosis import Diagnosis, diagnose
from tway._diagnostic import diagnostic_test, distinction_matrix
from tway._digits import matching_digits
from tway._errors import ModelError
from tway._model import Model
from tway._orthogonal import balance, format_array, list_arrays, named_array, orthogonal_array
from tway._orthogonality import Balance, Orthogonality
from tway._parametrize import parametrize
from tway._results import Results
from tway._suites.minimize import minimize_suite
from tway._suites.reduction import Reduction
from tway._suspects import Suspects

__all__ = [
    "Balance",
    "Comparison",
    "Coverage",
    "Design",
    "Diagnosis",
    "Model",
    "ModelError",
    "Orthogonality",
    "Reduction",
    "Results",
    "Suspects",
    "__version__",
    "balance",
    "coverage",
    "covering_array",
    "diagnose",
    "diagnostic_test",
    "distinction_matrix",
    "format_array",
    "list_arrays",
    "matching_digits",
    "minimize_suite",
    "named_array",
    "orthogonal_array",
    "parametrize",
    "shortest_cover",
    "split_plot",
    "suspects",
]
