"""How often `find_causes` is exact and how many rows it takes, and the time of `suspects`."""

import itertools
import random
import re
import time
import warnings
from statistics import mean

import numpy as np
from harness import line, main
from models import load

import tway

PLAIN = ["3^10", "2^20"]
CONSTRAINED = ["spins", "bugzilla", "Banking2", "Healthcare2", "Storage3", "Telecom"]
TRIALS = 40


def named_model(case):
    factors = {f"f{at}": list(range(count)) for at, count in enumerate(case.levels)}
    return tway.Model(factors, forbid=[{f"f{f}": level for f, level in each.items()} for each in case.forbid])


def passes(faults):
    return lambda row: not any(fault.items() <= row.items() for fault in faults)


def as_set(combinations):
    return {frozenset(each.items()) for each in combinations}


def is_equivalent(case, planted, found):
    """Whether both make the same valid rows fail."""

    def implies(some, others):
        forbid = [*case.forbid, *({int(f[1:]): level for f, level in each.items()} for each in others)]
        rows = np.full((len(some), len(case.levels)), -1)
        for row, each in zip(rows, some, strict=True):
            row[[int(name[1:]) for name in each]] = list(each.values())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return len(tway.coverage(rows, case.levels, 1, forbid=forbid).invalid_rows) == len(some)

    return bool(found) and implies(planted, found) and implies(found, planted)


def plant(design, count, size, rng):
    """Feasible tuples, each as likely as any other that the design holds."""
    factors, faults = design.model.factors, []
    while len(faults) < count:
        fault = {name: rng.choice(factors[name]) for name in rng.sample(list(factors), size)}
        if fault not in faults and not all(map(passes([fault]), design)):
            faults.append(fault)
    return faults


def trials(options, names, counts, size, repeats=TRIALS):
    line("model", "rows", "faults", "as planted", "or equivalent", "extra rows a fault", "CPU s a trial")
    for name in names:
        case = load(options, name)
        model = named_model(case)
        designs = [model.covering_array(seed=seed, effort=0.05, progress=False) for seed in range(2)]
        for count in counts:
            rng, same, equivalent, extra, start = random.Random(count), 0, 0, [], time.process_time()
            for design in itertools.islice(itertools.cycle(designs), repeats):
                faults = plant(design, count, size, rng)
                found = design.find_causes(passes(faults), progress=False)
                is_same = as_set(found.causes) == as_set(faults)
                same += is_same
                equivalent += is_same or is_equivalent(case, faults, found.causes)
                extra.append((found.rows_run - len(design)) / count)
            seconds = (time.process_time() - start) / repeats
            line(name, len(designs[0]), count, same / repeats, equivalent / repeats, mean(extra), seconds)


def pairs(options):
    """1 to 3 planted pairs, from a pairwise design"""
    trials(options, PLAIN + CONSTRAINED, [1, 2, 3], 2)


def wide(options):
    """1 to 3 planted pairs among 172 factors"""
    trials(options, ["apache"], [1, 2, 3], 2, 6)


def flaky(options):
    """a share of runs fails by chance, or a planted pair fails in only a share of its runs"""
    line("model", "flaky by", "share", "said to be flaky", "wrong cause", "extra rows")
    for name, (kind, share) in itertools.product(PLAIN, [("chance", 0.05), ("chance", 0.3), ("a pair", 0.7)]):
        design = named_model(load(options, name)).covering_array(effort=0.05, progress=False)
        table = [flaky_trial(design, kind, share, random.Random(seed)) for seed in range(TRIALS)]
        line(name, kind, share, *np.mean(table, axis=0).tolist())


def flaky_trial(design, kind, share, rng):
    faults = [{}] if kind == "chance" else plant(design, 1, 2, rng)
    found = design.find_causes(lambda row: passes(faults)(row) or rng.random() > share, progress=False)
    is_wrong = any(cause not in faults for cause in found.causes)
    return len(found.flaky_rows) > 0, is_wrong, found.rows_run - len(design)


def sizes(options):
    """one planted fault of another size that a pairwise design holds"""
    for size in [1, 3, 4, 6]:
        print(f"size {size}")
        trials(options, PLAIN, [1], size)


def read_study_model(path):
    """The factors and faults of a CTWedge file whose constraints describe the passing rows."""
    head, body = re.sub("//.*", "", path.read_text()).split("Parameters:")[1].split("Constraints:")
    factors = {
        name: re.findall(r"\w+", levels) if levels else [False, True]
        for name, levels in re.findall(r"(\w+)\s*:\s*(?:Boolean|\{(.*?)\})", head)
    }
    faults = []
    for rule in re.findall("#(.*?)#", body):
        is_conjunction = re.match(r"\s*!\s*\(", rule)
        terms = re.findall(r"(!?)(\w+)(?:=(\w+))?", re.sub(r"==true|\band\b|!\s*\(", " ", rule))
        faults.append({name: level or bool(no) != bool(is_conjunction) for no, name, level in terms})
    return factors, faults


def mixtgte(options):
    """the models of the MixTgTe study, at the strength of the largest cause, and at 2 and 3"""
    if options.mixtgte is None:
        return print("Pass --mixtgte, a copy of github.com/fmselab/mixtgte.")
    line("model", *(f"{kind}: {what}" for kind in ("largest", 2, 3) for what in ("exact", "rows")))
    table = []
    for path in sorted((options.mixtgte / "benchmarks").glob("*.ctw")):
        factors, faults = read_study_model(path)
        cells = []
        for strength in max(map(len, faults)), 2, 3:
            designs = [tway.Model(factors).covering_array(strength, seed=s, effort=0.02) for s in range(10)]
            found = [design.find_causes(passes(faults), progress=False) for design in designs]
            cells.append(mean(float(as_set(each.causes) == as_set(faults)) for each in found))
            cells.append(mean(float(each.rows_run) for each in found))
        table.append(cells)
        line(path.stem, *cells)
    return line("mean", *map(mean, zip(*table, strict=True)))


def suspects(options):
    """1,000 random rows of 100 factors, up to strength 3"""
    line("levels", "failing by", "failing rows", "suspects", "CPU s", "CPU s, named")
    rng = np.random.default_rng(0)
    for levels in 2, 3, 5, 10:
        rows = rng.integers(levels, size=(1000, 100))
        model = tway.Model({f"f{at}": range(levels) for at in range(100)})
        design = model.design([dict(zip(model.factors, row, strict=True)) for row in rows.tolist()])
        pair = (rows[:, 3] == 0) & (rows[:, 40] == 1)
        triple = (rows[:, [7, 50, 90]] == 1).all(axis=1)
        for name, failed in (
            ("a pair", pair),
            ("and a triple", pair | triple),
            ("chance", rng.random(1000) < 0.02),
        ):
            start = time.process_time()
            found = tway.suspects(rows, failed, [levels] * 100)[1]
            middle = time.process_time()
            design.suspects(failed)
            line(levels, name, int(failed.sum()), len(found), middle - start, time.process_time() - middle)


if __name__ == "__main__":
    main(__doc__, [pairs, wide, sizes, flaky, mixtgte, suspects], peers=["mixtgte"])
