"""How far probabilities are from how often they come true, beyond what chance does.

The intervals of the calibration error and of observed over expected are ours, with their constants.
benchmarks/probabilities.py simulates them and that of the slope, for independent rows.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np, special
from confusion._base.sums import add_up
from confusion._counts.confidence import Bin, Confidence
from confusion._counts.mean import Mean
from confusion._counts.ranked_rows import Ranking
from confusion._stats.estimate import Estimate, bounded, z_for
from confusion._stats.means import cluster_effect, score_ends

_SHRINK = 1.5  # standard errors by which a bin's gap may have been luck
_LEAST = 1e-12  # a probability of 0 or 1 has no logit
_MOST_STEPS = 50


class _Line(NamedTuple):
    """A logistic regression of the truth on the logit of the probability."""

    coefficients: Floats  # the intercept and the slope
    fitted: Floats  # the probability that it gives to each score
    inverse_information: Floats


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
    confidence: Confidence, label: Label | None, bins: Sequence[Bin], level: float, scale: float = 1
) -> float:
    """The design effect on the mean of: 1 if it came true, less `scale` times its probability."""
    probabilities = {bin_.number: bin_.mean_probability for bin_ in bins}

    def residual(key: tuple[int, bool]) -> float:
        number, came_true = key
        return came_true - scale * probabilities[number]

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


def _residuals(probabilities: Floats) -> Floats:
    """The truth less each probability: a row for the positives, and one for the negatives."""
    truth = np.array([[1], [0]])
    return np.asarray(truth - probabilities)


def observed_to_expected(
    ranking: Ranking, confidence: Confidence, label: Label, level: float
) -> Estimate:
    """The positives that there are, over those that the probabilities add up to."""
    bins = confidence.bins(label)
    observed = add_up([bin_.counts.tp for bin_ in bins])
    expected = math.fsum(bin_.mean_probability * bin_.counts.total for bin_ in bins)
    if not expected > 0:
        return Estimate(reason="every probability is 0")
    value = observed / expected

    squared_residuals = (ranking.squares * _residuals(value * ranking.scores) ** 2).sum()
    made_up_row = ranking.squares.sum() / ranking.weights.sum()
    dispersion = (squared_residuals + made_up_row**2) / (observed + made_up_row) / expected
    dispersion *= _effect_on_residuals(confidence, label, bins, level, scale=value)
    return bounded(value, score_ends(value, dispersion, math.inf, level), (0, math.inf), "score")


def calibration_slope(
    ranking: Ranking, confidence: Confidence, label: Label, level: float
) -> Estimate:
    """The slope of a logistic regression of the truth on the logit (Cox 1958).

    Its interval has the sandwich variance (Huber 1967).
    """
    design = _design_matrix(ranking.scores)
    shares = ranking.weights / ranking.weights.sum()
    if not _classes_overlap(shares):
        return Estimate(reason="the probabilities of the two classes do not overlap")
    line = _fit_line(design, shares)
    if line is None:
        return Estimate(reason="no line fits the probabilities")

    influences = _residuals(line.fitted) * (line.inverse_information[1] @ design)
    variance = (ranking.squares * influences**2).sum() / ranking.weights.sum() ** 2
    variance *= _effect_on_slope(line, confidence, label, level)
    slope = float(line.coefficients[1])
    reach = z_for(level) * math.sqrt(variance)
    return Estimate(slope, slope - reach, slope + reach, "sandwich")


def _classes_overlap(weights: Floats) -> bool:
    """Whether some positive scores under a negative, and some negative under a positive."""
    positives, negatives = np.flatnonzero(weights[0]), np.flatnonzero(weights[1])
    if len(positives) == 0 or len(negatives) == 0:
        return False
    return bool(positives[0] < negatives[-1] and negatives[0] < positives[-1])


def _fit_line(design: Floats, shares: Floats) -> _Line | None:
    """Fit by Newton's method, from a flat line. None if that does not converge."""
    positives, both = shares[0], shares.sum(axis=0)
    coefficients = np.zeros(2)
    for _ in range(_MOST_STEPS):
        fitted = special.expit(coefficients @ design)
        inverse_information = np.linalg.pinv(design * (both * fitted * (1 - fitted)) @ design.T)
        step = inverse_information @ design @ (positives - both * fitted)
        coefficients += step
        if np.abs(step).max() < 1e-10:
            return _Line(coefficients, fitted, inverse_information)
    return None


def _effect_on_slope(line: _Line, confidence: Confidence, label: Label, level: float) -> float:
    """The design effect on the slope, with each row taken to lie at the mean of its bin."""
    designs = {
        bin_.number: _design_matrix(np.array([bin_.mean_probability]))[:, 0]
        for bin_ in confidence.bins(label)
    }

    def influence(key: tuple[int, bool]) -> float:
        number, came_true = key
        residual = came_true - special.expit(line.coefficients @ designs[number])
        return float(residual * (line.inverse_information[1] @ designs[number]))

    return cluster_effect(Mean.of(confidence.seen_from(label), influence), level)


def _design_matrix(probabilities: Floats) -> Floats:
    """A row of ones, and a row of the probabilities' logits."""
    logits = special.logit(np.clip(probabilities, _LEAST, 1 - _LEAST))
    return np.array([np.ones(len(logits)), logits])
