"""The rows behind a figure: its k of n."""

import math
from dataclasses import dataclass, replace
from typing import Any

from confusion._base.sums import Number
from confusion._base.text import amount, plural
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.counts import Counts, counts_of, unchecked
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.averages import micro
from confusion._metrics.composite import lacks_truth, narrowed
from confusion._metrics.overlap import f1, fbeta, jaccard
from confusion._metrics.types import Metric, Subject


@dataclass(frozen=True)
class Support:
    """The `rows` in a metric's own denominator. A proportion is also `part` of `whole`."""

    rows: Number
    part: Number | None = None
    whole: Number | None = None

    def __str__(self) -> str:
        if self.part is None or self.whole is None:
            return plural(self.rows, "row")
        return f"{amount(self.part)} of {amount(self.whole)}"


def support(metric: Metric, subject: Subject) -> Support:
    is_of_absent_scores = isinstance(subject, Matrix) and {"matrix", "answers"}.isdisjoint(
        metric.reads
    )
    if lacks_truth(metric, subject) or is_of_absent_scores:
        return Support(row_count(subject))
    metric, subject = narrowed(metric, subject)
    if metric == f1 or metric.maker is fbeta:
        return Support(support(jaccard, subject).rows)
    if isinstance(subject, LabelSets):
        return _of_label_sets(metric, subject)
    value = metric.value_of(subject)
    if not isinstance(value, Proportion):
        return Support(_rows_that_it_rests_on(metric, subject))
    # A proportion's terms are sums of cells, so the same metric sums their rows.
    rows: float = value
    if isinstance(subject, Counts):
        rows = metric.value_of(subject.unweighted) if subject.weighting else value
    elif isinstance(subject, Matrix) and subject.tallies.rows:
        rows = metric.value_of(type(subject)(subject.classes, Cells(subject.tallies.rows)))
    assert isinstance(rows, Proportion)
    return Support(rows.whole, value.part, value.whole)


def _of_label_sets(metric: Metric, sets: LabelSets) -> Support:
    """The number of rows. A micro average of a proportion is also k of n labels."""
    rows = sets.tallies.row_count
    if metric.recipe is None or metric.maker is not micro or not sets.by_class:
        return Support(rows)
    _, arguments = metric.recipe
    inner: Any = arguments[0]
    pooled = Cells.merge([replace(c.tallies, blocks=None) for c in sets.by_class.values()])
    of_labels = support(inner, counts_of(pooled))
    return replace(of_labels, rows=min(of_labels.rows, rows))


def row_count(subject: Any) -> float:
    rows: float = subject.tallies.row_count
    if isinstance(subject, Rankings):
        return max((cells.row_count for cells in subject.cells_by_class.values()), default=0)
    return rows


def _rows_that_it_rests_on(metric: Metric, subject: Subject) -> float:
    """All rows; or, of two classes, the smaller one if the metric means nothing without it."""
    total = row_count(subject)
    if isinstance(subject, Scores | Ranking):
        return min(subject.ranking.rows)
    if not isinstance(subject, Counts | Matrix):
        return total
    if isinstance(subject, Matrix):
        if len(subject.labels) != 2 or not metric.sums_classes:
            return total
        subject = subject.against_rest(subject.labels[1])
    no_positives = unchecked(0, 1, 0, 1)
    skips_absent_class = (
        metric.sums_classes
        and metric.undefined == "skip"
        and math.isnan(metric.term(no_positives)[0])
    )
    rows = subject.unweighted
    limits = [total]
    if skips_absent_class or math.isnan(metric.value_of(no_positives)):
        limits.append(rows.tp + rows.fn)
    if skips_absent_class or math.isnan(metric.value_of(no_positives.flipped)):
        limits.append(rows.fp + rows.tn)
    return min(limits)
