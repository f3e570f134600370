"""Arguments that several commands take."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tway._base.files import STANDARD_INPUT

if TYPE_CHECKING:
    from tway._engine.search import SearchKeywords
    from tway._named.model import Model

MODEL_HELP = "a PICT, ACTS, CASA or DIMACS file, or a table with a column of levels for each factor"


def search_arguments(add: Callable[..., object]) -> None:
    add("--seed", type=int, default=0, metavar="N", help="another seed gives another result (default: 0)")
    add("--effort", type=float, metavar="X", help="scale the search; 0 only constructs (default: 1)")
    add("--time-limit", type=float, metavar="S", help="search for up to S seconds")


def search_keywords(options: argparse.Namespace) -> SearchKeywords:
    return {"seed": options.seed, "effort": options.effort, "time_limit": options.time_limit}


def json_argument(add: Callable[..., object]) -> None:
    add("--json", action="store_true", help="print JSON, for scripts")


def share(text: str) -> float:
    """Without its sign, a number up to 1 could be a percentage or a fraction."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)(%?)", text)
    if not match or not (0 if match[2] else 1) < float(match[1]) <= 100:
        raise argparse.ArgumentTypeError(f"write a percentage such as 95%, not {text}")
    return float(f"{match[1]}e-2")


def factor_names(text: str, model: Model) -> list[str]:
    """A lone name may hold a comma."""
    return [text] if text in model.factors else [name.strip() for name in text.split(",") if name.strip()]


def check_output(output: Path | None, inputs: Sequence[str | None]) -> None:
    if (
        output is not None
        and output.exists()
        and any(output.samefile(name) for name in inputs if name and name != STANDARD_INPUT)
    ):
        raise ValueError(f"{output} is an input, and would be overwritten")


def check_inputs(options: argparse.Namespace) -> None:
    inputs = ("model", "suite", "results", "include", "append", "matrix", "costs")
    names = [*getattr(options, "sources", ()), *(getattr(options, name, None) for name in inputs)]
    if names.count(STANDARD_INPUT) > 1:
        raise ValueError("only one input can be -, which is standard input")
