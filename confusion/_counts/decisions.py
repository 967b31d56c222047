"""What a model decided, where there is no truth to hold it against."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Self

from confusion._base.labels import Classes, Label
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._counts.plain import Plain

NO_TRUTH = ("decisions", "standings")  # the kinds, one of which such rows have
BELOW_AND_ABOVE = Classes((0, 1), declared=True)  # of a cut through scores


class Decisions(Plain):
    """How many rows were given each class."""

    @property
    def total(self) -> float:
        return self._as_if_right.total

    def _counts(self, label: Label) -> Counts:
        """Only tp + fp and the total mean anything."""
        return self._as_if_right._counts(label)

    @property
    def _by_class(self) -> Mapping[Label, Counts]:
        return self._as_if_right._by_class

    @cached_property
    def _as_if_right(self) -> Matrix:
        return Matrix(self._classes, self._cells.regroup(lambda key: key * 2))

    def _relabelled(self, classes: Classes, new: Mapping[Label, Label]) -> Self:
        return type(self)(classes, self._cells.regroup(lambda key: (new[key[0]],)))


@dataclass(frozen=True)
class Standings(Decisions):
    """How many rows score above the `median`, which is None where each part had its own."""

    median: float | None = None

    @classmethod
    def _merge(cls, parts: Sequence[Self]) -> Self:
        medians = {part.median for part in parts}
        return replace(super()._merge(parts), median=None if len(medians) > 1 else medians.pop())


def middle_scores(weights: Mapping[float, float]) -> tuple[float, float]:
    """The median is their mean, so a score is above it just when it is above the first."""
    scores = sorted(weights)
    below = list(accumulate(map(weights.__getitem__, scores)))
    return scores[bisect_left(below, below[-1] / 2)], scores[bisect_right(below, below[-1] / 2)]


def median_of(lower: float, upper: float) -> float:
    """In decimals, so that 0.1 and 0.2 give 0.15."""
    return float((Decimal(repr(lower)) + Decimal(repr(upper))) / 2)
