"""Intervals for ROC AUC and average precision, from each score's influence on them.

For ROC AUC that variance is the one of DeLong, DeLong and Clarke-Pearson (1988). It is turned into
a sample size, which gets Wilson's interval. That step, the allowances for unseen rows and for bias,
and their constants are ours. benchmarks/coverage.py simulates them for one class,
benchmarks/probabilities.py for macro averages, and benchmarks/designs.py with weights and clusters.

Arrays of weights have the positives first and the negatives second, and the scores along their
last axis, lowest first.
"""

import math
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, np
from confusion._counts.class_rankings import Rankings
from confusion._counts.ranked_rows import Ranking
from confusion._metrics.curves import area, mean_precision, roc_auc, weight_at_or_above
from confusion._metrics.types import Metric
from confusion._stats.binomial import wilson
from confusion._stats.clusters import design_effect_of_one
from confusion._stats.leave_one_out import remainder

# The assumed correlation between a row's influences on two classes that it is a negative of.
_CORRELATION_AS_NEGATIVE = 0.02


class _Uncertainty(NamedTuple):
    """The variance and the bias of one class's metric, if rows are independent."""

    positives_variance: float
    negatives_variance: float
    unseen_variance: float  # near 1 a few rows carry all the variance, and a sample may lack them
    smaller_size: float  # effective rows of the positives or the negatives, whichever has fewer
    bias: float  # how much too high the value reads


def ranking_ends(
    metric: Metric, ranking: Ranking, value: float, level: float
) -> tuple[float, float]:
    """The interval of one class's ROC AUC or average precision, which is `value`."""
    parts = _uncertainty(metric, ranking)
    variance = parts.positives_variance + parts.negatives_variance + parts.unseen_variance
    effect = auc_cluster_effect(metric, [ranking], np.ones(1), level)
    return _wilson_ends(value, variance, parts.smaller_size, parts.bias, effect, level)


def average_ends(
    metric: Metric, rankings: Rankings, value: float, level: float
) -> tuple[float, float]:
    """The interval of a macro or weighted average of ROC AUC or of average precision."""
    inner = metric.inner
    assert inner is not None
    defined, terms = [], []
    weight_counted_as_zero: float = 0
    for ranking in rankings.by_class.values():
        weighted_value, weight = metric.term(ranking)  # type: ignore[arg-type]
        if not math.isnan(weighted_value):
            defined.append(ranking)
            terms.append((weighted_value, weight))
        elif metric.undefined == "zero":
            weight_counted_as_zero += weight
    if not defined:
        return math.nan, math.nan

    weighted_values, weights = np.array(terms).T
    defined_weight = weights.sum()
    shares = weights / defined_weight
    mean = weighted_values.sum() / defined_weight
    by_class = np.array([_uncertainty(inner, ranking) for ranking in defined])
    of_positives, of_negatives, of_unseen, smaller_sizes, biases = by_class.T

    variance = _variance_of_average(shares, of_positives, of_negatives) + shares**2 @ of_unseen
    if not metric.plain_mean:  # the classes' shares are themselves left to chance
        positive_squares = np.array([ranking.squares[0].sum() for ranking in defined])
        variance += positive_squares @ (weighted_values / weights - mean) ** 2 / defined_weight**2
    effect = auc_cluster_effect(inner, defined, shares, level)
    least_size = 1 / (shares**2 @ (1 / smaller_sizes)) / 2
    low, high = _wilson_ends(mean, variance, least_size, shares @ biases, effect, level)

    all_weight = defined_weight + weight_counted_as_zero
    return low * defined_weight / all_weight, high * defined_weight / all_weight


def _variance_of_average(shares: Floats, of_positives: Floats, of_negatives: Floats) -> float:
    """From each class's share of the average, and the variance from its positives and negatives.

    A row is a positive of one class and a negative of the others, and the counts do not say how
    those two influences go together. They are taken to be fully correlated, the cautious choice.
    """
    as_positive = shares**2 @ of_positives
    independent_part = (1 - _CORRELATION_AS_NEGATIVE) * shares**2 @ of_negatives
    correlated_part = _CORRELATION_AS_NEGATIVE * (shares @ np.sqrt(of_negatives)) ** 2
    as_negative = independent_part + correlated_part
    return float((np.sqrt(as_positive) + np.sqrt(as_negative)) ** 2)


def _wilson_ends(
    value: float, variance: float, least_size: float, bias: float, effect: float, level: float
) -> tuple[float, float]:
    """Wilson's interval for a proportion of this variance, with the lower end moved for bias."""
    size = max(value * (1 - value) / variance, least_size) / effect
    low, high = wilson(value * size, size, level)
    if bias:
        low = low - effect * bias * low / value
    return low, high


