"""The ``tway`` command. Rows go to standard output, and everything else to standard error."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from tway._core import __version__
from tway._model import Model
from tway._plots import METHODS
from tway._search import SearchKeywords
from tway._tables.delimited import to_tsv
from tway._tables.write import encoder_for

BAD_INPUT = 2
# As a shell reports a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
CLOSED_PIPE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"tway: warning: {message}")
            options.run(options)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        return _fail(f"{error.filename or 'standard output'}: {error.strerror}")
    except MemoryError:
        return _fail("out of memory")
    except (ValueError, TypeError, ImportError) as error:
        return _fail(str(error))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tway", description="The fewest tests worth running.")
    parser.add_argument("--version", action="version", version=f"tway {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    purpose = "print few rows that cover every pair, or t-tuple, of a model's levels"
    generate = commands.add_parser("generate", help=purpose, description=purpose.capitalize() + ".")
    generate.set_defaults(run=_generate)
    add = generate.add_argument
    add("model", metavar="MODEL", help="a PICT file, or a CASA .model file")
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
    add("--seed", type=int, default=0, metavar="N", help="another seed gives other rows (default: 0)")
    add("--effort", type=float, metavar="X", help="scale the search; 0 only constructs (default: 1)")
    add("--time-limit", type=float, metavar="S", help="search for up to S seconds")
    add("--max-rows", type=int, metavar="N", help="stop at N rows, with the best coverage found")
    add("-o", "--output", type=Path, metavar="FILE", help="write a tsv, csv, json, md or xlsx file instead")
    return parser


def _generate(options: argparse.Namespace) -> None:
    if options.output is not None:
        encoder_for(options.output)  # A mistyped extension must not cost a long search.
    _check_method(options)
    model = Model.read(options.model)
    strength = min(2, len(model.factors)) if options.strength is None else options.strength
    search: SearchKeywords = {
        "seed": options.seed,
        "effort": options.effort,
        "time_limit": options.time_limit,
    }
    if options.orthogonal:
        design = model.orthogonal_array(strength, collapse=options.collapse, append=options.append)
    elif options.hard is not None:
        design = model.split_plot(
            _names(options.hard, model),
            strength,
            include=options.include,
            method=options.method or "direct",
            reset_cost=options.reset_cost,
            rows_per_plot=options.rows_per_plot,
            **search,
        )
    else:
        design = model.covering_array(strength, include=options.include, max_rows=options.max_rows, **search)
    if options.output is None:
        _print(to_tsv(*design._table))
    else:
        design.write(options.output)
    _tell(design.summary())


def _names(text: str, model: Model) -> list[str]:
    """A lone name may hold a comma."""
    return [text] if text in model.factors else [name.strip() for name in text.split(",") if name.strip()]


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


def _print(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError:
        # Python flushes again as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _fail(message: str) -> int:
    _tell(f"tway: error: {message}")
    return BAD_INPUT
