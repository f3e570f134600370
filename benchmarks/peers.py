"""Other generators of covering arrays, run on the same models."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import timed


def pict_text(case):
    factors = [f"p{f}: {', '.join(map(str, range(count)))}" for f, count in enumerate(case.levels)]
    rules = [
        " OR ".join(f"[p{f}] {'=' if wanted else '<>'} {level}" for f, level, wanted in clause) + ";"
        for clause in case.clauses
    ]
    return "\n".join([*factors, *rules, ""])


def pict(program, text, strength, timeout):
    """The rows and the seconds, or None for the rows if it ran out of time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_text(text)
        command = [program.resolve(), "model", f"/o:{strength}"]
        try:
            run, seconds = timed(subprocess.run, command, cwd=folder, capture_output=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            return None, float(timeout)
    run.check_returncode()
    return np.array([line.split() for line in run.stdout.decode().splitlines()[1:]], dtype=int), seconds


def fastca(program, case, strength, start, seconds):
    """Each size that it reached, with its CPU seconds. It asks ACTS for a first array, and gets `start`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = ("".join(f"1 = p{f}={level}\n" for f, level in enumerate(row)) for row in start)
        (folder / "start").write_text("Test Cases\n" + "\n".join(rows))
        (folder / "java").write_text('#!/bin/sh\nfor last; do :; done\ncp start "$last"\n')
        (folder / "java").chmod(0o755)
        (folder / "model").write_text(" ".join(map(str, [strength, len(case.levels), *case.levels])))
        command = [
            program.resolve(),
            "model",
            case.stem.with_suffix(".constraints").resolve(),
            str(seconds),
            "1",
        ]
        environment = {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True)
    return [
        (int(rows), float(at)) for at, rows in re.findall(r"^([\d.e-]+)\t(\d+)\t", run.stdout, re.MULTILINE)
    ]


def spike(program, case, strength, seconds):
    """The smallest size that the shrinking experiment reached, with its CPU seconds."""
    command = [program, case.stem, str(strength), str(seconds)]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    rows, at = re.findall(r"(\d+)@([\d.]+)", trace)[-1]
    return int(rows), float(at)
