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
from confusion._counts.plain_count import PlainCount

NO_TRUTH = ("decisions", "standings")  # the kinds, one of which such rows have
BELOW_AND_ABOVE = Classes((0, 1), declared=True)  # of a cut through scores


class Decisions(PlainCount):
    """How many rows were given each class."""

    @property
    def total(self) -> float:
        return self._as_if_right.total

    def against_rest(self, label: Label) -> Counts:
        """Only tp + fp and the total mean anything."""
        return self._as_if_right.against_rest(label)

    @property
    def by_class(self) -> Mapping[Label, Counts]:
        return self._as_if_right.by_class

    @cached_property
    def _as_if_right(self) -> Matrix:
        return Matrix(self.classes, self.tallies.regroup(lambda key: key * 2))

    def relabelled(self, classes: Classes, new: Mapping[Label, Label]) -> Self:
        return type(self)(classes, self.tallies.regroup(lambda key: (new[key[0]],)))


@dataclass(frozen=True)
class Standings(Decisions):
    """How many rows score above the `median`, which is None where each part had its own."""

    median: float | None = None

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        medians = {part.median for part in parts}
        return replace(super().merge(parts), median=None if len(medians) > 1 else medians.pop())


def middle_scores(weights: Mapping[float, float]) -> tuple[float, float]:
    """The median is their mean, so a score is above it just when it is above the first."""
    scores = sorted(weights)
    below = list(accumulate(map(weights.__getitem__, scores)))
    return scores[bisect_left(below, below[-1] / 2)], scores[bisect_right(below, below[-1] / 2)]


def median_of(lower: float, upper: float) -> float:
    """In decimals, so that 0.1 and 0.2 give 0.15."""
    return float((Decimal(repr(lower)) + Decimal(repr(upper))) / 2)
