"""The fewest tests worth running: constrained covering arrays, split plots and orthogonal arrays.

PYTEST_DONT_REWRITE, which pytest would otherwise do to every package that ships a plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tway._core import __version__

if TYPE_CHECKING:
    from tway._arrays import coverage, covering_array, split_plot, suspects
    from tway._causes import Causes
    from tway._comparison import Comparison
    from tway._coverage import Coverage
    from tway._covers import shortest_cover
    from tway._design import Design
    from tway._diagnosis import Diagnosis, diagnose
    from tway._diagnostic import diagnostic_test, distinction_matrix
    from tway._digits import matching_digits
    from tway._errors import ModelError
    from tway._levels import ABSENT
    from tway._model import Model
    from tway._orthogonal import balance, format_array, list_arrays, named_array, orthogonal_array
    from tway._orthogonality import Balance, Orthogonality
    from tway._parametrize import parametrize
    from tway._results import Results
    from tway._suites.minimize import minimize_suite
    from tway._suites.reduction import Reduction
    from tway._suspects import Suspects

__all__ = [
    "ABSENT",
    "Balance",
    "Causes",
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

# A module is imported when one of its names is first used, so that the command starts quickly.
_NAMES = {
    "_arrays": ["coverage", "covering_array", "split_plot", "suspects"],
    "_causes": ["Causes"],
    "_comparison": ["Comparison"],
    "_coverage": ["Coverage"],
    "_covers": ["shortest_cover"],
    "_design": ["Design"],
    "_diagnosis": ["Diagnosis", "diagnose"],
    "_diagnostic": ["diagnostic_test", "distinction_matrix"],
    "_digits": ["matching_digits"],
    "_errors": ["ModelError"],
    "_levels": ["ABSENT"],
    "_model": ["Model"],
    "_orthogonal": ["balance", "format_array", "list_arrays", "named_array", "orthogonal_array"],
    "_orthogonality": ["Balance", "Orthogonality"],
    "_parametrize": ["parametrize"],
    "_results": ["Results"],
    "_suites.minimize": ["minimize_suite"],
    "_suites.reduction": ["Reduction"],
    "_suspects": ["Suspects"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"tway.{module}"), name))
        raise AttributeError(f"module 'tway' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
