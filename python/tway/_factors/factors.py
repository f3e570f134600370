"""Named factors, and finding factors and levels by name and value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from reprlib import repr as brief
from typing import Any

import numpy as np

from tway import _core
from tway._base.checks import ordered
from tway._base.errors import ModelError
from tway._base.levels import ABSENT, equal, equality_key, in_fixed_order, is_string, plain, text_of
from tway._factors.bins import Bin, is_number, locate


class Factor:
    """`negative` holds indices of levels, and `aliases` further texts by which tables may name a level."""

    def __init__(
        self,
        name: str,
        levels: Sequence[Any],
        negative: Sequence[int] = (),
        aliases: Sequence[tuple[str, int]] = (),
    ) -> None:
        self.name, self.negative, self.aliases = name, negative, aliases
        self.levels = tuple(levels)
        self._by_identity = {id(level): index for index, level in enumerate(self.levels)}
        self._by_value: dict[object, list[int]] = {}
        self._unhashable: list[int] = []
        for index, level in enumerate(self.levels):
            try:
                self._by_value.setdefault(equality_key(level), []).append(index)
            except TypeError:
                self._unhashable.append(index)

    def __reduce__(self) -> tuple[object, ...]:
        # Identities do not survive a copy, so the indices are built anew.
        return Factor, (self.name, self.levels, self.negative, self.aliases)

    @property
    def can_be_absent(self) -> bool:
        return self.levels[-1] is ABSENT

    @cached_property
    def bins(self) -> Sequence[Bin]:
        """The levels, if they are bins in rising order. A number then names the one that holds it."""
        levels = self.levels[: len(self.levels) - self.can_be_absent]
        are_bins = all(isinstance(level, Bin) for level in levels)
        return levels if are_bins and all(a.high <= b.low for a, b in pairwise(levels)) else ()

    @classmethod
    def checked(cls, name: object, given: object) -> Factor:
        if not isinstance(name, str):
            raise TypeError(f"the name of a factor must be a string, not {brief(name)}")
        if isinstance(given, (set, frozenset)):
            try:
                given = in_fixed_order(given)
            except TypeError as error:
                raise TypeError(f"the levels of {name!r} are a set, and {error}. Use a list.") from None
        levels = list(islice(ordered(given, f"factor {name!r}", "levels"), _core.MAX_LEVELS + 1))
        if not levels:
            raise ModelError(f"factor {name!r} has no levels. Give it at least one, or leave it out.")
        if len(levels) > _core.MAX_LEVELS:
            raise ModelError(f"factor {name!r} has over {_core.MAX_LEVELS:,} levels")
        if any(level is ABSENT for level in levels):
            raise ModelError(
                f"factor {name!r} has ABSENT as a level. Give it a condition in only_if instead."
            )
        factor = cls(name, levels)
        factor._refuse_repeats()
        return factor

    def find(self, value: object) -> list[int]:
        """The levels that fit best: by identity, then by equal value and type, then by equality."""
        if (index := self._by_identity.get(id(value))) is not None:
            return [index]
        if self.bins and is_number(number := plain(value)):
            return [at for at in locate(self.bins, np.array([number], dtype=np.float64)).tolist() if at >= 0]
        try:
            found = self._by_value.get(equality_key(value), [])
        except TypeError:
            found = []
        found = found + [index for index in self._unhashable if equal(self.levels[index], value)]
        # repr tells apart what == and type do not, such as 0.0 and -0.0, or (1,) and (True,).
        for trait in (type, repr):
            if len(found) > 1:
                wanted = trait(plain(value))
                found = [index for index in found if trait(plain(self.levels[index])) == wanted] or found
        return found

    def any_of(self, value: object, place: str) -> list[int]:
        """The level that a value names or, failing that, those that its members name."""
        found = self.find(value)
        try:
            if not found and isinstance(value, (list, tuple, set, frozenset, range)):
                return sorted({self.only(self.find(each), each) for each in value})
            return [self.only(found, value)]
        except ModelError as error:
            raise ModelError(f"{place}: {error}") from None

    def only(self, found: Sequence[int], value: object) -> int:
        """The one level that was found for a value, or an error that says why there is none."""
        if len(found) == 1:
            return found[0]
        if found:
            fits = " or ".join(brief(self.levels[index]) for index in found)
            raise ModelError(f"{brief(value)} could mean level {fits} of factor {self.name!r}")
        if text_of(value) in self.labels[:-1]:
            advice = f"Did you mean {brief(self.levels[self.labels.index(text_of(value))])}?"
        else:
            advice = _core.suggestion(text_of(value), self.labels[:-1])
        raise ModelError(f"factor {self.name!r} has no level {brief(value)}. {advice}")

    @cached_property
    def labels(self) -> list[str]:
        """A distinct text for each level and, last so that index -1 finds it, for a cell with no level."""
        texts = [text_of(level) for level in self.levels]
        uses, taken = Counter(texts), set(texts)
        for index, level in enumerate(self.levels):
            if uses[texts[index]] > 1 and not is_string(level):
                label = f"{texts[index]} ({type(level).__name__})"
                while label in taken:
                    label += f" #{index + 1}"
                taken.add(label)
                texts[index] = label
        blank = "~"
        while blank in taken:
            blank += "~"
        return [*texts, blank]

    def _refuse_repeats(self) -> None:
        if len(self._by_value) == len(self.levels):
            return
        seen: set[object] = set()
        alike = (index for indices in self._by_value.values() if len(indices) > 1 for index in indices)
        marks = [
            (index, (equality_key(self.levels[index]), repr(plain(self.levels[index])))) for index in alike
        ]
        for index, mark in [*marks, *((index, id(self.levels[index])) for index in self._unhashable)]:
            if mark in seen:
                raise ModelError(f"factor {self.name!r} has the level {brief(self.levels[index])} twice")
            seen.add(mark)


class Factors(tuple[Factor, ...]):
    """A model's factors, in order."""

    @classmethod
    def checked(cls, given: Mapping[str, Iterable[object]]) -> Factors:
        if not isinstance(given, Mapping):
            raise TypeError(f"factors must be a dict from names to lists of levels, not {brief(given)}")
        if not 1 <= len(given) <= _core.MAX_FACTORS:
            raise ModelError(f"a model needs from 1 to {_core.MAX_FACTORS:,} factors, not {len(given):,}")
        return cls(Factor.checked(name, levels) for name, levels in given.items())

    def with_roles(self, negative: object, only_if: object) -> Factors:
        """The factors with their negative levels marked, and `ABSENT` last in those that have a condition."""
        factors = list(self)
        for at, levels in self.keyed(negative, "negative").items():
            marked = self[at].any_of(levels, "negative")
            if len(marked) == len(self[at].levels):
                raise ModelError(f"factor {self[at].name!r} needs a level that is not negative")
            factors[at] = Factor(self[at].name, self[at].levels, marked)
        for at in self.keyed(only_if, "only_if"):
            name, levels = self[at].name, self[at].levels
            factors[at] = Factor(name, [*levels, ABSENT], factors[at].negative, [("N/A", len(levels))])
        return Factors(factors)

    def keyed(self, given: object, argument: str) -> dict[int, object]:
        """An argument that is a dict from factor names, by position."""
        if given is not None and not isinstance(given, Mapping):
            raise TypeError(f"{argument} must be a dict with factor names as keys, not {brief(given)}")
        return {self.position(name, argument): value for name, value in (given or {}).items()}

    @cached_property
    def by_name(self) -> dict[str, int]:
        return {factor.name: index for index, factor in enumerate(self)}

    def position(self, name: object, place: str) -> int:
        if not isinstance(name, str) or name not in self.by_name:
            advice = _core.suggestion(str(name), list(self.by_name))
            raise ModelError(f"{place}: unknown factor {name!r}. {advice}")
        return self.by_name[name]

    def named(self, cells: Iterable[tuple[int, int]]) -> dict[str, Any]:
        return {self[factor].name: self[factor].levels[level] for factor, level in cells}

    def worded(self, cells: Iterable[tuple[int, int]], shown: Callable[[str], str] = str) -> str:
        return " and ".join(f"{shown(self[f].name)}={shown(self[f].labels[level])}" for f, level in cells)

    def name_level(self, factor: int, level: int) -> str:
        return f"{self[factor].name}={brief(self[factor].levels[level])}"
