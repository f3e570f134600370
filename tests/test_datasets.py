import math
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tway

DATA = {
    "city": ["Oslo", "Bern", None, "Oslo", "Rome"],
    "age": [18, 30, 64, None, 90],
    "member": [True, False, True, True, None],
    "score": [0.5, 1.5, 0.5, 2.5, None],
}
LIBRARIES = {
    "pandas": pd.DataFrame,
    "objects": lambda data: pd.DataFrame(data, dtype=object),
    "categories": lambda data: pd.DataFrame(data).astype("category"),
    "nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
    "arrow-backed": lambda data: pd.DataFrame(data).convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.DataFrame,
    "polars-categories": lambda data: pl.DataFrame(data).cast({"city": pl.Categorical}),
    "polars-enum": lambda data: pl.DataFrame(data).cast({"city": pl.Enum(["Bern", "Kiev", "Oslo", "Rome"])}),
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
}


@pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)
def test_every_library_gives_the_same_model_and_rows(make):
    model = tway.Model.from_frame(make(DATA), bins={"age": [18, 30, 90]})
    assert repr(model.factors) == (
        "{'city': ['Bern', 'Oslo', 'Rome'], 'age': [[18, 30), [30, 90]], 'member': [False, True], "
        "'score': [0.5, 1.5, 2.5]}"
    )
    rows = [[1, 0, 1, 0], [0, 1, 0, 1], [-1, 1, 1, 0], [1, -1, 1, 2], [2, 1, -1, -1]]
    assert model.design(make(DATA)).array.tolist() == rows
    report, expected = model.coverage(make(DATA)), tway.coverage(rows, [3, 2, 2, 3])
    assert report.curve.tolist() == expected.curve.tolist()
    assert report.least_covered(None)[0][1:] == expected.least_covered(None)[0][1:]


@pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)
def test_an_unknown_value_is_named_with_its_row(make):
    model = tway.Model.from_frame(make({name: cells[:4] for name, cells in DATA.items()}), bins={"age": 2})
    with pytest.raises(tway.ModelError, match="against, row 4: factor 'city' has no level 'Rome'"):
        model.coverage([], against=make(DATA))


def test_equal_values_of_different_types_stay_apart():
    frame = pd.DataFrame({"a": pd.Series([1, True, 1.0, [1], [1]], dtype=object)})
    model = tway.Model.from_frame(frame)
    assert repr(model.factors["a"]) == "[1, True, 1.0, [1]]"
    assert model.coverage(frame, 1).frequencies()["count"].tolist() == [1, 1, 1, 2]
    zeros = pd.DataFrame({"a": [0.0, -0.0]})
    assert tway.Model({"a": [0.0, -0.0]}).coverage(zeros, 1).covered == 2
    assert tway.Model.from_frame(zeros).coverage(zeros, 1).total == 1


@pytest.mark.parametrize(
    "cells",
    [
        pd.to_datetime(["2020-01-01", None, "2021-01-01"]),
        pd.to_timedelta([1, None, 2]),
        ["None", math.nan, "x"],
    ],
)
def test_nulls_of_every_kind_cover_nothing(cells):
    frame = pd.DataFrame({"a": cells})
    assert tway.Model.from_frame(frame).coverage(frame, 1).curve.tolist() == [0.5, 0.5, 1]


def test_integers_that_a_null_made_floats_are_the_same_levels():
    train, test = pd.DataFrame({"a": [1, 2]}), pd.DataFrame({"a": [1, None, 3]})
    model = tway.Model.from_frame(train, test)
    assert model.factors == {"a": [1, 2, 3]}
    assert model.coverage(train, 1, against=test).missing()["a"].tolist() == [3]


def test_categories_keep_their_order_and_lose_the_unused():
    frame = pd.DataFrame({"size": pd.Categorical(["L", "S"], ["S", "M", "L"])})
    model = tway.Model.from_frame(frame)
    assert (model.factors, model.coverage(frame, 1).fraction) == ({"size": ["S", "L"]}, 1)


