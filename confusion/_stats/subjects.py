"""Subjects that are measured together, with the arrays that all their metrics share."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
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
    """Whether over two classes occur, or an answer that is none: more than four counts can hold."""
    has_background = bool(matrix.by_class) and not matrix.has_negatives
    return len(matrix.by_class) > 2 or NO_CLASS in matrix.by_class or has_background


class Subjects:
    """Counts that are all of one kind."""

    def __init__(self, subjects: Iterable[Subject]) -> None:
        self.subjects: list[Any] = list(subjects)
        self._values: dict[Metric, list[float]] = {}
        self._classes: dict[Label, Subjects] = {}
        self._jackknives: dict[float, Jackknife] = {}

    def values(self, metric: Metric) -> list[float]:
        """The metric of each subject, on exact integers, so just as the metric itself gives it."""
        if metric not in self._values:
            self._values[metric] = list(map(metric.value_of, self.subjects))
        return self._values[metric]

    def narrowed(self, metric: Metric) -> tuple[Metric, "Subjects"]:
        """The metric and the subjects in their plainest form.

        A bundle becomes the kind of count that the metric reads. A `for_class` metric becomes its
        inner metric, and each subject the counts of that class.
        """
        if self.subjects and isinstance(self.subjects[0], Bundle):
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
    def by_class_count(self) -> list[tuple[list[int], "Subjects"]]:
        """The matrices with no class, with one or two, and with more: their places, and them."""
        places_by_kind: defaultdict[str, list[int]] = defaultdict(list)
        for i, matrix in enumerate(self.subjects):
            if has_many_classes(matrix):
                places_by_kind["many"].append(i)
            elif matrix.by_class:
                places_by_kind["one or two"].append(i)
            else:
                places_by_kind["none"].append(i)
        return [
            (places, Subjects(self.subjects[i] for i in places))
            for places in places_by_kind.values()
        ]

    @cached_property
    def few_cells(self) -> FewCells:
        """Each subject's four counts. Of a matrix, the first class that occurs is the positive."""
        counts = [
            subject
            if isinstance(subject, Counts)
            else subject.against_rest(next(iter(subject.by_class)))
            for subject in self.subjects
        ]
        return FewCells.of_counts(counts)

    def jackknife(self, level: float) -> Jackknife:
        if level not in self._jackknives:
            self._jackknives[level] = Jackknife(self.subjects, level)
        return self._jackknives[level]

    @cached_property
    def rows_are_known(self) -> bool:
        """False for fractional counts that were not made with weights."""
        unweighted: set[float] = set()
        for subject in self.subjects:
            if isinstance(subject, Counts):
                if not subject.weighting:
                    unweighted.update(subject.as_tuple)
            elif not subject.tallies.weighted:
                unweighted.update(subject.tallies.weights.values())
        return not any(count % 1 for count in unweighted)
