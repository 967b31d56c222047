"""How well scores put the positives above the negatives, at any threshold."""

import math
from typing import Any

from confusion._base.numeric import Floats, np
from confusion._base.sums import add_up
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import ratio
from confusion._metrics.define import SIGNED, UNIT, scores_metric
from confusion._metrics.overlap import ONE_ACTUAL_CLASS
from confusion._metrics.rates import NO_POSITIVES


@scores_metric(formula="area under recall against false positive rate", better="higher",
               range=UNIT, undefined_when=ONE_ACTUAL_CLASS, title="ROC AUC",
               aliases=("auc", "auroc"))  # fmt: skip
def roc_auc(s: Scores | Ranking, /) -> float:
    """The chance that a positive row outscores a negative one, with a tie as a half."""
    if isinstance(s, Ranking):
        return min(float(area(s.weights)), 1) if s.weights.any(axis=1).all() else math.nan
    positives, negatives = s.table
    negatives_below = np.concatenate([[0], negatives.cumsum()])[:-1]
    # Pairs are counted twice over, so that a tie adds 1 and whole counts stay whole.
    twice_won = add_up((positives * (2 * negatives_below + negatives)).tolist())
    twice_all = 2 * add_up(positives.tolist()) * add_up(negatives.tolist())
    return min(ratio(twice_won, twice_all), 1)


@scores_metric(formula="Σ precision · gain in recall, over the thresholds", better="higher",
               range=UNIT, undefined_when=NO_POSITIVES, aliases=("ap",))  # fmt: skip
def average_precision(s: Scores | Ranking, /) -> float:
    """The mean precision at the score of each positive row, without interpolation."""
    if isinstance(s, Ranking):
        return min(float(mean_precision(s.weights)), 1) if s.weights[0].any() else math.nan
    positives = s.table[0]
    tp, fp = weight_at_or_above(s.table)
    summed_precision = math.fsum((positives * tp / (tp + fp)).tolist())
    return min(ratio(summed_precision, add_up(positives.tolist())), 1)


@scores_metric(formula="2 ROC AUC - 1", better="higher", range=SIGNED,
               undefined_when=ONE_ACTUAL_CLASS, aliases=("accuracy_ratio", "somers_d"))  # fmt: skip
def gini(s: Scores | Ranking, /) -> float:
    """ROC AUC on the scale that credit scoring uses: 0 for guessing, and 1 for a perfect order."""
    return 2 * roc_auc.value_of(s) - 1


@scores_metric(formula="largest |recall - false positive rate| over the thresholds",
               better="higher", range=UNIT, undefined_when=ONE_ACTUAL_CLASS, title="KS",
               aliases=("kolmogorov_smirnov",))  # fmt: skip
def ks(s: Scores | Ranking, /) -> float:
    """The widest gap between the two classes' distributions of scores (Kolmogorov-Smirnov)."""
    weights = s.ranking.weights
    if not weights.any(axis=1).all():
        return math.nan
    found, flagged = share_at_or_above(weights)
    return float(np.abs(found - flagged).max())


# These take arrays of weights: the positives and the negatives along the first axis, and the
# scores, lowest first, along the last.


def weight_at_or_above(weights: Floats) -> Floats:
    """The tp and the fp, with each score in turn as the threshold."""
    return weights[..., ::-1].cumsum(axis=-1)[..., ::-1]


def share_at_or_above(weights: Floats) -> Floats:
    """The recall and the false positive rate, with each score in turn as the threshold."""
    at_or_above = weight_at_or_above(weights)
    return np.asarray(at_or_above / at_or_above[..., :1])


def area(weights: Floats) -> Any:
    """ROC AUC."""
    positives, negatives = weights
    tp, fp = weight_at_or_above(weights)
    return (negatives * (tp - positives / 2)).sum(axis=-1) / (tp[..., 0] * fp[..., 0])


def mean_precision(weights: Floats) -> Any:
    """Average precision."""
    tp, fp = weight_at_or_above(weights)
    return (weights[0] * tp / np.where(tp > 0, tp + fp, 1)).sum(axis=-1) / tp[..., 0]
