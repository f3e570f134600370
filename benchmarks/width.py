"""Every feature through every interface, on random inputs of three sizes.

A cell has milliseconds, then the peak MB of its process. The command and pytest include their start.
"""

import argparse
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import isolated, line

import tway

warnings.simplefilter("ignore")
SIZES = {"tiny": 0, "usual": 1, "tenfold": 2}


class Sample:
    """A random model in each interface's terms, with rows of which those that hold one pair fail."""

    def __init__(self, rng, factors, constraints=0, rows=0):
        self.levels = rng.integers(2, 6, factors).tolist()
        picks = (rng.choice(factors, 2, replace=False).tolist() for _ in range(constraints))
        self.forbid = [{f: int(rng.integers(1, self.levels[f])) for f in pick} for pick in picks]
        self.factors = {f"p{f}": [f"v{level}" for level in range(n)] for f, n in enumerate(self.levels)}
        self.named_forbid = [{f"p{f}": f"v{level}" for f, level in pair.items()} for pair in self.forbid]
        self.rows = rng.integers(0, self.levels, (rows, factors))
        self.failed = (self.rows[:, 0] == 0) & (self.rows[:, 1] == 0)
        columns = zip(self.factors.items(), self.rows.T, strict=True)
        self.frame = pd.DataFrame(
            {name: pd.Categorical.from_codes(at, levels) for (name, levels), at in columns}
        )

    def model(self):
        return tway.Model(self.factors, forbid=self.named_forbid)

    def files(self, **more):
        lines = [f"{name}: {', '.join(levels)}" for name, levels in self.factors.items()]
        lines += [" OR ".join(f'[{f}] <> "{v}"' for f, v in pair.items()) + ";" for pair in self.named_forbid]
        return {"model.pict": "\n".join(lines), "rows.csv": self.frame.assign(**more).to_csv(index=False)}

    def test_file(self, keywords=""):
        model = f"tway.Model({self.factors}, forbid={self.named_forbid})"
        test = f"def test_it({', '.join(self.factors)}): pass"
        return {"test_it.py": f"import tway\n@tway.parametrize({model}, {keywords})\n{test}"}


def covering(rng, size, strength=2, constraints=(0, 0, 0), factors=(4, 15, 150)):
    sample = Sample(rng, factors[size], constraints[size])
    return (
        lambda: tway.covering_array(sample.levels, strength, forbid=sample.forbid),
        lambda: sample.model().covering_array(strength),
        (f"generate model.pict -t {strength}", sample.files()),
        sample.test_file(f"strength={strength}"),
    )


def split_plot(rng, size):
    sample, hard = Sample(rng, (4, 15, 150)[size], size * 5), list(range((1, 3, 30)[size]))
    names = [f"p{factor}" for factor in hard]
    return (
        lambda: tway.split_plot(sample.levels, hard, forbid=sample.forbid),
        lambda: sample.model().split_plot(names),
        (f"generate model.pict --hard {','.join(names)}", sample.files()),
        sample.test_file(f"hard={names}"),
    )


def orthogonal(rng, size):
    sample = Sample(rng, (3, 8, 80)[size])
    return (
        lambda: tway.orthogonal_array(sample.levels),
        lambda: sample.model().orthogonal_array(),
        ("generate model.pict --orthogonal", sample.files()),
    )


def coverage(rng, size):
    sample = Sample(rng, (4, 20, 60)[size], size * 5, (10, 3000, 10_000)[size])
    return (
        lambda: tway.coverage(sample.rows, sample.levels, 3, forbid=sample.forbid).fraction,
        lambda: sample.model().coverage(sample.frame, 3).fraction,
        ("coverage model.pict rows.csv -t 3", sample.files()),
    )


def suspects(rng, size):
    sample = Sample(rng, (4, 15, 60)[size], rows=(40, 100, 250)[size])
    return (
        lambda: tway.suspects(sample.rows, sample.failed, sample.levels),
        lambda: sample.model().design(sample.frame).suspects(sample.failed),
        ("suspects model.pict rows.csv", sample.files(result=np.where(sample.failed, "fail", "pass"))),
    )


def causes(rng, size):
    design = Sample(rng, (4, 15, 150)[size], size * 5).model().covering_array()
    return None, lambda: design.find_causes(lambda row: (row["p0"], row["p1"]) != ("v0", "v0"))


def ordering(rng, size):
    design = Sample(rng, (4, 15, 150)[size], size * 5).model().covering_array()
    return None, lambda: design.ordered({"p0": 10, "p1": 5, "p2": 1})


def labelled(matrix):
    frame = pd.DataFrame(matrix).add_prefix("c").add_prefix("r", axis=0)
    return frame, {"matrix.csv": frame.astype(int).to_csv()}


