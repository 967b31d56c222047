"""The metrics of probabilities, their calibration, and what doubt is worth."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from confusion._arrays.probabilities import clipped_text
from confusion._base.labels import Label
from confusion._base.sums import add_up
from confusion._base.text import plural
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import BINS, Confidence
from confusion._counts.counts import counts_of
from confusion._counts.losses import Losses
from confusion._features.probabilities import findings
from confusion._metrics.averages import macro
from confusion._metrics.curves import average_precision, roc_auc
from confusion._metrics.probabilities import brier, calibration_error, log_loss, top_k_accuracy
from confusion._metrics.rates import recall
from confusion._result.calibration import Calibration, CalibrationBin, ClassBin, SelectiveAccuracy
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample
from confusion._stats import class_calibration
from confusion._stats.estimator import Estimator
from confusion._stats.support import support

_SET_ASIDE = (0, 0.05, 0.1, 0.2, 0.3, 0.5)
_MOST_CLASS_BINS = 12


def _of_losses(plan: Plan, overall: Sample) -> Measures:
    classes = len(overall.classes.labels)
    top = [top_k_accuracy(k) for k, least in ((5, 10), (3, 5), (2, 3)) if classes >= least]
    return Measures(of_slices=[log_loss, brier, *top[:1]])


def _notes(ev: Evaluation) -> Iterator[Note]:
    losses: Losses = ev.overall.kinds["losses"]
    if losses.clipped:
        yield Note(clipped_text(losses.clipped), warning=True)
    ties = losses.tallies.total(lambda rank: rank[0] == 0 < rank[1]).rows
    if ties and not (ev.reading.predicted or ev.overall.scores):
        yield Note(
            f"In {plural(ties, 'row')} the actual class ties for the likeliest. The prediction is "
            "then the first of them in label order."
        )


def _calibration(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    confidence: Confidence = ev.overall.kinds["confidence"]
    if not ev.rows.counted:
        return {}
    estimator, rankings = plan.settings.estimator, ev.overall.kinds.get("rankings")
    label = None
    if rankings and len(ev.labels) == 2:
        label = confidence.binned if ev.positive is None else ev.positive
    by_class = rankings is not None and label is None
    slope = ratio = None
    if rankings and label is not None:
        slope, ratio = estimator.calibration_line(rankings.against_rest(label), confidence, label)
    overall, *bins = _bins(confidence, label, estimator, tests=2 if by_class else 1)
    found = Calibration(
        label=label,
        overall=overall,
        bins=tuple(bins),
        error_if_calibrated=estimator.error_if_calibrated(confidence),
        slope=slope,
        observed_to_expected=ratio,
        selective=tuple(_selective(confidence, estimator)),
        classes=_class_bins(ev.overall.kinds["rankings"], estimator) if by_class else (),
    )
    return {"calibration": found}


def _class_bins(rankings: Rankings, estimator: Estimator) -> tuple[ClassBin, ...]:
    """They share the chance of error with the bins of the answers' confidence."""
    found = [
        ClassBin(
            label=each.label,
            low=each.number / class_calibration.BINS,
            high=(each.number + 1) / class_calibration.BINS,
            probability=each.probability,
            observed=each.observed,
            support=each.support,
            significant=True,
        )
        for each in estimator.class_bins(rankings, among=2)
    ]

    def harm(each: ClassBin) -> float:
        """How much a squared error it adds, beyond what chance could."""
        gap = max(each.observed.low - each.probability, each.probability - each.observed.high)
        return gap**2 * (each.support.whole or 0)

    ranked = sorted((each for each in found if each.matters), key=harm, reverse=True)
    return tuple(ranked[:_MOST_CLASS_BINS])


def _bins(
    confidence: Confidence, label: Label | None, estimator: Estimator, tests: int
) -> Iterator[CalibrationBin]:
    """All rows as one bin, which gets half of the chance of error, and then each."""
    bins = confidence.bins(label)
    whole = counts_of(confidence.seen_from(label).regroup(lambda k: (True, k[1])))
    mean = math.fsum(each.said * each.counts.total for each in bins) / whole.total
    places = [(0.0, 1.0, whole, mean, 2)]
    places += ((n / BINS, (n + 1) / BINS, counts, said, 2 * len(bins)) for n, counts, said in bins)
    for low, high, counts, said, among in places:
        sure = estimator.among(tests * among).estimate(recall, counts)
        yield CalibrationBin(
            low=low,
            high=high,
            probability=said,
            observed=estimator.estimate(recall, counts),
            support=support(recall, counts),
            significant=not sure.low - 1e-9 <= said <= sure.high + 1e-9,
        )


def _selective(confidence: Confidence, estimator: Estimator) -> Iterator[SelectiveAccuracy]:
    """At the levels that come nearest to setting aside some round shares of the rows."""
    weights = dict(sorted(confidence.tallies.regroup(lambda k: k[0]).weights.items()))
    total = add_up(weights.values())
    below = dict(zip(weights, accumulate(weights.values(), initial=0), strict=False))
    nearest = (min(below, key=lambda at: abs(below[at] / total - share)) for share in _SET_ASIDE)
    for level in dict.fromkeys(nearest):
        counts = confidence.at_least(level)
        yield SelectiveAccuracy(
            confidence=level,
            set_aside=below[level] / total,
            accuracy=estimator.estimate(recall, counts),
            support=support(recall, counts),
        )


LOSSES = Analysis(key="losses", needs=("losses",), measures=_of_losses, notes=_notes)
CALIBRATION = Analysis(
    key="calibration",
    needs=("confidence",),
    measures=lambda plan, overall: Measures(of_slices=[calibration_error]),
    analyse=_calibration,
    finders=(findings.miscalibrated, findings.miscalibrated_class),
)
RANKINGS = Analysis(
    key="rankings",
    needs=("rankings",),
    measures=lambda plan, overall: Measures([macro(roc_auc)], [roc_auc, average_precision]),
)
