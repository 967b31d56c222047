"""Putting the counts of different runs on the same classes, so that a metric means the same.

A plain mean over classes moves when a class comes or goes, and Hamming loss moves with the number
of labels. Neither says anything about the model.
"""

from collections.abc import Set
from dataclasses import dataclass, replace

from confusion._base.labels import NO_CLASS, Classes, Label, unite
from confusion._counts.cells import Cells
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric, Subject
from confusion._result.sample import Sample


@dataclass(frozen=True)
class Terms:
    """A metric of the class `label`, or of all `classes`. A plain mean is over `averaged` alone."""

    metric: Metric
    label: Label | None
    classes: Classes | None = None
    averaged: Set[Label] | None = None

    def subject(self, sample: Sample) -> Subject:
        if self.classes is not None and sample.classes != self.classes:
            sample = sample.among(_covering(self.classes, sample.classes))
        subject = sample.subject(self.metric, self.label)
        if self.averaged is None or not isinstance(subject, Matrix | LabelSets):
            return subject
        return subject if _occurring(subject) <= self.averaged else _only(subject, self.averaged)

    def shared_with(self, sample: Sample) -> "Terms":
        """The terms on which a plain mean covers only classes that this sample has too."""
        if not self.metric.plain_mean:
            return self
        subject = self.subject(sample)
        if not isinstance(subject, Matrix | LabelSets):
            return self
        return replace(self, averaged=_occurring(subject))


def _covering(classes: Classes, more: Classes) -> Classes:
    return classes if classes.position.keys() >= set(more.labels) else unite([classes, more])


def _occurring(counts: Matrix | LabelSets) -> Set[Label]:
    return counts.by_class.keys() - {NO_CLASS}


def _only(counts: Matrix | LabelSets, kept: Set[Label]) -> Matrix | LabelSets:
    """Without the other classes. A row that was taken for one of them is still a miss."""
    if isinstance(counts, LabelSets):
        outcomes = counts.outcomes.split(lambda key: key[0] in kept).get(True, Cells({}))
        return replace(counts, outcomes=outcomes)
    rows = counts.tallies.split(lambda pair: pair[0] in kept).get(True, Cells({}))
    cells = rows.regroup(lambda pair: (pair[0], pair[1] if pair[1] in kept else NO_CLASS))
    return Matrix(counts.classes, cells)