def shortest_cover(rng, size):
    rows, columns = [(8, 6), (1000, 200), (3000, 700)][size]
    # As in real suites, some requirements are met by most tests and many by a few.
    matrix = rng.random((rows, columns)) < rng.random((rows, 1)) ** 6
    matrix[np.arange(rows), rng.integers(0, columns, rows)] = True
    frame, files = labelled(matrix)
    return (
        lambda: tway.shortest_cover(matrix),
        lambda: tway.minimize_suite(frame),
        ("minimize matrix.csv", files),
    )


def diagnosis(rng, size):
    matrix = rng.random([(5, 14), (30, 40), (100, 120)][size]) < 0.3
    frame, files = labelled(matrix)
    return lambda: tway.diagnostic_test(matrix), lambda: tway.diagnose(frame), ("diagnose matrix.csv", files)


FEATURES = {
    "pairs": covering,
    "constrained": partial(covering, constraints=(1, 10, 100)),
    "triples": partial(covering, strength=3, constraints=(1, 5, 10), factors=(4, 12, 26)),
    **{
        f.__name__: f
        for f in [split_plot, orthogonal, coverage, suspects, causes, ordering, shortest_cover, diagnosis]
    },
}


def least_time(call, cpu):
    """Of several calls, which last about a second together."""
    clock, times = time.process_time if cpu else time.perf_counter, []
    while len(times) < 2 or (sum(times) < 1 and len(times) < 30):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def ways(options, feature, size):
    return FEATURES[feature](np.random.default_rng([options.seed, size]), size)


def in_process(options, feature, size, layer):
    return least_time(ways(options, feature, size)[layer], options.cpu)


def in_shell(arguments, files, cpu, repeats=2):
    """Seconds and MB."""
    runs = []
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        for _ in range(repeats):
            # A child starts with its parent's peak, so a small interpreter stands between.
            done = subprocess.run(
                [sys.executable, "-Sc", WAITER, *arguments], cwd=folder, capture_output=True, check=True
            )
            runs.append(tuple(map(float, done.stdout.split())))
    wall, busy, peak = map(min, zip(*runs, strict=True))
    return busy if cpu else wall, peak


WAITER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""
PYTEST = ["-m", "pytest", "-qq", "-p", "_tway_pytest", "--disable-plugin-autoload", "--collect-only"]


def sweep(options, feature):
    for name, size in SIZES.items():
        array, _, command, tests = [*ways(options, feature, size), None, None][:4]
        cells = [
            isolated(in_process, options, feature, size, layer)[::2] if array or layer else None
            for layer in (0, 1)
        ]
        cells.append(command and in_shell(["-m", "tway", *command[0].split()], command[1], options.cpu))
        cells.append(tests and in_shell(PYTEST, tests, options.cpu))
        is_over = array and cells[1][0] > max(1.2 * cells[0][0], cells[0][0] + 0.002)
        texts = (f"{1000 * cell[0]:.1f} ({cell[1]:.0f})" if cell else "-" for cell in cells)
        line(feature, name, *texts, *["named layer adds over 20% and 2 ms"] * bool(is_over))


def start(options):
    for code in ["import numpy", "import numpy, tway", "import numpy, tway; tway.Model"]:
        line(code, 1000 * in_shell(["-c", code], {}, options.cpu, repeats=15)[0])
    line(
        "pytest alone",
        1000 * in_shell(PYTEST, {"test_it.py": "def test_it(): pass"}, options.cpu, repeats=5)[0],
    )


def cores(options):
    """The same work on one thread and on two."""
    rng = np.random.default_rng(options.seed)
    wide, matrix = Sample(rng, 40, 20), rng.random((1000, 3000)) < 0.02
    for name, search in {
        "pairs": partial(tway.covering_array, wide.levels, forbid=wide.forbid, effort=4),
        "triples": partial(tway.covering_array, wide.levels, 3, forbid=wide.forbid, effort=0.5),
        "split_plot": partial(tway.split_plot, wide.levels, range(8), effort=4),
        "shortest_cover": partial(tway.shortest_cover, matrix, effort=0.5),
    }.items():
        one, two = (least_time(partial(search, threads=threads), cpu=False) for threads in (1, 2))
        line(name, "rate on two cores over one", one / two)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    sections = {name: partial(sweep, feature=name) for name in FEATURES} | {"start": start, "cores": cores}
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"some of: {', '.join(sections)}")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other inputs")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, as on a busy machine")
    options = parser.parse_args()
    line("feature", "size", "array", "named", "command", "pytest")
    for name in options.sections or sections:
        sections[name](options)
