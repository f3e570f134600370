"""Runs the test files and commands of the page on pytest."""

import doctest
import re
import shlex
from pathlib import Path

from tway._cli import main

PAGE = (Path(__file__).parents[1] / "docs" / "pytest.md").read_text("utf-8")


def test_examples_run_as_shown(run_pytest, capsys):
    for name, source in re.findall(r"^```python\n# (\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        Path(name).write_text(source, "utf-8")
    commands = re.findall(r"^\$ (pytest|tway) (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
    assert len(commands) == PAGE.count("\n$ ")
    for program, command, shown in commands:
        capsys.readouterr()
        if program == "tway":
            main(shlex.split(command))
        else:
            run_pytest(None, *shlex.split(command), fresh="--tway-record" in command)
        printed = "".join(capsys.readouterr())
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
