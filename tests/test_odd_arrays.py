"""An array means the same whatever its type and layout, or is refused."""

import numpy as np
import pytest

import tway

ROWS = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [1, 1, 1, 0], [0, 0, 1, 1], [1, 0, 1, 0]])
LEVELS = [2] * 4

CALLS = {
    "coverage": lambda rows: tway.coverage(rows, LEVELS).curve,
    "against": lambda rows: tway.coverage(ROWS[:2], LEVELS, against=rows).curve,
    "include": lambda rows: tway.covering_array(LEVELS, include=rows, effort=0),
    "split_plot": lambda rows: tway.split_plot(LEVELS, [1], include=rows, effort=0)[0],
    "append": lambda rows: tway.orthogonal_array(LEVELS, append=rows),
    "suspects": lambda rows: tway.suspects(rows, np.arange(len(rows)) == 1, LEVELS)[0],
    "shortest_cover": tway.shortest_cover,
    "diagnostic_test": tway.diagnostic_test,
    "distinction_matrix": tway.distinction_matrix,
    "balance": lambda rows: repr(tway.balance(rows)),
    "matching_digits": lambda rows: tway.matching_digits(rows, ROWS),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def unaligned(rows):
    return np.frombuffer(b"\0" + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


def field(rows):
    """Its strides are no multiple of its item size."""
    records = np.zeros(rows.shape, [("value", rows.dtype), ("padding", "u1")])
    records["value"] = rows
    return records["value"]


LAYOUTS = [
    np.asfortranarray,
    lambda rows: rows.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
    lambda rows: np.broadcast_to(rows, rows.shape),  # Read-only.
    unaligned,
    field,
    np.ma.array,
    np.ndarray.tolist,
]


@each_call
def test_types_and_layouts_change_nothing(call):
    expected = call(ROWS)
    for dtype in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">i4", ">i8"]:
        for layout in LAYOUTS:
            given = layout(ROWS.astype(dtype))
            assert np.array_equal(call(given), expected), (dtype, layout)
            assert np.array_equal(given, ROWS)


@each_call
def test_masked_cells_are_refused(call):
    with pytest.raises(ValueError, match="masked cells"):
        call(np.ma.array(ROWS, mask=np.eye(*ROWS.shape)))


@each_call
@pytest.mark.parametrize("rows", [ROWS[0], ROWS[None], ROWS[:, :0], [[0, 1], [0]]])
def test_other_shapes_are_refused(call, rows):
    if call is tway.distinction_matrix and np.size(rows[0]) == 0:
        assert call(rows).shape == (10, 0)
    else:
        with pytest.raises(ValueError):
            call(rows)


@pytest.mark.parametrize("name", ["coverage", "against", "include", "split_plot", "append", "suspects"])
@pytest.mark.parametrize(
    "level", [np.uint8(255), np.uint16(65535), np.uint64(2**64 - 1), 2**16, 2**32, -2, 0.5, np.nan, np.inf]
)
def test_no_value_wraps_round_to_a_level(name, level):
    with pytest.raises(ValueError, match=r"\[0\]\[0\] is .* levels 0 to 1"):
        CALLS[name](np.full((2, 4), level))


@pytest.mark.parametrize("empty", [[], ROWS[:0], np.empty((0, 4))])
def test_no_rows_cover_and_demand_nothing(empty):
    report = tway.coverage(empty, LEVELS)
    assert (report.covered, report.total, len(report.missing())) == (0, 24, 24)
    assert np.array_equal(CALLS["include"](empty), CALLS["include"](None))
    for name in ["suspects", "shortest_cover", "diagnostic_test", "distinction_matrix"]:
        assert len(CALLS[name](empty)) == 0
