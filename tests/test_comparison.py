import re
import runpy
import sys
from pathlib import Path

import matplotlib
import pytest

import tway

matplotlib.use("agg")


def test_each_line_describes_its_design(bookshop):
    comparison = bookshop.compare(["Books", "Sum"], reset_cost=10, row_time=0.5)
    frame = comparison.to_frame()
    assert list(frame.index) == ["plain", "pseudo_factor", "direct"]
    assert repr(comparison).split()[:7] == ["design", "rows", "resets", "time", "2-way", "3-way", "4-way"]
    assert ">pseudo_factor</td>" in comparison._repr_html_()
    for name, design in comparison.designs.items():
        resets = len({(row["Books"], row["Sum"]) for row in design})
        fractions = [design.coverage(strength).fraction for strength in (2, 3, 4)]
        assert frame.loc[name].tolist() == [len(design), resets, 5 * resets + len(design) / 2, *fractions]
    bars = comparison.plot(kind="coverage").patches
    assert [bar.get_height() for bar in bars] == frame.iloc[:, 3:].to_numpy().ravel().tolist()
    assert [bar.get_x() + bar.get_width() for bar in comparison.plot().patches[3:]] == frame["time"].tolist()


def test_strengths_stop_at_the_number_of_factors(bookshop):
    assert list(bookshop.compare([], 3, reset_cost=1).coverage["plain"]) == [3, 4]
    with pytest.raises(ValueError, match="row_time must be"):
        bookshop.compare(["Card"], reset_cost=1, row_time=-1)


def test_direct_plots_of_the_same_size_cover_more_than_the_pseudo_factor():
    model = tway.Model({str(f): range(count) for f, count in enumerate([3] * 10 + [5] * 4 + [3] * 13)})
    coverage = model.compare(map(str, range(10)), reset_cost=15, rows_per_plot=5).coverage
    assert all(coverage["direct"][strength] > coverage["pseudo_factor"][strength] for strength in (3, 4))


def test_the_worked_example_saves_fits(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["boosted_trees.py", "--samples", "60"])
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "boosted_trees.py"), run_name="__main__")
    output = capsys.readouterr().out
    failures = [int(count) for count in re.findall(r"^ +\d +(\d+)$", output, re.MULTILINE)]
    assert failures == sorted(failures)
    assert failures[0] < failures[8]
    assert f" {failures[4]} failed" in output
    plain, split = re.search(r"Measured: (\d+) fits .* plain array, (\d+) in", output).groups()
    assert int(split) < int(plain)
