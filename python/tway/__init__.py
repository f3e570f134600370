"""The fewest tests worth running: constrained covering arrays, split plots and orthogonal arrays.

PYTEST_DONT_REWRITE, which pytest would otherwise do to every package that ships a plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tway._core import __version__

if TYPE_CHECKING:
    from tway._arrays.covers import shortest_cover
    from tway._arrays.designs import covering_array, split_plot
    from tway._arrays.diagnostic import diagnostic_test, distinction_matrix
    from tway._arrays.digits import matching_digits
    from tway._arrays.measures import coverage, suspects
    from tway._arrays.orthogonal import balance, format_array, list_arrays, named_array, orthogonal_array
    from tway._base.errors import ModelError
    from tway._base.levels import ABSENT
    from tway._engine.orthogonality import Balance, Orthogonality
    from tway._factors.bins import Bin
    from tway._labelled.diagnosis import Diagnosis, diagnose
    from tway._named.design import Design
    from tway._named.model import Model
    from tway._parametrize import parametrize
    from tway._reports.causes import Causes
    from tway._reports.comparison import Comparison
    from tway._reports.coverage import Coverage
    from tway._reports.suspects import Suspects
    from tway._running.results import Results
    from tway._suites.minimize import minimize_suite
    from tway._suites.reduction import Reduction

__all__ = [
    "ABSENT",
    "Balance",
    "Bin",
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
    "_arrays.covers": ["shortest_cover"],
    "_arrays.designs": ["covering_array", "split_plot"],
    "_arrays.diagnostic": ["diagnostic_test", "distinction_matrix"],
    "_arrays.digits": ["matching_digits"],
    "_arrays.measures": ["coverage", "suspects"],
    "_arrays.orthogonal": ["balance", "format_array", "list_arrays", "named_array", "orthogonal_array"],
    "_base.errors": ["ModelError"],
    "_base.levels": ["ABSENT"],
    "_engine.orthogonality": ["Balance", "Orthogonality"],
    "_factors.bins": ["Bin"],
    "_labelled.diagnosis": ["Diagnosis", "diagnose"],
    "_named.design": ["Design"],
    "_named.model": ["Model"],
    "_parametrize": ["parametrize"],
    "_reports.causes": ["Causes"],
    "_reports.comparison": ["Comparison"],
    "_reports.coverage": ["Coverage"],
    "_reports.suspects": ["Suspects"],
    "_running.results": ["Results"],
    "_suites.minimize": ["minimize_suite"],
    "_suites.reduction": ["Reduction"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"tway.{module}"), name))
        raise AttributeError(f"module 'tway' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__") and name not in __all__)]
