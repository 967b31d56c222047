"""The difference between two ROC AUCs on the same rows (DeLong 1988)."""

import math

from confusion._base.numeric import Floats, Ints, np, special
from confusion._counts.score_pairs import BOTH_EXACT, ScorePairs
from confusion._counts.scores import Scores
from confusion._metrics.curves import roc_auc
from confusion._stats.auc_intervals import block_falls, score_slopes
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import Estimate, bounded, withheld, z_for


def delong_test(
    new: Scores, old: Scores, pairs: ScorePairs, level: float
) -> tuple[Estimate, float]:
    value = roc_auc.value_of(new) - roc_auc.value_of(old)
    if math.isnan(value):
        return Estimate(reason=roc_auc.undefined_when), math.nan
    if not 0 < (error := _error(new, old, pairs, level)) < math.inf:
        why = "no row sets the two rankings apart by more than any other"
        return Estimate(value, **withheld(why)), math.nan
    reach = z_for(level) * error
    estimate = bounded(value, (value - reach, value + reach), (-1, 1), "paired-delong")
    return estimate, math.erfc(abs(value) / error / math.sqrt(2))


def _error(new: Scores, old: Scores, pairs: ScorePairs, level: float) -> float:
    """It is DeLong's own where the pairs of scores were not rounded and rows are independent.

    What a coarse grid hides of each model's variance is added, as if the two shared none of it.
    """
    *scores, is_positive = pairs.key_array
    weights, rows, squares = (
        np.array([layer[key] for key in pairs.tallies.weights], float)
        for layer in pairs.tallies.layers
    )
    side = (1 - is_positive).astype(int)

    def by_side(values: Floats) -> Floats:
        return np.array([math.fsum(values[side == i]) for i in (0, 1)])

    slopes = [_slopes(each, side, weights) for each in scores]
    terms = squares * (slopes[0] - slopes[1]) ** 2
    variances = by_side(terms)
    for whole, coarse in zip((new.ranking, old.ranking), slopes, strict=True):
        fine = (whole.squares * score_slopes(roc_auc, whole.weights) ** 2).sum(axis=1)
        variances += np.maximum(fine - by_side(squares * coarse**2), 0) * (
            pairs.grid_bits != BOTH_EXACT
        )
    sizes = by_side(weights) ** 2 / by_side(squares)
    variance = float((variances * sizes / (sizes - 1)).sum())
    if variance < 1e-24:  # what rounding leaves of nothing
        return 0
    if pairs.tallies.weighted:  # a few heavy rows may carry the variance, so it reaches Student's
        freedom = 2 * math.fsum(terms) ** 2 / math.fsum(terms**2 / rows)
        variance *= (special.stdtrit(np.fmax(freedom, 2), (1 - level) / 2) / z_for(level)) ** 2
    return math.sqrt(variance * _cluster_effect(new, old, variance, level))


def _slopes(scores: Floats, side: Ints, weights: Floats) -> Floats:
    """What a unit of weight in each cell adds to one model's AUC."""
    distinct, place = np.unique(scores, return_inverse=True)
    table = np.zeros((2, len(distinct)))
    order = np.argsort(weights)  # or rounding would follow the order of counting
    np.add.at(table, (side[order], place[order]), weights[order])
    return score_slopes(roc_auc, table)[side, place]


def _cluster_effect(new: Scores, old: Scores, variance: float, level: float) -> float:
    if not (blocks := new.tallies.blocks):
        return 1
    tables = [each.ranking.by_block() for each in (new, old)]
    fall = block_falls(roc_auc, tables[0]) - block_falls(roc_auc, tables[1])
    falls = BlockInfluences(
        np.zeros(len(fall), int), fall, tables[0].sum(axis=(0, 2)), np.array([blocks.bits])
    )
    independent = Variance(*np.array([[variance], [0], [new.ranking.squares.sum()]]))
    return float(design_effects(falls, independent, level)[0])
