"""Model files, handed to the reader of their format."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tway import _core
from tway._errors import ModelError, reading_model
from tway._factors import Factor, Factors
from tway._files import read_text
from tway._problem import Constraint

if TYPE_CHECKING:
    from tway._core import _Constraints

# A table would pass for PICT's older form, "name, level, level", and give a model of nonsense.
_OTHER_FORMATS = {".csv", ".tsv", ".xlsx", ".json", ".cnf", ".dimacs", ".constraints"}


def read_model(path: Path) -> tuple[Factors, list[Constraint]]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ModelError(
            f"{path}: a {suffix} file cannot be read as a model. Give a PICT or CASA .model file."
        )
    text = read_text(path)
    if text.lstrip().startswith("[System]"):
        raise ModelError(f"{path}: ACTS files are not supported. Give a PICT or CASA .model file.")
    # PICT files are called .model too, but never start with a bare number.
    if suffix == ".model" and "".join(text.split(maxsplit=1)[:1]).isdigit():
        return _read_casa(path, text)
    with reading_model():
        factors, constraints = _core.read_pict((str(path), text))
    return Factors(Factor(name, levels) for name, levels in factors), _placed(constraints, path)


def _read_casa(path: Path, text: str) -> tuple[Factors, list[Constraint]]:
    beside = path.with_suffix(".CONSTRAINTS" if path.suffix.isupper() else ".constraints")
    clauses = (str(beside), read_text(beside)) if beside.exists() else None
    with reading_model():
        factors, constraints = _core.read_casa((str(path), text), clauses)
    return Factors(Factor(name, range(len(levels))) for name, levels in factors), _placed(constraints, beside)


def _placed(constraints: _Constraints, path: Path) -> list[Constraint]:
    return [Constraint(formula, f"{path}, line {line}: {text}") for formula, text, line in constraints]
