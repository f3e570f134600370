"""Files as bytes and as text."""

from __future__ import annotations

import os
import re
import stat
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tway._base.errors import ModelError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20
STANDARD_INPUT = "-"


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise ModelError(f"{path} holds over {MAX_FILE_BYTES >> 20} MB, which is the limit")


def read_bytes(path: Path) -> bytes:
    if str(path) == STANDARD_INPUT:
        if sys.stdin is None:
            raise ModelError("standard input is closed")
        data = _read_once(sys.stdin.buffer)
    else:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for beforehand.
            data = file.read(MAX_FILE_BYTES + 1)
    check_size(len(data), path)
    return data


@cache
def _read_once(stream: BinaryIO) -> bytes:
    """One reader may look at the text to choose another."""
    return stream.read(MAX_FILE_BYTES + 1)


def read_text(path: Path) -> str:
    data = read_bytes(path)
    # Guessing is slow to import. UTF-16 with no byte-order mark can be valid UTF-8, but has zeros.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
        if not data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
            with suppress(UnicodeDecodeError):
                return data.decode("cp1252")
    from charset_normalizer import from_bytes

    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise ModelError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)


def is_json(path: Path) -> bool:
    """Standard input has no extension to go by."""
    if str(path) == STANDARD_INPUT:
        return not is_xlsx(path) and re.match(r'\s*(\[\s*\{|\{\s*")', read_text(path)) is not None
    return path.suffix.lower() == ".json"


def is_xlsx(path: Path) -> bool:
    if str(path) == STANDARD_INPUT:
        return read_bytes(path).startswith(b"PK\x03\x04")
    return path.suffix.lower() in (".xlsx", ".xlsm")


def write_atomically(path: Path, data: bytes) -> None:
    """Leave either the whole new file or the untouched old one."""
    if path.is_fifo() or path.is_char_device():
        # These hold nothing to lose, and must stay what they are.
        path.write_bytes(data)
        return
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
