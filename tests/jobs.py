"""A job for every feature, large enough to be shared among threads. As a script, it prints their digests."""

import hashlib
import json
import random

import numpy as np

import tway

FORBID = [{0: 0, 1: 1}, {1: 0, 2: 0, 5: 1}]
BRIEF = {"effort": 0.05}


def table(rows, columns, levels):
    cells = np.frombuffer(random.Random(0).randbytes(rows * columns), np.uint8)
    return cells.reshape(rows, columns) % levels


def feature_model(count):
    """A tree of features with mandatory children, alternatives, and bans across the tree."""
    draw, forbid = random.Random(1), []
    for child in range(1, count):
        parent = draw.randrange(max(child // 3, 1))
        forbid.append({child: 1, parent: 0})
        if child % 7 == 0:
            forbid.append({child: 0, parent: 1})
        elif child % 3 == 0 and child > count // 2:
            forbid.append({child: 1, draw.randrange(count // 3, child): 1})
    return {"levels": [2] * count, "forbid": forbid}


def named(**keywords):
    return tway.Model({name: range(3) for name in "abcdefghijkl"}, **keywords)


def works(row):
    return not (row["a"] == row["f"] == 2 or (row["c"] == 0 and row["k"] == 1))


def roles():
    model = named(negative={"a": [0], "b": [2]}, only_if={"d": lambda c: c > 0})
    return model.covering_array(3, **BRIEF).array, model.split_plot(["e", "f"], **BRIEF).array


def measures():
    report = tway.coverage(table(300, 40, 4), [4] * 40, 3, forbid=FORBID)
    sets = report.mean_fraction, report.complete_fraction, report.diversity
    return report.curve, report.invalid_rows, report.missing(), sets, report.smallest_subset(**BRIEF)


def causes():
    design = named().covering_array(effort=0)
    found = design.find_causes(works)
    return str(found), found.results.design.array, design.follow_up([not works(row) for row in design]).array


def ordered():
    design = named().covering_array(3, effort=0)
    return design.free, design.ordered({"a": 5, "b": 2.5, "c": 1}).array


JOBS = {
    "wide pairs": lambda: tway.covering_array("4^3 3^8 2^300", return_bound=True, **BRIEF),
    "many levels": lambda: tway.covering_array("10^20", **BRIEF),
    "triples": lambda: tway.covering_array("5^6 3^30", 3, forbid=FORBID, return_bound=True, **BRIEF),
    "strength 4": lambda: tway.covering_array("4^3 3^12 2^15", 4, forbid=FORBID, **BRIEF),
    "equal levels": lambda: tway.covering_array("3^20", 4, **BRIEF),
    "feature pairs": lambda: tway.covering_array(**feature_model(400), return_bound=True, **BRIEF),
    "feature triples": lambda: tway.covering_array(**feature_model(70), strength=3, **BRIEF),
    "extension": lambda: tway.covering_array(
        "3^20", include=table(5, 20, 3), groups=[(range(6), 4)], **BRIEF
    ),
    "max_rows": lambda: tway.covering_array("4^30", 3, max_rows=60, **BRIEF),
    "roles": roles,
    "split plot": lambda: tway.split_plot("3^20", [0, 1, 2, 3], 3, forbid=FORBID, return_bound=True, **BRIEF),
    "pseudo-factor": lambda: tway.split_plot("4^10", [0, 1, 2], method="pseudo_factor", **BRIEF),
    "sized plots": lambda: tway.split_plot("4^10", [0, 1], rows_per_plot=3, reset_cost=2, **BRIEF),
    "ordering": ordered,
    "orthogonal": lambda: tway.orthogonal_array("4^3 2^40", 3),
    "collapsed": lambda: tway.orthogonal_array("6^3 5^4 2^5", collapse=True),
    "balance": lambda: repr(tway.balance(table(4096, 30, 2))),
    "measures": measures,
    "tall table": lambda: tway.coverage(table(40_000, 12, 20), [20] * 12, 3, forbid=FORBID).curve,
    "suspects": lambda: tway.suspects(table(120, 25, 4), np.arange(120) % 4 == 0, [4] * 25),
    "causes": causes,
    "cover": lambda: tway.shortest_cover(table(600, 900, 40) == 0, return_bound=True, **BRIEF),
    "priced cover": lambda: tway.shortest_cover(
        table(600, 900, 40) == 0, costs=1 + table(1, 900, 50)[0] / 7, return_bound=True, **BRIEF
    ),
    "diagnostic": lambda: tway.diagnostic_test(table(500, 60, 2), return_bound=True, **BRIEF),
}


def digest(name):
    text = json.dumps(JOBS[name](), default=lambda array: array.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({name: digest(name) for name in JOBS}, indent=0))
