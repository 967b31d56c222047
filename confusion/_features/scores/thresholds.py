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
    found = choose(metric, candidates(scores), keep or {})
    if found is None:
        kept = "".join(f" and keeps {each.name} at {limit}" for each, limit in (keep or {}).items())
        raise InputError(f"No threshold gives {metric.name} a value{kept}.")
    return found


def candidates(scores: Scores) -> list[tuple[float, Counts]]:
    """Every distinct way to cut, from flagging every row to flagging none."""
    curve = scores.curve()
    if curve:
        above_all = math.nextafter(scores.ceiling, math.inf)
        curve.append((above_all, _none_flagged(curve[0][1])))
    return curve


def _none_flagged(all_flagged: Counts) -> Counts:
    weighting = all_flagged.weighting
    return unchecked(
        0,
        0,
        all_flagged.tp,
        all_flagged.fp,
        weighting and (_none_flagged(weighting[0]), _none_flagged(weighting[1])),
    )


def choose(
    metric: Metric, curve: Sequence[tuple[float, Counts]], keep: Mapping[Metric, float]
) -> Threshold | None:
    sign = direction(metric, "best_threshold")
    for other, limit in keep.items():
        curve = [point for point in curve if meets(other, point[1], limit)]
    values = ((sign * metric.value_of(c), -(c.fp + c.fn), at, c) for at, c in curve)
    best = max((each for each in values if not math.isnan(each[0])), default=None)
    return best and Threshold(best[2], best[3], sign * best[0])


def penalises_misses_more(metric: Metric) -> bool:
    """Whether a miss harms the metric more than a false alarm does."""
    with_miss, with_alarm = (
        metric.value_of(unchecked(*c)) for c in ((79, 20, 21, 80), (80, 21, 20, 79))
    )
    return direction(metric, "keep") * (with_miss - with_alarm) < 0


def meets(metric: Metric, counts: Counts, limit: float) -> bool:
    return direction(metric, "keep") * (metric.value_of(counts) - limit) >= 0
