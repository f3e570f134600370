"""Saving rows in the format that a file's extension names."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from tway._base.files import write_atomically
from tway._engine.problem import Rows
from tway._factors.factors import Factors
from tway._tables.delimited import to_csv, to_tsv
from tway._tables.markdown import to_markdown
from tway._tables.records import to_json
from tway._tables.xlsx import to_xlsx

_ENCODERS = {
    ".tsv": to_tsv,
    ".txt": to_tsv,
    ".csv": to_csv,
    ".json": to_json,
    ".md": to_markdown,
    ".xlsx": to_xlsx,
}


def encoder_for(path: Path) -> Callable[[Factors, Rows], bytes]:
    if path.suffix.lower() not in _ENCODERS:
        raise ValueError(f"{path}: the name must end in one of {', '.join(_ENCODERS)}")
    return _ENCODERS[path.suffix.lower()]


def write_rows(path: Path, factors: Factors, rows: Rows, whole_plot: Rows | None = None) -> None:
    encoder = encoder_for(path)
    try:
        data = to_xlsx(factors, rows, whole_plot) if encoder is to_xlsx else encoder(factors, rows)
    except OSError as error:  # openpyxl drafts a sheet in a temporary file.
        raise OSError(error.errno, error.strerror, str(path)) from None
    write_atomically(path, data)
