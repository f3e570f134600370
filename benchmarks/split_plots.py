"""Resets, rows and times of split-plot designs."""

import warnings
from statistics import geometric_mean, median

from harness import best_of, line, main
from models import casa_models, load

import tway

warnings.filterwarnings("ignore", "the constraints allow no row")

# The hard factors come first.
MODELS = [("3^10 5^4 3^13", 10), ("2^4 4^6", 4), ("3^3 4^3 2^10", 3), ("3^2 2^1 3^2 4^1", 3)]


def solve(options, case, hard, **keywords):
    """The rows that the checker accepts, their resets, and the seconds."""
    (rows, _), seconds = best_of(3, tway.split_plot, case.levels, range(hard), forbid=case.forbid, **keywords)
    options.check.assert_covering(rows, case.levels, 2, case.clauses)
    return rows, options.check.count_resets(rows, range(hard)), seconds


def methods(options):
    """both methods and a plain array, at strength 2"""
    line("model", "hard", "resets", "rows", "seconds", "pseudo: resets", "rows", "plain: resets", "rows")
    for name, hard in MODELS:
        case, plain = load(options, name), tway.covering_array(name)
        rows, resets, seconds = solve(options, case, hard)
        pseudo, pseudo_resets, _ = solve(options, case, hard, method="pseudo_factor")
        plain_resets = options.check.count_resets(plain, range(hard))
        line(name, hard, resets, len(rows), seconds, pseudo_resets, len(pseudo), plain_resets, len(plain))


def spare_rows(options):
    """coverage at strengths 3 and 4 with five rows to a plot"""
    name, hard = MODELS[0]
    for keywords in ({"rows_per_plot": 5}, {"method": "pseudo_factor"}):
        rows, resets, _ = solve(options, load(options, name), hard, **keywords)
        line(keywords, resets, len(rows), *(tway.coverage(rows, name, t).fraction for t in (3, 4)))


def casa(options):
    """the CASA models with their first quarter hard, beside an array for those alone and a plain one"""
    line("model", "resets", "hard alone", "rows", "plain", "seconds", "plain", "ratio")
    results = []
    for case in casa_models(options):
        hard = len(case.levels) // 4
        rows, resets, seconds = solve(options, case, hard)
        alone = tway.covering_array(case.levels, 1, groups=[(range(hard), 2)], forbid=case.forbid)
        plain, plain_seconds = best_of(3, tway.covering_array, case.levels, forbid=case.forbid)
        results.append((resets, len(alone), len(rows), len(plain), seconds, plain_seconds))
        line(case.name, *results[-1], seconds / plain_seconds)
    line("sum", *map(sum, zip(*results, strict=True)))
    ratios = [result[4] / result[5] for result in results]
    line("time ratios: median, geometric mean", median(ratios), geometric_mean(ratios))
    line(
        "within 3 times", sum(ratio <= 3 for ratio in ratios), "slowest", max(result[4] for result in results)
    )


if __name__ == "__main__":
    main(__doc__, [methods, spare_rows, casa])
