"""The flags of the pict program."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

USAGE = """\
usage: tway pict MODEL [FLAG ...]

A flag starts with / or -, and its letter may be in either case.
  /o:N, /o:max  cover the combinations of any N parameters (default: 2), or of all
  /d:C          the character between values, or space or tab (default: ,)
  /a:C          the character between aliases (default: |)
  /n:C          the character that marks a negative value (default: ~)
  /e:FILE       start from the tab-separated rows of this file
  /r, /r:N      take the seed from the clock, or use N
  /c            let letter case count in the model
  /f:FORMAT     print text (the default) or json
  /s            print statistics instead of rows"""

_CHARACTER = r":(.|space|tab)"
# What may follow each letter. /v, /p and /x only trade PICT's coverage or silence for speed or detail.
_FORMS = {
    "o": r":(0*[1-9]\d{0,8}|max)",
    "d": _CHARACTER,
    "a": _CHARACTER,
    "n": r":(.)",
    "e": r":(.+)",
    "r": r"(?::(-?\d{1,18}))?",
    "f": r":(text|json)",
    "x": r"(?::(\d+))?",
    **dict.fromkeys("csvp", "()"),
}


class Flags:
    """Raises ValueError for a flag that is unknown, malformed or repeated."""

    def __init__(self, arguments: Sequence[str]) -> None:
        given: dict[str, str] = {}
        for argument in arguments:
            letter = argument[1:2].lower()
            if argument[:1] not in ("/", "-") or letter not in _FORMS:
                raise ValueError(f"unknown option {argument}")
            if not (match := re.fullmatch(_FORMS[letter], argument[2:], re.IGNORECASE | re.DOTALL)):
                raise ValueError(f"option {argument} is malformed\n{USAGE}")
            if letter in given:
                raise ValueError(f"option {argument[:2]} is given more than once")
            given[letter] = match[1] or ""
        self.order = given.get("o", "").lower()
        self.separator = _character(given.get("d", ","))
        self.alias = _character(given.get("a", "|"))
        self.negative = given.get("n", "~")
        self.seeding_file = given.get("e")
        self.seed = int(given["r"] or time.time()) % 2**16 if "r" in given else None
        self.case_counts, self.statistics = "c" in given, "s" in given
        self.as_json = given.get("f", "").lower() == "json"


def _character(text: str) -> str:
    return {"space": " ", "tab": "\t"}.get(text.lower(), text)
