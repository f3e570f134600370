"""``tway suspects``."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from tway._base.checks import integer
from tway._cli.options import (
    factor_names,
    json_argument,
)
from tway._cli.streams import emit, emit_json, tell
from tway._named.design import Design
from tway._named.model import Model
from tway._running.follow_up import conclusion, examine, proposal
from tway._tables.delimited import to_tsv
from tway._tables.read import read_results
from tway._tables.records import to_records


def add_arguments(add: Callable[..., object]) -> None:
    add("model", metavar="MODEL", help="the model that the rows come from")
    add("results", metavar="RESULTS", help="the rows, with a column that says pass or fail")
    add("--result", metavar="COLUMN", help="that column (default: result, outcome, status, passed or failed)")
    add("--hard", metavar="A,B", help="the factors that were set once for each whole plot")
    add("--max-strength", type=int, default=3, metavar="N", help="suspect up to N levels (default: 3)")
    add("--limit", type=int, default=20, metavar="N", help="print up to N rows (default: 20)")
    add("--follow-up", action="store_true", help="print the rows to run next, and report the causes so far")
    add("-t", "--strength", type=int, metavar="N", help="with --follow-up: that of the design (default: 2)")
    json_argument(add)


def run(options: argparse.Namespace) -> None:
    model = Model.read(options.model)
    sheet, failed = read_results(options.results, model._factors, options.result)
    hard = None if options.hard is None else factor_names(options.hard, model)
    design = model._design(sheet.rows, sheet.marks, options.strength, hard)
    design._file_rows = sheet.row_numbers
    if options.follow_up:
        _follow_up(design, failed, options)
        return
    if options.strength is not None:
        raise ValueError("-t needs --follow-up. For larger suspects, use --max-strength.")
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


def _follow_up(design: Design, failed: object, options: argparse.Namespace) -> None:
    finding = examine(design, failed, integer(options.limit, "--limit", 1))
    more, found = proposal(design, finding), conclusion(design, failed, finding)
    if options.json:
        kinds = {"causes": [cells for cells, _ in finding.confirmed], "unconfirmed": finding.unconfirmed}
        causes = {kind: to_records(finding.factors, finding.tuples(each)) for kind, each in kinds.items()}
        emit_json({"rows": to_records(*more._table), **causes, "is_settled": found.is_settled})
    else:
        emit(to_tsv(*more._table))
    tell(repr(found))
