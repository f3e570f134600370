"""Published models, read by the checker so that its verdict owes nothing to tway."""

from typing import NamedTuple


class Case(NamedTuple):
    name: str
    levels: list
    clauses: list
    # The file without its extension, if there is one.
    stem: object = None

    @property
    def forbid(self):
        """The clauses as combinations. Only two-level factors have positive literals."""
        return [{f: 1 - level if wanted else level for f, level, wanted in clause} for clause in self.clauses]


def load(options, name):
    """A CASA model, a DIMACS model or a list of levels, by its name in the tables."""
    casa, cnf = (
        options.data / "covering/casa" / f"{name}.model",
        options.data / "covering/cnf" / f"{name}.cnf",
    )
    if casa.exists():
        return Case(name, *options.check.read_casa(casa), casa.with_suffix(""))
    if cnf.exists():
        levels, clauses = options.check.read_dimacs(cnf)
        # A dict cannot hold both levels of a factor, and such a clause is always true.
        return Case(name, levels, [c for c in clauses if len({f for f, _, _ in c}) == len(set(c))])
    return Case(name, options.check.parse_levels(name), [])


def casa_models(options, ibm=False):
    """The 35 models of the CASA study, or the 20 from IBM, whose names are capitalised."""
    names = sorted(path.stem for path in (options.data / "covering/casa").glob("*.model"))
    return [load(options, name) for name in names if name[0].isupper() == ibm]
