"""The column of a table that says how each row's test ended."""

from __future__ import annotations

from collections.abc import Sequence
from reprlib import repr as brief
from typing import TypeVar

from tway._base.errors import ModelError, listing
from tway._base.levels import is_missing
from tway._factors.factors import Factors
from tway._tables.cells import UNSTATED, Headings, loose
from tway._tables.grid import Columns

Item = TypeVar("Item")

_PASSES = {"pass", "passed", "passing", "p", "ok", "success", "succeeded", "good", "✓", "✔", "✅"}
_FAILURES = {"fail", "failed", "failing", "failure", "f", "error", "nok", "not ok", "ko", "✗", "✘", "❌"}
_NOT_RUN = {"", "~", "-", "skip", "skipped", "not run", "blocked", "n/a", "na", "<na>", "untested", "todo"}
_YES, _NO = {"true", "yes", "y", "1", "1.0"}, {"false", "no", "n", "0", "0.0"}
_NEUTRAL_HEADINGS = {"result", "results", "outcome", "status", "verdict", "pass/fail", "test result"}
_OUTCOME_HEADINGS = _NEUTRAL_HEADINGS | _PASSES | _FAILURES


def is_outcome_heading(heading: str) -> bool:
    return loose(heading).rstrip("_?") in _OUTCOME_HEADINGS


def without_outcomes(
    columns: Columns, factors: Factors, source: str, heading: str | None
) -> tuple[Columns, list[bool | None]]:
    """The other columns, and for each row whether it failed, or None if it was not run."""
    headings = Headings(factors)
    others = {
        at: loose(str(h)).rstrip("_?") for at, h in enumerate(columns.headings) if headings.factor(h) is None
    }
    wanted = _OUTCOME_HEADINGS if heading is None else {loose(heading).rstrip("_?")}
    found = [at for at, name in others.items() if name in wanted]
    # A column of error messages may stand beside the verdicts.
    found = [at for at in found if others[at] != "error"] or found
    if len(found) != 1:
        choices = listing([repr(columns.headings[at]) for at in found or others]) or "none"
        raise ModelError(
            f"{source} needs one column of outcomes, such as 'result' with pass and fail. "
            f"Name it with --result; the columns that could be it are: {choices}"
        )
    column = found[0]
    outcomes = [
        _outcome(cell, others[column], f"{source}, row {number}")
        for cell, number in zip(columns.cells[column], columns.row_numbers, strict=True)
    ]
    return Columns(
        _without(columns.headings, column), _without(columns.cells, column), columns.row_numbers
    ), outcomes


def _outcome(cell: object, heading: str, place: str) -> bool | None:
    text = "" if cell is UNSTATED or is_missing(cell) else loose(str(cell))
    if text in _NOT_RUN:
        return None
    if text in _PASSES | _FAILURES and not (text == "f" and heading not in _NEUTRAL_HEADINGS):
        return text in _FAILURES
    if text in _YES | _NO and heading in _PASSES | _FAILURES:
        return (text in _YES) == (heading in _FAILURES)
    advice = (
        "Call the column 'passed' or 'failed'"
        if text in _YES | _NO
        else "Write pass or fail, or leave it empty"
    )
    raise ModelError(
        f"{place}: {brief(cell)} under {heading!r} does not say whether the row passed. {advice}."
    )


def _without(items: Sequence[Item], at: int) -> list[Item]:
    return [*items[:at], *items[at + 1 :]]
