"""How far probabilities are from how often they come true, beyond what chance does."""

import math
from collections.abc import Sequence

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


def calibration_ends(p: Confidence, value: float, level: float) -> tuple[float, float]:
    """Noise in each bin adds to the error, so the lower end allows for that too."""
    bins = p.bins(p.binned)
    by_number = {each.number: each for each in bins}

    def worth(key: tuple[int, bool]) -> float:
        own = by_number[key[0]]
        return math.copysign(1, own.gap) * (key[1] - own.said)

    mean = Mean.of(p.seen_from(p.binned), worth)
    effect, gaps = cluster_effect(mean, level), np.abs([each.gap for each in bins])
    shares, errors = _chance(bins, effect)
    least = np.maximum(gaps - _SHRINK * errors, 0)
    noise = float(shares @ (_mean_distance(least, errors) - least))
    variance = max(effect * mean.variance, float(((shares * errors) ** 2).sum()))
    reach = z_for(level) * math.sqrt(variance + effect * (mean.squares / mean.weight**2) ** 2)
    return value - math.hypot(noise, reach) - noise / 2, value + reach


def error_if_calibrated(p: Confidence, level: float) -> float:
    """What a calibrated model that gave these probabilities would score, on average."""
    bins = p.bins(p.binned)
    said = {each.number: each.said for each in bins}
    effect = cluster_effect(Mean.of(p.seen_from(p.binned), lambda k: k[1] - said[k[0]]), level)
    shares, errors = _chance(bins, effect)
    return float(shares @ _mean_distance(0 * errors, errors))


def _chance(bins: Sequence[Bin], effect: float) -> tuple[Floats, Floats]:
    """Each bin's share of the rows, and the standard error of its gap if it is calibrated."""
    weights, squares, said = np.array(
        [(each.counts.total, each.counts.squares.total, each.said) for each in bins], float
    ).T
    spread = np.maximum(said * (1 - said), _LEAST)
    return weights / weights.sum(), np.sqrt(effect * spread * squares) / weights


def _mean_distance(centres: Floats, errors: Floats) -> Floats:
    """Of a normal variable from zero."""
    t = centres / errors / math.sqrt(2)
    return np.asarray(errors * math.sqrt(2 / math.pi) * np.exp(-t * t) + centres * special.erf(t))


def observed_to_expected(ranking: Ranking, p: Confidence, label: Label, level: float) -> Estimate:
    """The positives that there are, over those that the probabilities add up to."""
    bins = p.bins(label)
    observed = add_up([each.counts.tp for each in bins])
    if not (expected := math.fsum(each.said * each.counts.total for each in bins)) > 0:
        return Estimate(reason="every probability is 0")
    value, said = observed / expected, {each.number: each.said for each in bins}
    residuals = np.array([[1], [0]]) - value * ranking.scores
    unit = ranking.squares.sum() / ranking.weights.sum()
    spread = ((ranking.squares * residuals**2).sum() + unit**2) / (observed + unit) / expected
    spread *= cluster_effect(
        Mean.of(p.seen_from(label), lambda k: k[1] - value * said[k[0]]), level
    )
    return bounded(value, score_ends(value, spread, math.inf, level), (0, math.inf), "score")


def calibration_slope(ranking: Ranking, p: Confidence, label: Label, level: float) -> Estimate:
    """Of a logistic regression of the truth on the logit, with its sandwich variance."""
    design, weights = _logits(ranking.scores), ranking.weights / ranking.weights.sum()
    positives, negatives = (np.flatnonzero(each) for each in weights)
    if not (len(positives) and len(negatives)) or (
        positives[0] >= negatives[-1] or negatives[0] >= positives[-1]
    ):
        return Estimate(reason="the probabilities of the two classes do not overlap")
    fit = np.zeros(2)
    for _ in range(_MOST_STEPS):  # Newton's method, from a flat line
        risks = special.expit(fit @ design)
        inverse = np.linalg.pinv(design * (weights.sum(axis=0) * risks * (1 - risks)) @ design.T)
        step = inverse @ design @ (weights[0] - weights.sum(axis=0) * risks)
        fit += step
        if np.abs(step).max() < 1e-10:
            break
    else:
        return Estimate(reason="no line fits the probabilities")
    pull = (np.array([[1], [0]]) - risks) * (inverse[1] @ design)
    variance = (ranking.squares * pull**2).sum() / ranking.weights.sum() ** 2
    said = {each.number: _logits(np.array([each.said]))[:, 0] for each in p.bins(label)}

    def coarse_pull(key: tuple[int, bool]) -> float:
        return float((key[1] - special.expit(fit @ said[key[0]])) * (inverse[1] @ said[key[0]]))

    variance *= cluster_effect(Mean.of(p.seen_from(label), coarse_pull), level)
    slope, reach = float(fit[1]), z_for(level) * math.sqrt(variance)
    return Estimate(slope, slope - reach, slope + reach, "sandwich")


def _logits(probabilities: Floats) -> Floats:
    logits = special.logit(np.clip(probabilities, _LEAST, 1 - _LEAST))
    return np.array([np.ones(len(logits)), logits])
