"""``tway suspects``."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from tway._checks import integer
from tway._cli.options import (
    factor_names,
    json_argument,
)
from tway._cli.streams import emit, emit_json, tell
from tway._model import Model
from tway._tables.read import read_results


def add_arguments(add: Callable[..., object]) -> None:
    add("model", metavar="MODEL", help="the model that the rows come from")
    add("results", metavar="RESULTS", help="the rows, with a column that says pass or fail")
    add("--result", metavar="COLUMN", help="that column (default: result, outcome, status, passed or failed)")
    add("--hard", metavar="A,B", help="the factors that were set once for each whole plot")
    add("--max-strength", type=int, default=3, metavar="N", help="suspect up to N levels (default: 3)")
    add("--limit", type=int, default=20, metavar="N", help="print the N likeliest (default: 20)")
    json_argument(add)


def run(options: argparse.Namespace) -> None:
    model = Model.read(options.model)
    rows, marks, failed = read_results(options.results, model._factors, options.result)
    design = model._design(
        rows, marks, None, None if options.hard is None else factor_names(options.hard, model)
    )
    found = design.suspects(failed, max_strength=options.max_strength)
    limit = integer(options.limit, "--limit")
    if options.json:
        rows_of = ("flaky_rows", "unexplained_rows", "invalid_rows")
        emit_json(
            {"suspects": found._records(limit), **{name: getattr(found, name).tolist() for name in rows_of}}
        )
    else:
        emit(found._to_tsv(limit))
    tell("\n".join(found.lines(3)))
