"""How far probabilities are from how often they come true, beyond what chance does.

The interval of the calibration error is ours, with its constants. benchmarks/probabilities.py
simulates it.
"""

import math
from collections.abc import Sequence

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np, special
from confusion._counts.confidence import Bin, Confidence
from confusion._counts.mean import Mean
from confusion._stats.estimate import z_for
from confusion._stats.means import cluster_effect

_SHRINK = 1.5  # standard errors by which a bin's gap may have been luck
_LEAST = 1e-12  # the least variance of a row


def calibration_ends(confidence: Confidence, value: float, level: float) -> tuple[float, float]:
    """The interval of the calibration error, which is `value`.

    Noise in each bin adds to the error, so the lower end allows for that too.
    """
    bins = confidence.bins(confidence.binned)
    by_number = {bin_.number: bin_ for bin_ in bins}

    def residual_along_gap(key: tuple[int, bool]) -> float:
        number, came_true = key
        bin_ = by_number[number]
        return math.copysign(1, bin_.gap) * (came_true - bin_.mean_probability)

    mean = Mean.of(confidence.seen_from(confidence.binned), residual_along_gap)
    effect = cluster_effect(mean, level)
    shares, errors = _shares_and_errors(bins, effect)

    gaps = np.abs([bin_.gap for bin_ in bins])
    least_gaps = np.maximum(gaps - _SHRINK * errors, 0)
    noise = float(shares @ (_mean_absolute_normal(least_gaps, errors) - least_gaps))

    variance_if_calibrated = float(((shares * errors) ** 2).sum())
    variance = max(effect * mean.variance, variance_if_calibrated)
    share_of_one_row = mean.squares / mean.weight**2
    reach = z_for(level) * math.sqrt(variance + effect * share_of_one_row**2)
    return value - math.hypot(noise, reach) - noise / 2, value + reach


def error_if_calibrated(confidence: Confidence, level: float) -> float:
    """What a calibrated model that gave these probabilities would score, on average."""
    bins = confidence.bins(confidence.binned)
    effect = _effect_on_residuals(confidence, confidence.binned, bins, level)
    shares, errors = _shares_and_errors(bins, effect)
    return float(shares @ _mean_absolute_normal(np.zeros_like(errors), errors))


def _effect_on_residuals(
    confidence: Confidence, label: Label | None, bins: Sequence[Bin], level: float
) -> float:
    """The design effect on the mean of: 1 if it came true, less its probability."""
    probabilities = {bin_.number: bin_.mean_probability for bin_ in bins}

    def residual(key: tuple[int, bool]) -> float:
        number, came_true = key
        return came_true - probabilities[number]

    return cluster_effect(Mean.of(confidence.seen_from(label), residual), level)


def _shares_and_errors(bins: Sequence[Bin], effect: float) -> tuple[Floats, Floats]:
    """Each bin's share of the rows, and the standard error of its gap if it is calibrated."""
    weights, squares, probabilities = np.array(
        [(bin_.counts.total, bin_.counts.squares.total, bin_.mean_probability) for bin_ in bins],
        float,
    ).T
    row_variances = np.maximum(probabilities * (1 - probabilities), _LEAST)
    return weights / weights.sum(), np.sqrt(effect * row_variances * squares) / weights


def _mean_absolute_normal(means: Floats, deviations: Floats) -> Floats:
    """The mean of |X| for normal variables X: that of the folded normal distribution."""
    t = means / deviations / math.sqrt(2)
    return np.asarray(deviations * math.sqrt(2 / math.pi) * np.exp(-t * t) + means * special.erf(t))
