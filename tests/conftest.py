import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tway

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


@pytest.fixture
def bookshop_file():
    return Path(__file__).parents[1] / "examples" / "bookshop.pict"


@pytest.fixture
def bookshop(bookshop_file):
    return tway.Model.read(bookshop_file)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file, and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


# Each case that runs leaves a line with its name, its parameters and its worker.
LOGGER = """
import json, os, pytest

@pytest.fixture(autouse=True)
def log_case(request):
    params = getattr(getattr(request.node, "callspec", None), "params", {})
    with open(request.config.rootpath / "ran.jsonl", "a") as file:
        case = {"id": request.node.name, "worker": os.environ.get("PYTEST_XDIST_WORKER"), **params}
        file.write(json.dumps(case, default=repr) + "\\n")
"""


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    """Run pytest on a test file. The result also has `cases`, a dict for each case that ran, and `text`."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # A file may change twice within a second.
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    pytester.makeconftest(LOGGER)
    log = pytester.path / "ran.jsonl"

    def run(source, *arguments, fresh=False):
        if source is not None:
            pytester.makepyfile(test_it=source)
        log.write_text("")
        plugins = ["-p", "_tway_pytest", *(["-p", "xdist.plugin"] if "-n2" in arguments else [])]
        start = pytester.runpytest_subprocess if fresh or "-n2" in arguments else pytester.runpytest_inprocess
        result = start(*plugins, *arguments)
        result.cases = [json.loads(line) for line in log.read_text().splitlines()]
        result.text = f"{result.stdout}\n{result.stderr}"
        return result

    return run
