"""The metrics of probabilities, their calibration, and the accuracy of the most confident rows.

The test of calibration bin by bin is ours. benchmarks/probabilities.py measures how often it calls
a calibrated model miscalibrated.
"""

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
from confusion._counts.counts import Counts, counts_of
from confusion._counts.losses import Losses
from confusion._features.probabilities import findings
from confusion._metrics.averages import macro
from confusion._metrics.curves import average_precision, roc_auc
from confusion._metrics.probabilities import brier, calibration_error, log_loss, top_k_accuracy
from confusion._metrics.rates import recall
from confusion._metrics.risks import calibration_slope, observed_to_expected
from confusion._metrics.types import Metric
from confusion._result.calibration import Calibration, CalibrationBin, ClassBin, SelectiveAccuracy
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample
from confusion._stats import class_calibration
from confusion._stats.estimator import Estimator
from confusion._stats.support import support

_SET_ASIDE = (0, 0.05, 0.1, 0.2, 0.3, 0.5)  # shares of the rows, the least confident first
_SLACK = 1e-9  # so that rounding cannot put a probability outside an interval that it ends
_MOST_CLASS_BINS = 12


def _loss_measures(plan: Plan, overall: Sample) -> Measures:
    class_count = len(overall.classes.labels)
    metrics: list[Metric] = [log_loss, brier]
    if class_count >= 10:
        metrics.append(top_k_accuracy(5))
    elif class_count >= 5:
        metrics.append(top_k_accuracy(3))
    elif class_count >= 3:
        metrics.append(top_k_accuracy(2))
    return Measures(of_slices=metrics)


def _notes(ev: Evaluation) -> Iterator[Note]:
    losses: Losses = ev.overall.kinds["losses"]
    if losses.clipped:
        yield Note(clipped_text(losses.clipped), warning=True)
    ties = losses.tallies.total(_ties_for_likeliest).rows
    if ties and not (ev.reading.predicted or ev.overall.scores):
        yield Note(
            f"In {plural(ties, 'row')} the actual class ties for the likeliest. The prediction is "
            "then the first of them in label order."
        )


def _ties_for_likeliest(rank: tuple[int, int]) -> bool:
    likelier_classes, as_likely_classes = rank
    return likelier_classes == 0 and as_likely_classes > 0


def _calibration(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    confidence: Confidence = ev.overall.kinds["confidence"]
    if not ev.rows.counted:
        return {}
    estimator = plan.settings.estimator
    rankings = ev.overall.kinds.get("rankings")
    # With two classes the bins are of one class's probability, and else of the answer's.
    label = None
    if rankings and len(ev.labels) == 2:
        label = confidence.binned if ev.positive is None else ev.positive
    tests_classes = rankings is not None and label is None
    slope = ratio = None
    if rankings and label is not None:
        slope, ratio = (
            estimator.estimate(metric, ev.overall.subject(metric, label))
            for metric in (calibration_slope, observed_to_expected)
        )
    overall, bins = _bins(confidence, label, estimator, families=2 if tests_classes else 1)
    calibration = Calibration(
        label=label,
        overall=overall,
        bins=bins,
        error_if_calibrated=estimator.error_if_calibrated(confidence),
        slope=slope,
        observed_to_expected=ratio,
        selective=tuple(_selective_accuracies(confidence, estimator)),
        classes=_class_bins(ev.overall.kinds["rankings"], estimator) if tests_classes else (),
    )
    return {"calibration": calibration}


def _class_bins(rankings: Rankings, estimator: Estimator) -> tuple[ClassBin, ...]:
    """The bins in which one class's probability is significantly off, the most harmful first."""
    # They share the chance of error with the bins of the answers' confidence.
    off_bins = estimator.class_bins(rankings, among=2)
    class_bins = [
        ClassBin(
            label=off_bin.label,
            low=off_bin.number / class_calibration.BINS,
            high=(off_bin.number + 1) / class_calibration.BINS,
            probability=off_bin.probability,
            observed=off_bin.observed,
            support=off_bin.support,
            significant=True,
        )
        for off_bin in off_bins
    ]
    notable = [class_bin for class_bin in class_bins if class_bin.matters]
    notable.sort(key=_harm, reverse=True)
    return tuple(notable[:_MOST_CLASS_BINS])


def _harm(class_bin: ClassBin) -> float:
    """How much squared error a bin adds, beyond what chance could."""
    observed = class_bin.observed
    gap = max(observed.low - class_bin.probability, class_bin.probability - observed.high)
    return gap**2 * (class_bin.support.whole or 0)


def _bins(
    confidence: Confidence, label: Label | None, estimator: Estimator, families: int
) -> tuple[CalibrationBin, tuple[CalibrationBin, ...]]:
    """All rows as one bin, and then the bins of probability, each tested for miscalibration.

    `families` is how many such sets of tests share the chance of error. Of this set's share, the
    bin of all rows gets one half, and the other bins divide the rest.
    """

    def tested(
        low: float, high: float, counts: Counts, probability: float, tests: int
    ) -> CalibrationBin:
        # Rows that came true are tp and the others fn, so recall is the share that came true.
        corrected = estimator.corrected_for(families * tests).estimate(recall, counts)
        is_consistent = corrected.low - _SLACK <= probability <= corrected.high + _SLACK
        return CalibrationBin(
            low=low,
            high=high,
            probability=probability,
            observed=estimator.estimate(recall, counts),
            support=support(recall, counts),
            significant=not is_consistent,
        )

    bins = confidence.bins(label)
    all_rows = counts_of(confidence.seen_from(label).regroup(lambda key: (True, key[1])))
    expected = math.fsum(probability * counts.total for _, counts, probability in bins)
    overall = tested(0.0, 1.0, all_rows, expected / all_rows.total, tests=2)
    return overall, tuple(
        tested(number / BINS, (number + 1) / BINS, counts, probability, tests=2 * len(bins))
        for number, counts, probability in bins
    )


def _selective_accuracies(
    confidence: Confidence, estimator: Estimator
) -> Iterator[SelectiveAccuracy]:
    """The accuracy that is left on setting aside about each share in `_SET_ASIDE`."""
    weight_at = dict(sorted(confidence.tallies.regroup(lambda key: key[0]).weights.items()))
    total = add_up(weight_at.values())
    weight_below = dict(zip(weight_at, accumulate(weight_at.values(), initial=0), strict=False))

    def nearest_level(share: float) -> float:
        return min(weight_below, key=lambda level: abs(weight_below[level] / total - share))

    for level in dict.fromkeys(map(nearest_level, _SET_ASIDE)):
        counts = confidence.at_least(level)
        yield SelectiveAccuracy(
            confidence=level,
            set_aside=weight_below[level] / total,
            accuracy=estimator.estimate(recall, counts),
            support=support(recall, counts),
        )


LOSSES = Analysis(key="losses", needs=("losses",), measures=_loss_measures, notes=_notes)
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
    measures=lambda plan, overall: Measures(
        of_slices=[macro(roc_auc)], of_classes=[roc_auc, average_precision]
    ),
)
