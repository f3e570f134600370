"""Long runs beside published records: strengths 3 to 6, feature models, ACTS models, and growth."""

import random
import warnings
from itertools import combinations
from math import comb
from statistics import geometric_mean

import peers
from covering import table
from harness import best_of, isolated, line, main, read_tsv, timed
from models import casa_models, load
from referee import read_acts

import tway

warnings.simplefilter("ignore")


def casa(options):
    """the 35 CASA models at strength 3, time_limit=30"""
    table(options, casa_models(options), 3, time_limit=30)


def ibm(options):
    """the 20 IBM models at strength 3, time_limit=30"""
    table(options, casa_models(options, ibm=True), 3, time_limit=30)


def strength_4(options):
    """five real programs, time_limit=120"""
    names = ["apache", "bugzilla", "gcc", "spins", "spinv"]
    table(options, [load(options, name) for name in names], 4, time_limit=120)


def strengths_5_and_6(options):
    """two of them, time_limit=120"""
    for strength in (5, 6):
        table(options, [load(options, name) for name in ["bugzilla", "spins"]], strength, time_limit=120)


def feature_models(options):
    return [load(options, path.stem) for path in sorted(options.data.glob("covering/cnf/*.cnf"))]


def features(options):
    """the 22 feature models at strength 2"""
    table(options, feature_models(options), 2)


def features_for_30_seconds(options):
    """the same with time_limit=30"""
    table(options, feature_models(options), 2, time_limit=30)


def ecos(options):
    """a feature model at strength 3, time_limit=300"""
    table(options, [load(options, "ecos-icse11")], 3, time_limit=300)


def solve_acts(options, entry, **search):
    """The rows and the seconds, reading included. The referee samples the tuples of a large design."""
    path, strength = options.data / "covering/acts" / f"{entry['model']}.txt", int(entry["t"])
    design, seconds = timed(lambda: tway.Model.read(path).covering_array(strength, **search))
    referee = read_acts(path.read_text())
    sets = list(combinations(referee.factors, strength))
    sets = random.Random(0).sample(sets, min(len(sets), 1_000_000 // len(design)))
    fault = referee.fault([{name: str(level).lower() for name, level in row.items()} for row in design], sets)
    assert fault is None, fault
    return len(design), seconds


def acts_entries(options, file, strengths):
    names = {path.stem for path in options.data.glob("covering/acts/*.txt")}
    entries = read_tsv(options.data / "covering" / file)
    return [e for e in entries if e["model"] in names and e["t"] in strengths and e["rows"].isdigit()]


def acts_construction(options):
    """effort=0 at strengths 3 and 4, on the runs that took CAgen 0.1 s or more"""
    line("model", "t", "rows", "CAgen", "seconds", "CAgen")
    ratios = []
    for entry in acts_entries(options, "published.tsv", ("3", "4")):
        if entry["tool"] == "CAgen" and float(entry["seconds"]) >= 0.1:
            rows, seconds = solve_acts(options, entry, effort=0)
            line(entry["model"], entry["t"], rows, entry["rows"], seconds, entry["seconds"])
            ratios.append((rows / int(entry["rows"]), seconds / float(entry["seconds"])))
    line("rows and time over CAgen's", *(f"{geometric_mean(some):.3f}" for some in zip(*ratios, strict=True)))


def acts(options):
    """strength 3 with time_limit=30, beside the best tool of the 2023 competition"""
    line("model", "rows", "best", "seconds")
    wins = []
    for entry in acts_entries(options, "published_best.tsv", ("3",)):
        rows, seconds = solve_acts(options, entry, time_limit=30)
        line(entry["model"], rows, entry["rows"], seconds)
        wins.append(rows <= int(entry["rows"]))
    line("at or below", sum(wins), "of", len(wins))


def random_model(factors, most_levels, constraints):
    rng = random.Random(factors + most_levels + constraints)
    levels = [rng.randint(most_levels // 2, most_levels) for _ in range(factors)]
    chosen = (rng.sample(range(factors), rng.randint(2, 3)) for _ in range(constraints))
    return levels, [{factor: rng.randrange(levels[factor]) for factor in some} for some in chosen]


def growth(_):
    """random models with ten times the factors, the rows or the constraints of the first"""
    line("t", "factors", "most levels", "constraints", "tuples", "effort", "rows", "seconds", "MB")
    for strength, many_levels in [(2, 19), (3, 13)]:
        for shape in [(30, 6, 20), (300, 6, 20), (30, many_levels, 20), (30, 6, 200)]:
            levels, forbid = random_model(*shape)
            tuples = comb(len(levels), strength) * (sum(levels) / len(levels)) ** strength
            for effort in (0, 1):
                rows, *cost = isolated(tway.covering_array, levels, strength, forbid=forbid, effort=effort)
                line(strength, *shape, tuples, effort, len(rows), *cost)


def picture(options):
    """rows against time beside --pict and --fastca, drawn to rows-against-time.png"""
    import matplotlib.pyplot as plt

    if not (options.pict and options.fastca):
        return
    figure, panels = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
    for axes, (name, strength) in zip(panels, [("spinv", 2), ("gcc", 3), ("bugzilla", 4)], strict=True):
        case = load(options, name)
        runs = [
            best_of(3, tway.covering_array, case.levels, strength, forbid=case.forbid, effort=effort)
            for effort in [0, *(4.0**step for step in range(-4, 2))]
        ]
        start, pict_seconds = peers.pict(options.pict, peers.pict_text(case), strength, timeout=300)
        sizes, times = zip(*peers.fastca(options.fastca, case, strength, start, seconds=30), strict=True)
        axes.plot([seconds for _, seconds in runs], [len(rows) for rows, _ in runs], "o-", label="tway")
        axes.plot([pict_seconds], [len(start)], "s", label="PICT")
        axes.plot(times, sizes, label="FastCA, given PICT's rows for free")
        axes.set(title=f"{name}, strength {strength}", xlabel="seconds", xscale="log")
        line(name, strength, *(f"{len(rows)}@{at:.3f}" for rows, at in runs), len(start), min(sizes))
    panels[0].set_ylabel("rows")
    figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig("rows-against-time.png", dpi=90)


if __name__ == "__main__":
    sections = [casa, ibm, strength_4, strengths_5_and_6, features, features_for_30_seconds, ecos]
    main(__doc__, [*sections, acts_construction, acts, growth, picture], peers=["pict", "fastca"])
