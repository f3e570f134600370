"""The ``tway`` command. Each subcommand is a module, which is imported only when it is run."""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from tway._cli.options import check_inputs
from tway._cli.streams import tell
from tway._core import __version__

BAD_INPUT = 2
# As a shell reports a program that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
CLOSED_PIPE = 141

_PURPOSES = {
    "generate": "print few rows that cover every pair, or t-tuple, of a model's levels",
    "coverage": "measure what a suite covers, and print the tuples that it lacks",
    "suspects": "print the combinations that may have made rows fail",
    "minimize": "list the fewest tests that cover all that a suite covers",
    "diagnose": "print the fewest symptoms that tell all defects apart",
    "pict": "stand in for the pict program, with its flags, output and exit codes",
}


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_, **__: tell(f"tway: warning: {message}")
            return _run(list(sys.argv[1:] if arguments is None else arguments))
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


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["pict"]:
        from tway._cli import pict  # Its flags follow rules of their own.

        return pict.run(arguments[1:])
    options = _parser(arguments[:1]).parse_args(arguments)
    check_inputs(options)
    return options.run(options) or 0


def _parser(wanted: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tway", description="The fewest tests worth running.")
    parser.add_argument("--version", action="version", version=f"tway {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in _PURPOSES.items():
        epilog = "One input may be -, for standard input."
        command = commands.add_parser(
            name, help=purpose, description=purpose.capitalize() + ".", epilog=epilog
        )
        if name in wanted:
            module = import_module(f"tway._cli.{name}")
            command.set_defaults(run=module.run)
            module.add_arguments(command.add_argument)
    return parser


def _fail(message: str) -> int:
    tell(f"tway: error: {message}")
    return BAD_INPUT
