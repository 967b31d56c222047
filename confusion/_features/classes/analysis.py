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
_NOT_ITS_OWN = Estimate(reason="the prevalence that was given is that of the positive class")


def _measures(plan: Plan, overall: Sample) -> Measures:
    asked = [metric for metric in plan.asked if metric.of_one_class]
    by_class = [metric for metric in asked if overall.has_any(_by_class(metric))]
    for metric in asked:
        overall.kind_for(metric)  # so that a refusal names the metric that was asked for
    if plan.settings.positive is None:
        return Measures(list(map(macro, asked)), [*_OF_CLASS, *by_class])  # type: ignore[arg-type]
    return Measures([*_OF_CLASS, *asked], [*_OF_CLASS, *by_class])


def _by_class(metric: Metric) -> tuple[str, ...]:
    """Scores are of one class only."""
    return tuple(kind for kind in metric.reads if kind != "scores")


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    estimator = plan.settings.estimator

    @cache
    def classes_in(kind: str) -> Subjects:
        return Subjects(map(ev.overall.kinds[kind].against_rest, ev.labels))

    def classes_for(metric: Metric) -> Subjects:
        return classes_in(next(k for k in ev.overall.kinds_for(metric) if k in _by_class(metric)))

    columns = {
        metric.name: estimator.estimates(metric, classes_for(metric))
        for metric in plan.measures.of_classes
    }
    for metric in plan.measures.of_classes if ev.positive is not None else ():
        if metric.of_positive_only:
            own = zip(ev.labels, columns[metric.name], strict=True)
            columns[metric.name] = [e if k == ev.positive else _NOT_ITS_OWN for k, e in own]
    metrics = map(FrozenMap, by_subject(columns, len(ev.labels)))
    return {"classes": tuple(map(ClassResult, ev.labels, classes_for(recall).subjects, metrics))}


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
