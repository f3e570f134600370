"""Files as bytes and as text."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import TypeAlias

from tway._errors import ModelError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise ModelError(f"{path} holds over {MAX_FILE_BYTES >> 20} MB, which is the limit")


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        # A pipe or a device has no size to ask for beforehand.
        data = file.read(MAX_FILE_BYTES + 1)
    check_size(len(data), path)
    return data


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise ModelError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the whole new file or the untouched old one."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".tway-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
