"""Plots and notebook displays show the numbers that the objects hold, and users' text as text."""

import io
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient

import tway

NASTY = "<b>$_^$&"
MODEL = tway.Model(
    {"db": ["pg", "my", "lite"], NASTY: [NASTY, "a\nb", "x" * 500], "tls": [False, True], "n": [1, 2]},
    forbid=[{"db": "lite", "tls": True}],
)
DESIGN = MODEL.split_plot(["db"])


def check(row):
    assert (row["db"], row[NASTY]) != ("my", NASTY), NASTY


def axes():
    return Figure().subplots()


def table(shown):
    """The rows of the body, from a parser that refuses any stray markup."""
    return ElementTree.fromstring(shown._repr_html_()).findall(".//tbody/tr")


def texts(shown):
    return [[cell.text or "" for cell in row] for row in table(shown)]


ONE = tway.Model({"a": [1]})
SHOWN = {
    "model": lambda: MODEL,
    "one factor": lambda: ONE,
    "roles": lambda: tway.Model(
        {"a": [0, 1, 2], "b": [0, 1], "c": [0, 1]}, negative={"a": [2]}, only_if={"b": {"a": 0}}
    ),
    "design": lambda: DESIGN,
    "one cell": lambda: ONE.covering_array(1),
    "no rows": lambda: MODEL.design([]),
    "open cells": lambda: MODEL.design([{"db": "pg"}, {"tls": True}]),
    "coverage": lambda: MODEL.coverage(DESIGN[:3], groups=[(["db", "tls", "n"], 3)]),
    "levels": lambda: MODEL.coverage([], 1),
    "no tuples": lambda: MODEL.coverage(DESIGN, against=[]),
    "array coverage": lambda: tway.coverage([[0, 0, 0], [1, 1, 1]], "2^3", forbid=[{0: 1, 1: 1}]),
    "comparison": lambda: MODEL.compare(["db"], reset_cost=5),
    "results": lambda: DESIGN.run(check),
    "no results": lambda: MODEL.design([]).run(check),
    "not run": lambda: DESIGN.run(lambda row, context: True, setup=lambda hard: 1 / 0),
    "suspects": lambda: DESIGN.run(check).suspects(),
    "causes": lambda: DESIGN.find_causes(check),
    "no causes": lambda: DESIGN.find_causes(lambda row: True),
    "no suspects": lambda: DESIGN.suspects([False] * len(DESIGN)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", SHOWN.values(), ids=SHOWN)
def test_everything_shows_and_draws_on_the_given_axes(make):
    shown = make()
    assert ElementTree.fromstring(shown._repr_html_()).find(".//b") is None
    assert "x" * 100 not in shown._repr_html_()
    for keywords in [{}, *[{"kind": "heatmap"}] * isinstance(shown, tway.Coverage)]:
        ax = axes()
        assert shown.plot(ax, **keywords) is ax
        # Read as a formula, the nasty text would raise here.
        ax.figure.savefig(io.BytesIO(), dpi=30)


def test_whole_plots_are_banded_and_free_cells_dimmed():
    rows = table(DESIGN)
    assert ["rgba" in row.get("style") for row in rows] == (DESIGN.whole_plot % 2 == 1).tolist()
    assert [["opacity" in cell.get("style") for cell in row[2:]] for row in rows] == DESIGN.free.tolist()
    ax = DESIGN.plot(axes())
    assert DESIGN.free.any()
    assert np.array_equal(ax.images[0].get_array()[..., 3] < 1, DESIGN.free)
    lines = [segment[0, 1] for segment in ax.collections[0].get_segments()]
    assert lines == [row - 0.5 for row in range(1, len(DESIGN)) if DESIGN[row]["db"] != DESIGN[row - 1]["db"]]


def test_a_balanced_array_has_no_dimmed_cell():
    design = tway.Model({name: [0, 1] for name in "abcd"}).orthogonal_array()
    assert design.free.any()
    assert "opacity" not in design._repr_html_()


@pytest.mark.parametrize("strength", [2, 3])
def test_the_heat_map_pools_the_sets_through_two_factors(strength):
    report = tway.coverage(np.random.default_rng(0).integers(0, [2, 5, 3, 4], (9, 4)), [2, 5, 3, 4], strength)
    shares = report.plot(axes(), kind="heatmap").images[0].get_array()
    for a, b in product(range(4), repeat=2):
        sets = [each for each in report.least_covered(None) if {a, b} <= set(each.factors)]
        assert shares[a, b] == sum(each.covered for each in sets) / sum(each.total for each in sets)


def test_a_model_shows_what_its_constraints_allow():
    shares = MODEL.plot(axes()).images[0].get_array()
    assert (shares[0, 2], shares[2, 0], shares[0, 1]) == (5 / 6, 5 / 6, 1)
    assert texts(MODEL)[0] == ["db", "3", "pg, my, lite"]
    apart = tway.Model({"a": [0, 1], "b": [0], "c": [0]}, only_if={"b": {"a": 0}, "c": {"a": 1}})
    assert apart.plot(axes()).images[0].get_array()[1].tolist() == [1 / 2, 1 / 3, 0]


def test_large_objects_keep_what_matters():
    model = tway.Model({f"f{at}": range(3) for at in range(100)})
    rows = np.random.default_rng(0).integers(0, 3, (1000, 100))
    rows[:, 77], rows[:, 0] = 0, np.arange(1000) == 500
    design = model.design([dict(zip(model.factors, row, strict=True)) for row in rows.tolist()])
    results = design.run(lambda row: row["f0"] == 0)
    assert [len(table(each)) for each in (model, design)] == [61, 61]
    assert [row[0] for row in texts(results) if row[-2] == "failed"] == ["500"]
    ax = results.plot(axes())
    assert (len(ax.lines[0].get_ydata()), "300 of 1,000 rows shown" in ax.get_xlabel()) == (1, True)
    names = [label.get_text() for label in design.coverage().plot(axes(), kind="heatmap").get_yticklabels()]
    assert (len(names), "f77" in names) == (50, True)


def test_suspects_are_ranked_from_the_top():
    suspects = DESIGN.run(check).suspects()
    ax = suspects.plot(axes(), limit=1)
    assert [bar.get_width() for bar in ax.patches] == [suspects.probability[0]]
    assert ax.get_yticklabels()[0].get_text() == texts(suspects)[0][0] == f"db=my and {NASTY}={NASTY}"


def test_a_cause_is_outlined_in_each_failing_row():
    found = DESIGN.find_causes(check)
    cells = [(box.get_y() + 0.5, box.get_x() + 0.5) for box in found.plot(axes()).patches]
    assert cells == list(product(np.flatnonzero(found.results.failed), [0, 1])) != []


def test_the_tutorial_runs_and_finds_its_cause(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "examples" / "tutorial.ipynb", as_version=4)
    nbformat.validate(notebook)
    # It ends by asserting the cause.
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = Counter(kind for output in outputs for kind in output.get("data", {}))
    assert (kinds["text/html"], kinds["image/png"]) == (7, 6)


def test_bad_arguments():
    with pytest.raises(TypeError, match="ax must be one matplotlib Axes"):
        DESIGN.coverage().plot("heatmap")
    with pytest.raises(ValueError, match="kind must be 'curve' or 'heatmap'"):
        DESIGN.coverage().plot(kind="pie")


def test_only_plots_need_matplotlib():
    code = """import sys, tway
sys.modules["matplotlib"] = None
design = tway.Model({"a": [1, 2], "b": [1, 2]}).covering_array()
print(design._repr_html_())
design.plot()"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ("<table" in done.stdout, "tway[plot]" in done.stderr) == (True, True)
