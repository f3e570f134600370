"""Model files as people have them: PICT's tests, a competition's ACTS models, DIMACS, and start-up time."""

import io
import os
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from itertools import combinations
from pathlib import Path

from harness import isolated, line, main, read_tsv, timed
from referee import Pict, read_acts

import tway
from tway._cli import main as command
from tway._cli.pict import _read
from tway._cli.pict_flags import Flags

BOOKSHOP = Path(__file__).resolve().parents[1] / "examples/bookshop.pict"


def run_pict(arguments):
    output, errors = io.TextIOWrapper(io.BytesIO()), io.StringIO()
    with redirect_stdout(output), redirect_stderr(errors):
        code = command(["pict", *arguments])
    return code, output.buffer.getvalue().decode(), errors.getvalue()


def lower_bound(path, flags):
    with redirect_stderr(io.StringIO()):
        model, strength = _read(Path(path), Flags(flags))
    return model.covering_array(strength).lower_bound


def refereed(path, flags):
    data = Path(path).read_bytes()
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252")
    return Pict(text, {flag[1].lower(): flag[3:] for flag in flags})


def pict(options):
    """Runs whose exit code differs from PICT's, that have more rows or that are wrong; then the totals."""
    tally, ratios, start = Counter(), [], Path.cwd()
    program = options.pict and options.pict.resolve()
    os.chdir(options.data / "pict")
    for run in read_tsv(Path("expected.tsv")):
        name, flags = run["file"], re.findall(r"/d: $|\S+", run["options"])
        (code, output, errors), seconds = timed(run_pict, [name, *flags])
        tally.update(runs=1, seconds=seconds, same_exit_code=code == int(run["exit_code"]))
        if code != int(run["exit_code"]):
            line(name, *flags, f"exit {code}, not {run['exit_code']}", errors.partition("\n")[0][:200])
        # What PICT refuses as a constraint is not in the language that the referee reads.
        if code or run["exit_code"] == "5":
            continue
        model, rows = refereed(name, flags), output.count("\n") - 1
        fault = model.fault(output)
        tally.update(designs=1, right=fault is None)
        if fault:
            line(name, *flags, "WRONG", fault)
        if run["rows"] and rows > int(run["rows"]):
            theirs = (
                program and subprocess.run([program, name, *flags], capture_output=True, text=True).stdout
            )
            line(
                name,
                *flags,
                f"{rows} rows, not {run['rows']}",
                f"PICT's fault: {theirs and model.fault(theirs)}",
            )
            tally.update(larger=1)
        if run["rows"] and name.startswith(("real", "wild")):
            bound = lower_bound(name, flags)
            ratios.append((rows / int(run["rows"]), bound / int(run["rows"])))
            if rows > bound:
                line(name, *flags, f"{rows} rows, at least {bound}, PICT {run['rows']}")
    os.chdir(start)
    for name, value in tally.items():
        line(name, value)
    for name, some in (
        ("real runs", [ratio for ratio, _ in ratios]),
        ("of them not proved minimal", [ratio for ratio, least in ratios if ratio > least]),
        ("lower bounds", [least for _, least in ratios]),
    ):
        line(f"{len(some)} {name}: rows against PICT's, geometric mean", statistics.geometric_mean(some))


def acts(options):
    """Strength 2 at default effort, against the best tool of the 2023 competition."""
    published = read_tsv(options.data / "covering/published_best.tsv")
    best = {row["model"]: row["rows"] for row in published if row["t"] == "2"}
    warnings.simplefilter("ignore")
    line("model", "rows", "best", "bound", "seconds", "fault")
    for path in sorted(options.data.glob("covering/acts/*.txt")):
        design, seconds = timed(lambda path: tway.Model.read(path).covering_array(2), path)
        referee = read_acts(path.read_text())
        rows = [{name: str(level).lower() for name, level in row.items()} for row in design]
        fault = referee.fault(rows, combinations(referee.factors, 2))
        line(path.stem, len(design), best.get(path.stem), design.lower_bound, seconds, fault)


def seconds_to_read(path):
    warnings.simplefilter("ignore")
    start = time.process_time()
    tway.Model.read(path)
    return time.process_time() - start


def dimacs(options):
    """Reading the largest feature model."""
    path = max(options.data.glob("covering/cnf/*.cnf"), key=lambda path: path.stat().st_size)
    line("model", "CPU seconds", "seconds", "peak MB")
    line(path.stem, *isolated(seconds_to_read, path))


def start_up(_):
    """Milliseconds for a whole process, the least and the median of 21."""
    for name, arguments in {
        "import numpy": ["-c", "import numpy"],
        "tway generate": ["-m", "tway", "generate", BOOKSHOP],
    }.items():
        runs = [
            timed(subprocess.run, [sys.executable, *arguments], capture_output=True, check=True)
            for _ in range(21)
        ]
        times = [1000 * seconds for _, seconds in runs]
        line(name, min(times), statistics.median(times))


if __name__ == "__main__":
    main(__doc__, [pict, acts, dimacs, start_up], peers=["pict"])
