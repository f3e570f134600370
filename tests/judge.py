"""Brute force over every row of a small model. It shares nothing with the package."""

from itertools import combinations, count, groupby, product
from math import prod


class Judge:
    def __init__(self, levels, strength, forbid=(), groups=()):
        self.valid = [
            row
            for row in product(*map(range, levels))
            if not any(all(row[factor] == level for factor, level in ban.items()) for ban in forbid)
        ]
        scopes = [(range(len(levels)), strength), *groups]
        self.factor_sets = {subset for factors, t in scopes for subset in combinations(sorted(factors), t)}
        self.feasible = self.tuples(self.valid)

    def tuples(self, rows):
        return {
            tuple((factor, row[factor]) for factor in factors)
            for row in rows
            for factors in self.factor_sets
            if all(row[factor] >= 0 for factor in factors)
        }

    def allows(self, row):
        """Whether some valid row agrees with every cell that is stated."""
        return any(all(a in (b, -1) for a, b in zip(row, full, strict=True)) for full in self.valid)

    def check(self, rows):
        assert {tuple(row) for row in rows.tolist()} <= set(self.valid)
        assert self.tuples(rows.tolist()) == self.feasible

    def optimum(self):
        covers = [self.tuples([row]) for row in self.valid]

        def can_cover(left, rows):
            if not left or len(left) > rows * len(self.factor_sets):
                return not left
            first = min(left)
            return any(can_cover(left - cover, rows - 1) for cover in covers if first in cover)

        return next(rows for rows in count(1) if can_cover(self.feasible, rows))

    def largest_plot(self, hard):
        """The combinations of the easy factors' possible levels."""
        columns = enumerate(zip(*self.valid, strict=True))
        return prod(len(set(column)) for factor, column in columns if factor not in hard)

    def fewest_plots(self, hard):
        """A whole plot may hold every valid row with its hard levels."""
        settings = {}
        for row in self.valid:
            settings.setdefault(tuple(row[factor] for factor in hard), set()).update(self.tuples([row]))
        choices = (chosen for size in count(1) for chosen in combinations(settings.values(), size))
        return next(len(chosen) for chosen in choices if set().union(*chosen) == self.feasible)


def allowed_rows(model):
    """Every valid row of a small `Model`, as tuples of levels: at full strength they are the design."""
    return [tuple(row.values()) for row in model.covering_array(len(model.factors))]


def plots_of(rows, whole_plot, hard):
    """The rows of each whole plot, which must be consecutive, numbered in order and share hard levels."""
    pairs = zip(whole_plot.tolist(), rows.tolist(), strict=True)
    runs = [(number, [row for _, row in run]) for number, run in groupby(pairs, key=lambda pair: pair[0])]
    assert [number for number, _ in runs] == list(range(len(runs)))
    assert all(len({tuple(row[factor] for factor in hard) for row in plot}) == 1 for _, plot in runs)
    return [plot for _, plot in runs]
