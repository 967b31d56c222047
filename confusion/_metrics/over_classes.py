"""The metrics of a whole matrix that are made from its classes: all of them, or one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from confusion._base.labels import NO_CLASS, Label
from confusion._base.sums import add_up
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._metrics.arithmetic import Term
from confusion._metrics.types import (
    BY_LABEL,
    MatrixMetric,
    Metric,
    SelectionMetric,
    Subject,
    Undefined,
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SumMetric(MatrixMetric):
    """A function of sums over the classes that occur.

    One row touches two classes only, so these have a jackknife that costs one pass over the cells.
    """

    _term: Term  # what a class adds to the sums; the first is `nan` if the class has no value
    _undefined: Undefined = "undefined"  # what becomes of such a class
    _every_class: bool = True  # whether a class that this sample lacks could belong in the sums
    _classes_only: ClassVar[bool] = False  # or whether invalid answers add a term as well
    _plain_mean: bool = False  # whether a class of one row counts as much as any other

    def _value(self, subject: Subject) -> float:
        terms = list(map(self._term, self._classes(subject).values()))
        if self._undefined != "undefined":
            zero = self._undefined == "zero"
            terms = [t if t[0] == t[0] else (0, *t[1:]) for t in terms if zero or t[0] == t[0]]
        return self._function(*map(add_up, zip(*terms, strict=True))) if terms else math.nan

    def _classes(self, subject: Subject) -> Mapping[Label, Counts]:
        if isinstance(subject, Counts):
            both: dict[Label, Counts] = {"negative": subject._flipped, "positive": subject}
            return {label: c for label, c in both.items() if c.tp or c.fp or c.fn}
        found = self._matrix(subject)._by_class
        if self._classes_only and NO_CLASS in found:
            return {label: c for label, c in found.items() if label is not NO_CLASS}
        return found


class OverLabels(MatrixMetric):
    """For a metric that is made from one of a single class, and so takes several labels too."""

    _reads: ClassVar[tuple[str, ...]] = BY_LABEL

    def _matrix(self, subject: Subject) -> Any:
        part = self._part(subject)
        return part if isinstance(part, LabelSets) else super()._matrix(part)


class OverClasses(OverLabels, SumMetric):
    _classes_only = True


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassMetric(OverLabels):
    """A metric of one named class, made by `for_class`."""

    _metric: Metric
    _label: Label

    def _value(self, subject: Subject) -> float:
        return self._metric._value(self._one_class(subject))

    def _one_class(self, subject: Subject) -> Subject:
        whole = self._matrix(subject)
        one: Subject = whole._counts(whole._classes.find(self._label))
        return one


class ClassSelectionMetric(ClassMetric):
    _reads = SelectionMetric._reads
    _needs = SelectionMetric._needs

    def _matrix(self, subject: Subject) -> Any:
        return subject if isinstance(subject, Decisions) else super()._matrix(subject)


def narrowed(metric: Metric, subject: Subject) -> tuple[Metric, Subject]:
    """The same question in its plainest form: a `for_class` metric is its metric of a `Counts`."""
    if isinstance(metric, ClassMetric):
        return narrowed(metric._metric, metric._one_class(subject))
    return metric, metric._part(subject)


def lacks_truth(metric: Metric, subject: object) -> bool:
    return isinstance(subject, Decisions) and not isinstance(metric, ClassSelectionMetric)
