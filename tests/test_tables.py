import datetime
import io
import os

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tway

TEXT_FORMATS = ["tsv", "csv", "json", "md"]
MODEL = tway.Model({"Card": ["None", "NA", "Crème"], "Code": ["007", "7.5", "x"], "Gift": [False, True]})
ROWS = [{"Card": "None", "Code": "007", "Gift": True}, {"Card": "Crème", "Code": "7.5"}]


@pytest.mark.parametrize("extension", [*TEXT_FORMATS, "xlsx"])
def test_what_is_written_reads_back(tmp_path, extension):
    texts = [
        "",
        " ",
        " a",
        "a",
        "A",
        "~",
        "=1+1",
        "'=1+1",
        "-5",
        '"q"',
        "a,b",
        "a\tb",
        "a\nb",
        "|",
        "---",
        "é",
    ]
    objects = [None, "None", 1, "1", 1.0, True, float("nan"), 0.0, -0.0, [1], object(), object(), len, "len"]
    model = tway.Model({"=text": texts, "objects": objects})
    design = model.design([*model.covering_array(), {"objects": 1}, {}])
    design.write(tmp_path / f"rows.{extension}")
    assert model.design(tmp_path / f"rows.{extension}").array.tolist() == design.array.tolist()
    assert model.design(design.to_frame()).array.tolist() == design.array.tolist()


@pytest.mark.parametrize("extension", TEXT_FORMATS)
@given(levels=st.lists(st.text("a1 \t\r\n\"',;|\\~=-&#", max_size=4), min_size=1, max_size=5, unique=True))
def test_any_text_reads_back(tmp_path, extension, levels):
    for model in (tway.Model({"x": levels}), tway.Model({"x": levels, "y": levels})):
        design = model.covering_array(1)
        design.write(tmp_path / f"rows.{extension}")
        assert list(model.design(tmp_path / f"rows.{extension}")) == list(design)


def test_spreadsheets_get_no_formulas(tmp_path):
    design = tway.Model({"x": ["=1+1"], "y": [-5]}).covering_array()
    design.write(tmp_path / "rows.csv")
    design.write(tmp_path / "rows.xlsx")
    assert (tmp_path / "rows.csv").read_text() == "x,y\n'=1+1,-5\n"
    cells = openpyxl.load_workbook(tmp_path / "rows.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("-5", "s"),
        (None, "inlineStr"),
    ]


