"""The two files of ``pytest --tway-select``: the chosen tests, and beside them the dropped ones."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tway._base.files import read_bytes, write_atomically


class Selection(NamedTuple):
    """A test runs unless it is dropped and not chosen, so one that neither list knows always runs."""

    chosen: list[str]
    dropped: list[str]

    @classmethod
    def read(cls, path: Path) -> Selection:
        chosen = _read_lines(path)
        if not dropped_path(path).exists():
            raise ValueError(
                f"{dropped_path(path)} is missing, so new tests cannot be told from dropped ones. "
                f"Write both files with: tway minimize RECORD -o {path}"
            )
        # A line with no case in brackets stands for all the cases of its function.
        known = set(chosen)
        dropped = _read_lines(dropped_path(path))
        return cls(chosen, [test for test in dropped if known.isdisjoint([test, test.partition("[")[0]])])

    def write(self, path: Path) -> None:
        write_atomically(path, to_lines(self.chosen))
        # A test that no line can name counts as new.
        write_atomically(dropped_path(path), to_lines(t for t in self.dropped if len(t.splitlines()) == 1))


def dropped_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.dropped")


def to_lines(tests: Iterable[str]) -> bytes:
    return "".join(f"{test}\n" for test in tests).encode()


def _read_lines(path: Path) -> list[str]:
    try:
        return [line for line in read_bytes(path).decode("utf-8-sig").splitlines() if line]
    except UnicodeDecodeError:
        raise ValueError(f"{path} is no list of tests. Make one with: tway minimize RECORD -o FILE") from None
