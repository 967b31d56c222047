"""The rows behind a figure: its k of n."""

import math
from dataclasses import dataclass, replace
from typing import Any

from confusion._base.text import amount, plural
from confusion._counts.cells import Cells, Number
from confusion._counts.counts import Counts, counts_of, unchecked
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.ranking import Ranking
from confusion._counts.rankings import Rankings
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.averages import micro
from confusion._metrics.over_classes import SumMetric, lacks_truth, narrowed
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
    if lacks_truth(metric, subject):
        return Support(row_count(subject))
    metric, subject = narrowed(metric, subject)
    if metric == f1 or (metric._recipe and metric._recipe[0] is fbeta):
        return Support(support(jaccard, subject).rows)
    if isinstance(subject, LabelSets):
        return _of_label_sets(metric, subject)
    value = metric._value(subject)
    if not isinstance(value, Proportion):
        return Support(_rows_that_it_rests_on(metric, subject))
    # A proportion's terms are sums of cells, so the same metric sums their rows.
    rows: float = value
    if isinstance(subject, Counts):
        rows = metric._value(subject._rows) if subject._weighting else value
    elif isinstance(subject, Matrix) and subject._cells.rows:
        rows = metric._value(type(subject)(subject._classes, Cells(subject._cells.rows)))
    assert isinstance(rows, Proportion)
    return Support(rows.whole, value.part, value.whole)


def _of_label_sets(metric: Metric, sets: LabelSets) -> Support:
    """A micro average of a rate is k of n labels."""
    rows = sets._cells.row_count
    if not (metric._recipe and metric._recipe[0] is micro and sets._by_class):
        return Support(rows)
    inner: Any = metric._recipe[1][0]
    summed = support(
        inner,
        counts_of(Cells.merge([replace(c._cells, blocks=None) for c in sets._by_class.values()])),
    )
    return replace(summed, rows=min(summed.rows, rows))


def row_count(subject: Any) -> float:
    rows: float = subject._cells.row_count
    if isinstance(subject, Rankings):
        return max((cells.row_count for cells in subject._split.values()), default=0)
    return rows


def _rows_that_it_rests_on(metric: Metric, subject: Subject) -> float:
    """All rows; or, of two classes, the smaller one if the metric means nothing without it."""
    total = row_count(subject)
    if isinstance(subject, Scores | Ranking):
        return min((subject._ranking if isinstance(subject, Scores) else subject).rows)
    if not isinstance(subject, Counts | Matrix):
        return total
    if isinstance(subject, Matrix):
        if len(subject.labels) != 2 or not isinstance(metric, SumMetric):
            return total
        subject = subject._counts(subject.labels[1])
    rows, lacking = subject._rows, unchecked(0, 1, 0, 1)
    skips_it = (
        isinstance(metric, SumMetric)
        and metric._undefined == "skip"
        and math.isnan(metric._term(lacking)[0])
    )
    sides = ((lacking, rows.tp + rows.fn), (lacking._flipped, rows.fp + rows.tn))
    return min([total, *(n for c, n in sides if skips_it or math.isnan(metric._value(c)))])
