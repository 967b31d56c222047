"""Which metrics an evaluation measures, and where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._metrics.accuracy import accuracy, balanced_accuracy, error_rate
from confusion._metrics.agreement import kappa, mcc
from confusion._metrics.averages import Average, macro
from confusion._metrics.catalogue import lookup
from confusion._metrics.overlap import f1
from confusion._metrics.ranking import average_precision, roc_auc
from confusion._metrics.rates import (
    false_negative_rate,
    false_positive_rate,
    precision,
    recall,
    selection_rate,
    specificity,
)
from confusion._metrics.types import CountsMetric, Metric, Subject
from confusion._options.settings import Settings
from confusion._result.counted import Sample
from confusion._result.gaps import Standards
from confusion._stats.estimate import Estimate
from confusion._stats.interval import interval

_OF_MATRIX = (
    accuracy,
    error_rate,
    balanced_accuracy,
    mcc,
    kappa,
    *map(macro, (precision, recall, f1)),
)
_OF_CLASS = (precision, recall, specificity, f1, false_positive_rate, false_negative_rate)


@dataclass(frozen=True)
class Plan:
    """The metrics of all rows and each group, of each class, and of gaps between groups."""

    settings: Settings
    asked: tuple[Metric, ...] = ()
    of_slices: tuple[Metric, ...] = ()
    of_classes: tuple[Metric, ...] = ()
    gaps: tuple[Metric, ...] = ()

    @property
    def averages(self) -> list[Average]:
        return [metric for metric in self.of_slices if isinstance(metric, Average)]

    @property
    def used(self) -> list[Metric]:
        rests = [average._over_the_rest() for average in self.averages]
        return [*self.of_classes, *self.of_slices, *rests, *map(lookup, self.settings.keep)]

    def label_for(self, metric: Metric) -> Label | None:
        """The class that a metric of one class stands for, where none is named."""
        if metric == selection_rate and self.settings.favourable is not None:
            return self.settings.favourable
        return self.settings.positive if isinstance(metric, CountsMetric) else None

    def estimate(self, metric: Metric, subject: Subject) -> Estimate:
        return interval(metric, subject, level=self.settings.level, method=self.settings.interval)

    def standards(self, *, families: int, min_count: int | None = None) -> Standards:
        return Standards(
            min_count=self.settings.min_count if min_count is None else min_count,
            min_share=self.settings.min_share,
            level=self.settings.level,
            method=self.settings.interval,
            families=families,
        )


def make_plan(settings: Settings, asked: Sequence[Metric], overall: Sample) -> Plan:
    positive = settings.positive is not None
    if settings._cost and not positive:
        raise InputError("Costs are of false positives and negatives: name the --positive class.")
    if settings.keep and not overall.scores:
        raise InputError("--keep chooses a threshold. Name the column of scores with --score.")
    asked_of_class = [metric for metric in asked if isinstance(metric, CountsMetric)]
    favoured = [selection_rate] * (settings.favourable is not None)
    of_slices = [
        *_OF_MATRIX,
        *([*_OF_CLASS, *asked_of_class] if positive else map(macro, asked_of_class)),
        *(metric for metric in asked if metric not in asked_of_class),
        *filter(None, [settings._cost]),
        *favoured,
        *([roc_auc, average_precision] if overall.scores else []),
    ]
    gaps: list[Metric] = [false_positive_rate, false_negative_rate] if positive else []
    if not positive or len(overall.matrix.labels) > 2:
        gaps.append(error_rate)
    return Plan(
        settings,
        tuple(asked),
        _distinct(of_slices),
        _distinct([*_OF_CLASS, *asked_of_class]),
        (*gaps, *favoured),
    )


def _distinct(metrics: Iterable[Metric]) -> tuple[Metric, ...]:
    by_name: dict[str, Metric] = {}
    for metric in metrics:
        if by_name.setdefault(metric.name, metric) != metric:
            raise InputError(f"Two different metrics are called {metric.name}. Rename your own.")
    return tuple(by_name.values())
