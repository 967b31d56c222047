"""How well scores put the positives above the negatives, at any threshold."""

import math
from itertools import accumulate

from confusion._base.sums import add_up
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import ratio
from confusion._metrics.define import UNIT, scores_metric
from confusion._metrics.overlap import ONE_ACTUAL_CLASS
from confusion._metrics.rates import NO_POSITIVES


@scores_metric(formula="area under recall against false positive rate", better="higher",
               range=UNIT, undefined_when=ONE_ACTUAL_CLASS, title="ROC AUC",
               aliases=("auc", "auroc"))  # fmt: skip
def roc_auc(s: Scores, /) -> float:
    """The chance that a positive row outscores a negative one, with a tie as a half."""
    positives, negatives = s._split(s._cells.weights)
    steps = list(zip(positives, negatives, accumulate(negatives, initial=0), strict=False))
    won = add_up([p * (2 * below + tied) for p, tied, below in steps])
    return min(ratio(won, 2 * add_up(positives) * add_up(negatives)), 1)


@scores_metric(formula="Σ precision · gain in recall, over the thresholds", better="higher",
               range=UNIT, undefined_when=NO_POSITIVES, aliases=("ap",))  # fmt: skip
def average_precision(s: Scores, /) -> float:
    """The mean precision at the score of each positive row, without interpolation."""
    positives, _ = s._split(s._cells.weights)
    steps = zip(positives, s._sweep(s._cells.weights), strict=True)
    return min(ratio(math.fsum(p * c.tp / (c.tp + c.fp) for p, c in steps), add_up(positives)), 1)
