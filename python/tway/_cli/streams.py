"""Rows go to standard output, and everything else to standard error."""

from __future__ import annotations

import os
import sys


def emit(data: bytes) -> None:
    if sys.stdout is None:
        raise BrokenPipeError
    try:
        # Under PYTHONUNBUFFERED, a write may take only a part without an error.
        left = memoryview(data)
        while left:
            left = left[sys.stdout.buffer.write(left) :]
        sys.stdout.buffer.flush()
    except OSError:
        # Python flushes again as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def emit_json(value: object) -> None:
    import json

    emit(json.dumps(value, ensure_ascii=False, default=str).encode() + b"\n")


def tell(message: str) -> None:
    # With no standard error, print would put the message among the rows.
    if sys.stderr is not None:
        print(message, file=sys.stderr)
