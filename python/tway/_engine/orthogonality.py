"""What an orthogonal array says about itself, and how balanced any rows are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Generic, TypeVar

from tway import _core
from tway._base.checks import members, ordered
from tway._base.display import counted
from tway._base.errors import ModelError
from tway._engine.problem import Rows

Name = TypeVar("Name", int, str)


@dataclass(frozen=True)
class Balance(Generic[Name]):
    """How evenly some rows hold their tuples.

    Attributes:
        strength: Within any so many factors, every tuple appears equally often. It may be 0.
        uneven: One factor more than that, whose tuples do not. It is empty if there is no such set.
        least: How often the rarest tuple of those factors appears.
        most: How often the commonest does.
    """

    __module__ = "tway"

    strength: int
    uneven: tuple[Name, ...]
    least: int
    most: int

    def __repr__(self) -> str:
        verdict = f"strength {self.strength}"
        if not self.uneven:
            return f"<Balance: {verdict}; every combination appears equally often>"
        names = ", ".join(map(repr, self.uneven))
        subject = f"levels of factor {names}" if len(self.uneven) == 1 else f"tuples of factors {names}"
        return f"<Balance: {verdict}; the {subject} appear {self.least:,} to {counted(self.most, 'time')}>"


def measure_balance(rows: Rows, counts: Mapping[Name, int]) -> Balance[Name]:
    strength, uneven, (least, most) = _core.balance(rows, list(counts.values()))
    names = list(counts)
    return Balance(strength, tuple(names[factor] for factor in uneven), least, most)


@dataclass(frozen=True, repr=False)
class Orthogonality:
    """The orthogonal array behind a `Design`.

    Attributes:
        notation: Its rows and levels before any collapse, such as ``"L18(2^1 3^7)"``.
        construction: How it was built.
        is_balanced: Whether the design is still that array, with no level collapsed and no row appended.
        lower_bound: No orthogonal array of the model's levels and this strength has fewer rows.
        appended: How many rows the user added.
        level_counts: Each factor's number of levels in the model.
    """

    __module__ = "tway"

    notation: str
    construction: str
    is_balanced: bool
    lower_bound: int
    appended: int
    level_counts: dict[str, int]

    def degrees_of_freedom(self, interactions: Iterable[Iterable[str]] = ()) -> int:
        """The rows needed to estimate the mean, each factor's effect, and each of these interactions.

        An interaction is a list of factor names. The array may still confound it with other effects.
        """
        given = ordered(interactions, "interactions", "lists of factor names")
        named = {self._factors(names, f"interactions[{index}]") for index, names in enumerate(given)}
        effects = named | {frozenset([name]) for name in self.level_counts}
        return 1 + sum(math.prod(self.level_counts[name] - 1 for name in effect) for effect in effects)

    def _factors(self, interaction: object, place: str) -> frozenset[str]:
        names = list(members(interaction, place, "factor names"))
        for name in names:
            if not isinstance(name, str) or name not in self.level_counts:
                advice = _core.suggestion(str(name), list(self.level_counts))
                raise ModelError(f"{place} names {brief(name)}, which is not a factor. {advice}")
        if len(names) < 2 or len(set(names)) < len(names):
            raise ValueError(f"{place} must name two or more factors, each once, not {brief(interaction)}")
        return frozenset(names)

    def __repr__(self) -> str:
        return f"<Orthogonality: {self.notation}, {self.construction}>"
