"""Sizes and times of covering arrays, beside published records and other generators."""

import operator
import subprocess
import sys
import tempfile
import warnings
from math import comb
from pathlib import Path
from statistics import geometric_mean

import peers
from harness import best_of, isolated, line, main, read_tsv, timed
from models import Case, casa_models, load

import tway

warnings.filterwarnings("ignore", "the constraints allow no row")

# With more tuples than this, the checker sees every row but only the tuples through a few cells.
MOST_JUDGED = 20_000_000


def cells_to_judge(case, strength):
    cells = sum(case.levels)
    if comb(cells, strength) <= MOST_JUDGED:
        return None
    return min(max(MOST_JUDGED // comb(cells, strength - 1), 1), 20)


def solve(options, case, strength, repeats=1, **search):
    """The size of a design that the checker accepts, and the seconds of the array call."""
    rows, seconds = best_of(repeats, tway.covering_array, case.levels, strength, forbid=case.forbid, **search)
    options.check.assert_covering(rows, case.levels, strength, case.clauses)
    return len(rows), seconds


def table(options, cases, strength, **search):
    published = read_tsv(options.data / "covering/published_best.tsv")
    records = {entry["model"]: int(entry["rows"]) for entry in published if entry["t"] == str(strength)}
    line("model", "rows", "record", "bound", "seconds", "MB")
    results = []
    for case in cases:
        keywords = {"forbid": case.forbid, "return_bound": True, **search}
        (rows, bound), seconds, peak = isolated(tway.covering_array, case.levels, strength, **keywords)
        sample = cells_to_judge(case, strength)
        options.check.assert_covering(rows, case.levels, strength, case.clauses, sample)
        results.append((len(rows), records[case.name], bound, seconds, peak))
        line(case.name, *results[-1], *(["sampled"] if sample else []))
    sizes, best, bounds, times, peaks = zip(*results, strict=True)
    line("sum, or most", sum(sizes), sum(best), sum(bounds), max(times), max(peaks))
    line("below the record, and at it", *(sum(map(test, sizes, best)) for test in (operator.lt, operator.eq)))
    line("proved minimal", sum(size == bound for size, bound in zip(sizes, bounds, strict=True)))


def pairs(options):
    """the 35 CASA models at strength 2"""
    table(options, casa_models(options), 2)


def pairs_for_5_seconds(options):
    """the same with time_limit=5"""
    table(options, casa_models(options), 2, time_limit=5)


def ibm(options):
    """the 20 IBM models at strength 2"""
    table(options, casa_models(options, ibm=True), 2)


def triples(options):
    """the 35 CASA models at strength 3"""
    table(options, casa_models(options), 3)


def classics(options):
    """unconstrained models that most papers report"""
    names = ["3^4", "3^13", "4^15 3^17 2^29", "4^1 3^39 2^35", "2^100"]
    table(options, [load(options, name) for name in names], 2)


def uniform(options):
    """equal levels beside the world records"""
    line("t", "factors", "levels", "rows", "record", "ratio", "seconds")
    results = {}
    for entry in read_tsv(options.data / "covering/best_known_uniform.tsv"):
        strength, factors, levels, record = (int(entry[key]) for key in "tkvN")
        if factors <= 50 if strength <= 4 else (factors <= 20 and levels <= 5):
            rows, seconds = timed(tway.covering_array, [levels] * factors, strength)
            # The checker would take hours on the largest, which have only tway's own check.
            if levels ** (strength - 1) * comb(factors, strength - 1) <= 50_000:
                options.check.assert_covering(rows, [levels] * factors, strength)
            line(strength, factors, levels, len(rows), record, len(rows) / record, seconds)
            results.setdefault("2 to 4" if strength <= 4 else "5 and 6", []).append(
                (len(rows) / record, seconds)
            )
    line("strength", "models", "geometric mean", "at or below", "over 25%", "worst", "slowest")
    for name, group in results.items():
        ratios, times = zip(*group, strict=True)
        counts = sum(ratio <= 1 for ratio in ratios), sum(ratio > 1.25 for ratio in ratios)
        line(name, len(ratios), f"{geometric_mean(ratios):.3f}", *counts, max(ratios), max(times))


def time_to_reach(options, case, strength, size):
    """The seconds of one whole call, at the least effort that gives this many rows."""
    for effort in [0, *(2 ** (step / 2) for step in range(-20, 9))]:
        if len(tway.covering_array(case.levels, strength, forbid=case.forbid, effort=effort)) <= size:
            return solve(options, case, strength, repeats=5, effort=effort)[1]
    return float("inf")


def time_to_size(options):
    """seconds to reach the rows of FastCA and HSCA, as recorded; with --fastca and --pict, as run now"""
    line("model", "t", "rows", "seconds", "recorded", "ratio", "FastCA rows", "its seconds", "ours", "ratio")
    recorded, now = [], []
    for entry in read_tsv(options.data / "covering/time_to_size.tsv"):
        case, strength, theirs = load(options, entry["model"]), int(entry["t"]), float(entry["peer_cpu_s"])
        seconds = time_to_reach(options, case, strength, int(entry["rows"]))
        recorded.append(theirs / seconds)
        cells = [case.name, strength, entry["rows"], seconds, theirs, recorded[-1]]
        if options.fastca and options.pict:
            start, _ = peers.pict(options.pict, peers.pict_text(case), strength, timeout=300)
            size, theirs = min(peers.fastca(options.fastca, case, strength, start, seconds=10))
            seconds = time_to_reach(options, case, strength, size)
            now.append(theirs / seconds)
            cells += [size, theirs, seconds, now[-1]]
        line(*cells)
    line("geometric mean of the ratios", *(geometric_mean(ratios) for ratios in (recorded, now) if ratios))


def spike(options):
    """seconds to reach what the shrinking experiment (--spike) reaches in 0.3 s"""
    if not options.spike:
        return
    line("model", "rows", "its seconds", "ours", "ratio")
    ratios = []
    for case in casa_models(options) + casa_models(options, ibm=True):
        size, theirs = peers.spike(options.spike, case, 2, 0.3)
        seconds = time_to_reach(options, case, 2, size)
        # It reports whole milliseconds.
        ratios.append(max(theirs, 0.001) / seconds)
        line(case.name, size, theirs, seconds, ratios[-1])
    line("geometric mean", geometric_mean(ratios), "slower on", sum(ratio < 1 for ratio in ratios))


def construction(options):
    """effort=0 beside PICT (--pict), which gets 70 s"""
    if not options.pict:
        return
    line("model", "t", "rows", "PICT", "seconds", "PICT", "ratio")
    results = []
    for entry in read_tsv(options.data / "covering/measured.tsv"):
        if entry["tool"] == "PICT":
            case, strength = load(options, entry["model"]), int(entry["t"])
            size, seconds = solve(options, case, strength, repeats=3, effort=0)
            timeout = 10 if entry["rows"] == "-" else 70
            rows, theirs = peers.pict(options.pict, peers.pict_text(case), strength, timeout)
            line(
                case.name,
                strength,
                size,
                "-" if rows is None else len(rows),
                seconds,
                theirs,
                theirs / seconds,
            )
            results += [] if rows is None else [(size, len(rows), theirs / seconds)]
    ours, theirs, ratios = zip(*results, strict=True)
    line("where PICT finished", "", sum(ours), sum(theirs), "", "", geometric_mean(ratios))


def constraints(options):
    """constraints that are slow in PICT (--pict), which gets 10 s"""
    chain = [f"p{f}: {', '.join(map(str, range(20)))}" for f in range(8)]
    chain += [f"[p{f}] <= [p{f + 1}];" for f in range(7)]
    switch = ["on: 0, 1", *(f"p{f}: 0, 1, 2, 3" for f in range(60))]
    switch += [f"IF [on] = 0 THEN [p{f}] = 0 ELSE [p{f}] <> 0;" for f in range(60)]
    line("model", "effort", "rows", "seconds", "PICT", "seconds")
    for name, lines in [("a chain of comparisons", chain), ("a not-applicable switch", switch)]:
        text = "\n".join(lines)
        rows, theirs = peers.pict(options.pict, text, 2, timeout=10) if options.pict else (None, "-")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model").write_text(text)
            for effort in (0, 1):
                design, seconds = timed(read_and_solve, Path(folder, "model"), effort)
                line(name, effort, len(design), seconds, "-" if rows is None else len(rows), theirs)


def read_and_solve(path, effort):
    return tway.Model.read(path).covering_array(effort=effort)


def interfaces(options):
    """milliseconds at strength 2 through the array call, Model and the command"""
    line("model", "rows", "array", "Model", "command")
    for name in ["3^3 4^1", "2^10", "3^10", "4^10", "5^10", "5^2 4^3 3^3 2^2", "7^3 4^20 2^90"]:
        case = Case(name, options.check.parse_levels(name), [])
        factors = {f"p{f}": range(count) for f, count in enumerate(case.levels)}
        size, array = solve(options, case, 2, repeats=5)
        _, named = best_of(5, lambda factors: tway.Model(factors).covering_array(), factors)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model").write_text(peers.pict_text(case))
            command = [sys.executable, "-m", "tway", "generate", "model"]
            _, shell = best_of(5, subprocess.run, command, cwd=folder, capture_output=True, check=True)
        line(name, size, 1000 * array, 1000 * named, 1000 * shell)


if __name__ == "__main__":
    sections = [
        pairs,
        pairs_for_5_seconds,
        ibm,
        triples,
        classics,
        uniform,
        time_to_size,
        spike,
        construction,
    ]
    main(__doc__, [*sections, constraints, interfaces], peers=["pict", "fastca", "spike"])
