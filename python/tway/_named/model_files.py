"""Model files, handed to the reader of their format."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tway import _core
from tway._base.errors import ModelError, reading_model
from tway._base.files import is_json, is_xlsx, read_text
from tway._engine.problem import BLANK, Constraint
from tway._factors.factors import Factor, Factors
from tway._named.demands import Demands
from tway._tables.cells import NUMBER
from tway._tables.grid import HEADER_LINES

if TYPE_CHECKING:
    from tway._core import _FileFactor, _ModelFile

Parts: TypeAlias = tuple[Factors, list[Constraint], Demands]

_BY_NAME_ALONE = {".csv", ".tsv", ".md", ".xls", ".ods", ".numbers", ".gz", ".zip"}
# A PICT constraint can have a line such as "[System]" too, but only after some factor.
_ACTS = re.compile(r"(\s*--[^\r\n]*[\r\n])*\s*\[ *(system|parameter|relation|constraint|test set) *\]", re.I)
_DIMACS = re.compile(r"(^|[\r\n])[ \t]*p[ \t]+cnf[ \t]+\d")
_CASA = re.compile(r"\s*\d+[ \t]*[\r\n]\s*\d+\s")
_LINE = re.compile(r"[^\r\n]+")
_LEVEL: dict[str, Callable[[str], Any]] = {"text": str, "integer": int, "boolean": "true".__eq__}


def read_model(path: Path) -> Parts:
    suffix = path.suffix.lower()
    if suffix == ".constraints":
        raise ModelError(f"{path} cannot be read as a model. Give the .model file beside it.")
    if suffix in _BY_NAME_ALONE or is_xlsx(path) or is_json(path):
        return _read_table(path)
    text = read_text(path)
    file = str(path), text
    if suffix != ".pict" and _is_table(text):
        return _read_table(path)
    if re.match(r"\s*<(\?xml|System\b)", text):
        raise ModelError(f"{path} is XML, which cannot be read. Save it from ACTS as text.")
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
        if suffix != ".pict" and _could_be_columns(text):
            raise ModelError(
                f"{path} could have a factor in each column or, as PICT allows, on each line. "
                "For columns, call it .csv or use tabs. For lines, put a colon after each name."
            )
        return parts_of(_core.read_pict(file), path)


def _is_table(text: str) -> bool:
    """Whether the first line after any title is names between tabs or semicolons, as in no other format."""
    lines = (line[0].strip() for line in _LINE.finditer(text))
    for line in islice(lines, HEADER_LINES):
        if re.search(r"[:,]|^(#|--|\[|\d+(\s|$))", line):
            break
        if re.search(r"[\t;].", line):
            return not _DIMACS.search(text)
    return False


def _could_be_columns(text: str) -> bool:
    """Whether lines of commas also make a table: names on top, and no level twice under any of them."""
    lines = [line for line in _LINE.findall(text) if line.strip()]
    if len(lines) < 3 or ":" in lines[0] or any(re.match(r"\s*[#{\[]|.*;\s*$", line) for line in lines):
        return False
    # A comma between quotes parts no cells of a table.
    header, *body = (
        [cell.strip() for cell in re.sub(r'"[^"]*"', _without_commas, line).split(",")] for line in lines
    )
    if len(header) < 2 or any(len(row) != len(header) for row in body):
        return False
    columns = [list(filter(None, column)) for column in zip(header, *body, strict=True)]
    are_names = all(name and not NUMBER.fullmatch(name) for name in header)
    return are_names and all(len(set(column)) == len(column) for column in columns)


def _without_commas(quoted: re.Match[str]) -> str:
    return quoted[0].replace(",", " ")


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
