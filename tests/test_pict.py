import json
import pickle
from itertools import combinations
from random import Random

import pytest

import tway
from tway._cli import main

BINARY = "A: 0, 1\nB: 0, 1\nC: 0, 1\nD: 0, 1\n"


@pytest.fixture
def pict(save, capsys):
    def pict(text, *flags):
        code = main(["pict", str(save("m.txt", text)), *flags])
        return code, *capsys.readouterr()

    return pict


def rows_of(result):
    assert result[0] == 0, result[2]
    return [tuple(line.split("\t")) for line in result[1].splitlines()[1:]]


def distinct(rows, *columns):
    return len({tuple(row[column] for column in columns) for row in rows})


def test_aliases_take_turns_and_negative_rows_come_last(pict, save):
    text = "A: ~bad | worse, x | y\nB: 1, 2\n"
    result = pict(text)
    assert [a for a, _ in rows_of(result)] == ["x", "y", "~bad", "~worse"]
    assert tway.Model.read(save("m.pict", text)).coverage(save("rows.tsv", result[1])).fraction == 1


def test_flags_change_the_marks_and_the_case_rule(pict):
    text = 'A; a; A; !z/w\na; 1,5\n[A] <> "a";'
    assert rows_of(pict(text, "/d:;", "-N:!", "/a:/", "/c")) == [("A", "1,5"), ("!z", "1,5")]


def test_json_is_escaped_and_statistics_are_padded(pict):
    assert json.loads(pict('A: "\\', "/f:json")[1]) == [[{"key": "A", "value": '"\\'}]]
    _, output, errors = pict(BINARY, "/s", "/r:70000", "/o:max")
    assert output.startswith("Combinations:   16\nGenerated tests:16\nGeneration time:0:")
    assert errors == "Used seed: 4464\n"


def test_a_sub_model_is_one_factor_to_the_others(pict):
    assert len(rows_of(pict(BINARY + "{ A, B, C } @ 3"))) == 16
    rows = rows_of(pict(BINARY + "{ A, B, C } @ 2"))
    assert (distinct(rows, 0, 1, 2), len(rows)) == (4, 8)


@pytest.mark.parametrize("seed", range(4))
def test_constraints_across_sub_models_lose_no_pair(pict, seed):
    text = BINARY + "E: 0, 1\nF: 0, 1\n{A, B, C}\n{D, E, F}\n[A] = [D];\n[B] = [E];\n[C] + [F] < 2;"
    rows = rows_of(pict(text, f"/r:{seed}"))
    fewer = {(0, 3): 2, (1, 4): 2, (2, 5): 3}
    assert all(distinct(rows, *pair) == fewer.get(pair, 4) for pair in combinations(range(6), 2))


@pytest.mark.parametrize(
    ("tail", "strength", "rows"),
    [
        ("E: 0, 1, 2\n{ A, B, C } @ 2", 2, 12),
        ("E: 0, 1, 2\n{ A, B, C } @ 2", 3, 24),
        ("{ A, B }\n{ B, C }\n{ C, D }\n[A] + [D] < 2;", 2, 12),
        # A row with A = 0 joins 4 levels of E, one with A = 1 joins 2, and an array has two of each.
        ("E: 0, 1, 2, 3\n{ A, B, C } @ 2\nIF [A] = 1 THEN [E] < 2;", 2, 12),
    ],
)
def test_sub_models_that_force_the_size_are_proved_minimal(save, tail, strength, rows):
    design = tway.Model.read(save("m.pict", BINARY + tail)).covering_array(strength)
    assert (len(design), design.lower_bound) == (rows, rows)


@pytest.mark.parametrize("seed", range(25))
def test_no_choice_of_sub_model_rows_beats_the_bound(save, seed):
    random = Random(seed)
    lines = [f"{name}: 0, 1{random.choice(['', '', ', 2', ', ~2'])}" for name in "ABCDEFG"]
    for _ in range(random.randint(1, 3)):
        members = random.sample("ABCDEFG", random.randint(2, 3))
        lines.append(f"{{ {', '.join(members)} }} @ {random.randint(1, 2)}")
    for _ in range(random.randint(0, 3)):
        lines.append("IF [{}] = 1 THEN [{}] = 0;".format(*random.sample("ABCDEFG", 2)))
    model = tway.Model.read(save("m.pict", "\n".join(lines)))
    designs = [model.covering_array(seed=other, effort=0.01) for other in range(4)]
    assert max(design.lower_bound for design in designs) <= min(map(len, designs))


@pytest.mark.parametrize("seed", range(4))
def test_a_sub_model_has_the_row_that_another_factor_needs(pict, seed):
    text = BINARY + "E: 0, 1\n{ A, B, C }\nIF [D] = 1 THEN [A] = 1 AND [B] = 0 AND [C] = 1;"
    assert distinct(rows_of(pict(text, f"/r:{seed}")), 0, 1, 2) == 4


