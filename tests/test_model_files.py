import pickle

import pytest
from judge import allowed_rows

import tway

TEXT = '# Menu\nCafé: crème, noir\nSize: 1, 2\n\nIF [café] = "CRÈME"\n  THEN [Size] > 1;\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_are_read_however_they_were_saved(save, encoding, line_end):
    model = tway.Model.read(save("menu.pict", TEXT.replace("\n", line_end).encode(encoding)))
    assert list(model.factors) == ["Café", "Size"]
    assert sorted(allowed_rows(model)) == [("crème", "2"), ("noir", "1"), ("noir", "2")]


def test_levels_stay_as_written(save):
    model = tway.Model.read(save("m.model", "A: 007, None, 1.0, 007\nB: <a>, x | y (5)\n"))
    assert model.factors == {"A": ["007", "None", "1.0"], "B": ["007", "None", "1.0", "x"]}


def test_casa_takes_the_constraints_beside_it(save):
    path = save("m.model", "2\n2\n2 2\n")
    assert len(allowed_rows(tway.Model.read(path))) == 4
    save("m.constraints", "1\n2\n- 0 - 3\n")
    assert sorted(allowed_rows(tway.Model.read(path))) == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: expected a factor"),
        ("A: 1\nB:\n", 'line 2: factor "B" has no levels'),
        ("A: 1\na: 2\n", "defined twice"),
        ("A: 1, ~1\n", 'both the level "1"'),
        ("Ab: 1\nB: 1\n{ Ax, B } @ 2\n", 'line 3: unknown factor "Ax"'),
        ("[System]\nName: shop\n", "expected factors under"),
        ("p cnf 2 2\n1 -2 0\n", "2 clauses are declared, but the file has 1"),
        ("p cnf 2 1\n1 -3 0\n", "line 2: expected a number from -2 to 2"),
        ("p cnf 2 1\n1 -2", "cut short"),
        ("Size: 1, 2\n[Sise] = 1;\n", r'line 2: unknown factor "Sise". Did you mean "Size"\?\n.*\n    \^'),
        ('A: on, off\n[A] = "of";\n', 'Did you mean "off"'),
        ("A: 1, 2\n[A] = 1\n\n", "line 2: expected AND, OR or ;"),
        ("A: 1, 2\n[A] = 1;\n\n[A]\n = 2;\n", r"line 2: \[A\] = 1;\n.*line 4: \[A\] = 2;"),
    ],
)
def test_bad_files_are_refused_by_name(save, text, message):
    with pytest.raises(tway.ModelError, match=message) as caught:
        tway.Model.read(save("bad.pict", text))
    assert "bad.pict" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "Our levels\n\nos;id\nlinux;007\n mac ;NA\nlinux;2-8\n"),
        ("m.txt", "os\tid\nlinux\t007\nmac\tNA\n\t2-8\n"),
        ("m.json", '{"os": ["linux", "mac"], "id": ["007", "NA", "2-8"]}'),
    ],
)
def test_a_table_has_a_column_of_levels_for_each_factor(save, name, text):
    assert tway.Model.read(save(name, text)).factors == {"os": ["linux", "mac"], "id": ["007", "NA", "2-8"]}


def test_acts_brings_its_relations_invalid_values_and_test_set(save):
    text = (
        "-- shop\n[System]\nName: Shop\n[Parameter]\nos (enum) : linux, [mac] ; dos\nn (int) : -1, 2\n"
        "gpu (boolean) : TRUE, false\ndb (enum) : pg, lite\n[Relation]\nR1 : (n, gpu, db, 3)\n"
        '[Constraint]\nos = "mac" => n * 2 > 0\n[Test Set]\ndb,os\nlite,mac\n*,dos\n'
    )
    model = tway.Model.read(save("m.txt", text))
    assert list(model.factors.values())[:3] == [["linux", "mac", "dos"], [-1, 2], [True, False]]
    rows = [tuple(row.values()) for row in model.covering_array()]
    assert (rows[0][:2], rows[0][3], rows[1][0]) == (("mac", 2), "lite", "dos")
    assert len({row[1:] for row in rows if row[0] != "dos"}) == 8
    with pytest.raises(tway.ModelError, match="one strength for all"):
        model.orthogonal_array()


def test_dimacs_has_every_variable(save):
    model = tway.Model.read(save("m.txt", "c 2 fast\np cnf 3 2\n1 2 0 -1 -2 0\n"))
    assert model.factors == {name: [False, True] for name in ("x1", "fast", "x3")}
    assert {row[:2] for row in allowed_rows(model)} == {(True, False), (False, True)}


def test_a_casa_file_states_its_strength(save):
    assert tway.Model.read(save("m.model", "3\n3\n2 2 2\n")).strength == 3


def test_weights_never_merge_levels(save):
    with pytest.raises(tway.ModelError, match='both the level "Office"'):
        tway.Model.read(save("m.pict", "A: Office (2016), Office (2019)"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("os,ram\n,GB\nlinux,4\nmac,8\n", "row 2 looks like units"),
        ("os,ram\n-,(GB)\nlinux,4\nmac,8\n", "row 2 looks like units"),
        ("os,ram\nlinux,4\nmac,8\nTotal:,12\n", "row 4 looks like totals"),
        ("os,ram\nlinux,4\nmac,#REF!\n", "row 3, column 'ram': #REF! is a formula that failed"),
    ],
)
def test_units_totals_and_failed_formulas_are_not_taken_for_levels(save, text, message):
    with pytest.raises(tway.ModelError, match=message):
        tway.Model.read(save("m.csv", text))


def test_levels_that_only_resemble_units_or_totals_are_kept(save):
    model = tway.Model.read(save("m.csv", "view,rows\nlist,auto\nmean,4\ntotal,8\n"))
    assert model.factors == {"view": ["list", "mean", "total"], "rows": ["auto", "4", "8"]}


def test_clauses_that_share_literals_survive_a_pickle(save):
    model = tway.Model.read(save("m.cnf", "p cnf 3 3\n1 2 0\n1 -3 0\n-1 -2 0\n"))
    assert sorted(allowed_rows(pickle.loads(pickle.dumps(model)))) == [(0, 1, 0), (1, 0, 0), (1, 0, 1)]


@pytest.mark.parametrize("text", ["os\tn\nmac\t1\nbsd\t2\n", "os;n\nmac;1\nbsd;2\n"])
@pytest.mark.parametrize("title", ["", "My model\n\n"])
def test_a_table_is_recognised_by_its_content(save, title, text):
    assert tway.Model.read(save("m.txt", title + text)).factors == {"os": ["mac", "bsd"], "n": ["1", "2"]}


@pytest.mark.parametrize("text", ["os,n\nmac,1\nbsd,2\n", 'os,n\n"a, b",1\nbsd,\nmac,\n'])
def test_commas_that_read_both_ways_are_not_guessed(save, text):
    with pytest.raises(tway.ModelError, match="each column or"):
        tway.Model.read(save("m.txt", text))
    assert list(tway.Model.read(save("m.csv", text)).factors) == ["os", "n"]


@pytest.mark.parametrize("text", ["A,1,2\nB,3,4\nC,5,6", "A,x,y\nB,x,y\nC,p,q", "A,x,y\nB,p\nC,q,r"])
def test_commas_that_make_no_table_are_pict(save, text):
    assert list(tway.Model.read(save("m.txt", text)).factors) == ["A", "B", "C"]


def test_xml_is_refused_by_name(save):
    with pytest.raises(tway.ModelError, match="is XML"):
        tway.Model.read(save("m.xml", '<?xml version="1.0"?>\n<System name="a"/>'))
