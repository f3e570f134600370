"""The version of the pickled state of models and designs.

State is a dict of built-in values, apart from the user's own levels, so that later releases can open it
whatever becomes of the private classes. A change to its layout raises the version and keeps reading the old.
"""

from __future__ import annotations

from collections.abc import Mapping

VERSION = 1


def check_version(state: Mapping[str, object]) -> None:
    if state["version"] != VERSION:
        raise ValueError("this pickle was written by a later release of tway. Upgrade to open it.")