def _uncertainty(metric: Metric, ranking: Ranking) -> _Uncertainty:
    weights, squares = ranking.weights, ranking.squares
    sizes = weights.sum(axis=1) ** 2 / squares.sum(axis=1)
    smaller_size = np.nanmin(sizes)
    of_positives, of_negatives = (squares * score_slopes(metric, weights) ** 2).sum(axis=1)
    if metric == roc_auc:
        # One made-up row of the smaller class, some way down the ranking.
        of_unseen = (0.25 / smaller_size) ** 2
        return _Uncertainty(of_positives, of_negatives, of_unseen, smaller_size, bias=0)
    of_unseen = (0.5 / sizes[0]) ** 2 + _loss_from_a_heavy_negative(ranking) ** 2
    bias = _average_precision_bias(weights, squares)
    return _Uncertainty(of_positives, of_negatives, of_unseen, smaller_size, bias)


def _row_weights(ranking: Ranking) -> Floats:
    """What one effective row weighs, among the positives and among the negatives."""
    return np.asarray(np.nan_to_num(ranking.squares.sum(axis=1) / ranking.weights.sum(axis=1)))


def _value(metric: Metric, weights: Floats) -> Any:
    return area(weights) if metric == roc_auc else mean_precision(weights)


def score_slopes(metric: Metric, weights: Floats) -> Floats:
    """What a unit of weight at each score adds to the metric, in the shape of `weights`."""
    positives, negatives = weights
    all_positives, all_negatives = weights.sum(axis=1)
    tp, fp = weight_at_or_above(weights)
    value = _value(metric, weights)
    if metric == roc_auc:
        negatives_below = 1 - (fp - negatives / 2) / all_negatives
        positives_above = (tp - positives / 2) / all_positives
        of_a_positive = (negatives_below - value) / all_positives
        of_a_negative = (positives_above - value) / all_negatives
    else:
        # A row changes the precision of every positive that is scored no higher than it.
        sensitivity = positives / (tp + fp) ** 2
        precision = tp / (tp + fp)
        of_a_positive = (precision + (sensitivity * fp).cumsum() - value) / all_positives
        of_a_negative = -(sensitivity * tp).cumsum() / all_positives
    return np.array([of_a_positive, of_a_negative])


def _average_precision_bias(weights: Floats, squares: Floats) -> float:
    """How much too high average precision reads.

    Each positive counts towards its own precision. And where negatives weigh more than positives,
    a sample more often has too few of them above a score than too many.
    """
    tp, fp = weight_at_or_above(weights)
    tp_squares, fp_squares = weight_at_or_above(squares)
    from_counting_itself = squares[0] * fp / (tp + fp) ** 2
    imbalance = np.maximum(tp * fp_squares - fp * tp_squares, 0)
    from_heavy_negatives = weights[0] * imbalance / (tp + fp) ** 3
    all_positives = tp[0]
    return float((from_counting_itself + from_heavy_negatives).sum() / all_positives)


def _loss_from_a_heavy_negative(ranking: Ranking) -> float:
    """What average precision would lose by one more negative, a quarter down the positives.

    Only the weight that a negative has beyond a positive's is added.
    """
    positive_row, negative_row = _row_weights(ranking)
    if negative_row <= positive_row:
        return 0
    tp, _ = weight_at_or_above(ranking.weights)
    place = np.flatnonzero(tp >= tp[0] / 4)[-1]
    with_negative = ranking.weights.copy()
    with_negative[1, place] += negative_row - positive_row
    return float(mean_precision(ranking.weights) - mean_precision(with_negative))


def block_falls(metric: Metric, table: Floats) -> Floats:
    """How far the metric falls without each block. `table` is from `Ranking.by_block`."""
    weights = table.sum(axis=1)
    without_block = remainder(weights[:, None], table)
    return np.asarray(np.nan_to_num(_value(metric, weights) - _value(metric, without_block)))


def auc_cluster_effect(
    metric: Metric, rankings: list[Ranking], shares: Floats, level: float
) -> float:
    """The design effect on the average of these classes' metric, each with its share.

    It uses the blocks' coarse grid of scores, which is fine enough for a ratio of two variances.
    """
    blocks = rankings[0].tallies.blocks
    if not blocks:
        return 1
    places = _block_places(rankings)
    falls, variances = [], []
    for ranking in rankings:
        table = ranking.by_block(places)
        weights = table.sum(axis=1)
        falls.append(block_falls(metric, table))
        squared_slopes = score_slopes(metric, weights) ** 2
        variances.append((weights * squared_slopes).sum(axis=1) * _row_weights(ranking))
    if len(rankings) == 1:
        variance = variances[0].sum()
    else:
        of_positives, of_negatives = np.transpose(variances)
        variance = _variance_of_average(shares, of_positives, of_negatives)
    return design_effect_of_one(
        falls=shares @ np.array(falls),
        weights=table.sum(axis=(0, 2)),  # of the last class's table, which stands for them all
        bits=blocks.bits,
        variance=variance,
        squares=rankings[0].squares.sum(),
        level=level,
    )


def _block_places(rankings: list[Ranking]) -> dict[int, int]:
    """The blocks that have rows in any of the rankings, numbered in order."""
    blocks: set[int] = set()
    for ranking in rankings:
        if ranking.tallies.blocks:
            blocks.update(ranking.tallies.blocks.places)
    return {block: place for place, block in enumerate(sorted(blocks))}
