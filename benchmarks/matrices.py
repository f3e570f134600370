"""The published matrices for shortest covers, as sparse arrays with a row for each requirement."""

import csv
import gzip
from itertools import islice

import numpy as np
from scipy.sparse import csr_array


def from_lists(lists, width):
    starts = np.cumsum([0, *map(len, lists)])
    return csr_array((np.ones(starts[-1], bool), np.concatenate(lists), starts), shape=(len(lists), width))


def orlib(folder, name):
    """The matrix and its costs, from any of the three layouts."""
    words = map(int, gzip.decompress((folder / "orlib" / f"{name}.txt.gz").read_bytes()).split())
    first, second = next(words), next(words)

    def indices(count):
        return np.fromiter(islice(words, count), int) - 1

    if name.startswith("stn"):
        return from_lists([indices(3) for _ in range(second)], first), np.ones(first)
    if name.startswith("rail"):
        costs, columns = zip(*((next(words), indices(next(words))) for _ in range(second)), strict=True)
        return from_lists(columns, first).T.tocsr(), np.array(costs, float)
    costs = indices(second) + 1.0
    return from_lists([indices(next(words)) for _ in range(first)], second), costs


def nemo(folder, name):
    """The statements that some test runs, by the tests."""
    lines = gzip.decompress((folder / "nemo" / f"{name}.cov.txt.gz").read_bytes()).decode().splitlines()
    tests = [np.array(line.rpartition(":")[2].split(), int) for line in lines if line.strip()]
    matrix = from_lists(tests, 1 + max(test.max(initial=0) for test in tests)).T.tocsr()
    return matrix[np.diff(matrix.indptr) > 0]


def symptoms(folder, name):
    """The values as numbers, and the classes."""
    with gzip.open(folder / "diagnostic" / f"{name}.csv.gz", "rt") as file:
        cells = np.array(list(csv.reader(file))[1:])
    codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in cells.T])
    return codes[:, :-1], codes[:, -1]
