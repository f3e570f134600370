"""``tway coverage``."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from fractions import Fraction

from tway._base.checks import integer
from tway._cli.options import (
    MODEL_HELP,
    json_argument,
)
from tway._cli.streams import emit, emit_json, tell
from tway._named.model import Model
from tway._reports.suspects import row_numbers
from tway._tables.delimited import to_tsv
from tway._tables.read import read_sheet
from tway._tables.records import to_records

CHECK_FAILED = 1


def add_arguments(add: Callable[..., object]) -> None:
    add("model", metavar="MODEL", help=MODEL_HELP)
    add("suite", metavar="SUITE", help="the rows: a tsv, csv, json, md or xlsx file")
    add(
        "-t", "--strength", type=int, metavar="N", help="count the combinations of any N factors (default: 2)"
    )
    add("--fail-under", type=_percentage, metavar="PERCENT", help="exit with 1 if less than this is covered")
    add("--limit", type=int, default=1000, metavar="N", help="print up to N missing tuples (default: 1000)")
    json_argument(add)


def _percentage(text: str) -> Fraction:
    """Exact, so that one tuple missing from billions is under 100."""
    match = re.fullmatch(r"(\d{1,3}(?:\.\d{1,30})?)%?", text)
    if not match or Fraction(match[1]) > 100:
        raise argparse.ArgumentTypeError(f"write a percentage from 0 to 100, not {text}")
    return Fraction(match[1])


def run(options: argparse.Namespace) -> int:
    model, limit = Model.read(options.model), integer(options.limit, "--limit")
    strength = model.strength if options.strength is None else options.strength
    sheet = read_sheet(options.suite, model._factors)
    report = model.coverage(model._design(sheet.rows, None, None, None), strength)
    missing = report._missing(limit)
    invalid = report.invalid_rows.tolist()
    if options.json:
        facts = {name: getattr(report, name) for name in ("strength", "covered", "total", "fraction")}
        emit_json({**facts, "invalid_rows": invalid, "missing": to_records(model._factors, missing)})
    elif len(missing):
        emit(to_tsv(model._factors, missing))
    tell(report._headline)
    for name, value in report._facts_of_sets() if report.covered < report.total else []:
        tell(f"{name}: {value}")
    if 0 < len(missing) < report.total - report.covered:
        tell(f"only the first {len(missing):,} missing are listed; --limit lists more")
    if invalid:
        tell(f"invalid rows count for nothing: {row_numbers(report.invalid_rows, sheet.row_numbers)}")
    if report.covered < report.total:
        order = "" if options.strength is None else f" -t {strength}"
        first = "without the invalid rows, " if invalid else ""
        tell(f"{first}`tway generate MODEL{order} --include SUITE` adds rows that hold what is missing")
    if options.fail_under is not None and 100 * report.covered < options.fail_under * report.total:
        tell(f"tway: coverage is under {float(options.fail_under):.10g}%")
        return CHECK_FAILED
    return 0
