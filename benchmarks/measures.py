"""Coverage of large tables, beside numpy and pandas."""

import time
from itertools import combinations

import numpy as np
import pandas as pd
from harness import line, main

import tway

CHANCES = [0.6, 0.3, 0.09, 0.009, 0.001]


def skewed(rows=1_000_000, factors=50):
    """The rarest pair of a set is expected once, so about a third of those are missing."""
    levels = np.repeat(range(5), np.multiply(CHANCES, 1000).round().astype(int))
    return levels[np.random.default_rng(0).integers(0, 1000, (rows, factors), dtype=np.int16)]


def clocked(function, *arguments, repeats=7, **keywords):
    """The result, and the least seconds on the clock and of the processors."""
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = function(*arguments, **keywords)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return result, min(walls), min(cpus)


def by_numpy(columns, sets, levels):
    covered = []
    for first, *others in sets:
        keys = columns[first]
        for factor in others:
            keys = keys * levels + columns[factor]
        covered.append(np.count_nonzero(np.bincount(keys)))
    return covered


def by_pandas(frame, sets):
    return [len(frame.groupby([frame.columns[at] for at in each], observed=True).size()) for each in sets]


def beside_peers(rows, frame, levels, strength, sample):
    """The peers take the same time for each set, so they are timed on a sample, whose counts must agree."""
    counts, model = [levels] * rows.shape[1], tway.Model.from_frame(frame)
    report, *array = clocked(tway.coverage, rows, counts, strength)
    named, *framed = clocked(model.coverage, frame, strength)
    covered = {each.factors: each.covered for each in report.least_covered(None)}
    sets = list(combinations(range(len(counts)), strength))
    some = sets[:: max(len(sets) // sample, 1)]
    columns, _, conversion = clocked(np.ascontiguousarray, rows.T, dtype=np.uint8, repeats=1)
    peers = clocked(by_numpy, columns, some, levels, repeats=1), clocked(by_pandas, frame, some, repeats=1)
    assert named.covered == report.covered
    assert all(peer[0] == [covered[each] for each in some] for peer in peers)
    scaled = [peer[2] * len(sets) / len(some) for peer in peers]
    scaled[0] += conversion
    line(
        f"{len(rows)}x{len(counts)}",
        levels,
        strength,
        report.total - report.covered,
        *array,
        *framed,
        *scaled,
    )


def categorical(rows, levels):
    names = [f"level {at}" for at in range(levels)]
    return pd.DataFrame(
        {f"f{at}": pd.Categorical.from_codes(column, names) for at, column in enumerate(rows.T)}
    )


def counting(options):
    """seconds on the clock and of the processors for an array and a categorical frame, then the peers'"""
    line("table", "levels", "t", "missing", "array", "cpu", "frame", "cpu", "numpy cpu", "pandas cpu")
    rows = skewed()
    frame = categorical(rows, 5)
    for strength in 2, 3:
        beside_peers(rows, frame, 5, strength, 100)
    for levels in 3, 5:
        rows = np.random.default_rng(0).integers(0, levels, (500, 200))
        beside_peers(rows, categorical(rows, levels), levels, 3, 1000)


def details(options):
    """further measures of the skewed table: seconds on the clock and of the processors"""
    rows = skewed()
    for strength in 2, 3:
        report = tway.coverage(rows, "5^50", strength)
        chunks = (tway.coverage(chunk, "5^50", strength) for chunk in np.split(rows, 10))
        line(strength, "least_covered", *clocked(report.least_covered, repeats=1)[1:])
        line(strength, "missing(1000)", *clocked(report.missing, 1000, repeats=1)[1:])
        line(strength, "frequencies of one set", *clocked(report.frequencies, range(strength), repeats=1)[1:])
        line(strength, "sum of ten chunks", *clocked(sum, chunks, repeats=1)[1:])


def subsets(options):
    """the smallest subset that keeps all pairs: rows that add a pair in order, rows chosen, bound, seconds"""
    for shape in (2_000, 10), (100_000, 20), (1_000_000, 50):
        report = tway.coverage(skewed(*shape), [5] * shape[1])
        (chosen, bound), *times = clocked(report.smallest_subset, return_bound=True, repeats=1)
        line(shape, np.count_nonzero(np.diff(report.curve, prepend=0)), len(chosen), bound, *times)


if __name__ == "__main__":
    main(__doc__, [counting, details, subsets])
