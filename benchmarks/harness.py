"""What every benchmark shares: its arguments, the independent checker, clocks and tables."""

import argparse
import csv
import importlib.util
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def main(description, sections, peers=()):
    """Run the sections named on the command line, or all. Each takes the parsed options."""
    parser = argparse.ArgumentParser(description=description)
    by_name = {section.__name__: section for section in sections}
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"some of: {', '.join(by_name)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder of benchmark inputs")
    parser.add_argument("--checker", type=Path, required=True, help="check.py, which judges every result")
    for peer in peers:
        parser.add_argument(f"--{peer}", type=Path, help=f"the {peer} program")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(by_name):
        parser.error(f"unknown sections: {', '.join(sorted(unknown))}")
    spec = importlib.util.spec_from_file_location("check", options.checker)
    options.check = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(options.check)
    for name in options.sections or by_name:
        print(f"\n## {name}: {by_name[name].__doc__}\n", flush=True)
        by_name[name](options)


def read_tsv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def timed(function, *arguments, **keywords):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - start


def best_of(repeats, function, *arguments, **keywords):
    """Like `timed`, with the least of several times. A slow call runs only once."""
    runs = [timed(function, *arguments, **keywords)]
    while len(runs) < repeats and runs[-1][1] < 0.3:
        runs.append(timed(function, *arguments, **keywords))
    return min(runs, key=lambda run: run[1])


def isolated(function, *arguments, **keywords):
    """Like `timed`, in a fresh process, whose peak memory in MB comes third."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, arguments, keywords).result()


def _with_peak(function, arguments, keywords):
    return *timed(function, *arguments, **keywords), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def line(*cells):
    print(*(f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells), sep="\t", flush=True)
