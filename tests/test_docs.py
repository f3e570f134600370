"""Runs the examples of the README and the manual, and checks their links and the reference."""

import argparse
import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tway._cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?:(\w+)=(\w+) )?(tway|pytest) (.*)\n((?:[^$].*\n)*)", re.MULTILINE)
# The first line of each is a comment with the file's name.
FILES = {"pict", "acts", "csv", "python"}
# Commands that install, test or benchmark, and synopses.
NOT_RUN = {"sh", "text"}
PYTEST = [sys.executable, "-m", "pytest", "-p", "_tway_pytest", "-p", "pytest_cov.plugin"]
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")

each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)


@each_page
def test_examples_run_as_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language in FILES:
            Path(text.split()[1]).write_text(text, "utf-8")
        elif language == "console":
            commands = COMMAND.findall(text)
            assert len(commands) == f"\n{text}".count("\n$ ")
            for variable, value, program, command, shown in commands:
                if variable:
                    monkeypatch.setenv(variable, value)
                if program == "tway":
                    main(shlex.split(command))
                    printed = "".join(capsys.readouterr())
                else:
                    printed = subprocess.run(
                        [*PYTEST, *shlex.split(command)], stdout=subprocess.PIPE, text=True
                    ).stdout
                assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
        elif language not in NOT_RUN:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            assert (result.failed, result.attempted > 0) == (0, True)
            names = test.globs


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
    assert page.name == "README.md" or f"(docs/{page.name})" in prose(ROOT / "README.md")


@pytest.mark.parametrize("command", ["generate", "coverage", "suspects", "minimize", "diagnose"])
def test_the_reference_has_every_option(command):
    parser = argparse.ArgumentParser()
    import_module(f"tway._cli.{command}").add_arguments(parser.add_argument)
    assert set(re.findall(r"--[\w-]+", parser.format_help())) <= set(re.findall(r"--[\w-]+", REFERENCE))
