"""Bringing a typed table of old tests to the command."""

import csv

import openpyxl
import pytest

import tway
from tway._cli import main

MODEL = """
Type: Primary, RAID-5, Span
Size: 10, 5000, ~0
Format: FAT, NTFS, ~raw
IF [Format] = "FAT" THEN [Size] < 100;
"""
OLD = """Volume tests

ID,Type,Size,Format,Result,Notes
T1,span,10,any,pass,=1+1
T2,primary,-,FAT,fail,"two
lines"
T3,Primary,10,FAT,,
T4,Primary,10,FAT,pass,again
"""


@pytest.fixture
def tway_on(save, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(table, command, model=MODEL):
        save("m.pict", model), save("old.csv", table)
        return main(command.split()), capsys.readouterr().err

    return run


def test_every_faulty_cell_is_reported_at_once(tway_on):
    table = "Type,Size,Format\nSpan,10,NTSF\nRAID 5,10,FAT\nSpan,10,FAT\nRAID 5,10,FAT\n"
    assert tway_on(table, "coverage m.pict old.csv") == (
        2,
        "tway: error: old.csv, row 2: factor 'Format' has no level 'NTSF'. Did you mean \"NTFS\"?\n"
        "old.csv, row 3 (also 5): factor 'Type' has no level 'RAID 5'. Did you mean \"RAID-5\"?\n",
    )
    _, errors = tway_on("Type\n" + "".join(f"x{n}\n" for n in range(500)), "coverage m.pict old.csv")
    assert len(errors.splitlines()) == 20


def test_words_for_an_open_cell_yield_to_levels_and_count_only_in_files(save):
    model = tway.Model({"a": ["x", "any"], "b": ["y", "z"]})
    assert list(model.design(save("t.csv", "a,b\nANY,Any\n*,z\nx,n/a\n"))) == [
        {"a": "any"},
        {"b": "z"},
        {"a": "x"},
    ]
    with pytest.raises(tway.ModelError, match="no level '-'"):
        model.design([{"b": "-"}])


@pytest.mark.parametrize(
    ("command", "phrases"),
    [
        (
            "generate m.pict --include old.csv",
            [
                "old.csv, row 4, with Type='Span', Size='5000'",
                "m.pict, line 5",
                "row 6 has more than one negative",
            ],
        ),
        ("coverage m.pict old.csv", ["invalid rows count for nothing: rows 4, 6\n"]),
        ("suspects m.pict old.csv", ["breaking a constraint: rows 4, 6", "flaky: row 3 "]),
        ("suspects m.pict old.csv --follow-up", ["breaking a constraint: rows 4, 6", "not run: row 8"]),
    ],
)
def test_rows_are_named_as_the_file_numbers_them(tway_on, command, phrases):
    table = "Title\nType,Size,Format,result\nSpan,10,FAT,fail\nSpan,5000,FAT,pass\n\nSpan,0,raw,pass\n"
    _, errors = tway_on(table + "Span,10,FAT,pass\nPrimary,10,FAT,\n", command)
    assert [phrase for phrase in phrases if phrase not in errors] == []


@pytest.mark.parametrize("option", ["--include", "--hard Type --include", "--orthogonal --append"])
def test_other_columns_stay_beside_their_rows(tway_on, tmp_path, option):
    model = "Type: Primary, Span\nSize: 10, 5000\nFormat: FAT, NTFS"
    assert tway_on(OLD, f"generate m.pict {option} old.csv -o new.csv", model)[0] == 0
    with (tmp_path / "new.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[-6:] == ["ID", "Type", "Size", "Format", "earlier Result", "Notes"]
    old = {name: row for row in rows if row["ID"] for name in row["ID"].split("; ")}
    assert sorted(old) == ["T1", "T2", "T3", "T4"]
    assert [old["T1"][key] for key in ("Type", "Size", "earlier Result", "Notes")] == [
        "Span",
        "10",
        "pass",
        "'=1+1",
    ]
    assert [old["T2"][key] for key in ("Type", "Format")] == ["Primary", "FAT"]
    assert "two\nlines" in old["T2"]["Notes"]
    assert all(not row["Notes"] for row in rows if not row["ID"])
    assert main(["coverage", "m.pict", "new.csv", "--fail-under", "100"]) == 0


@pytest.mark.parametrize(
    "option", ["", "--hard A", "--hard A --method pseudo_factor", "--hard A --rows-per-plot 3"]
)
@pytest.mark.parametrize("rest", ["", "{A, B} @ 1", "D: 1, 2, ~3", '$R: a, b\nIF [A] = 1 THEN [$R] = "a";'])
def test_ids_follow_their_rows_in_every_kind_of_model(tway_on, tmp_path, option, rest):
    old = {"321": "3,2,1", "11": "1,1,", "2": "2,,", "222": "2,2,2"}
    table = "id,A,B,C\n" + "".join(f"{name},{cells}\n" for name, cells in old.items())
    model = f"A: 1, 2, 3\nB: 1, 2\nC: 1, 2\n{rest}"
    assert tway_on(table, f"generate m.pict {option} --include old.csv -o new.csv", model)[0] == 0
    with (tmp_path / "new.csv").open(newline="") as file:
        levels = {
            name: row["A"] + row["B"] + row["C"]
            for row in csv.DictReader(file)
            for name in row["id"].split("; ")
        }
    assert all(levels[name].startswith(name) for name in old)


def test_a_new_workbook_has_one_column_for_results(tway_on):
    assert tway_on(OLD, "generate m.pict --include old.csv -o new.xlsx")[0] == 0
    book = openpyxl.load_workbook("new.xlsx")
    assert [cell.value for cell in book.active[1]][-3:] == ["earlier Result", "Notes", "result"]
    book.active["G2"] = "fail"
    book.save("new.xlsx")
    assert "Type=Span: 1 of 1 fail" in tway_on(OLD, "suspects m.pict new.xlsx")[1]


@pytest.mark.parametrize(
    ("name", "text", "is_replaced"),
    [
        ("t.csv", "Type,result\n\nSpan,\n", True),
        ("t.md", "| Type |\n| --- |\n| Span |\n\n", True),
        ("t.csv", "Type,result\nSpan,pass\n", False),
        ("t.csv", "Title\nType\nSpan\n", False),
        ("t.csv", "ID,Type\n,Span\nto do,\n", False),
        ("t.md", "| Type |\n| --- |\n| Span |\n\nSee above.\n", False),
        ("t.json", '[{"Type": "Span", "id": 0}]', False),
    ],
)
def test_a_suite_is_replaced_only_if_it_holds_nothing_but_levels(tway_on, save, name, text, is_replaced):
    path = save(name, text)
    code, errors = tway_on("", f"generate m.pict --include {name} -o {name}")
    assert (code == 0, path.read_text() != text, "Write to another" not in errors) == (is_replaced,) * 3


def test_a_workbook_with_another_sheet_is_not_replaced(tway_on):
    again = "generate m.pict --include t.xlsx -o t.xlsx"
    assert tway_on("", "generate m.pict -o t.xlsx")[0] == tway_on("", again)[0] == 0
    book = openpyxl.load_workbook("t.xlsx")
    book.create_sheet("cover")["A1"] = "Release 4"
    book.save("t.xlsx")
    assert tway_on("", again)[0] == 2
    assert openpyxl.load_workbook("t.xlsx").sheetnames == ["design", "cover"]


@pytest.mark.parametrize(("cell", "remark"), [("", "no valid row has a result yet"), ("ok", "no row failed")])
def test_an_unfilled_column_of_results_is_no_success(tway_on, cell, remark):
    assert (
        tway_on(f"Type,Size,Format,result\nSpan,10,FAT,{cell}\n", "suspects m.pict old.csv")[1]
        == f"{remark}\n"
    )