def test_orders_apply_among_the_factors_that_have_them(pict):
    rows = rows_of(pict("A @ 3: 0, 1\nB @ 3: 0, 1\nC@3: 0, 1\nD: 0, 1\nE @ 1: 0, 1, 2, 3, 4, 5, 6"))
    assert (len(rows), distinct(rows, 0, 1, 2), distinct(rows, 0, 3), distinct(rows, 4)) == (8, 8, 4, 7)


def test_a_result_is_printed_only_where_it_is_settled(pict):
    rows = rows_of(
        pict('A: 1, 2, ~3\n$R: ok, no\nIF [A] = 1 THEN [$R] = "ok";\nIF IsNegative() THEN [$R] = "no";')
    )
    assert set(rows) == {("1", "ok"), ("2", "?"), ("~3", "no")}


def test_weights_choose_the_free_cells_and_break_no_constraint(pict):
    text = f'A: {",".join(map(str, range(40)))}\nB: x, y (1000)\nIF [A] < 5 THEN [B] = "x";'
    rows = rows_of(pict(text, "/o:1"))
    assert {b for a, b in rows if int(a) < 5} == {"x"}
    assert sum(b == "y" for _, b in rows) >= 33


@pytest.mark.parametrize("sub_model", ["", "{ A, B, C }\n"])
def test_every_valid_seed_is_kept(pict, save, sub_model):
    seeds = save("seeds", "b\tA\tZ\r\n1\t1\r\n\t0\r\n\r\n1\t0\r\n0\t7\r\n")
    result = pict(f"{BINARY}{sub_model}[A] + [B] < 2;", f"/e:{seeds}")
    first, second, *_ = rows_of(result)
    assert (first[:2], second[1]) == (("0", "1"), "0")
    assert result[2].count("Seeding Warning") == 3


@pytest.mark.parametrize(
    ("text", "flags", "code", "message"),
    [
        (BINARY, ["/q"], 3, "unknown option"),
        (BINARY, ["/o:0"], 3, "malformed"),
        (BINARY, ["/c", "-C"], 3, "more than once"),
        (BINARY, ["/o:5"], 4, "order 5"),
        (BINARY + "{ A } @ 2", [], 4, "line 5"),
        ("A: ~1", [], 4, "not negative"),
        (BINARY + "[E] = 1;", [], 5, 'unknown factor "E"'),
        ("A: 1, ~2\n[A] = 2;", [], 5, "no negative value"),
        (BINARY, ["/e:absent"], 6, "Seeding Error"),
        (BINARY + "[A] <> 7;", [], 0, "Constraints Warning"),
        (BINARY + "{ A, Z }", [], 0, "the sub-model is skipped"),
    ],
)
def test_exit_codes_are_picts(pict, text, flags, code, message):
    result = pict(text, *flags)
    assert (result[0], bool(result[1])) == (code, code == 0)
    assert message in result[2]


def test_a_model_keeps_its_files_demands_in_a_pickle(save):
    model = tway.Model.read(save("m.pict", BINARY + "{ A, B, C } @ 3"))
    assert len(pickle.loads(pickle.dumps(model)).covering_array()) == 16


def test_a_strength_may_pass_the_number_of_sub_models(save):
    design = tway.Model.read(save("m.pict", BINARY + "{ A, B }\n{ C, D }")).covering_array(3)
    assert (design.strength, design.coverage().fraction) == (3, 1)


def test_an_orthogonal_array_guesses_no_result(save):
    with pytest.raises(tway.ModelError, match="expected results"):
        tway.Model.read(save("m.pict", BINARY + "$R: a, b")).orthogonal_array()


@pytest.mark.parametrize("seeds", ["A,B\n1,0\n", '"A"\t"B"\n"1"\t"0"\n', "Seeds\n\nA;B\n1;0\n"])
def test_seeds_may_come_from_a_spreadsheet(pict, save, seeds):
    result = pict(BINARY, f"/e:{save('seeds', seeds)}")
    assert (rows_of(result)[0][:2], result[2]) == (("1", "0"), "")


@pytest.mark.parametrize("tail", ['$r: x, y\nIF [a] = 1 THEN [$r] = "x" ELSE [$r] = "y";', "{ a, b } @ 1"])
def test_results_and_sub_models_do_not_lower_the_strength_of_a_design(save, tail):
    model = tway.Model.read(save("m.pict", f"a: 1, 2\nb: 1, 2\nc: 1, 2\n{tail}"))
    for design in model.covering_array(), model.split_plot(["c"]):
        for same in design, design.ordered({"a": 1}), pickle.loads(pickle.dumps(design)):
            assert (same.strength, same.coverage().fraction) == (2, 1)
        assert (design + design).strength == 2
