"""Suite minimisation from Python: real coverage.py databases, and the memory that a large matrix takes."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
from harness import best_of, isolated, line, main, read_tsv, timed
from scipy.sparse import csr_array

import tway


def databases(options):
    """the proved optimum; solving under 50 ms, under 1.5 s with reading"""
    from coverage import CoverageData

    def reached(path, tests):
        """By coverage.py's own reader: what these tests ran, and what ran outside any."""
        data = CoverageData(path)
        data.read()
        wanted = [c for c in data.measured_contexts() if not c or c.rpartition("|")[0] in tests]
        read, found = data.arcs if data.has_arcs() else data.lines, set()
        for context in wanted:
            data.set_query_context(context)
            found |= {(file, place) for file in data.measured_files() for place in read(file)}
        return found

    folder = options.data / "setcover" / "coverage"
    line(
        "suite", "tests", "requirements", "kept", "optimum", "proved", "lost", "solve ms", "all s", "report s"
    )
    for known in read_tsv(folder / "results.tsv"):
        name = known["instance"]
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, ".coverage")
            path.write_bytes(gzip.decompress((folder / f"{name}.coverage.gz").read_bytes()))
            result, seconds = best_of(3, tway.minimize_suite, path)
            lost = int(known["requirements_all"]) - len(reached(path, set(result.selected)))
        starts, columns, _ = result._suite.ones
        solving = best_of(3, tway.shortest_cover, csr_array((np.ones(len(columns), bool), columns, starts)))[
            1
        ]
        counts = result.total_cost, result.total, result.cost, known["optimum"]
        line(name, *counts, result.is_minimal, lost, 1000 * solving, seconds, timed(result.to_frame)[1])


def large(_):
    """50,000 tests by 500,000 requirements, with 50 million ones: under 10 s and 2 GB"""
    line("format", "kept", "bound", "s", "peak MB")
    for layout in ("csr", "csc", "coo"):
        (kept, bound, seconds), _, peak = isolated(_cover_large, layout)
        line(layout, kept, bound, seconds, round(peak))


def _cover_large(layout):
    columns = np.random.default_rng(0).integers(0, 500, (500_000, 100), dtype=np.int32)
    columns += np.arange(0, 50_000, 500, dtype=np.int32)
    starts = np.arange(0, columns.size + 1, 100, dtype=np.int32)
    matrix = csr_array((np.ones(columns.size, bool), columns.ravel(), starts)).asformat(layout)
    del columns
    (chosen, bound), seconds = timed(tway.shortest_cover, matrix, return_bound=True)
    assert (matrix @ np.isin(np.arange(50_000), chosen)).all()
    return len(chosen), bound, seconds


if __name__ == "__main__":
    main(__doc__, [databases, large])
