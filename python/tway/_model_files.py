"""Model files, handed to the reader of their format."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tway import _core
from tway._demands import Demands
from tway._errors import ModelError, reading_model
from tway._factors import Factor, Factors
from tway._files import is_json, read_text
from tway._problem import BLANK, Constraint

if TYPE_CHECKING:
    from tway._core import _FileFactor, _ModelFile

Parts: TypeAlias = tuple[Factors, list[Constraint], Demands]

_BY_NAME_ALONE = {".csv", ".tsv", ".xlsx", ".xlsm", ".md", ".xls", ".ods", ".numbers", ".gz", ".zip"}
# A PICT constraint can have a line such as "[System]" too, but only after some factor.
_ACTS = re.compile(r"(\s*--[^\r\n]*[\r\n])*\s*\[ *(system|parameter|relation|constraint|test set) *\]", re.I)
_DIMACS = re.compile(r"(^|[\r\n])[ \t]*p[ \t]+cnf[ \t]+\d")
_CASA = re.compile(r"\s*\d+[ \t]*[\r\n]\s*\d+\s")
_LEVEL: dict[str, Callable[[str], Any]] = {"text": str, "integer": int, "boolean": "true".__eq__}


def read_model(path: Path) -> Parts:
    suffix = path.suffix.lower()
    if suffix == ".constraints":
        raise ModelError(f"{path} cannot be read as a model. Give the .model file beside it.")
    if suffix in _BY_NAME_ALONE or is_json(path):
        return _read_table(path)
    text = read_text(path)
    file = str(path), text
    if suffix != ".pict" and _is_tabbed(text):
        return _read_table(path)
    with reading_model():
        if suffix == ".acts" or _ACTS.match(text):
            return parts_of(_core.read_acts(file), path)
        if suffix in (".cnf", ".dimacs") or _DIMACS.search(text):
            return parts_of(_core.read_dimacs(file), path)
        # PICT files are called .model too, but never start with a bare number.
        if _CASA.match(text) or (suffix == ".model" and "".join(text.split(maxsplit=1)[:1]).isdigit()):
            beside = path.with_suffix(".CONSTRAINTS" if path.suffix.isupper() else ".constraints")
            clauses = (str(beside), read_text(beside)) if beside.exists() else None
            return parts_of(_core.read_casa(file, clauses), beside)
        return parts_of(_core.read_pict(file), path)


def _is_tabbed(text: str) -> bool:
    """Whether the first line is names between tabs, which no other format starts with."""
    first = re.split(r"[\r\n]", text.lstrip(), maxsplit=1)[0].strip()
    return "\t" in first and not re.search(r"[:,]|^(#|--|\[|\d+\s)", first) and not _DIMACS.search(text)


def _read_table(path: Path) -> Parts:
    from tway._tables.levels import read_levels

    return read_levels(path), [], Demands()


def parts_of(file: _ModelFile, constraints_path: Path) -> Parts:
    constraints = [
        Constraint(formula, f"{constraints_path}, line {line}: {text}")
        for formula, text, line in file["constraints"]
    ]
    declared = list(enumerate(file["factors"]))
    weights = [(at, [weight for *_, weight in factor["levels"]]) for at, factor in declared]
    inside = {factor for members, _ in file["sub_models"] for factor in members}
    demands = Demands(
        strength=file["strength"],
        groups=file["groups"],
        sub_models=file["sub_models"],
        orders=[(at, factor["order"]) for at, factor in declared if factor["order"]],
        results=[at for at, factor in declared if factor["is_result"]],
        # A free cell of a sub-model cannot change without adding to its distinct rows.
        weights=[(at, each) for at, each in weights if len(set(each)) > 1 and at not in inside],
        rows=[[BLANK if level is None else level for level in row] for row in file["rows"]],
    )
    return Factors(map(_factor, file["factors"])), constraints, demands


def _factor(declared: _FileFactor) -> Factor:
    entries = list(enumerate(declared["levels"]))
    return Factor(
        declared["name"],
        [_LEVEL[declared["kind"]](text) for _, (text, *_) in entries],
        [level for level, (_, _, is_negative, _) in entries if is_negative],
        [(alias, level) for level, (_, aliases, *_) in entries for alias in aliases],
    )
