"""Subjects that are measured together, with the arrays that all their metrics share."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any, Literal

from confusion._base.labels import NO_CLASS, Label
from confusion._counts.bundles import Bundle
from confusion._counts.counts import Counts
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric, Subject
from confusion._stats.few_cells import FewCells
from confusion._stats.jackknife import Jackknife


def has_many_classes(matrix: Matrix) -> bool:
    """More than four counts can hold."""
    return len(matrix.by_class) > 2 or NO_CLASS in matrix.by_class


class Subjects:
    """Counts that are all of one kind."""

    def __init__(self, subjects: Iterable[Subject]) -> None:
        self.subjects: list[Any] = list(subjects)
        self._values: dict[Metric, list[float]] = {}
        self._classes: dict[Label, Subjects] = {}
        self._jackknives: dict[float, Jackknife] = {}

    def values(self, metric: Metric) -> list[float]:
        """Each is worked out alone, on exact integers, so it is what the metric itself gives."""
        if metric not in self._values:
            self._values[metric] = list(map(metric.value_of, self.subjects))
        return self._values[metric]

    def narrowed(self, metric: Metric) -> tuple[Metric, "Subjects"]:
        """A `for_class` metric is its metric of each subject's `Counts`."""
        if isinstance(self.subjects[0] if self.subjects else None, Bundle):
            parts = list(map(metric.part_of, self.subjects))
            if not isinstance(parts[0], Bundle):
                return Subjects(parts).narrowed(metric)
        if metric.named_class is None:
            return metric, self
        inner, label = metric.named_class
        if label not in self._classes:
            self._classes[label] = Subjects(map(metric.one_class, self.subjects))
        return self._classes[label].narrowed(inner)

    @property
    def holds(self) -> Literal["four counts", "matrices", "label sets"]:
        """What the subjects are, where their metric is of labels and so takes any of these."""
        if isinstance(self.subjects[0], Counts):
            return "four counts"
        return "label sets" if isinstance(self.subjects[0], LabelSets) else "matrices"

    @cached_property
    def by_width(self) -> list[tuple[list[int], "Subjects"]]:
        """The matrices in which at most two classes occur, and the others, with their places."""
        places: defaultdict[int, list[int]] = defaultdict(list)
        for i, matrix in enumerate(self.subjects):
            places[2 if has_many_classes(matrix) else min(len(matrix.by_class), 1)].append(i)
        return [(own, Subjects(self.subjects[i] for i in own)) for own in places.values()]

    @cached_property
    def few_cells(self) -> FewCells:
        """Of a matrix, the first class that occurs is taken as positive."""
        return FewCells.of_counts(
            [
                s if isinstance(s, Counts) else s.against_rest(next(iter(s.by_class)))
                for s in self.subjects
            ]
        )

    def jackknife(self, level: float) -> Jackknife:
        if level not in self._jackknives:
            self._jackknives[level] = Jackknife(self.subjects, level)
        return self._jackknives[level]

    @cached_property
    def rows_are_known(self) -> bool:
        """False for fractional counts that were not made with weights."""
        plain = (
            (() if s.weighting else s.as_tuple)
            if isinstance(s, Counts)
            else (() if s.tallies.weighted else s.tallies.weights.values())
            for s in self.subjects
        )
        return not any(n % 1 for n in set(chain.from_iterable(plain)))
