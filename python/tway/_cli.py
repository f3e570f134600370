"""The ``tway`` command. Rows go to standard output, and everything else to standard error."""

from __future__ import annotations

import argparse
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from tway._checks import integer
from tway._core import __version__
from tway._diagnosis import diagnose
from tway._files import write_atomically
from tway._model import Model
from tway._plots import METHODS
from tway._search import SearchKeywords
from tway._suites.minimize import minimize_suite
from tway._tables.delimited import to_tsv
from tway._tables.read import read_results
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
    for name, run, add_arguments, purpose in (
        (
            "generate",
            _generate,
            _generate_arguments,
            "print few rows that cover every pair, or t-tuple, of a model's levels",
        ),
        ("suspects", _suspects, _suspects_arguments, "print the combinations that may have made rows fail"),
        (
            "minimize",
            _minimize,
            _minimize_arguments,
            "list the fewest tests that cover all that a suite covers",
        ),
        ("diagnose", _diagnose, _diagnose_arguments, "print the fewest symptoms that tell all defects apart"),
    ):
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        command.set_defaults(run=run)
        add_arguments(command.add_argument)
    return parser


def _search_arguments(add: Callable[..., object]) -> None:
    add("--seed", type=int, default=0, metavar="N", help="another seed gives another result (default: 0)")
    add("--effort", type=float, metavar="X", help="scale the search; 0 only constructs (default: 1)")
    add("--time-limit", type=float, metavar="S", help="search for up to S seconds")


def _search(options: argparse.Namespace) -> SearchKeywords:
    return {"seed": options.seed, "effort": options.effort, "time_limit": options.time_limit}


def _generate_arguments(add: Callable[..., object]) -> None:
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
    _search_arguments(add)
    add("--max-rows", type=int, metavar="N", help="stop at N rows, with the best coverage found")
    add("-o", "--output", type=Path, metavar="FILE", help="write a tsv, csv, json, md or xlsx file instead")


def _suspects_arguments(add: Callable[..., object]) -> None:
    add("model", metavar="MODEL", help="the model that the rows come from")
    add("results", metavar="RESULTS", help="the rows, with a column that says pass or fail")
    add("--result", metavar="COLUMN", help="that column (default: result, outcome, status, passed or failed)")
    add("--hard", metavar="A,B", help="the factors that were set once for each whole plot")
    add("--max-strength", type=int, default=3, metavar="N", help="suspect up to N levels (default: 3)")
    add("--limit", type=int, default=20, metavar="N", help="print the N likeliest (default: 20)")


def _minimize_arguments(add: Callable[..., object]) -> None:
    add("sources", nargs="+", metavar="SOURCE", help="a matrix, a long table or a coverage.py database")
    add("--costs", metavar="TABLE", help="each test's duration or other cost: find the cheapest tests")
    add("--fewest", action="store_true", help="count tests, even where a source has durations")
    add("--keep", action="append", default=[], metavar="TEST", help="keep this test; may be repeated")
    add("--target", type=_share, default=1.0, metavar="PERCENT", help="cover only this share, such as 95%%")
    add("--tests", choices=("columns", "rows"), help="where a matrix has its tests (default: columns)")
    add("--skip-uncovered", action="store_true", help="go on without requirements that no test covers")
    add("--require-imports", action="store_true", help="also require lines that ran outside any test too")
    add("--trust-contexts", action="store_true", help="accept a database whose tests share hardly a line")
    _search_arguments(add)
    add("--report", action="store_true", help="print why each test is kept or dropped, instead of the list")
    add("-o", "--output", type=Path, metavar="FILE", help="write the list here, for pytest @FILE")


def _diagnose_arguments(add: Callable[..., object]) -> None:
    add("matrix", metavar="MATRIX", help="a table with a row for each defect and a column for each symptom")
    add("--defect", metavar="COLUMN", help="the column that names each row's defect or class")
    add("--costs", metavar="TABLE", help="the cost of observing each symptom")
    add("--skip-inseparable", action="store_true", help="go on although some defects have the same symptoms")
    _search_arguments(add)
    add("-o", "--output", type=Path, metavar="FILE", help="write tab-separated text here instead")


def _share(text: str) -> float:
    """Without its sign, a number up to 1 could be a percentage or a fraction."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)(%?)", text)
    if not match or not (0 if match[2] else 1) < float(match[1]) <= 100:
        raise argparse.ArgumentTypeError(f"write a percentage such as 95%, not {text}")
    return float(f"{match[1]}e-2")


def _suspects(options: argparse.Namespace) -> None:
    model = Model.read(options.model)
    rows, marks, failed = read_results(options.results, model._factors, options.result)
    design = model._design(rows, marks, None, None if options.hard is None else _names(options.hard, model))
    found = design.suspects(failed, max_strength=options.max_strength)
    _print(found._to_tsv(integer(options.limit, "--limit")))
    _tell("\n".join(found.lines(3)))


def _minimize(options: argparse.Namespace) -> None:
    if options.fewest and options.costs is not None:
        raise ValueError("--fewest cannot be used with --costs")
    _check_output(options.output, [*options.sources, options.costs])
    reduction = minimize_suite(
        options.sources,
        costs=1 if options.fewest else options.costs,
        keep=options.keep,
        target=options.target,
        tests=options.tests,
        skip_uncovered=options.skip_uncovered,
        require_imports=options.require_imports,
        trust_contexts=options.trust_contexts,
        **_search(options),
    )
    if options.output is not None:
        reduction.write(options.output)
    if options.report:
        _print(reduction._to_tsv())
    elif options.output is None:
        _print(reduction._to_list())
    _tell("\n".join([reduction.summary(), *reduction.notes]))


def _diagnose(options: argparse.Namespace) -> None:
    _check_output(options.output, [options.matrix, options.costs])
    if options.output is not None and options.output.suffix.lower() not in (".tsv", ".txt"):
        raise ValueError(f"{options.output}: the name must end in .tsv or .txt")
    diagnosis = diagnose(
        options.matrix,
        defect=options.defect,
        costs=options.costs,
        skip_inseparable=options.skip_inseparable,
        **_search(options),
    )
    if options.output is None:
        _print(diagnosis._to_tsv())
    else:
        write_atomically(options.output, diagnosis._to_tsv())
    _tell("\n".join([diagnosis.summary(), *diagnosis.notes]))


def _check_output(output: Path | None, inputs: Sequence[str | None]) -> None:
    if output is not None and output.exists() and any(output.samefile(name) for name in inputs if name):
        raise ValueError(f"{output} is an input, and would be overwritten")


def _generate(options: argparse.Namespace) -> None:
    if options.output is not None:
        encoder_for(options.output)  # A mistyped extension must not cost a long search.
    _check_method(options)
    model = Model.read(options.model)
    strength = min(2, len(model.factors)) if options.strength is None else options.strength
    search = _search(options)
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
