"""The model against a baseline model: overall, and where it got worse.

Accuracy is compared by McNemar's test (1947), and ROC AUC by that of DeLong and others (1988).
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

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


def shared_metrics(ev: Evaluation, plan: Plan, other_model: Sample) -> list[Metric]:
    """Those of the model's metrics that can be worked out from another model's counts too."""
    planned = []
    for metric in plan.measures.of_slices:
        planned.append(metric)
        if over_defined_terms := metric.where_defined():
            planned.append(over_defined_terms)
    return [
        metric
        for metric in planned
        if metric.name in ev.metrics
        and other_model.has_any(metric.reads)
        and not misreads_selections(ev, metric)
    ]


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    estimator = plan.settings.estimator
    both_models = ev.overall.both_models
    assert both_models is not None
    rows = both_models.of_rows
    baseline = Sample(both_models.baseline_kinds)
    metrics = shared_metrics(ev, plan, baseline)
    p_value = estimator.mcnemar(rows.tallies)
    differences = {
        metric.name: estimator.difference(metric, both_models, ev.settings.label_for(metric))
        for metric in metrics
    }
    cost = ev.settings.cost_metric
    if cost:
        is_clear = differences[cost.name].excludes_zero
        is_ahead = differences[cost.name].value < 0
    else:
        is_clear = estimator.rejects(p_value)
        is_ahead = rows.only_predicted_right > rows.only_baseline_right
    winner: Literal["predicted", "baseline"] = "predicted" if is_ahead else "baseline"
    (baseline_metrics,) = plan.measure(metrics, [baseline])
    comparison = Comparison(
        only_predicted_right=rows.only_predicted_right,
        only_baseline_right=rows.only_baseline_right,
        p_value=p_value,
        chi_squared_p_value=estimator.mcnemar(rows.tallies, "chi-squared"),
        winner=winner if is_clear else None,
        decided_by="cost" if cost else "accuracy",
        baseline_metrics=FrozenMap(baseline_metrics),
        differences=FrozenMap(differences),
        regressions=_regressions(ev),
        paired_tables=tuple(_paired_tables(ev)),
    )
    return {"comparison": comparison}


def _paired_tables(ev: Evaluation) -> Iterator[PairedTable]:
    """Which model is right on the positive rows (recall), and on the negative (specificity)."""
    paired = ev.overall.paired
    if paired is None or ev.positive is None:
        return
    binary = paired.tallies.regroup(lambda triple: tuple(label == ev.positive for label in triple))
    by_actual: dict[Any, Cells[Any]] = binary.split(lambda triple: triple[0])
    for metric, is_positive in ((recall, True), (specificity, False)):
        rows = Paired(YES_OR_NO, by_actual.get(is_positive, Cells({})))
        yield PairedTable(
            metric=metric.name,
            both_right=rows.where(predicted=True, baseline=True).weight,
            only_predicted_right=rows.only_predicted_right,
            only_baseline_right=rows.only_baseline_right,
            both_wrong=rows.where(predicted=False, baseline=False).weight,
            p_value=ev.settings.estimator.mcnemar(rows.tallies),
        )


def _compare_aucs(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    """Add ROC AUC to the comparison of the labels, or make a comparison of that alone."""
    estimator = plan.settings.estimator
    counts = ev.overall.kinds
    baseline_scores = counts["baseline_scores"]
    difference, p_value = estimator.auc_difference(
        counts["scores"], baseline_scores, counts["score_pairs"]
    )
    baseline_auc = estimator.estimate(roc_auc, baseline_scores)
    comparison = ev.comparison or Comparison()
    comparison = replace(
        comparison,
        baseline_metrics=FrozenMap({**comparison.baseline_metrics, roc_auc.name: baseline_auc}),
        differences=FrozenMap({**comparison.differences, roc_auc.name: difference}),
        roc_auc_p_value=None if math.isnan(p_value) else p_value,
    )
    return {"comparison": comparison}


def _regressions(ev: Evaluation) -> tuple[Regression, ...]:
    """The classes and groups on which the model is worse than the baseline, the clearest first.

    Each has McNemar's test, with Holm's correction (1979) over all of them.
    benchmarks/false_alarms.py measures how often equal models get one.
    """
    tests = []
    for where, cells in _paired_cells_by_place(ev):
        rows = Paired(ev.overall.classes, cells)
        # Where the models are right on the same rows there is nothing to test.
        if rows.only_predicted_right or rows.only_baseline_right:
            tests.append((where, rows))
    estimator = ev.settings.estimator
    corrected = estimator.corrected_for(len(tests))
    p_values = holm([corrected.mcnemar(rows.tallies) for _, rows in tests])
    regressions = [
        Regression(
            **vars(where),
            total=rows.tallies.total().weight,
            only_predicted_right=rows.only_predicted_right,
            only_baseline_right=rows.only_baseline_right,
            p_value=p_value,
        )
        for (where, rows), p_value in zip(tests, p_values, strict=True)
        if rows.only_baseline_right > rows.only_predicted_right and estimator.rejects(p_value)
    ]
    return tuple(sorted(regressions, key=lambda regression: regression.p_value))


def _paired_cells_by_place(ev: Evaluation) -> Iterator[tuple[Where, Cells[Triple]]]:
    """Both models' counts for each class, each group, and the positive class in each group."""
    for place in (ev.overall, *ev.groups):
        both_models = place.both_models
        assert both_models is not None
        if place.by:
            yield Where(by=place.by, key=place.key), both_models.of_rows.tallies
        labels = [ev.positive] if place.by else ev.labels
        for label in labels:
            if label is not None and label in both_models.by_class:
                yield Where(by=place.by, key=place.key, label=label), both_models.by_class[label]


MODELS = Analysis(
    key="models",
    needs=("paired", "paired_sets"),
    analyse=_analyse,
    finders=(findings.regressions, findings.against_baseline),
    lesser_finders=(findings.price_of_a_saving,),
)

AUCS = Analysis(
    key="aucs", needs=("score_pairs",), analyse=_compare_aucs, finders=(findings.auc_difference,)
)
