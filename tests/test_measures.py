"""Every measure of coverage beside brute force."""

import pickle
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

import tway
from tway._cli import main

ROWS = [[0, 0, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 1, 1]]


def cells(row):
    return tuple((factor, level) for factor, level in enumerate(row) if level >= 0)


class Case:
    """A random model with constraints, a group, and perhaps negative levels, absent ones and `against`."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.counts = rng.integers(2, 4, 5).tolist()
        self.strength = int(rng.integers(1, 4))
        self.group = sorted(rng.choice(5, 4, replace=False).tolist()) if seed % 2 else []
        self.negative = {(0, 1), (3, 1)} if seed % 3 == 0 else set()
        pairs = [sorted(rng.choice(5, 2, replace=False).tolist()) for _ in range(rng.integers(3))]
        self.forbid = [{(a, 1), (b, 1)} for a, b in pairs]
        self.valid = [set(cells(row)) for row in product(*map(range, self.counts))]
        self.valid = [
            r for r in self.valid if not any(f <= r for f in self.forbid) and len(r & self.negative) < 2
        ]
        self.rows, self.against = (self.draw(rng, count) for count in rng.integers(0, 12, 2))
        self.against = self.against if seed % 5 < 2 else None
        self.model = tway.Model(
            {f"f{at}": range(count) for at, count in enumerate(self.counts)},
            forbid=[{f"f{at}": level for at, level in each} for each in self.forbid],
            negative={f"f{at}": level for at, level in self.negative},
        )
        sources = self.valid if self.against is None else map(cells, self.against)
        self.required = {each for row in sources for each in self.tuples(row)}

    def draw(self, rng, count):
        rows = rng.integers(0, self.counts, (count, 5))
        return np.where(rng.random(rows.shape) < (0 if self.negative else 0.1), -1, rows).tolist()

    def is_valid(self, row):
        return any(set(row) <= valid for valid in self.valid)

    def tuples(self, row):
        row = sorted(row)
        grouped = combinations([cell for cell in row if cell[0] in self.group], self.strength + 1)
        every = [*combinations(row, self.strength), *grouped] if self.is_valid(row) else []
        return {each for each in every if self.negative.intersection(row) <= set(each)}

    def report(self, rows):
        def named(rows):
            return [{f"f{at}": level for at, level in cells(row)} for row in rows]

        groups = [([f"f{at}" for at in self.group], self.strength + 1)] if self.group else []
        against = None if self.against is None else named(self.against)
        return self.model.coverage(named(rows), self.strength, groups=groups, against=against)


def listed(frame):
    return [cells(row) for row in frame.fillna(-1).to_numpy().tolist()]


@pytest.mark.parametrize("seed", range(60))
def test_measures_equal_brute_force(seed):
    case = Case(seed)
    held = [case.tuples(cells(row)) & case.required for row in case.rows]
    counts = Counter(each for tuples in held for each in tuples)
    totals, covered = (Counter(tuple(f"f{at}" for at, _ in t) for t in ts) for ts in (case.required, counts))
    invalid = [at for at, row in enumerate(case.rows) if not case.is_valid(cells(row))]
    for report in case.report(case.rows), case.report(case.rows[:3]) + case.report(case.rows[3:]):
        assert (report.covered, report.total) == (len(counts), len(case.required))
        assert report.invalid_rows.tolist() == invalid
        assert sorted(listed(report.missing())) == sorted(case.required - set(counts))
        sets = report.least_covered(None)
        assert sorted(each[:3] for each in sets) == sorted((s, covered[s], totals[s]) for s in totals)
        assert [each.fraction for each in sets] == sorted(covered[s] / totals[s] for s in totals)
        frame = report.frequencies()
        found = zip(listed(frame.drop(columns="count")), frame["count"], strict=True)
        assert sorted(found) == sorted((each, counts[each]) for each in case.required)
        frame = report.frequencies(["f0", "f1", "f2"])
        found = zip(listed(frame.drop(columns="count")), frame["count"], strict=True)
        assert sorted(found) == sorted((each, counts[each]) for each in case.required if each[-1][0] < 3)
        if not totals:
            continue
        curve = [len(set().union(*held[: at + 1])) / report.total for at in range(len(held))]
        assert report.curve.tolist() == curve
        assert report.mean_fraction == pytest.approx(np.mean([covered[s] / totals[s] for s in totals]))
        assert report.complete_fraction == np.mean([covered[s] == totals[s] for s in totals])
        valid = max(len(case.rows) - len(invalid), 1)
        assert report.diversity == pytest.approx(np.mean([covered[s] / valid for s in totals]))
        chosen, bound = report.smallest_subset(return_bound=True)
        subsets = (some for size in range(12) for some in combinations(held, size))
        fewest = next(len(some) for some in subsets if set().union(*some) == set(counts))
        assert (len(chosen), bound) == (fewest, fewest)
        assert set().union(*(held[at] for at in chosen)) == set(counts)


def test_the_known_answer():
    report = tway.coverage(ROWS, "2^4")
    assert (report.complete_fraction, report.mean_fraction, report.diversity) == pytest.approx(
        (2 / 6, 19 / 24, 19 / 24)
    )
    assert report.least_covered(1) == [((1, 2), 2, 4, 0.5, 0.5)]
    assert report.frequencies([2, 1]).tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 2], [1, 1, 2]]
    assert "include=rows" in report.summary()
    with pytest.raises(ValueError, match="a pair needs 2 factors"):
        report.frequencies([0])


def skewed(counts, rows, seed=0):
    rng = np.random.default_rng(seed)
    return np.column_stack([np.minimum(rng.geometric(3 / (n + 2), rows) - 1, n - 1) for n in counts])


@pytest.mark.parametrize(
    ("counts", "strength"),
    [([9, 4, 7, 8, 6], 3), ([150, 3, 120, 70], 2), ([300, 2], 1), ([6] * 5, 4), ([8, 16] * 17, 1)],
)
def test_a_tall_table_whole_and_in_chunks(counts, strength):
    rows = skewed(counts, 90_001)
    rows[::7, -1] = -1
    invalid = (rows[:, 0] == 2) & (rows[:, 1] == 1)
    gains, frequencies = np.zeros(len(rows)), []
    for factors in map(list, combinations(range(len(counts)), strength)):
        usable = np.flatnonzero(~invalid & (rows[:, factors] >= 0).all(axis=1))
        keys = np.ravel_multi_index(rows[usable][:, factors].T, np.take(counts, factors))
        _, first, held = np.unique(keys, return_index=True, return_counts=True)
        gains[usable[first]] += 1
        frequencies += held.tolist()

    def measure(rows):
        return tway.coverage(rows, counts, strength, forbid=[{0: 2, 1: 1}])

    pickles = [pickle.dumps(measure(chunk)) for chunk in np.array_split(rows, 3)]
    for report in measure(rows), measure(np.asfortranarray(rows, np.int16)), sum(map(pickle.loads, pickles)):
        assert report.total == measure([]).total
        assert np.array_equal(report.curve, np.cumsum(gains) / report.total)
        assert np.array_equal(report.invalid_rows, np.flatnonzero(invalid))
        assert len(report.missing()) == report.total - len(frequencies)
        assert report.frequencies()[-len(frequencies) :, -1].tolist() == sorted(frequencies)
    chosen, bound = report.smallest_subset(return_bound=True, effort=0)
    assert (measure(rows[chosen]).covered, bound <= len(chosen)) == (report.covered, True)


def test_a_sum_does_not_grow_with_the_rows():
    reports = [tway.coverage(skewed([3] * 6, 20_000, seed), "3^6") for seed in range(10)]
    assert sum(reports).row_count == 200_000
    assert len(pickle.dumps(sum(reports))) < 10_000


def test_a_sum_with_very_many_tuples_keeps_all_but_their_frequencies():
    rows = np.zeros((300_000, 4), dtype=np.int8)
    report = tway.coverage(rows, "300^4") + tway.coverage(rows + 1, "300^4")
    assert (report.covered, report.smallest_subset().tolist()) == (12, [0, 300_000])
    with pytest.raises(ValueError, match="Add up the frequencies of the chunks"):
        report.frequencies()


def test_only_like_reports_add_up():
    report = tway.coverage(ROWS, "2^4")
    for other, fault in [
        (tway.coverage(ROWS, "2^4", 3), "strength"),
        (tway.coverage(ROWS, "3^4"), "model"),
        (tway.coverage(ROWS, "2^4", forbid=[{0: 1, 1: 1}]), "model"),
        (tway.coverage(ROWS, "2^4", against=ROWS), "against"),
    ]:
        with pytest.raises(ValueError, match=f"differ in their {fault}"):
            report + other


@pytest.mark.parametrize("level", [2, -2, 65535, 65536, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize("order", "CF")
def test_a_wrong_level_in_a_tall_table_is_named(level, order):
    rows = np.zeros((2000, 3), dtype=np.int64, order=order)
    rows[1500, 1] = level
    with pytest.raises(ValueError, match=rf"rows\[1500\]\[1\] is {level}"):
        tway.coverage(rows, "2^3")


def test_a_few_of_billions_of_gaps_are_listed():
    assert tway.coverage(np.zeros((1, 300), int), "10^300", 3).missing(5).shape == (5, 300)


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("A: 1, 2\nB: 1, 2\nC: 1, 2\nD: 1, 2\n{ A, B, C } @ 3", 24 + 8),
        ("A @ 1: 1, 2\nB: 1, 2\nC: 1, 2", 6 + 4),
        ("A: 1, 2\nB: 1, 2\n$Out: yes, no", 4 + 4),
    ],
)
def test_the_command_asks_what_the_file_asks(text, total, save, capsys):
    model = str(save("m.pict", text))
    assert main(["generate", model]) == 0
    lines = capsys.readouterr().out.splitlines(keepends=True)
    assert main(["coverage", model, str(save("all.tsv", "".join(lines))), "--fail-under", "100"]) == 0
    assert f"cover {total} of {total} tuples" in capsys.readouterr().err
    assert main(["coverage", model, str(save("some.tsv", "".join(lines[:2]))), "--fail-under", "100"]) == 1
    assert "--include SUITE" in capsys.readouterr().err
