"""The rows behind a figure: its k of n, and what they are worth once weighted."""

from dataclasses import dataclass

from confusion._counts.cells import Cells, Number
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._counts.text import amount, plural
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.overlap import f1, jaccard
from confusion._metrics.types import Metric, Subject, narrowed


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
    if metric == f1:
        return Support(support(jaccard, subject).rows)
    value = metric._value(subject)
    if not isinstance(value, Proportion):
        return Support(subject._cells.total().rows)
    return Support(_in_layer(metric, subject, "rows", value).whole, value.part, value.whole)


def effective_size(metric: Metric, subject: Subject, value: Proportion) -> float:
    """The number of unweighted rows that would pin this proportion down as well.

    That is Kish's size, or less where the heavy rows fall on one side, as when a class was
    sampled down: Kish's alone would then be too hopeful.
    """
    squares = _in_layer(metric, subject, "squares", value)
    if squares is value:
        return value.whole
    kish = value.whole**2 / squares.whole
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
