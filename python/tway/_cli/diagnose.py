"""``tway diagnose``."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from tway._base.files import write_atomically
from tway._cli.options import (
    check_output,
    json_argument,
    search_arguments,
    search_keywords,
)
from tway._cli.streams import emit, emit_json, tell
from tway._labelled.diagnosis import diagnose


def add_arguments(add: Callable[..., object]) -> None:
    add("matrix", metavar="MATRIX", help="a table with a row for each defect and a column for each symptom")
    add("--defect", metavar="COLUMN", help="the column that names each row's defect or class")
    add("--costs", metavar="TABLE", help="the cost of observing each symptom")
    add("--skip-inseparable", action="store_true", help="go on although some defects have the same symptoms")
    search_arguments(add)
    json_argument(add)
    add("-o", "--output", type=Path, metavar="FILE", help="write tab-separated text here instead")


def run(options: argparse.Namespace) -> None:
    check_output(options.output, [options.matrix, options.costs])
    if options.output is not None and options.output.suffix.lower() not in (".tsv", ".txt"):
        raise ValueError(f"{options.output}: the name must end in .tsv or .txt")
    diagnosis = diagnose(
        options.matrix,
        defect=options.defect,
        costs=options.costs,
        skip_inseparable=options.skip_inseparable,
        **search_keywords(options),
    )
    if options.json:
        facts = ("selected", "inseparable", "cost", "total_cost", "lower_bound", "is_minimal")
        emit_json({name: getattr(diagnosis, name) for name in facts})
    elif options.output is None:
        emit(diagnosis._to_tsv())
    if options.output is not None:
        write_atomically(options.output, diagnosis._to_tsv())
    tell("\n".join([diagnosis.summary(), *diagnosis.notes]))
