"""Putting the counts of different runs on the same classes, so that a metric means the same.

A plain mean over classes moves when a class comes or goes, and Hamming loss moves with the number
of labels. Neither says anything about the model.
"""

from collections.abc import Set
from dataclasses import dataclass, replace

from confusion._base.labels import NO_CLASS, Classes, Label, unite
from confusion._counts.cells import Cells
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix, Pair
from confusion._metrics.types import Metric, Subject
from confusion._result.sample import Sample


@dataclass(frozen=True)
class Terms:
    """The classes on which every run's metric is worked out.

    The metric is of the class `label`, or else of all `classes`. If it is a plain (unweighted) mean
    over classes, it covers only those in `averaged`.
    """

    metric: Metric
    label: Label | None
    classes: Classes | None = None
    averaged: Set[Label] | None = None

    def subject(self, sample: Sample) -> Subject:
        """The sample's counts on these classes, ready for the metric."""
        if self.classes is not None and sample.classes != self.classes:
            sample = sample.among(_extended(self.classes, sample.classes))
        subject = sample.subject(self.metric, self.label)
        if self.averaged is None or not isinstance(subject, Matrix | LabelSets):
            return subject
        if _occurring_labels(subject) <= self.averaged:
            return subject
        return _restricted(subject, self.averaged)

    def shared_with(self, sample: Sample) -> "Terms":
        """The terms on which a plain mean covers only classes that this sample has too."""
        if not self.metric.plain_mean:
            return self
        subject = self.subject(sample)
        if not isinstance(subject, Matrix | LabelSets):
            return self
        return replace(self, averaged=_occurring_labels(subject))


def _extended(classes: Classes, extra: Classes) -> Classes:
    """`classes`, with any of `extra` that it lacks."""
    if classes.position.keys() >= set(extra.labels):
        return classes
    return unite([classes, extra])


def _occurring_labels(counts: Matrix | LabelSets) -> Set[Label]:
    return counts.by_class.keys() - {NO_CLASS}


def _restricted(counts: Matrix | LabelSets, labels: Set[Label]) -> Matrix | LabelSets:
    """The counts of these classes alone. A row that was taken for another is still a miss."""
    if isinstance(counts, LabelSets):
        outcomes = counts.outcomes.split(lambda key: key[0] in labels).get(True, Cells({}))
        return replace(counts, outcomes=outcomes)

    def without_other_predictions(pair: Pair) -> Pair:
        actual, predicted = pair
        return actual, predicted if predicted in labels else NO_CLASS

    rows = counts.tallies.split(
        lambda pair: (pair[1] if pair[0] is NO_CLASS else pair[0]) in labels
    ).get(True, Cells({}))
    return Matrix(counts.classes, rows.regroup(without_other_predictions))
