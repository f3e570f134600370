"""``tway generate``."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

from tway._cli.old_rows import check_replaceable, check_valid, write_with_notes
from tway._cli.options import (
    MODEL_HELP,
    check_output,
    factor_names,
    json_argument,
    search_arguments,
    search_keywords,
)
from tway._cli.streams import emit, tell
from tway._engine.plots import METHODS
from tway._named.model import Model
from tway._tables.delimited import to_tsv
from tway._tables.read import read_sheet
from tway._tables.records import to_json
from tway._tables.write import encoder_for


def add_arguments(add: Callable[..., object]) -> None:
    add("model", metavar="MODEL", help=MODEL_HELP)
    add(
        "-t", "--strength", type=int, metavar="N", help="cover the combinations of any N factors (default: 2)"
    )
    add("--hard", metavar="A,B", help="factors that are slow to change: reset them seldom, in a split plot")
    add("--method", choices=METHODS, help="with --hard, how to build the split plot (default: direct)")
    add("--reset-cost", type=float, metavar="X", help="with --hard, the cost of a reset, in rows")
    add("--rows-per-plot", type=int, metavar="N", help="with --hard, give every whole plot N rows")
    add("--orthogonal", action="store_true", help="hold every tuple equally often, in an orthogonal array")
    add("--collapse", action="store_true", help="with --orthogonal, give up balance for fewer rows")
    add("--append", metavar="SUITE", help="with --orthogonal, add the rows of this table at the end")
    add("--include", metavar="SUITE", help="keep the rows of this table, and add what they lack")
    search_arguments(add)
    add("--max-rows", type=int, metavar="N", help="stop at N rows, with the best coverage found")
    json_argument(add)
    add("-o", "--output", type=Path, metavar="FILE", help="write a tsv, csv, json, md or xlsx file instead")


def run(options: argparse.Namespace) -> None:
    if options.output is not None:
        encoder_for(options.output)  # A mistyped extension must not cost a long search.
    check_output(options.output, [options.model])
    _check_method(options)
    model = Model.read(options.model)
    strength = model.strength if options.strength is None else options.strength
    search = search_keywords(options)
    sheet = old = None
    if (name := options.append if options.orthogonal else options.include) is not None:
        sheet = read_sheet(name, model._factors)
        check_valid(sheet, model._problem)
        if options.output is not None:
            check_replaceable(sheet, options.output)
        old = model._design(sheet.rows, None, None, None)
    if options.orthogonal:
        design = model.orthogonal_array(strength, collapse=options.collapse, append=old)
    elif options.hard is not None:
        design = model.split_plot(
            factor_names(options.hard, model),
            strength,
            include=old,
            method=options.method or "direct",
            reset_cost=options.reset_cost,
            rows_per_plot=options.rows_per_plot,
            **search,
        )
    else:
        design = model.covering_array(strength, include=old, max_rows=options.max_rows, **search)
    if options.output is not None and sheet is not None:
        write_with_notes(design, sheet, options.output, options.orthogonal)
    elif options.output is not None:
        design.write(options.output)
    if options.json or options.output is None:
        emit((to_json if options.json else to_tsv)(*design._table))
    tell(design.summary())


def _check_method(options: argparse.Namespace) -> None:
    for name in ("method", "reset_cost", "rows_per_plot"):
        if options.hard is None and getattr(options, name) is not None:
            raise ValueError(f"--{name.replace('_', '-')} needs --hard")
    if options.hard is not None and (options.orthogonal or options.max_rows is not None):
        raise ValueError(f"--hard cannot be used with --{'orthogonal' if options.orthogonal else 'max-rows'}")
    if not options.orthogonal and (options.collapse or options.append is not None):
        raise ValueError(f"--{'collapse' if options.collapse else 'append'} needs --orthogonal")
    if options.orthogonal and options.include is not None:
        raise ValueError("--orthogonal cannot start from the rows of --include. Add them with --append.")
    if options.orthogonal and options.max_rows is not None:
        raise ValueError("--orthogonal cannot stop at --max-rows. For fewer rows, try --collapse.")
