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
        ("A: 1, ~2\n", "negative values"),
        ("A: 1\nB: 1\n{ A, B } @ 2\n", "sub-models"),
        ("[System]\nName: shop\n", "ACTS files are not supported"),
        ("A @ 3: 1\n", "per-parameter orders"),
        ("A: 1\n$R: 1\n", "result parameters"),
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


def test_a_table_is_not_taken_for_a_pict_file(save):
    with pytest.raises(tway.ModelError, match="cannot be read as a model"):
        tway.Model.read(save("m.csv", "os,browser\nlinux,edge\n"))


def test_weights_never_merge_levels(save):
    with pytest.raises(tway.ModelError, match='both the level "Office"'):
        tway.Model.read(save("m.pict", "A: Office (2016), Office (2019)"))