def test_a_failed_write_leaves_the_old_file(save, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = save("rows.tsv", "old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"rows\.tsv"):
        MODEL.design(ROWS).write(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    "content",
    [
        "Card,Code,Gift\nNone,007,True\nCrème,7.5,\n",
        "Old suite;;\r\n\r\n gift ;CODE;Card;Result\r\nTRUE;7;none;pass\r\n;;;\r\n~;7,5; Crème ;fail\r\n",
        "Card\tCode\tGift\rNone\t007\t1\rCrème\t7.50\r".encode("utf-16"),
        '"Card","Code","Gift"\n"None","007","true"\n"Crème","7.5",""\n'.encode("cp1252"),
    ],
    ids=["clean", "typed", "utf-16", "quoted"],
)
def test_cells_are_matched_as_people_write_them(save, content):
    assert list(MODEL.design(save("suite.csv", content))) == ROWS


def test_typed_cells_of_a_workbook_are_matched(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for line in (["Suite"], ["n", "day", "on"], [1.0, datetime.date(2024, 2, 1), True]):
        sheet.append(line)
    book.save(tmp_path / "suite.xlsx")
    model = tway.Model({"n": ["1", "2"], "day": ["2024-02-01"], "on": ["true", "false"]})
    assert list(model.design(tmp_path / "suite.xlsx")) == [{"n": "1", "day": "2024-02-01", "on": "true"}]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames_are_matched(frame):
    model = tway.Model({"a": [100, None], "b": [1, 2]})
    table = frame({"b": [None, 2], "a": [100, None], "remark": ["x", "y"]})
    assert repr(list(model.design(table))) == "[{'a': 100}, {'a': None, 'b': 2}]"


def test_a_level_that_pandas_lost_is_not_taken_for_an_open_cell(save):
    with pytest.raises(tway.ModelError, match="keep_default_na=False"):
        MODEL.design(pd.read_csv(save("suite.csv", "Card,Code\nNone,x\n")))


def test_a_strange_column_in_place_of_a_factor_gets_a_warning(save):
    with pytest.warns(UserWarning, match="no column for Gift, and no factor is called Wrapped"):
        MODEL.design(save("suite.csv", "Card,Code,Wrapped\nNA,x,True\n"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.csv", "", "no header"),
        (
            "s.csv",
            "Card,Code\n\nCreme,x\n",
            "row 3: factor 'Card' has no level 'Creme'. Did you mean \"Crème\"",
        ),
        ("s.csv", "Card,Cdoe\nNA,x\n", "Did you mean 'Code'"),
        ("s.csv", "Card,card\nNA,NA\n", "two columns"),
        ("s.csv", "Card,Code\nNA,7,5\n", "row 2 has 3 cells"),
        ("s.json", '{"Card": "NA"}', "a list with an object"),
        ("s.json", '[{"Card": "NA", "Card": "None"}]', "twice"),
        ("s.json", "[" * 5000, "cannot be read as JSON"),
        ("s.xlsx", "Card\nNA\n", "cannot be read as an xlsx workbook"),
        ("s.xls", "", "Save it as xlsx"),
        ("s.csv", 'Card,Note\nNA,"5 inch\nNone,\n', "row 2: a quote is never closed"),
        ("s.json", '[{"Card": "\\ud800"}]', "half a character"),
        ("s.md", "| Card |\n| - |\n| &#55296; |\n", "row 3: factor 'Card' has no level '\ufffd'"),
        ("s.csv", "Card" + "," * 20_000 + "\nNA" * 20_000, "the limit is 100,000,000 cells"),
        ("s.csv", "Code\n" + "1" * 100_000 + "x", "has no level"),
    ],
    ids=range(15),
)
def test_bad_tables_are_named(save, name, content, message):
    with pytest.raises(tway.ModelError, match=message):
        MODEL.design(save(name, content))


def test_bad_dicts_are_named():
    with pytest.raises(tway.ModelError, match='Did you mean "Card"'):
        MODEL.covering_array(include=[{"Cart": "NA"}])
    with pytest.raises(TypeError, match=r"include\[0\] must be a dict"):
        MODEL.covering_array(include=[["NA", "x", True]])
    with pytest.raises(tway.ModelError, match="could mean level 'ab' or 'AB'"):
        tway.Model({"x": ["ab", "AB"]}).design([{"x": "Ab"}])


@pytest.mark.parametrize("cell", ["5.000", "5,000"])
def test_a_separator_that_could_group_digits_is_ambiguous(cell):
    with pytest.raises(tway.ModelError, match="could mean"):
        tway.Model({"n": [5, 5000]}).design([{"n": cell}])
    assert tway.Model({"n": [6, 5000]}).design([{"n": cell}])[0] == {"n": 5000}


def test_pandas_na_can_be_a_level():
    design = tway.Model({"a": [pd.NA, 1]}).covering_array(1)
    assert design.model.design(design.to_frame()).array.tolist() == design.array.tolist()


def test_a_workbook_bands_whole_plots_and_has_room_for_results(bookshop, tmp_path):
    from openpyxl import load_workbook

    design = bookshop.split_plot(["Card"])
    design.write(tmp_path / "rows.xlsx")
    header, *body = load_workbook(tmp_path / "rows.xlsx").active.rows
    assert header[-1].value == "result"
    assert not any(row[-1].value for row in body)
    assert [row[0].fill.fill_type == "solid" for row in body] == (design.whole_plot % 2 == 1).tolist()


def test_spaces_may_group_digits():
    assert tway.Model({"n": [1, 1200.5]}).design([{"n": "1\xa0200,5"}])[0] == {"n": 1200.5}


def test_dashes_below_the_rule_of_a_markdown_table_are_a_row(save):
    model = tway.Model({"sign": ["-", "+"]})
    assert list(model.design(save("s.md", "| sign |\n| - |\n| - |\n"))) == [{"sign": "-"}]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "rows.tsv")
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        tway.Model({"x": [1]}).covering_array(1).write(path)
        assert (pipe.read(), path.is_fifo()) == (b"x\n1\n", True)


def test_dates_that_a_spreadsheet_rewrote_are_matched_unless_ambiguous():
    model = tway.Model({"day": ["2024-01-31", "2024-02-03", "2024-03-02"]})
    rows = [{"day": cell} for cell in ("31.01.2024", "1/31/2024", "2024/02/03")]
    assert model.design(rows).array.tolist() == [[0], [0], [1]]
    with pytest.raises(tway.ModelError, match="could mean"):
        model.design([{"day": "2/3/2024"}])


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    rows = [["Plan"], ["Code", "Card"], [], ["x", "NA"], ["007"], ["7.5"]]
    path = workbook(tmp_path / "t.xlsx", rows, ["A1:B1", "A2:A3", "B2:B3", "B4:B5"])
    assert MODEL.design(path).array[:, :2].tolist() == [[1, 2], [1, 0], [-1, 1]]


def test_a_formula_without_a_value_is_no_open_cell(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [["Card", "Code"], ["NA", "=1<2"]])
    with pytest.raises(tway.ModelError, match=r"row 2: .* no level '=1<2'"):
        MODEL.design(path)


@pytest.mark.parametrize(
    ("levels", "cell"),
    [
        (["1%", "7%"], 0.07),
        (["1%", "100%"], 1),
        (["10:00", "9:30"], datetime.time(9, 30)),
        (["10:30", "10:00"], "10:00:00"),
        ([False, True], "Yes"),
        (["true", "yes"], "YES"),
        (["2024-03-01", "2024-01-03"], "3-Jan-2024"),
    ],
)
def test_cells_match_what_a_spreadsheet_shows(tmp_path, levels, cell):
    path = workbook(tmp_path / "t.xlsx", [["a"], [cell]])
    assert tway.Model({"a": levels}).design(path).array.tolist() == [[1]]


@pytest.mark.parametrize("end", ["", "```\n", "\x1a"])
def test_typed_csv_has_spaces_before_quotes(save, end):
    model = tway.Model({"a": ["p", " p"], "b": ["q", 'r, "s"']})
    path = save("t.csv", 'a, "b"\n p, "r, ""s"""\n' + end)
    assert model.design(path).array.tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [("a\xa0b,R2,1", "look the same"), ("c,Re\u0301,1", "look the same"), ("Total,,1", "taken for a test")],
)
def test_a_long_table_gains_no_test_or_requirement_by_accident(save, row, message):
    with pytest.raises(ValueError, match=message):
        tway.minimize_suite(save("t.csv", f"test,requirement,cost\na b,R\xe9,1\n{row}\n".encode()))


@pytest.mark.parametrize("cost", ["1,200.5", "1.200,5", "1\xa0200,5", "1200,5"])
def test_costs_may_have_thousands_marked(save, cost):
    path = save("t.csv", f"test;requirement;cost\na;R1;{cost}\n".encode())
    assert tway.minimize_suite(path).cost == 1200.5


def test_a_failed_formula_tells_no_defects_apart(save):
    with pytest.raises(ValueError, match="row 2, column 'hot': #REF! is a formula"):
        tway.diagnose(save("t.csv", "defect,hot,on\na,#REF!,1\nb,1,0\n"))


@pytest.mark.parametrize("extension", [*TEXT_FORMATS, "xlsx"])
def test_a_pict_factor_without_a_name_reads_back(save, tmp_path, extension):
    model = tway.Model.read(save("m.pict", "A: 1, 2\n: x, y\n"))
    design, path = model.covering_array(), tmp_path / f"t.{extension}"
    design.write(path)
    assert list(model.design(path)) == list(design)


def test_a_workbook_may_come_from_standard_input(tmp_path, monkeypatch):
    data = workbook(tmp_path / "t.xlsx", [["Card", "Code"], ["NA", "x"]]).read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert list(MODEL.design("-")) == [{"Card": "NA", "Code": "x"}]
    assert tway.Model.read("-").factors == {"Card": ["NA"], "Code": ["x"]}
