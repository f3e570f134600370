import pickle

import matplotlib.figure
import numpy as np
import pandas as pd
import pytest

import tway

ROWS = [[0, 0, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [0, 1, 1, 1]]


def test_a_known_answer():
    report = tway.coverage(ROWS, "2^4")
    assert (report.covered, report.total, report.fraction) == (19, 24, 19 / 24)
    assert (len(report.missing()), len(report.missing(2)), len(report.missing(0))) == (5, 2, 0)
    assert repr(report) == "<Coverage: 19 of 24 pairs (79.1%)>"


@pytest.mark.parametrize(
    "convert",
    [np.asfortranarray, np.uint8, np.float32, np.bool_, pd.DataFrame, lambda a: np.repeat(a, 2, 0)[::2]],
)
def test_any_array_of_whole_numbers_will_do(convert):
    assert tway.coverage(convert(ROWS), "2^4").covered == 19


def test_no_rows_cover_nothing():
    report = tway.coverage([], "2^4")
    assert (report.covered, len(report.curve), report.missing().shape) == (0, 0, (24, 4))


def test_a_report_outlives_changes_to_its_rows():
    rows = np.array(ROWS)
    report = tway.coverage(rows, "2^4")
    rows[:] = 0
    assert len(report.missing()) == 5


def test_missing_tuples_of_a_model_are_named():
    model = tway.Model({"a": [None, 1], "b": [100], "c": ["x"]})
    report = pickle.loads(pickle.dumps(model.coverage([{"a": 1, "b": 100, "c": "x"}])))
    assert sorted(map(repr, report.missing().to_numpy().tolist())) == [
        "[None, 100, <NA>]",
        "[None, <NA>, 'x']",
    ]
    assert model.coverage(report.missing()).covered == 2


def test_the_plot_shows_the_curve():
    report = tway.coverage(ROWS, "2^4")
    axes = matplotlib.figure.Figure().subplots()
    assert report.plot(axes) is axes
    assert axes.lines[0].get_ydata().tolist() == [0, *report.curve]
