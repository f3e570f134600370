"""The keywords that every searching function takes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from tway import _core
from tway._base.checks import amount, integer
from tway._base.errors import warn
from tway._base.progress import progress_bar

if TYPE_CHECKING:
    from tway._core import _Search

MAX_THREADS = 1024


class SearchKeywords(TypedDict, total=False):
    seed: int
    effort: float | None
    time_limit: float | None
    threads: int | None
    progress: bool | None


class Search(NamedTuple):
    seed: int
    effort: float | None
    time_limit: float | None
    threads: int | None
    progress: bool | None

    @classmethod
    def checked(cls, keywords: Mapping[str, object]) -> Search:
        for name in keywords:
            if name not in cls._fields:
                raise TypeError(f"unexpected keyword {name!r}. {_core.suggestion(name, cls._fields)}")
        effort, time_limit, threads, progress = map(keywords.get, cls._fields[1:])
        if progress is not None and not isinstance(progress, bool):
            raise TypeError(f"progress must be True, False or None, not {progress!r}")
        return cls(
            seed=integer(keywords.get("seed", 0), "seed", 0, 2**64 - 1),
            effort=None if effort is None else amount(effort, "effort"),
            time_limit=None if time_limit is None else amount(time_limit, "time_limit"),
            threads=None if threads is None else integer(threads, "threads", 1, MAX_THREADS),
            progress=progress,
        )

    @contextmanager
    def watched(self) -> Iterator[_Search]:
        """Give the last argument of the core's searches, and show their progress meanwhile."""
        with progress_bar(self.progress) as report:
            yield self.seed, self.effort, self.time_limit, self.threads, report


@contextmanager
def on_time(keywords: Mapping[str, object]) -> Iterator[Callable[[], Mapping[str, object]]]:
    """Give the keywords with the time then left, and warn if the design, which is owed, comes late."""
    limit, start = Search.checked(keywords).time_limit, time.perf_counter()
    yield lambda: {**keywords, "time_limit": limit and max(0, limit + start - time.perf_counter())}
    if limit and (seconds := time.perf_counter() - start) > 1.1 * limit + 0.05:
        warn(f"time_limit={limit:g} is too short: a complete, checked design took {seconds:.3g} s")
