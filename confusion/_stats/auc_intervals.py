"""Intervals for ROC AUC and average precision, from each score's influence on them."""

import math
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, np
from confusion._counts.class_rankings import Rankings
from confusion._counts.ranked_rows import Ranking
from confusion._metrics.curves import area, flagged, mean_precision, roc_auc
from confusion._metrics.types import Metric
from confusion._stats.binomial import wilson
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.many_cells import less

# How alike one row's influences on the classes that it is not are taken to be.
_ALIKE = 0.02


class _Spread(NamedTuple):
    """The variance of one class's metric, if rows are independent."""

    of_positives: float
    of_negatives: float
    unseen: float  # near 1 a few rows carry all of it, and a sample may lack them
    fewest: float  # effective rows, on the smaller side
    bias: float


def ranking_ends(metric: Metric, one: Ranking, value: float, level: float) -> tuple[float, float]:
    """Wilson's interval at the sample size that the variance implies (for AUC, DeLong's)."""
    spread = _spread(metric, one)
    effect = _cluster_effect(metric, [one], np.ones(1), level)
    return _ends(value, sum(spread[:3]), spread.fewest, spread.bias, effect, level)


def average_ends(
    metric: Metric, rankings: Rankings, value: float, level: float
) -> tuple[float, float]:
    """A row is a positive of one class and a negative of the others, and the counts do not say
    how its influences go together. Those two sides are taken to be wholly alike."""
    inner = metric.inner
    assert inner is not None
    terms = {one: metric.term(one) for one in rankings.by_class.values()}  # type: ignore[arg-type]
    ones = [one for one, term in terms.items() if not math.isnan(term[0])]
    if not ones:
        return math.nan, math.nan
    sums, weights = np.array([terms[one] for one in ones]).T
    shares = weights / weights.sum()
    positives, negatives, unseen, fewest, bias = np.array([_spread(inner, o) for o in ones]).T
    counted = weights.sum() + sum(t[1] for t in terms.values() if math.isnan(t[0])) * (
        metric.undefined == "zero"
    )
    mean = sums.sum() / weights.sum()
    variance = _joined(shares, positives, negatives) + shares**2 @ unseen
    if not metric.plain_mean:  # the shares themselves are left to chance
        units = np.array([one.squares[0].sum() for one in ones])
        variance += units @ (sums / weights - mean) ** 2 / weights.sum() ** 2
    effect = _cluster_effect(inner, ones, shares, level)
    least = 1 / (shares**2 @ (1 / fewest)) / 2
    low, high = _ends(mean, variance, least, shares @ bias, effect, level)
    return low * weights.sum() / counted, high * weights.sum() / counted


def _joined(shares: Floats, positives: Floats, negatives: Floats) -> float:
    others = (1 - _ALIKE) * shares**2 @ negatives + _ALIKE * (shares @ np.sqrt(negatives)) ** 2
    return float((np.sqrt(shares**2 @ positives) + np.sqrt(others)) ** 2)


def _ends(
    value: float, variance: float, fewest: float, bias: float, effect: float, level: float
) -> tuple[float, float]:
    size = max(value * (1 - value) / variance, fewest) / effect
    low, high = wilson(value * size, size, level)
    return low - (effect * bias * low / value if bias else 0), high


def _spread(metric: Metric, one: Ranking) -> _Spread:
    weights, squares = one.weights, one.squares
    sizes, units = weights.sum(axis=1) ** 2 / squares.sum(axis=1), _units(one)
    positives, negatives = (squares * score_slopes(metric, weights) ** 2).sum(axis=1)
    fewest = np.nanmin(sizes)
    if metric == roc_auc:  # one made-up row of the smaller class, some way down the ranking
        return _Spread(positives, negatives, (0.25 / fewest) ** 2, fewest, 0)
    unseen = (0.5 / sizes[0]) ** 2 + _one_heavy_negative(weights, units) ** 2
    return _Spread(positives, negatives, unseen, fewest, _reads_high_by(weights, squares))


def _units(one: Ranking) -> Floats:
    return np.asarray(np.nan_to_num(one.squares.sum(axis=1) / one.weights.sum(axis=1)))


def _value(metric: Metric, weights: Floats) -> Any:
    return area(weights) if metric == roc_auc else mean_precision(weights)


def score_slopes(metric: Metric, weights: Floats) -> Floats:
    """What a unit of weight at each score adds, among the positives and among the negatives."""
    (positives, negatives), (p, n) = weights, weights.sum(axis=1)
    (tp, fp), value = flagged(weights), _value(metric, weights)
    if metric == roc_auc:
        return np.array(
            [(1 - (fp - negatives / 2) / n - value) / p, ((tp - positives / 2) / p - value) / n]
        )
    pull = positives / (tp + fp) ** 2
    return np.array(
        [(tp / (tp + fp) + (pull * fp).cumsum() - value) / p, -(pull * tp).cumsum() / p]
    )


def _reads_high_by(weights: Floats, squares: Floats) -> float:
    """Each positive counts in its own precision, and heavy negatives are more often too few."""
    (tp, fp), (tp_spread, fp_spread) = flagged(weights), flagged(squares)
    itself = squares[0] * fp / (tp + fp) ** 2
    uneven = weights[0] * np.maximum(tp * fp_spread - fp * tp_spread, 0) / (tp + fp) ** 3
    return float((itself + uneven).sum() / tp[0])


def _one_heavy_negative(weights: Floats, units: Floats) -> float:
    """What average precision would lose by a negative's extra weight, high in the ranking."""
    if units[1] <= units[0]:
        return 0
    tp, more = flagged(weights)[0], weights.copy()
    more[1, np.flatnonzero(tp >= tp[0] / 4)[-1]] += units[1] - units[0]
    return float(mean_precision(weights) - mean_precision(more))


def block_falls(metric: Metric, table: Floats) -> Floats:
    """How far the metric falls without each block, given `Ranking.by_block`."""
    weights = table.sum(axis=1)
    fall = _value(metric, weights) - _value(metric, less(weights[:, None], table))
    return np.asarray(np.nan_to_num(fall))


def _cluster_effect(metric: Metric, ones: list[Ranking], shares: Floats, level: float) -> float:
    """On the blocks' own coarse grid, which is fine enough for a ratio of two variances."""
    if not (blocks := ones[0].tallies.blocks):
        return 1
    seen_blocks = {
        block for one in ones if one.tallies.blocks for block in one.tallies.blocks.places
    }
    places = {block: i for i, block in enumerate(sorted(seen_blocks))}
    falls, variances = [], []
    for one in ones:
        table = one.by_block(places)
        weights = table.sum(axis=1)
        falls.append(block_falls(metric, table))
        variances.append((weights * score_slopes(metric, weights) ** 2).sum(axis=1) * _units(one))
    seen = _joined(shares, *np.transpose(variances)) if ones[1:] else variances[0].sum()
    subject, bits = np.zeros(table.shape[1], int), np.array([blocks.bits])
    found = BlockInfluences(subject, shares @ np.array(falls), table.sum(axis=(0, 2)), bits)
    independent = Variance(*np.array([[seen], [0], [ones[0].squares.sum()]]))
    return float(design_effects(found, independent, level)[0])
