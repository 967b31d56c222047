"""The model against a baseline model: overall, and where it got worse."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._counts.cells import Cells
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.paired import Paired, Triple
from confusion._features.models import findings
from confusion._metrics.curves import roc_auc
from confusion._metrics.rates import recall, specificity
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Comparison, PairedTable, Regression, Where
from confusion._result.sample import Sample
from confusion._result.summary import misreads_selections
from confusion._stats.binomial import holm


def shared_metrics(ev: Evaluation, plan: Plan, other: Sample) -> list[Metric]:
    """Those of the model's metrics that another model's counts have too."""
    measured = (m for each in plan.measures.of_slices for m in (each, each.where_defined()) if m)
    shared = [m for m in measured if m.name in ev.metrics and other.has_any(m.reads)]
    return [metric for metric in shared if not misreads_selections(ev, metric)]


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    both, estimator = ev.overall.both_models, plan.settings.estimator
    assert both is not None
    rows, baseline = both.of_rows, Sample(both.baseline_kinds)
    metrics = shared_metrics(ev, plan, baseline)
    p_value = estimator.mcnemar(rows.tallies)
    ahead = rows.only_predicted_right > rows.only_baseline_right
    comparison = Comparison(
        only_predicted_right=rows.only_predicted_right,
        only_baseline_right=rows.only_baseline_right,
        p_value=p_value,
        chi_squared_p_value=estimator.mcnemar(rows.tallies, "chi-squared"),
        winner=("predicted" if ahead else "baseline") if estimator.rejects(p_value) else None,
        baseline_metrics=FrozenMap(plan.measure(metrics, [baseline])[0]),
        differences=FrozenMap(
            (m.name, estimator.difference(m, both, ev.settings.label_for(m))) for m in metrics
        ),
        regressions=_regressions(ev),
        paired_tables=tuple(_paired_tables(ev)),
    )
    return {"comparison": comparison}


def _paired_tables(ev: Evaluation) -> Iterator[PairedTable]:
    """For the positive rows, and for the negative ones."""
    if (paired := ev.overall.paired) is None or ev.positive is None:
        return
    sides = paired.tallies.regroup(lambda k: tuple(each == ev.positive for each in k))
    parts: dict[Any, Cells[Any]] = sides.split(lambda key: key[0])
    for metric, is_positive in ((recall, True), (specificity, False)):
        own = Paired(YES_OR_NO, parts.get(is_positive, Cells({})))
        yield PairedTable(
            metric=metric.name,
            both_right=own.where(predicted=True, baseline=True).weight,
            only_predicted_right=own.only_predicted_right,
            only_baseline_right=own.only_baseline_right,
            both_wrong=own.where(predicted=False, baseline=False).weight,
            p_value=ev.settings.estimator.mcnemar(own.tallies),
        )


def _with_auc(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    estimator, counts = plan.settings.estimator, ev.overall.kinds
    old, found = counts["baseline_scores"], ev.comparison or Comparison()
    difference, p_value = estimator.auc_difference(counts["scores"], old, counts["score_pairs"])
    own = {roc_auc.name: estimator.estimate(roc_auc, old)}
    comparison = replace(
        found,
        baseline_metrics=FrozenMap({**found.baseline_metrics, **own}),
        differences=FrozenMap({**found.differences, roc_auc.name: difference}),
        roc_auc_p_value=None if math.isnan(p_value) else p_value,
    )
    return {"comparison": comparison}


def _regressions(ev: Evaluation) -> tuple[Regression, ...]:
    """McNemar's test on the rows of each class and group, corrected over all of them."""
    # Where the models are right on the same rows there is nothing to test.
    parts = [(where, Paired(ev.overall.classes, cells)) for where, cells in _parts(ev)]
    tests = [(w, p) for w, p in parts if p.only_predicted_right or p.only_baseline_right]
    estimator = ev.settings.estimator
    strict = estimator.among(len(tests))
    worse = [part.only_baseline_right > part.only_predicted_right for _, part in tests]
    adjusted = holm([strict.mcnemar(part.tallies) for _, part in tests])
    found = [
        Regression(
            **vars(where),
            total=part.tallies.total().weight,
            only_predicted_right=part.only_predicted_right,
            only_baseline_right=part.only_baseline_right,
            p_value=p_value,
        )
        for (where, part), p_value in compress(zip(tests, adjusted, strict=True), worse)
        if estimator.rejects(p_value)
    ]
    return tuple(sorted(found, key=lambda each: each.p_value))


def _parts(ev: Evaluation) -> Iterator[tuple[Where, Cells[Triple]]]:
    for each in (ev.overall, *ev.groups):
        both = each.both_models
        assert both is not None
        if each.by:
            yield Where(by=each.by, key=each.key), both.of_rows.tallies
        labels = [ev.positive] if each.by else ev.labels
        for label in (label for label in labels if label is not None and label in both.by_class):
            yield Where(by=each.by, key=each.key, label=label), both.by_class[label]


MODELS = Analysis(
    key="models",
    needs=("paired", "paired_sets"),
    analyse=_analyse,
    finders=(findings.regressions, findings.against_baseline),
)

AUCS = Analysis(
    key="aucs", needs=("score_pairs",), analyse=_with_auc, finders=(findings.auc_difference,)
)
