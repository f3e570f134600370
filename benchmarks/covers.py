"""Costs, bounds and times of shortest covers and diagnostic tests."""

from statistics import geometric_mean

import matrices
import numpy as np
from harness import best_of, isolated, line, main, read_tsv, timed
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

import tway


def load(options, name, kind):
    matrix, costs = matrices.orlib(options.data / "setcover", name)
    return matrix, costs if kind == "weighted" else np.ones(len(costs))


def solve(matrix, costs, **search):
    """The cost of a checked cover, its bound and the seconds."""
    (columns, bound), seconds = best_of(
        3, tway.shortest_cover, matrix, costs=costs, return_bound=True, **search
    )
    assert matrix[:, columns].sum(axis=1).all()
    return round(costs[columns].sum()), f"{bound:g}", seconds


def highs(matrix, costs):
    rules = {"constraints": LinearConstraint(matrix, lb=1), "integrality": 1, "bounds": Bounds(0, 1)}
    return round(milp(costs, **rules, options={"mip_rel_gap": 0}).fun)


def cp_sat(matrix, costs):
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    taken = [model.new_bool_var("") for _ in costs]
    for row in np.split(matrix.indices, matrix.indptr[1:-1]):
        model.add_bool_or(taken[column] for column in row)
    model.minimize(cp_model.LinearExpr.weighted_sum(taken, costs.astype(int).tolist()))
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.solve(model)
    return round(solver.objective_value), solver.wall_time


def proofs(options):
    """weighted OR-Library matrices at defaults, beside HiGHS and CP-SAT (needs ortools)"""
    line("matrix", "cost", "bound", "seconds", "HiGHS", "seconds", "CP-SAT", "seconds", "ratio")
    ratios = []
    for name in ["scp41", "scp42", "scp51", "scp61", "scpa1", "scpb1", "scpc1", "scpd1"]:
        problem = load(options, name, "weighted")
        ours, first, second = solve(*problem), timed(highs, *problem), cp_sat(*problem)
        ratios.append(min(first[1], second[1]) / ours[2])
        line(name, *ours, *first, *second, ratios[-1])
    line("geometric mean", geometric_mean(ratios))


def suites(options):
    """the statement matrices of five C programs, and seven tables of symptoms"""
    line("input", "size", "bound", "seconds")
    for name in ["flex", "grep", "gzip", "make", "sed"]:
        matrix = matrices.nemo(options.data / "setcover", name)
        line(name, *solve(matrix, np.ones(matrix.shape[1])))
    for name in ["zoo", "mushroom", "kr-vs-kp", "soybean", "audiology", "dermatology", "splice"]:
        values, classes = matrices.symptoms(options.data / "setcover", name)
        # Only objects that some symptom tells apart can be classified.
        unique, first = np.unique(values, axis=0, return_index=True)
        (columns, bound), seconds = timed(
            tway.diagnostic_test, unique, classes=classes[first], return_bound=True
        )
        labelled = np.column_stack([unique[:, columns], classes[first]])
        assert len(np.unique(labelled, axis=0)) == len(np.unique(labelled[:, :-1], axis=0))
        line(name, len(columns), bound, seconds)


def hard(options):
    """matrices that nobody solves quickly, with time_limit=2.5"""
    line("matrix", "costs", "cost", "bound", "seconds")
    for name in ["scpnrg1", "scpnrh1", "rail507"]:
        line(name, "weighted", *solve(*load(options, name, "weighted"), time_limit=2.5))
    for name in ["scpa1", "scpclr12", "scpcyc08", "scpcyc10", "stn135"]:
        line(name, "unicost", *solve(*load(options, name, "unicost"), time_limit=2.5))


def records(options):
    """every matrix with a best known cost, with time_limit=10"""
    line("matrix", "costs", "best known", "cost", "bound", "seconds")
    reached = []
    for entry in read_tsv(options.data / "setcover/best_known.tsv"):
        result = solve(*load(options, entry["instance"], entry["kind"]), time_limit=10)
        reached.append(result[0] <= int(entry["best"]))
        line(entry["instance"], entry["kind"], entry["best"], *result)
    line("reached", sum(reached), "of", len(reached))


def large_suite():
    columns = np.random.default_rng(0).integers(0, 500, (500_000, 100), np.int32)
    columns += np.arange(0, 50_000, 500, dtype=np.int32)
    starts = np.arange(0, columns.size + 1, 100, dtype=np.int32)
    matrix = csr_array((np.ones(columns.size, bool), columns.ravel(), starts), shape=(500_000, 50_000))
    return timed(tway.shortest_cover, matrix, return_bound=True)


def large_table():
    table = np.random.default_rng(0).integers(0, 2, (100_000, 200), bool)
    return timed(tway.diagnostic_test, table, return_bound=True)


def large(options):
    """random inputs: 500,000 requirements of 100 tests each among 50,000; 100,000 defects by 200 symptoms"""
    line("input", "size", "bound", "seconds", "MB, with the input")
    for job in (large_suite, large_table):
        ((columns, bound), seconds), _, peak = isolated(job)
        line(job.__name__, len(columns), bound, seconds, round(peak))


if __name__ == "__main__":
    main(__doc__, [proofs, suites, hard, records, large])
