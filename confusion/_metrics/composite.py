"""The metrics that apply a function of four counts to each class, to one class, or to each row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from confusion._base.labels import NO_CLASS, Label
from confusion._base.sums import add_up
from confusion._base.text import listing, quoted
from confusion._counts.bundles import Multilabel
from confusion._counts.counts import Counts, unchecked
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.mean import Mean
from confusion._metrics.arithmetic import uses_negatives
from confusion._metrics.needs import LABEL_SETS, Needs
from confusion._metrics.types import Form, MatrixMetric, Metric, Subject, of_counts_alone

# Pooled over the classes, each of these is still k of n: of the true objects, or of the predicted.
_OF_ONE_SIDE = ("recall", "false_negative_rate", "precision", "false_discovery_rate")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SumMetric(MatrixMetric):
    """A function of sums over the classes that occur, such as a macro average or kappa.

    One row touches two classes only, so these have a jackknife that costs one pass over the cells.
    """

    form: Form = "class sums"

    def value_of(self, subject: Subject) -> float:
        if self.lacks_negatives(subject):
            return math.nan
        terms = list(map(self.term, self._counts_by_class(subject).values()))
        if self.undefined == "skip":
            terms = [term for term in terms if not math.isnan(term[0])]
        elif self.undefined == "zero":
            terms = [(0, *term[1:]) if math.isnan(term[0]) else term for term in terms]
        if not terms:
            return math.nan
        sums = map(add_up, zip(*terms, strict=True))
        is_of_objects = isinstance(subject, Matrix) and not subject.has_negatives
        if is_of_objects and self.pooled and self.pooled.name in _OF_ONE_SIDE:
            tp, fp, fn, tn = sums
            return self.pooled.value_of(unchecked(tp, fp, fn, tn))
        value: float = self.function(*sums)
        return value

    def why_undefined(self, subject: Subject) -> str:
        """An average names the classes that leave it undefined."""
        inner = self.inner
        if inner is None or self.lacks_negatives(subject):
            return super().why_undefined(subject)
        by_class = self._counts_by_class(subject).items()
        labels = [label for label, counts in by_class if math.isnan(inner.value_of(counts))]
        if labels:
            return (
                f"{in_sentence(inner.title)} is undefined for {listing(map(quoted, labels))} "
                f"({inner.undefined_when})"
            )
        if isinstance(self.part_of(subject), LabelSets):
            return "there are no rows with a label"
        return "there are no rows"

    def _counts_by_class(self, subject: Subject) -> Mapping[Label, Counts]:
        if isinstance(subject, Counts):
            both: dict[Label, Counts] = {"negative": subject.flipped, "positive": subject}
            return {label: c for label, c in both.items() if c.tp or c.fp or c.fn}
        by_class: Mapping[Label, Counts] = self.taken_from(subject).by_class
        if self.classes_only and NO_CLASS in by_class:
            return {label: c for label, c in by_class.items() if label is not NO_CLASS}
        return by_class


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassMetric(MatrixMetric):
    """A metric of one named class, made by `for_class`."""

    form: Form = "named class"

    def value_of(self, subject: Subject) -> float:
        metric, counts = narrowed(self, subject)
        return metric.value_of(counts)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowsMetric(Metric):
    """A mean over rows with several labels. Takes a `Multilabel`.

    Its function is given the labels of one row as that row's four counts.
    """

    needs: Needs = LABEL_SETS
    form: Form = "row mean"

    @of_counts_alone
    def __call__(self, multilabel: Multilabel, /) -> float:
        return float(self.value_of(multilabel))

    def mean_of(self, subject: Subject) -> Mean:
        sets = self.taken_from(subject)
        # `samples` divides within each row, so it needs each row's own number of true negatives.
        if self.inner and sets.unknown.weights and uses_negatives(self.function):
            return Mean.of(sets.tallies, lambda _: math.nan)
        return Mean.of(sets.tallies, lambda sizes: value_of_row(self, sets.row_counts(sizes)))

    def why_undefined(self, subject: Subject) -> str:
        if self.inner is None:
            return self.undefined_when
        sets = self.taken_from(subject)
        if not sets.total:
            return "there are no rows"
        if sets.unknown.weights and uses_negatives(self.function):
            return "some labels are unknown, and the counts do not say in which rows"
        return f"some rows have no {in_sentence(self.inner.title)}, as when they have no label"


def value_of_row(metric: Metric, row: Counts) -> float | None:
    """What one row with several labels adds to a mean over rows. None leaves the row out."""
    value = float(metric.function(row))
    if not math.isnan(value):
        return value
    return {"skip": None, "zero": 0, "undefined": math.nan}[metric.undefined]


def narrowed(metric: Metric, subject: Subject) -> tuple[Metric, Subject]:
    """The metric and the subject in their plainest form.

    A `for_class` metric becomes its inner metric, and the subject the counts of that class.
    A bundle becomes the kind of count that the metric reads.
    """
    if metric.inner and metric.named_class:
        return narrowed(metric.inner, metric.one_class(subject))
    return metric, metric.part_of(subject)


def lacks_truth(metric: Metric, subject: object) -> bool:
    """Whether these rows have no truth, and the metric needs it."""
    return isinstance(subject, Decisions) and Decisions not in metric.needs.types


def in_sentence(title: str) -> str:
    """A title in the middle of a sentence: recall, but F1 and Scott's pi."""
    first = title.split()[0]
    keeps_capital = not first[1:].islower() or "'" in first or "-" in first or first == "Brier"
    return title if keeps_capital else title[0].lower() + title[1:]
