import pickle
from pathlib import Path

import pytest

import tway


@pytest.mark.parametrize(
    ("strength", "summary"),
    [
        (2, "12 rows instead of 108 cover 63 of 63 pairs; minimal"),
        (3, "36 rows instead of 108 cover 135 of 135 triples; minimal"),
        (4, "108 rows instead of 108 cover 108 of 108 4-tuples; minimal"),
    ],
)
def test_the_book_shop_is_proved_minimal(bookshop, strength, summary):
    design = bookshop.covering_array(strength)
    assert (design.summary(), design.strength, design.is_minimal) == (summary, strength, True)


def test_an_incomplete_design_is_never_minimal(bookshop):
    first = bookshop.covering_array()[0]
    design = bookshop.design([first] * 12)
    assert (len(design), design.lower_bound, design.is_minimal) == (12, 12, False)
    assert design.summary().endswith("6 of 63 pairs; a complete design needs at least 12")


def test_a_design_is_a_sequence_of_dicts(bookshop):
    design = bookshop.covering_array()
    assert list(design) == design[:] == [design[index] for index in range(-12, 0)]
    assert list(design[0]) == list(design.model.factors)
    with pytest.raises(IndexError, match="no row 12"):
        design[12]
    with pytest.raises(ValueError, match="read-only"):
        design.array[0, 0] = 1


def test_frames_keep_every_value():
    factors = {"a": [100, None], "b": [1, 2.5], "c": [True, 1], "d": [2**70, -1], "e": [(1, 2), (3, 4)]}
    design = tway.Model({**factors, "f": [1, 2], "g": ["x", None], "h": [2**63, -1]}).covering_array()
    frame = design.to_frame()
    assert repr(frame.to_dict("records")) == repr(list(design))
    assert frame["f"].dtype == "int64"


def test_displays_are_short_and_escaped():
    model = tway.Model({"<b>": ["<script>", "a\nb"], **{f"f{index}": range(10) for index in range(400)}})
    design = model.design([{"<b>": "<script>"}, {"<b>": "a\nb"}] * 50, strength=1)
    assert len(repr(design).splitlines()) == 63
    assert "instead of 2.0e400" in repr(design)
    assert "&lt;script&gt;" in design._repr_html_()
    assert "<b>" not in design._repr_html_()


def test_a_pickle_keeps_levels_and_function_constraints():
    design = tway.Model({"a": [[1], [2]], "b": [1, 2]}, constraints=[lambda a, b: b in a]).covering_array()
    copy = pickle.loads(pickle.dumps(design))
    assert (list(copy), copy.summary()) == (list(design), design.summary())
    assert list(copy.model.covering_array(include=copy)) == list(design)


ROLE_ROWS = [{"a": 0, "b": tway.ABSENT}, {"a": 1, "b": 0}, {"a": 1, "b": 1}]


def test_a_pickle_from_the_first_release_opens():
    design, split, orthogonal, roles = pickle.loads(
        (Path(__file__).parent / "data" / "design-0.1.0.pickle").read_bytes()
    )
    assert list(design) == [{"a": 1, "b": None}, {"a": 2, "b": "x"}, {"a": 3, "b": None}]
    assert design.is_minimal
    assert not design.free.any()
    assert sorted(map(str, roles.covering_array())) == sorted(map(str, ROLE_ROWS))
    assert (split.hard, split.whole_plot.tolist(), split.is_minimal) == (["a"], [0, 0, 1, 1], True)
    assert (len(orthogonal), orthogonal.orthogonal.is_balanced, orthogonal.is_minimal) == (4, True, True)
    assert design.model.coverage([{"a": 1, "b": "x"}, {"a": 2, "b": None}, {"a": 3, "b": "x"}]).covered == 0


def test_pickles_name_no_private_class(bookshop):
    data = pickle.dumps(
        [bookshop.covering_array(), bookshop.split_plot(["Card"]), bookshop.orthogonal_array()]
    )
    assert b"tway._" not in data
    assert b"numpy" not in data


def test_a_pickle_from_a_later_release_is_refused(bookshop):
    with pytest.raises(ValueError, match="later release"):
        bookshop.__setstate__({**bookshop.__getstate__(), "version": 99})


def test_the_summary_says_that_included_rows_bound_the_size():
    design = tway.Model({"a": [1, 2], "b": [1]}).covering_array(include=[{"a": 1}] * 3)
    assert design.summary().endswith("minimal with the 3 included rows")
