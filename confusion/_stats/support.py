"""The rows behind a figure: its k of n, and what they are worth once weighted."""

import math
from dataclasses import dataclass
from operator import itemgetter

from confusion._base.text import amount, plural
from confusion._counts.cells import Cells, Number
from confusion._counts.counts import OUTCOMES, Counts, unchecked
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.overlap import f1, fbeta, jaccard
from confusion._metrics.types import CountsMetric, Metric, Subject, SumMetric, narrowed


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
    metric, subject = narrowed(metric, subject)
    if metric == f1 or (metric._recipe and metric._recipe[0] is fbeta):
        return Support(support(jaccard, subject).rows)
    value = metric._value(subject)
    if not isinstance(value, Proportion):
        return Support(_rows_that_it_rests_on(metric, subject))
    return Support(_in_layer(metric, subject, "rows", value).whole, value.part, value.whole)


def _rows_that_it_rests_on(metric: Metric, subject: Subject) -> float:
    """All rows; or, of two classes, the smaller one if the metric means nothing without it."""
    total = subject._cells.row_count
    if isinstance(subject, Scores):
        positives, negatives = map(
            sum, subject._split(subject._cells.rows or subject._cells.weights)
        )
        return min(positives, negatives)
    if isinstance(subject, Matrix):
        if len(subject.labels) != 2 or not isinstance(metric, SumMetric):
            return total
        subject = subject._counts(subject.labels[1])
    rows, lacking = subject._rows, unchecked(0, 1, 0, 1)
    skips_it = isinstance(metric, SumMetric) and not metric._term_for(lacking)
    sides = ((lacking, rows.tp + rows.fn), (lacking._flipped, rows.fp + rows.tn))
    return min([total, *(n for c, n in sides if skips_it or math.isnan(metric._value(c)))])


def effective_size(metric: Metric, subject: Subject, value: Proportion) -> float:
    """The number of unweighted rows that would pin this proportion down as well.

    That is Kish's size, or less where the heavy rows fall on one side, as when a class was
    sampled down: Kish's alone would then be too hopeful.
    """
    squares = _in_layer(metric, subject, "squares", value)
    if squares is value:
        return value.whole
    kish = value.whole**2 / squares.whole
    if isinstance(metric, CountsMetric) and isinstance(subject, Counts):
        # An empty cell is one row away from not being so, and that row weighs what its class's do.
        units = subject._cells.units(itemgetter(0))
        for i, (outcome, count) in enumerate(zip(OUTCOMES, subject._values, strict=True)):
            only = unchecked(i == 0, i == 1, i == 2, i == 3)
            if not count and not math.isnan(metric._value(only)):
                kish = min(kish, value.whole / units[outcome[0]])
    spread = squares.part * (1 - value) ** 2 + (squares.whole - squares.part) * value**2
    return min(kish, value * (1 - value) * value.whole**2 / spread) if 0 < value < 1 else kish


def _in_layer(metric: Metric, subject: Subject, layer: str, value: Proportion) -> Proportion:
    """A proportion's terms are sums of cells, so the same metric sums their rows or squares."""
    other: Subject = subject
    if isinstance(subject, Counts):
        other = getattr(subject, f"_{layer}")
    elif isinstance(subject, Matrix) and subject._cells.weighted:
        other = Matrix(subject._classes, Cells(getattr(subject._cells, layer)))
    result = value if other is subject else metric._value(other)
    assert isinstance(result, Proportion)
    return result
