"""Runs the examples of the README and the manual, each page in a scratch folder."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tway._cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(pycon|console|pict)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_as_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "pict":  # Its first line is a comment with the file's name.
            Path(text.split()[1]).write_text(text, "utf-8")
        elif language == "console":
            for command, shown in re.findall(r"^\$ tway (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                main(shlex.split(command))
                assert doctest.OutputChecker().check_output(
                    shown, "".join(capsys.readouterr()), doctest.ELLIPSIS
                )
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            assert (result.failed, result.attempted > 0) == (0, True)
            names = test.globs
