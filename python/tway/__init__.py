"""The fewest tests worth running: covering arrays with exact constraints."""

from tway._arrays import coverage, covering_array
from tway._core import __version__
from tway._coverage import Coverage
from tway._design import Design
from tway._errors import ModelError
from tway._model import Model

__all__ = ["Coverage", "Design", "Model", "ModelError", "__version__", "coverage", "covering_array"]
