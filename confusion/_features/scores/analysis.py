"""What the scores say about where the threshold should go."""

from confusion._base.frozen import FrozenMap
from confusion._counts.scores import operating_threshold
from confusion._features.scores.thresholds import candidates, choose, penalises_misses_more
from confusion._metrics.catalogue import lookup
from confusion._metrics.overlap import f1
from confusion._metrics.ranking import average_precision, roc_auc
from confusion._metrics.rates import recall, specificity
from confusion._metrics.types import ClassMetric, Metric, ScoresMetric
from confusion._options.reading import EvaluationReading
from confusion._result.plan import Plan
from confusion._result.records import Choice, ScoreSummary, Slice

_USUAL_KEEP = FrozenMap({recall.name: 0.95})


def summarise_scores(overall: Slice, plan: Plan, reading: EvaluationReading) -> ScoreSummary:
    scores, cost = overall.scores, plan.settings._cost
    assert scores is not None
    curve = candidates(scores)

    def choice(metric: Metric, keep: FrozenMap[str, float] = FrozenMap()) -> Choice:  # noqa: B008
        found = choose(metric, curve, {lookup(name): limit for name, limit in keep.items()})
        return Choice(metric=metric.name, keep=keep, threshold=found.threshold if found else None)

    asked = [m for m in plan.asked if m.better and not isinstance(m, ScoresMetric | ClassMetric)]
    choices = [choice(metric) for metric in dict.fromkeys([*filter(None, [cost]), f1, *asked])]

    # Without costs, the best threshold that keeps a limit gives up least on the other side.
    keep = FrozenMap(plan.settings.keep) or _USUAL_KEEP
    limits_misses = all(penalises_misses_more(lookup(name)) for name in keep)
    choices.append(choice(cost or (specificity if limits_misses else recall), keep))
    return ScoreSummary(
        roc_auc=overall.metrics[roc_auc.name],
        average_precision=overall.metrics[average_precision.name],
        threshold=None if reading.predicted else operating_threshold(scores.threshold, ()),
        cheapest_threshold=choices[0].threshold if cost else None,
        choices=tuple(choices),
        exact=scores.exact,
    )
