"""``tway minimize``."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from tway._cli.options import (
    check_output,
    json_argument,
    search_arguments,
    search_keywords,
    share,
)
from tway._cli.streams import emit, emit_json, tell
from tway._suites.minimize import minimize_suite


def add_arguments(add: Callable[..., object]) -> None:
    add("sources", nargs="+", metavar="SOURCE", help="a matrix, a long table or a coverage.py database")
    add("--costs", metavar="TABLE", help="each test's duration or other cost: find the cheapest tests")
    add("--fewest", action="store_true", help="count tests, even where a source has durations")
    add("--keep", action="append", default=[], metavar="TEST", help="keep this test; may be repeated")
    add("--target", type=share, default=1.0, metavar="PERCENT", help="cover only this share, such as 95%%")
    add("--tests", choices=("columns", "rows"), help="where a matrix has its tests (default: columns)")
    add("--skip-uncovered", action="store_true", help="go on without requirements that no test covers")
    add("--require-imports", action="store_true", help="also require lines that ran outside any test too")
    add("--trust-contexts", action="store_true", help="accept a database whose tests share hardly a line")
    search_arguments(add)
    add("--report", action="store_true", help="print why each test is kept or dropped, instead of the list")
    json_argument(add)
    add(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="write the list here instead, with no header, for pytest @FILE",
    )


def run(options: argparse.Namespace) -> None:
    if options.fewest and options.costs is not None:
        raise ValueError("--fewest cannot be used with --costs")
    check_output(options.output, [*options.sources, options.costs])
    reduction = minimize_suite(
        options.sources,
        costs=1 if options.fewest else options.costs,
        keep=options.keep,
        target=options.target,
        tests=options.tests,
        skip_uncovered=options.skip_uncovered,
        require_imports=options.require_imports,
        trust_contexts=options.trust_contexts,
        **search_keywords(options),
    )
    if options.output is not None:
        reduction.write(options.output)
    if options.json:
        facts = ("selected", "dropped", "cost", "total_cost", "covered", "total", "lower_bound", "is_minimal")
        emit_json({name: getattr(reduction, name) for name in facts})
    elif options.report:
        emit(reduction._to_tsv())
    elif options.output is None:
        emit(b"test\n" + reduction._to_list())
    tell("\n".join([reduction.summary(), *reduction.notes]))
