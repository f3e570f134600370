"""Sizes and times of orthogonal arrays, beside the standard catalogue."""

from statistics import geometric_mean, median

from harness import line, main, read_tsv, timed

import tway


def measure(options, cases):
    """Each case is (levels, strength, the size to meet). Every call is made once, so the first counts."""
    line("levels", "strength", "rows", "to meet")
    ratios, times = [], []
    for notation, strength, goal in cases:
        levels = options.check.parse_levels(notation)
        rows, seconds = timed(tway.orthogonal_array, levels, strength)
        options.check.assert_orthogonal(rows, levels, strength)
        ratios.append(len(rows) / goal)
        times.append(1000 * seconds)
        if len(rows) != goal:
            line(notation, strength, len(rows), goal)
    line("served", len(ratios), "at that size or below", sum(ratio <= 1 for ratio in ratios))
    line("size ratio", geometric_mean(ratios), "median ms", median(times), "most ms", max(times))


def requests(options):
    """300 lists of levels at strength 2"""
    entries = read_tsv(options.data / "orthogonal/requests.tsv")
    measure(options, [(entry["levels"], 2, int(entry["built_runs"])) for entry in entries])


def stronger(options):
    """the catalogue's arrays of strength 3 and above, up to 144 rows"""
    entries = read_tsv(options.data / "orthogonal/catalog3.tsv")
    cases = [(entry["levels"], int(entry["strength"]), int(entry["runs"])) for entry in entries]
    measure(options, [case for case in cases if case[2] <= 144])


def scale(options):
    """many factors, many levels and high strengths"""
    line("levels", "strength", "rows", "seconds")
    cases = [("2^1000", 2), ("2^300 3^300", 2), ("101^50", 2), ("2^200", 3), ("3^20", 4), ("2^30", 5)]
    for levels, strength in cases:
        rows, seconds = timed(tway.orthogonal_array, levels, strength)
        line(levels, strength, len(rows), seconds)


if __name__ == "__main__":
    main(__doc__, [requests, stronger, scale])
