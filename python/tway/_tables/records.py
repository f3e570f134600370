"""JSON: a list with an object for each row."""

from __future__ import annotations

import json
import math
from pathlib import Path

from tway._base.errors import ModelError
from tway._base.files import read_text
from tway._base.levels import plain
from tway._engine.problem import BLANK, Rows
from tway._factors.factors import Factors
from tway._tables.grid import Columns, from_records


def load_json(path: Path) -> object:
    text = read_text(path)
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
        if "\\ud" in text.lower():
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise ModelError(f"{path} holds {error.object[error.start]!r}, which is half a character") from None
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} cannot be read as JSON: {error}") from None
    return value


def read_json(path: Path) -> Columns:
    records = load_json(path)
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise ModelError(f'{path} must hold a list with an object for each row: [{{"factor": "level"}}, ...]')
    return from_records(records, str(path), first_number=1)


def to_records(factors: Factors, rows: Rows) -> list[dict[str, object]]:
    values = [list(map(_json_value, factor.levels, factor.labels)) for factor in factors]
    return [
        {factors[at].name: values[at][level] for at, level in enumerate(row) if level != BLANK}
        for row in rows.tolist()
    ]


def to_json(factors: Factors, rows: Rows) -> bytes:
    lines = ",\n".join(f"  {json.dumps(record, ensure_ascii=False)}" for record in to_records(factors, rows))
    return f"[\n{lines}\n]\n".encode()


def _json_value(level: object, label: str) -> object:
    """The level itself if JSON has its type, and otherwise its label."""
    level = plain(level)
    is_native = level is None or type(level) in (bool, int) or (type(level) is float and math.isfinite(level))
    return level if is_native else label


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record: dict[str, object] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"an object has the key {key!r} twice")
        record[key] = value
    return record
