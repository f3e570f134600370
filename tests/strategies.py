"""Random small models for Hypothesis."""

from hypothesis import assume
from hypothesis import strategies as st
from judge import Judge

import tway


@st.composite
def models(draw, most_factors=5, most_levels=4, satisfiable=True):
    levels = draw(st.lists(st.integers(1, most_levels), min_size=2, max_size=most_factors))
    factors = st.lists(st.integers(0, len(levels) - 1), min_size=1 + satisfiable, max_size=3, unique=True)
    forbid = [
        {factor: draw(st.integers(0, levels[factor] - 1)) for factor in ban}
        for ban in draw(st.lists(factors, min_size=0 if satisfiable else 3, max_size=6))
    ]
    strength = draw(st.integers(1, len(levels)))
    assume(bool(Judge(levels, strength, forbid).valid) == satisfiable)
    return levels, strength, forbid


def partial_rows(levels):
    return st.lists(st.tuples(*(st.integers(-1, count - 1) for count in levels)), max_size=6)


def named(levels, forbid):
    return tway.Model(
        {str(factor): range(count) for factor, count in enumerate(levels)},
        forbid=[{str(factor): level for factor, level in ban.items()} for ban in forbid],
    )
