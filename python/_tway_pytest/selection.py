"""Reading the files of --tway-select."""

from __future__ import annotations

import pytest

from _tway_pytest.options import path_of
from tway._suites.selection import Selection


def read_selection(config: pytest.Config) -> Selection:
    try:
        return Selection.read(path_of(config, config.option.tway_select))
    except (ValueError, OSError) as error:
        raise pytest.UsageError(f"--tway-select: {error}") from None
