"""The cost of the pytest plugin, and what it does to the installed suites of scipy and scikit-learn.

Each measurement is a run of pytest in a fresh process, which loads this file as a plugin.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from _pytest.skipping import evaluate_skip_marks
from harness import line, timed

FACTS = {"errors": 0}


class Outer:
    """Wraps the plugin's choice of cases."""

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        yield
        FACTS.update(thinning=time.perf_counter() - FACTS.pop("start"), kept=len(items))
        every = FACTS.pop("items")
        if "COUNT_PAIRS" in os.environ:
            wanted = pairs(every)
            FACTS.update(pairs=len(wanted), lost=len(wanted - pairs(items)))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    FACTS.update(cases=len(items), items=list(items), start=time.perf_counter())


def pytest_configure(config):
    config.pluginmanager.register(Outer())


def pytest_collectreport(report):
    FACTS["errors"] += report.failed


def pytest_unconfigure():
    Path(os.environ["FACTS_FILE"]).write_text(json.dumps({**FACTS, "cpu": time.process_time()}))


def pairs(items):
    """Counted from the objects that each case receives, with none of the plugin's code."""
    found = set()
    for item in items:
        if hasattr(item, "callspec") and not evaluate_skip_marks(item):
            cells = sorted((name, id(value)) for name, value in item.callspec.params.items())
            found.update((item.parent, item.originalname, *pair) for pair in combinations(cells, 2))
    return found


def run(*arguments, source="", before=(), after=None, **variables):
    """What the hooks above found, with the seconds of the whole run."""
    with TemporaryDirectory() as folder:
        Path(folder, "test_it.py").write_text(source)
        facts = Path(folder, "facts.json")
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent), "FACTS_FILE": str(facts)}
        command = [sys.executable, *before, "-m", "pytest", "-p", "pytest_plugin", "-qq", *arguments]
        done, seconds = timed(
            subprocess.run, command, cwd=folder, env=environment | variables, capture_output=True, text=True
        )
        extra = after(Path(folder)) if after else {}
        return {**json.loads(facts.read_text()), "seconds": seconds, "exit": done.returncode, **extra}


def start():
    """Milliseconds to import and configure the unused plugin, the median of 9."""
    script = """
import time, pytest, _pytest.config
config = _pytest.config.get_config([])
config.parse([])
start = time.perf_counter()
config.pluginmanager.import_plugin("_tway_pytest")
config._parser.parse_known_args([], namespace=config.option)
config.pluginmanager.get_plugin("_tway_pytest").pytest_configure(config)
print(1000 * (time.perf_counter() - start))
"""
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    runs = [subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(9)]
    line(statistics.median(map(float, runs)))


def decorated():
    """Seconds to collect 500 tests of 3 to 8 factors, and the same cases from lists."""
    import tway

    generator, sources = random.Random(0), ["import tway\n", "import pytest\n"]
    for number in range(500):
        factors = {f"x{at}": list(range(generator.randint(2, 5))) for at in range(generator.randint(3, 8))}
        rows = [tuple(row.values()) for row in tway.Model(factors).covering_array()]
        test = f"def test_{number}({', '.join(factors)}): pass\n"
        sources[0] += f"@tway.parametrize({factors})\n{test}"
        sources[1] += f"@pytest.mark.parametrize({list(factors)}, {rows})\n{test}"
    line("kind", "cases", "seconds", "CPU seconds")
    for kind, source in zip(("tway.parametrize", "lists"), sources, strict=True):
        facts = run("--co", source=source)
        line(kind, facts["cases"], facts["seconds"], facts["cpu"])


def thinning():
    """Seconds to thin 100,000 collected cases, the import of tway included."""

    def stacked(tests, counts):
        marks = "".join(f"@pytest.mark.parametrize('x{at}', range({n}))\n" for at, n in enumerate(counts))
        names = ", ".join(f"x{at}" for at in range(len(counts)))
        return "import pytest\n" + "".join(f"{marks}def test_{at}({names}): pass\n" for at in range(tests))

    line("suite", "cases", "kept", "seconds", "pairs lost")
    for name, source, arguments in (
        ("one product", stacked(1, [10] * 5), []),
        ("one product with holes", stacked(1, [10] * 5), ["-k", "not 1-2-3"]),
        ("1,000 products", stacked(1000, [4, 5, 5]), []),
        ("1,000 products with holes", stacked(1000, [4, 5, 5]), ["-k", "not 1-2-3"]),
    ):
        facts = run("--co", "--tway=2", *arguments, source=source, COUNT_PAIRS="1")
        line(name, facts["cases"], facts["kept"], facts["thinning"], facts["lost"])


def installed():
    """Collection of whole suites under --tway=2."""
    line("suite", "cases", "kept", "pairs", "lost", "collection errors", "seconds to thin")
    for package in ("scipy", "sklearn"):
        facts = run("--co", "--tway=2", "--pyargs", package, COUNT_PAIRS="1")
        line(package, *(facts[key] for key in ("cases", "kept", "pairs", "lost", "errors", "thinning")))


def subpackage(package="sklearn.preprocessing"):
    """Cases, seconds and covered lines of sklearn.preprocessing, in full and thinned."""
    import coverage

    def count(folder):
        data = coverage.CoverageData(str(folder / ".coverage"))
        data.read()
        return {"lines": sum(len(data.lines(file)) for file in data.measured_files())}

    measure = ["-m", "coverage", "run", f"--include=*/{package.replace('.', '/')}/*", "--omit=*/tests/*"]
    line("strength", "cases", "seconds with coverage", "lines", "exit code")
    for strength in ("all", "2"):
        facts = run(f"--tway={strength}", "--pyargs", package, before=measure, after=count)
        line(strength, *(facts[key] for key in ("kept", "seconds", "lines", "exit")))


if __name__ == "__main__":
    sections = {each.__name__: each for each in (start, decorated, thinning, installed, subpackage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=sections)
    for name in parser.parse_args().sections:
        print(f"\n## {name}: {sections[name].__doc__}\n", flush=True)
        sections[name]()
