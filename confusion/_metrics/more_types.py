"""The metrics that read probabilities, sets of labels or invalid answers."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from confusion._counts.confidence import Confidence
from confusion._counts.counts import Counts
from confusion._counts.labelsets import LabelSets
from confusion._counts.losses import Losses
from confusion._counts.mean import Mean
from confusion._counts.multilabel import Multilabel
from confusion._counts.probabilities import Probabilities
from confusion._counts.rankings import Rankings
from confusion._metrics.arithmetic import uses_negatives
from confusion._metrics.over_classes import ClassMetric
from confusion._metrics.types import MatrixMetric, Metric, Subject, Undefined, of_counts_alone


class KindMetric(Metric):
    """A function of the one kind of count that it `_takes`."""

    _takes: ClassVar[type]

    def _value(self, subject: Subject) -> float:
        return self._function(self._checked(subject))

    def _checked(self, subject: Subject) -> Any:
        if isinstance(part := self._part(subject), self._takes):
            return part
        raise self._refusal(subject, f"It needs {self._needs}")


class ProbabilitiesMetric(KindMetric):
    """A metric of all classes' probabilities. Takes a `Probabilities`."""

    _reads: ClassVar[tuple[str, ...]] = ("confidence",)
    _needs = "probabilities. See --probabilities, --confidence or count_probabilities."
    _takes: ClassVar[type] = Confidence

    @of_counts_alone
    def __call__(self, probabilities: Probabilities, /) -> float:
        return float(self._value(probabilities))


class MeanMetric(KindMetric):
    """The mean of something that each row has. Its function gives a `Mean`."""

    def _mean(self, subject: Subject) -> Mean:
        mean: Any = self._function(self._checked(subject))
        return mean  # type: ignore[no-any-return]

    def _value(self, subject: Subject) -> float:
        return self._mean(subject).value


class LossMetric(MeanMetric, ProbabilitiesMetric):
    _reads = ("losses",)
    _needs = (
        "one label a row, and each class's probability. See --probabilities, or "
        "count_probabilities."
    )
    _takes = Losses


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowsMetric(MeanMetric):
    """A mean over rows with several labels. Takes a `Multilabel`."""

    _reads = ("labelsets",)
    _needs = "several labels a row. See --multilabel, or count_multilabel."
    _takes = LabelSets
    _undefined: Undefined = "undefined"

    @of_counts_alone
    def __call__(self, multilabel: Multilabel, /) -> float:
        return float(self._value(multilabel))

    def _of_row(self, row: Counts) -> float | None:
        """None leaves the row out."""
        value = float(self._function(row))
        return {"skip": None, "zero": 0}.get(self._undefined, value) if value != value else value

    def _mean(self, subject: Subject) -> Mean:
        sets = self._checked(subject)
        if self._lacks_negatives(sets):
            return Mean.of(sets._cells, lambda _: math.nan)
        return Mean.of(sets._cells, lambda sizes: self._of_row(sets.row_counts(sizes)))

    def _lacks_negatives(self, sets: LabelSets) -> bool:
        """Only a mean of rows' own ratios, which `samples` makes, needs each row's own number."""
        return bool(sets._unknown.weights and self._recipe) and uses_negatives(self._function)

    def _why_undefined(self, subject: Subject) -> str:
        if self._lacks_negatives(self._checked(subject)):
            return "some labels are unknown, and the counts do not say in which rows"
        return super()._why_undefined(subject)


class AnswersMetric(MatrixMetric):
    _reads = ("answers",)
    _needs = "to know which answers are no class. Say what to do with them, with --invalid."


class OfRankings(MatrixMetric):
    """For a metric that is made from a `ScoresMetric`, and so takes each class's probabilities."""

    _reads: ClassVar[tuple[str, ...]] = ("rankings",)
    _needs = LossMetric._needs

    def _matrix(self, subject: Subject) -> Any:
        if isinstance(part := self._part(subject), Rankings):
            return part
        raise self._refusal(subject, f"It needs {self._needs}")


class ClassRankingMetric(OfRankings, ClassMetric): ...
