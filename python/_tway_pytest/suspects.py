"""The likeliest causes of one test's failures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import tway


def explain(runs: Sequence[tuple[dict[str, Any], str]], limit: int) -> list[str]:
    """Lines of text, from what `Grid.describe` says of each case and how the case ended."""
    # Workers finish in any order.
    judged = sorted(
        (run for run in runs if run[1] in ("passed", "failed")),
        key=lambda run: (run[0]["plot"], run[0]["row"]),
    )
    rows, hard = [case["levels"] for case, _ in judged], judged[0][0]["hard"]
    try:
        model = tway.Model({name: list(dict.fromkeys(row[name] for row in rows)) for name in rows[0]})
        design = model.design(rows, hard=hard or None)
        return design.suspects([outcome == "failed" for _, outcome in judged]).lines(limit)
    except ValueError as error:  # A job that is too large must not cost the user pytest's own summary.
        return [f"no suspects: {error}"]
