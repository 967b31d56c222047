"""Intervals for ROC AUC and average precision, from each score's influence on them."""

from typing import Any

from confusion._base.numeric import Floats, np
from confusion._counts.scores import Scores
from confusion._metrics.ranking import average_precision, roc_auc
from confusion._metrics.types import Metric
from confusion._stats.binomial import wilson
from confusion._stats.clusters import Falls, Variance, design_effects
from confusion._stats.many_cells import less


def ranking_ends(metric: Metric, scores: Scores, value: float, level: float) -> tuple[float, float]:
    """Wilson's interval at the sample size that the variance implies (for AUC, DeLong's).

    Near 1 a few rows carry all the variance, and a sample may lack them, so a little is added.
    """
    weights, _, squares = (np.array(scores._split(layer), float) for layer in scores._cells.layers)
    sizes = weights.sum(axis=1) ** 2 / squares.sum(axis=1)
    smallest, slip = (sizes.min(), 0.25) if metric == roc_auc else (sizes[0], 0.5)
    seen = (squares * _slopes(metric, weights) ** 2).sum()
    # One made-up row of the smaller class, some way down the ranking, keeps a clean split honest.
    unseen = (slip / smallest) ** 2
    units = squares.sum(axis=1) / weights.sum(axis=1)
    if metric != roc_auc:
        unseen += _one_heavy_negative(weights, units) ** 2
    effect = _cluster_effect(metric, scores, units, level)
    size = max(value * (1 - value) / (seen + unseen), sizes.min()) / effect
    low, high = wilson(value * size, size, level)
    if metric != roc_auc:
        low -= effect * _reads_high_by(weights, squares) * low / value
    return low, high


def _slopes(metric: Metric, weights: Floats) -> Floats:
    """What a unit of weight at each score adds, among the positives and among the negatives."""
    (positives, negatives), (p, n) = weights, weights.sum(axis=1)
    (tp, fp), value = _flagged(weights), _value(metric, weights)
    if metric == roc_auc:
        return np.array(
            [(1 - (fp - negatives / 2) / n - value) / p, ((tp - positives / 2) / p - value) / n]
        )
    pull = positives / (tp + fp) ** 2
    return np.array(
        [(tp / (tp + fp) + (pull * fp).cumsum() - value) / p, -(pull * tp).cumsum() / p]
    )


def _flagged(weights: Floats) -> Floats:
    return weights[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _value(metric: Metric, weights: Floats) -> Any:
    """The metric, of weights by class and, last, by score."""
    (positives, negatives), (tp, fp) = weights, _flagged(weights)
    if metric == roc_auc:
        return (negatives * (tp - positives / 2)).sum(axis=-1) / (tp[..., 0] * fp[..., 0])
    return np.nansum(positives * tp / (tp + fp), axis=-1) / tp[..., 0]


def _reads_high_by(weights: Floats, squares: Floats) -> float:
    """Each positive counts in its own precision, and heavy negatives are more often too few."""
    (tp, fp), (tp_spread, fp_spread) = _flagged(weights), _flagged(squares)
    itself = squares[0] * fp / (tp + fp) ** 2
    uneven = weights[0] * np.maximum(tp * fp_spread - fp * tp_spread, 0) / (tp + fp) ** 3
    return float((itself + uneven).sum() / tp[0])


def _one_heavy_negative(weights: Floats, units: Floats) -> float:
    """What average precision would lose by a negative's extra weight, high in the ranking."""
    tp, more = _flagged(weights)[0], weights.copy()
    more[1, np.flatnonzero(tp >= tp[0] / 4)[-1]] += max(np.nan_to_num(units[1] - units[0]), 0)
    return float(_value(average_precision, weights) - _value(average_precision, more))


def _cluster_effect(metric: Metric, scores: Scores, units: Floats, level: float) -> float:
    """On the blocks' own coarse grid, which is fine enough for a ratio of two variances."""
    if not (blocks := scores._cells.blocks):
        return 1
    grid = sorted({score for (score, _), _ in blocks.weights})
    sides = (scores.positive, scores._negative)
    table = blocks.table([(score, side) for side in sides for score in grid])
    table = table.reshape(2, len(grid), -1).transpose(0, 2, 1)
    weights = table.sum(axis=1)
    squares = weights * units[:, None]
    fall = _value(metric, weights) - _value(metric, less(weights[:, None], table))
    falls = Falls(np.zeros(len(fall), int), fall, table.sum(axis=(0, 2)), np.array([blocks.bits]))
    parts = (squares * _slopes(metric, weights) ** 2).sum(), 0, squares.sum()
    return float(design_effects(falls, Variance(*map(np.atleast_1d, parts)), level)[0])
