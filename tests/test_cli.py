import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tway._cli import main

COMMAND = [sys.executable, "-m", "tway"]


@pytest.mark.parametrize("command", [COMMAND, [shutil.which("tway", path=sysconfig.get_path("scripts"))]])
def test_rows_and_summary_go_to_their_own_streams(command, bookshop_file, bookshop):
    result = subprocess.run([*command, "generate", bookshop_file], capture_output=True, text=True, check=True)
    header, *rows = (line.split("\t") for line in result.stdout.splitlines())
    assert [dict(zip(header, row, strict=True)) for row in rows] == list(bookshop.covering_array())
    assert result.stderr == "12 rows instead of 108 cover 63 of 63 pairs; minimal\n"


def test_options_reach_the_search(bookshop_file, bookshop, save, tmp_path, capsys):
    suite, output = save("suite.csv", "card\ngold\n"), tmp_path / "rows.json"
    options = ["-t", 3, "--seed", 5, "--effort", 0, "--time-limit", 60, "--max-rows", 9, "--include", suite]
    assert main(list(map(str, ["generate", bookshop_file, *options, "-o", output]))) == 0
    expected = bookshop.covering_array(3, seed=5, effort=0, time_limit=60, max_rows=9, include=suite)
    assert list(bookshop.design(output)) == list(expected)
    assert capsys.readouterr() == ("", expected.summary() + "\n")


@pytest.mark.parametrize(
    "keywords", [{}, {"method": "pseudo_factor"}, {"reset_cost": 0.5}, {"rows_per_plot": 2, "seed": 3}]
)
def test_hard_factors_give_a_split_plot(bookshop_file, bookshop, save, capsys, keywords):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    assert main(["generate", str(bookshop_file), "--hard", "Sum, Books", *options]) == 0
    expected, (output, errors) = bookshop.split_plot(["Books", "Sum"], **keywords), capsys.readouterr()
    assert bookshop.design(save("rows.tsv", output)).to_frame().equals(expected.to_frame())
    assert errors == expected.summary() + "\n"


def test_a_warning_is_one_plain_line(save, capsys):
    assert main(["generate", str(save("m.pict", "A: 1, 2\n[A] = 1;"))]) == 0
    assert capsys.readouterr().err.splitlines() == [
        "tway: warning: the constraints allow no row with A='2'",
        "1 row instead of 2 covers 1 of 1 level; minimal",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-t", "5"], "strength=5 needs at least 5 factors"),
        (["--effort", "-1"], "effort must be"),
        (["--hard", "Crad"], "hard: unknown factor 'Crad'"),
        (["--hard", "Card", "--reset-cost", "-1"], "reset_cost must be"),
        (["--hard", "Card", "--orthogonal"], "--hard cannot be used with --orthogonal"),
        (["--hard", "Card", "--max-rows", "3"], "--hard cannot be used with --max-rows"),
        (["--rows-per-plot", "3"], "--rows-per-plot needs --hard"),
        (["--include", "absent.csv"], "absent.csv: No such file"),
        (["-o", "rows.pdf"], "must end in one of"),
        (["-o", "absent/rows.tsv"], "rows.tsv: No such file"),
    ],
)
def test_bad_input_exits_2_with_a_message(bookshop_file, capsys, options, message):
    assert main(["generate", str(bookshop_file), *options]) == 2
    output, errors = capsys.readouterr()
    assert not output
    assert errors.startswith("tway: error: ")
    assert message in errors


@pytest.mark.skipif(os.name != "posix", reason="pipes fail differently elsewhere")
def test_a_closed_pipe_is_quiet(bookshop_file):
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run([*COMMAND, "generate", bookshop_file], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_rows_pipe_into_coverage(bookshop_file, monkeypatch, capsys, options):
    def pipe(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    pipe(bookshop_file.read_text("utf-8"))
    assert main(["generate", "-", *options]) == 0
    pipe(capsys.readouterr().out)
    assert main(["coverage", str(bookshop_file), "-", "--fail-under", "100"]) == 0
    assert capsys.readouterr() == ("", "12 rows cover 63 of 63 pairs (100%)\n")
    assert main(["coverage", "-", "-"]) == 2


def test_coverage_lists_what_is_missing_and_fails_under_a_share(save, capsys):
    files = [str(save("m.pict", "A: 1, 2\nB: x, y")), str(save("s.csv", "A,B\n1,x\n1,y\n2,x\n"))]
    assert main(["coverage", *files, "--fail-under", "75%"]) == 0
    assert capsys.readouterr().out == "A\tB\n2\ty\n"
    assert main(["coverage", *files, "--fail-under", "75.1", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["covered"], report["total"], report["missing"]) == (3, 4, [{"A": "2", "B": "y"}])


def test_the_other_commands_print_json(save, capsys):
    def printed(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    model, results = (
        save("m.pict", "A: 1, 2\nB: x, y"),
        save("r.csv", "A,B,result\n1,x,fail\n2,x,pass\n1,y,ok"),
    )
    assert printed("suspects", model, results)["suspects"][0]["levels"] == {"A": "1", "B": "x"}
    matrix = save("t.csv", "name,a,b\none,1,1\ntwo,1,0\n")
    assert printed("minimize", matrix)["selected"] == ["a"]
    assert printed("diagnose", matrix)["selected"] == ["b"]


def test_generate_imports_nothing_slow(bookshop_file):
    script = "import sys, tway._cli; tway._cli.main(sys.argv[1:]); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "generate", bookshop_file], text=True)
    assert {"pandas", "narwhals", "charset_normalizer", "tqdm", "tway._suites"}.isdisjoint(output.split())


def test_chosen_tests_have_a_header_only_on_standard_output(save, tmp_path, capsys):
    matrix = str(save("m.csv", "test,requirement\na,r1\na,r2\nb,r1\n"))
    assert main(["minimize", matrix]) == main(["minimize", matrix, "-o", str(tmp_path / "list")]) == 0
    assert (capsys.readouterr().out, (tmp_path / "list").read_text()) == ("test\na\n", "a\n")


def test_a_json_model_may_come_from_standard_input(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"a": [1], "b": ["x"]}')))
    assert main(["generate", "-"]) == 0
    assert capsys.readouterr().out == "a\tb\n1\tx\n"
