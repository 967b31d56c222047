"""The metrics of each class against the rest."""

from functools import cache
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._features.classes import findings
from confusion._metrics.averages import macro
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.overlap import f1
from confusion._metrics.rates import (
    false_negative_rate,
    false_positive_rate,
    precision,
    recall,
    specificity,
)
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan, by_subject
from confusion._result.records import ClassResult
from confusion._result.sample import Sample
from confusion._stats.estimate import Estimate
from confusion._stats.subjects import Subjects

_OF_CLASS = (precision, recall, specificity, f1, false_positive_rate, false_negative_rate)
_PREVALENCE_OF_ANOTHER_CLASS = Estimate(
    reason="the prevalence that was given is that of the positive class"
)


def _measures(plan: Plan, overall: Sample) -> Measures:
    asked = [metric for metric in plan.asked if metric.of_one_class]
    by_class = [metric for metric in asked if overall.has_any(_kinds_for_any_class(metric))]
    for metric in asked:
        overall.kind_for(metric)  # so that a refusal names the metric that was asked for
    has_negatives = overall.classes.background is None
    usual = [metric for metric in _OF_CLASS if has_negatives or not metric.needs_negatives]
    of_classes = [*usual, *by_class]
    if plan.settings.positive is None:
        return Measures(of_slices=list(map(macro, asked)), of_classes=of_classes)  # type: ignore[arg-type]
    return Measures(of_slices=[*_OF_CLASS, *asked], of_classes=of_classes)


def _kinds_for_any_class(metric: Metric) -> tuple[str, ...]:
    """The kinds of count that the metric reads, less scores, which are of one class only."""
    return tuple(kind for kind in metric.reads if kind != "scores")


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    estimator = plan.settings.estimator

    @cache
    def classes_in(kind: str) -> Subjects:
        return Subjects(map(ev.overall.kinds[kind].against_rest, ev.labels))

    def classes_for(metric: Metric) -> Subjects:
        usable = _kinds_for_any_class(metric)
        return classes_in(next(kind for kind in ev.overall.kinds_for(metric) if kind in usable))

    columns = {}
    for metric in plan.measures.of_classes:
        estimates = estimator.estimates(metric, classes_for(metric))
        if ev.positive is not None and metric.of_positive_only:
            estimates = [
                estimate if label == ev.positive else _PREVALENCE_OF_ANOTHER_CLASS
                for label, estimate in zip(ev.labels, estimates, strict=True)
            ]
        columns[metric.name] = estimates
    metrics = map(FrozenMap, by_subject(columns, len(ev.labels)))
    counts = classes_for(recall).subjects
    return {"classes": tuple(map(ClassResult, ev.labels, counts, metrics))}


CLASSES = Analysis(
    key="classes",
    needs=BY_LABEL,
    measures=_measures,
    analyse=_analyse,
    finders=(
        findings.never_predicted,
        findings.worst_classes,
        findings.dominant_confusion,
        findings.uneven_classes,
        findings.never_actual,
    ),
)
