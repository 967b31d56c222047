"""Choosing where to cut a score."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from confusion._base.errors import InputError, UsageError
from confusion._counts.counts import Counts, unchecked
from confusion._counts.scores import Scores
from confusion._metrics.checks import direction
from confusion._metrics.types import Metric


@dataclass(frozen=True)
class Threshold:
    """A threshold, the counts at it, and the `value` of the metric that it was chosen for."""

    threshold: float
    counts: Counts
    value: float


def best_threshold(
    metric: Metric, scores: Scores, /, *, keep: Mapping[Metric, float] | None = None
) -> Threshold:
    """The threshold at which the metric is best; of equals, the one with the fewest errors.

    The threshold is chosen on these rows, so it will do a little worse on new ones.

    Args:
        metric: What to make as good as it can be.
        scores: From `count_scores`.
        keep: Other metrics, each with the worst value that it may have.

    >>> from confusion import count_scores, recall, specificity
    >>> s = count_scores(actual=[0, 1, 0, 1, 1], score=[0.1, 0.3, 0.4, 0.7, 0.9])
    >>> best_threshold(specificity, s, keep={recall: 0.95}).threshold
    0.3
    """
    if not isinstance(scores, Scores):
        raise UsageError(f"best_threshold takes Scores, not a {type(scores).__name__}.")
    keep = keep or {}
    best = choose(metric, candidates(scores), keep)
    if best is None:
        limits = "".join(f" and keeps {limited.name} at {limit}" for limited, limit in keep.items())
        raise InputError(f"No threshold gives {metric.name} a value{limits}.")
    return best


def candidates(scores: Scores) -> list[tuple[float, Counts]]:
    """Every distinct way to cut, from flagging every row to flagging none."""
    curve = scores.curve()
    if curve:
        above_all = math.nextafter(scores.ceiling, math.inf)
        _, all_flagged = curve[0]
        curve.append((above_all, _none_flagged(all_flagged)))
    return curve


def _none_flagged(all_flagged: Counts) -> Counts:
    """The counts with no row predicted positive, from those with every row predicted so."""
    weighting = None
    if all_flagged.weighting:
        rows, squares = all_flagged.weighting
        weighting = _none_flagged(rows), _none_flagged(squares)
    return unchecked(tp=0, fp=0, fn=all_flagged.tp, tn=all_flagged.fp, weighting=weighting)


def choose(
    metric: Metric, curve: Sequence[tuple[float, Counts]], keep: Mapping[Metric, float]
) -> Threshold | None:
    """The best of the curve's thresholds that keep every limit; None if none gives a value."""
    sign = direction(metric, "best_threshold")
    for limited, limit in keep.items():
        curve = [
            (threshold, counts) for threshold, counts in curve if meets(limited, counts, limit)
        ]
    # Tuples compare by merit, then by the fewest errors, and then by the highest threshold.
    ranked = (
        (sign * metric.value_of(counts), -(counts.fp + counts.fn), threshold, counts)
        for threshold, counts in curve
    )
    best = max((point for point in ranked if not math.isnan(point[0])), default=None)
    if best is None:
        return None
    merit, _, threshold, counts = best
    return Threshold(threshold, counts, sign * merit)


def penalises_misses_more(metric: Metric) -> bool:
    """Whether a miss harms the metric more than a false alarm does."""
    # Each adds one error to a model that is right on 80 of 100 rows in both classes.
    with_miss = metric.value_of(unchecked(tp=79, fp=20, fn=21, tn=80))
    with_alarm = metric.value_of(unchecked(tp=80, fp=21, fn=20, tn=79))
    return direction(metric, "keep") * (with_miss - with_alarm) < 0


def meets(metric: Metric, counts: Counts, limit: float) -> bool:
    return direction(metric, "keep") * (metric.value_of(counts) - limit) >= 0
