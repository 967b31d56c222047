"""A quick check that a stored result's metrics of labels follow from its counts."""

import math

from confusion._counts.decisions import NO_TRUTH
from confusion._evaluate.measures_to_compare import built_in
from confusion._metrics.composite import in_sentence
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Estimates, Where
from confusion._result.sample import Sample
from confusion._stats.estimate import Estimate
from confusion._version import VERSION


def is_from_this_release(ev: Evaluation) -> bool:
    return ev.made_with == f"confusion {VERSION}"


def first_edit(ev: Evaluation) -> str | None:
    """Words for the first metric of labels whose value the counts do not give, if there is one."""
    places: list[tuple[Where, Sample, Estimates]] = [
        (Where(by=rows.by, key=rows.key), rows, rows.metrics)
        for rows in (ev.overall, *ev.groups, *ev.periods)
    ]
    places += [(Where(label=result.label), ev.overall, result.metrics) for result in ev.classes]
    metrics = {name: built_in(name) for name in ev.definitions}
    for where, sample, estimates in places:
        for name, stored in estimates.items():
            metric = metrics.get(name)
            if metric is None or not _is_of_labels(metric, sample, ev):
                continue
            label = ev.settings.label_for(metric) if where.label is None else where.label
            value = float(metric.value_of(sample.subject(metric, label)))
            if not _agrees(stored, value, metric, sample):
                return (
                    f"{in_sentence(metric.title)} for {ev.phrases.where(where)} is stored as "
                    f"{format(stored, '.6g')}, and its counts give {format(Estimate(value), '.6g')}"
                )
    return None


def _is_of_labels(metric: Metric, sample: Sample, ev: Evaluation) -> bool:
    # Earlier releases took some selection rates from another class, or from other counts.
    has_changed = (
        "answers" in metric.reads and "matrix" in metric.reads and not is_from_this_release(ev)
    )
    return not has_changed and bool(
        {*BY_LABEL, *NO_TRUTH, "answers"} & set(sample.kinds_for(metric))
    )


def _agrees(stored: Estimate, value: float, metric: Metric, sample: Sample) -> bool:
    if not stored.defined:
        return math.isnan(value) or metric.of_positive_only or sample.lacks_a_stratum
    return math.isclose(stored.value, value, rel_tol=1e-9, abs_tol=1e-12)