def test_a_count_of_bins_is_for_numbers_with_more_values(tmp_path):
    frame = pd.DataFrame(
        {"x": np.linspace(0, 1, 31), "few": np.arange(31) % 3, "text": list("ab" * 15 + "c")}
    )
    model = pickle.loads(pickle.dumps(tway.Model.from_frame(frame, bins=3)))
    assert repr(model.factors["x"]) == "[(-inf, 0.333), [0.333, 0.667), [0.667, inf)]"
    assert model.factors["few"] == [0, 1, 2]
    later = pd.DataFrame({"x": [-math.inf, 0.333, 7, math.inf, math.nan]})
    assert model.design(later).array[:, 0].tolist() == [0, 1, 2, 2, -1]
    assert sorted(model.coverage(later, 1).frequencies(["x"])["count"]) == [1, 1, 2]
    frame.to_csv(tmp_path / "data.csv", index=False)
    assert model.coverage(tmp_path / "data.csv").curve.tolist() == model.coverage(frame).curve.tolist()
    model.covering_array().write(tmp_path / "design.csv")
    assert model.coverage(tmp_path / "design.csv").fraction == 1
    narrower = tway.Model(model.factors, forbid=[{"x": 0.5, "few": 0}])
    assert narrower.coverage([]).total == 26


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        ({"agee": 2}, "unknown column 'agee'"),
        ({"city": 2}, "'Oslo' is not a number"),
        ({"age": [30, 18]}, "rising numbers"),
        ({"age": [0, math.nan]}, "rising numbers"),
        ({"age": [20, 100]}, "holds 18, which is outside its bins"),
        ({"age": 0}, "must be from 1"),
        ([0, 1], "bins must be a count"),
    ],
)
def test_bad_bins(bins, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tway.Model.from_frame(pd.DataFrame(DATA), bins=bins)


def test_columns_that_make_no_factor():
    with pytest.raises(tway.ModelError, match="'id' has 70,000 distinct values"):
        tway.Model.from_frame(pd.DataFrame({"id": range(70_000)}))
    with pytest.raises(tway.ModelError, match="'a' has no values"):
        tway.Model.from_frame(pd.DataFrame({"a": [None, None]}))
    with pytest.raises(TypeError, match="needs a data frame"):
        tway.Model.from_frame("data.csv")


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
def test_dask_partitions_add_up_to_the_whole(scheduler):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: np.minimum(rng.geometric(0.8, 60_000), 5) for name in "abcd"})
    frame["x"] = rng.normal(size=len(frame))
    model = tway.Model(tway.Model.from_frame(frame, bins=5).factors, forbid=[{"a": 2, "b": 3}])
    parts = [dask.delayed(model.coverage)(part, 3) for part in dd.from_pandas(frame, 4).to_delayed()]
    merged = dask.delayed(sum)(parts).compute(scheduler=scheduler, num_workers=2)
    whole = model.coverage(frame, 3)
    assert whole.fraction < 1
    assert merged.summary() == whole.summary()
    assert np.array_equal(merged.curve, whole.curve)
    assert merged.missing().equals(whole.missing())
    assert merged.frequencies().equals(whole.frequencies())


@pytest.mark.parametrize("index", [["a"], ["a", "b"], ["id", "b"]])
def test_factors_in_the_index_of_a_frame_count(index):
    model = tway.Model({"a": [0, 1], "b": [0, 1]})
    frame = pd.DataFrame({"id": [7, 8], "a": [1, 0], "b": [0, 0]}).set_index(index)
    assert model.coverage(frame).covered == 2
    assert list(model.design(frame)) == [{"a": 1, "b": 0}, {"a": 0, "b": 0}]


@pytest.mark.parametrize("read", ["design", "coverage"])
@pytest.mark.parametrize(
    ("levels", "cell", "fault"),
    [(["3.1", "3.10"], 3.1, "could mean"), (["7", "007"], 7, "could mean"), ([1125, 2], 1.125, "no level")],
)
def test_a_number_is_not_matched_by_a_spelling_that_it_has_lost(read, levels, cell, fault):
    with pytest.raises(tway.ModelError, match=fault):
        getattr(tway.Model({"x": levels}), read)(pd.DataFrame({"x": [cell]}), 1)


def test_nan_beside_the_text_none_is_an_open_cell_to_every_reader():
    model, frame = tway.Model({"x": ["None", "a"]}), pd.DataFrame({"x": ["None", np.nan]})
    assert list(model.design(frame)) == [{"x": "None"}, {}]
    assert model.coverage(frame, 1).covered == 1


def test_long_arrays_that_print_alike_are_different_values():
    frame = pd.DataFrame({"x": [np.zeros(2000), np.insert(np.zeros(1999), 1000, 1), np.zeros(2000)]})
    assert repr(frame.x[0]) == repr(frame.x[1])
    model = tway.Model.from_frame(frame)
    assert len(model.factors["x"]) == model.coverage(frame[:2], 1).covered == 2


def test_the_column_of_whole_plots_is_found_in_any_letter_case():
    frame = pd.DataFrame({"Whole_Plot ": [0, 1], "x": [0, 0]})
    assert tway.Model({"x": [0, 1]}).design(frame).resets == 2


def test_a_pickle_of_bins_names_no_private_class():
    assert b"tway._" not in pickle.dumps(tway.Model.from_frame(pd.DataFrame({"x": range(9)}), bins=2))
