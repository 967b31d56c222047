"""What the scores say about where the threshold should go."""

from dataclasses import replace
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._counts.scores import operating_threshold
from confusion._features.scores import findings
from confusion._features.scores.bands import bands_of
from confusion._features.scores.thresholds import candidates, choose, penalises_misses_more
from confusion._metrics.catalogue import lookup
from confusion._metrics.curves import average_precision, gini, ks, roc_auc
from confusion._metrics.overlap import f1
from confusion._metrics.rates import recall, specificity
from confusion._metrics.risks import calibration_intercept, calibration_slope, observed_to_expected
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.records import Choice, ScoreSummary
from confusion._result.sample import Sample

_USUAL_KEEP = FrozenMap({recall.name: 0.95})  # the limit to show, where the user gives none


def _of_all_rows(overall: Sample) -> list[Metric]:
    """The metrics that groups get only if they are asked for."""
    if overall.probabilities:
        return [gini, ks, calibration_slope, calibration_intercept, observed_to_expected]
    return [gini, ks]


def _measures(plan: Plan, overall: Sample) -> Measures:
    named = [f1, recall, specificity, *_of_all_rows(overall), *map(lookup, plan.settings.keep)]
    return Measures(of_slices=(roc_auc, average_precision), named=named)


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    scores = ev.overall.scores
    assert scores is not None
    cost = plan.settings.cost_metric
    curve = candidates(scores)

    def choice(metric: Metric, keep: FrozenMap[str, float]) -> Choice:
        best = choose(metric, curve, {lookup(name): limit for name, limit in keep.items()})
        return Choice(
            metric=metric.name,
            keep=keep,
            threshold=ev.reading.oriented(best.threshold) if best else None,
        )

    goals: list[Metric] = [cost, f1] if cost else [f1]
    goals += [
        metric
        for metric in plan.asked
        if metric.better and "matrix" in metric.reads and not metric.named_class
    ]
    choices = [choice(metric, FrozenMap()) for metric in dict.fromkeys(goals)]

    # Without costs, the best threshold that keeps a limit gives up least on the other side.
    keep = FrozenMap(plan.settings.keep) or _USUAL_KEEP
    limits_misses = all(penalises_misses_more(lookup(name)) for name in keep)
    other_side = specificity if limits_misses else recall
    choices.append(choice(cost or other_side, keep))
    summary = ScoreSummary(
        roc_auc=ev.metrics[roc_auc.name],
        average_precision=ev.metrics[average_precision.name],
        threshold=None
        if ev.reading.predicted
        else ev.reading.oriented(operating_threshold(scores.threshold, ())),
        cheapest_threshold=choices[0].threshold if cost else None,
        choices=tuple(choices),
        exact=scores.exact,
        bands=bands_of(ev, scores),
    )
    (further,) = plan.measure(_of_all_rows(ev.overall), [ev.overall])
    overall = replace(ev.overall, metrics=FrozenMap({**ev.metrics, **further}))
    return {"scores": summary, "overall": overall}


SCORES = Analysis(
    key="scores",
    needs=("scores",),
    measures=_measures,
    analyse=_analyse,
    finders=(findings.reversed_score, findings.chosen_threshold, findings.both_at_their_cheapest),
)
