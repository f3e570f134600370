"""The progress bar of long searches and runs."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(
    wanted: bool | None, activity: str = "searching"
) -> Iterator[Callable[[float, int], None] | None]:
    """Give the callback that takes the share done and a count of rows, or None if no bar is to be shown."""
    if wanted or (wanted is None and _is_watched()):
        with closing(_Bar(activity, delay=0 if wanted else QUIET_SECONDS)) as bar:
            bar.report(0, 0)
            yield bar.report
    else:
        yield None


def _is_watched() -> bool:
    # Tools such as nbclient import ipykernel without running in a notebook.
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    """Puts off importing tqdm, which takes longer than most searches."""

    def __init__(self, activity: str, delay: float) -> None:
        self._activity = activity
        self._due = time.monotonic() + delay
        self._shown: tqdm[NoReturn] | None = None

    def report(self, share: float, rows: int) -> None:
        if self._shown is None:
            if time.monotonic() < self._due:
                return
            from tqdm import tqdm

            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
            self._shown = tqdm(desc=self._activity, total=1, bar_format=layout, leave=False)
        self._shown.n = share
        self._shown.set_postfix_str(f"{rows:,} rows" if rows else "")

    def close(self) -> None:
        if self._shown is not None:
            self._shown.close()
