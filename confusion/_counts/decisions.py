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

NO_TRUTH = ("decisions", "standings")  # rows without truth have one of these kinds of count
BELOW_AND_ABOVE = Classes((0, 1), declared=True)  # the two sides of a cut through scores


class Decisions(PlainCount):
    """How many rows were given each class."""

    @property
    def total(self) -> float:
        return self._as_if_right.total

    def against_rest(self, label: Label) -> Counts:
        """Counts in which tp + fp rows were given `label`. Only that and the total are real."""
        return self._as_if_right.against_rest(label)

    @property
    def by_class(self) -> Mapping[Label, Counts]:
        return self._as_if_right.by_class

    @cached_property
    def _as_if_right(self) -> Matrix:
        return Matrix(self.classes, self.tallies.regroup(lambda key: (key[0], key[0])))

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
    """The lower and upper middle score, from the weight of each score. They may be the same.

    The median is their mean, so a score is above the median exactly when it is above the lower.
    """
    scores = sorted(weights)
    cumulative = list(accumulate(map(weights.__getitem__, scores)))
    half = cumulative[-1] / 2
    return scores[bisect_left(cumulative, half)], scores[bisect_right(cumulative, half)]


def median_of(lower: float, upper: float) -> float:
    """The mean of the two middle scores, in decimal arithmetic so that 0.1 and 0.2 give 0.15."""
    return float((Decimal(repr(lower)) + Decimal(repr(upper))) / 2)
