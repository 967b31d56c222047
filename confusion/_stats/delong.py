"""The difference between two ROC AUCs on the same rows.

The test is that of DeLong, DeLong and Clarke-Pearson (1988). The allowances for weights, clusters
and rounded scores are ours. benchmarks/audits.py simulates the first two.
"""

import math

from confusion._base.numeric import Floats, Ints, np
from confusion._counts.score_pairs import BOTH_EXACT, ScorePairs
from confusion._counts.scores import Scores
from confusion._metrics.curves import roc_auc
from confusion._stats.auc_intervals import block_falls, score_slopes
from confusion._stats.clusters import design_effect_of_one, student_inflation
from confusion._stats.estimate import Estimate, bounded, withheld, z_for


def delong_test(
    new: Scores, old: Scores, pairs: ScorePairs, level: float
) -> tuple[Estimate, float]:
    """The new AUC less the old one, with its interval; and the two-sided p-value."""
    value = roc_auc.value_of(new) - roc_auc.value_of(old)
    if math.isnan(value):
        return Estimate(reason=roc_auc.undefined_when), math.nan
    error = _standard_error(new, old, pairs, level)
    if not 0 < error < math.inf:
        why = "no row sets the two rankings apart by more than any other"
        return Estimate(value, **withheld(why)), math.nan
    reach = z_for(level) * error
    estimate = bounded(value, (value - reach, value + reach), (-1, 1), "paired-delong")
    return estimate, math.erfc(abs(value) / error / math.sqrt(2))


def _standard_error(new: Scores, old: Scores, pairs: ScorePairs, level: float) -> float:
    """That of the difference. For independent rows and unrounded scores it is DeLong's own."""
    new_scores, old_scores, is_positive = pairs.key_array
    weights, rows, squares = (
        np.array([layer[key] for key in pairs.tallies.weights], float)
        for layer in pairs.tallies.layers
    )
    side = (1 - is_positive).astype(int)  # 0 for a positive and 1 for a negative, as in a `Ranking`

    new_slopes = _slopes(new_scores, side, weights)
    old_slopes = _slopes(old_scores, side, weights)
    by_cell = squares * (new_slopes - old_slopes) ** 2
    variances = _sum_by_side(by_cell, side)
    if pairs.grid_bits != BOTH_EXACT:
        # What the coarse grid hides of each model's variance is added, as if they shared none.
        for ranking, coarse_slopes in ((new.ranking, new_slopes), (old.ranking, old_slopes)):
            fine = (ranking.squares * score_slopes(roc_auc, ranking.weights) ** 2).sum(axis=1)
            coarse = _sum_by_side(squares * coarse_slopes**2, side)
            variances += np.maximum(fine - coarse, 0)

    sizes = _sum_by_side(weights, side) ** 2 / _sum_by_side(squares, side)
    variance = float((variances * sizes / (sizes - 1)).sum())
    if variance < 1e-24:  # no more than rounding error
        return 0
    if pairs.tallies.weighted:  # a few heavy rows may carry the variance
        freedom = 2 * math.fsum(by_cell) ** 2 / math.fsum(by_cell**2 / rows)
        variance *= student_inflation(np.fmax(freedom, 2), level)
    return math.sqrt(variance * _cluster_effect(new, old, variance, level))


def _sum_by_side(values: Floats, side: Ints) -> Floats:
    return np.array([math.fsum(values[side == 0]), math.fsum(values[side == 1])])


def _slopes(scores: Floats, side: Ints, weights: Floats) -> Floats:
    """What a unit of weight in each cell adds to one model's AUC."""
    distinct, place = np.unique(scores, return_inverse=True)
    table = np.zeros((2, len(distinct)))
    order = np.argsort(weights)  # or rounding would follow the order of counting
    np.add.at(table, (side[order], place[order]), weights[order])
    return score_slopes(roc_auc, table)[side, place]


def _cluster_effect(new: Scores, old: Scores, variance: float, level: float) -> float:
    blocks = new.tallies.blocks
    if not blocks:
        return 1
    new_table, old_table = new.ranking.by_block(), old.ranking.by_block()
    return design_effect_of_one(
        falls=block_falls(roc_auc, new_table) - block_falls(roc_auc, old_table),
        weights=new_table.sum(axis=(0, 2)),
        bits=blocks.bits,
        variance=variance,
        squares=new.ranking.squares.sum(),
        level=level,
    )
