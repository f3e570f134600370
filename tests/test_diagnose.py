"""Diagnostic tests of labelled tables."""

import numpy as np
import pandas as pd
import pytest

import tway
from tway._cli import main

FRAME = pd.DataFrame({"hot": [1, 1, 0], "on": [1, 1, 1], "noise": ["hum", "click", "hum"]}, index=list("abc"))


def test_the_reduced_table_classifies_each_defect():
    result = tway.diagnose(FRAME)
    assert (result.selected, result.lower_bound, result.is_minimal) == (["hot", "noise"], 2, True)
    assert result.to_frame().equals(FRAME[["hot", "noise"]])
    for name, row in FRAME.iterrows():
        assert result.classify(row) == result.classify(list(row)) == name
    assert result.classify(["yes", " Click"]) == "b"
    assert result.classify({"hot": False, "noise": "click"}) is None
    with pytest.raises(ValueError, match="no value for 'noise'"):
        result.classify({"hot": 1})
    with pytest.raises(ValueError, match="NaN"):
        result.classify([np.nan, "hum"])


def test_spellings_separate_nothing_but_letters_do(save):
    path = save("d.csv", "defect,seen,size,shape\na,x,1.50,x\nb,TRUE,1.5,y\nc,1,1.5,y\n")
    with pytest.raises(ValueError, match="no symptom separates 'b' and 'c'"):
        tway.diagnose(path)
    result = tway.diagnose(path, skip_inseparable=True)
    assert (result.selected, result.inseparable) == (["shape"], [["b", "c"]])
    assert result.matches(["y"]) == ["b", "c"]
    with pytest.raises(ValueError, match="all match"):
        result.classify(["y"])


def test_classes_and_costs(save, capsys):
    path = save("d.csv", "name,p,q,r,class\nu,0,0,0,ok\nv,1,0,0,ok\nw,1,1,1,bad\n")
    assert main(["diagnose", str(path), "--costs", str(save("c.csv", "symptom,cost\np,1\nq,5\nr,2\n"))]) == 0
    printed = capsys.readouterr()
    assert printed.out == "class\tr\nok\t0\nbad\t1\n"
    assert "'name' names the rows" in printed.err


def test_remarks_are_no_symptom_and_a_footnote_is_doubted(save):
    with pytest.warns(UserWarning, match="state no symptom: 'Draft'"):
        result = tway.diagnose(save("d.csv", "defect,notes,p,q\na,old,yes,no\nb,new,no,yes\nDraft\n"))
    assert result.selected == ["p", "q"]


def test_frames_without_names_or_rows():
    assert tway.diagnose(FRAME.reset_index(drop=True)).classify([0, "hum"]) == 2
    assert tway.diagnose(pd.DataFrame()).selected == tway.diagnose(FRAME[:1]).selected == []


@pytest.mark.parametrize(
    ("frame", "keywords", "message"),
    [
        (FRAME.assign(on=[1, np.nan, 0]), {}, "row 1, column 'on' is NaN"),
        (FRAME, {"defect": "nose"}, "noise"),
        (FRAME.T.rename_axis("symptom"), {}, "Transpose"),
        (FRAME[["noise", "hot"]].reset_index(drop=True), {}, "which column names the defects"),
    ],
)
def test_bad_tables_are_named(frame, keywords, message):
    with pytest.raises(ValueError, match=message):
        tway.diagnose(frame, **keywords)
