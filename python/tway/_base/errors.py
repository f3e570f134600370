"""How faults and doubts reach the user."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class ModelError(ValueError):
    """A fault in a model, or in rows given to it. The message names the file, line, factor or constraint."""

    __module__ = "tway"


def warn(message: str) -> None:
    """Warn at the user's line, however deep in the package the doubt arose."""
    frame, depth = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] in (
        "tway",
        "contextlib",
    ):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, stacklevel=depth)


def listing(items: Sequence[str], separator: str = ", ", most: int = 20) -> str:
    """Join the first few items, and count the rest."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join([*items[:most], *rest])


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into an error that names the extra to install."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {error.name}, which comes with the extra tway[{extra}]. "
            f'In a copy of the source, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error


@contextmanager
def reading_model() -> Iterator[None]:
    """Report what the core's readers refuse as a `ModelError`."""
    try:
        yield
    except ValueError as error:
        raise ModelError(str(error)) from None
