"""Intervals for ROC AUC and average precision, from each score's influence on them."""

from confusion._base.numeric import np
from confusion._counts.scores import Scores
from confusion._metrics.ranking import roc_auc
from confusion._metrics.types import Metric
from confusion._stats.binomial import wilson


def ranking_ends(metric: Metric, scores: Scores, value: float, level: float) -> tuple[float, float]:
    """Wilson's interval at the sample size that the variance implies (for AUC, DeLong's).

    Near 1 a few rows carry all the variance, and a sample may lack them, so a little is added.
    """
    cells = scores._cells
    positives, negatives = (np.array(side, float) for side in scores._split(cells.weights))
    squares = [np.array(side, float) for side in scores._split(cells.squares or cells.weights)]
    p, n = positives.sum(), negatives.sum()
    tp, fp = positives[::-1].cumsum()[::-1], negatives[::-1].cumsum()[::-1]
    if metric == roc_auc:
        slopes = [
            (1 - (fp - negatives / 2) / n - value) / p,
            ((tp - positives / 2) / p - value) / n,
        ]
        smallest, slip = min(p**2 / squares[0].sum(), n**2 / squares[1].sum()), 0.25
    else:
        pull = positives / (tp + fp) ** 2
        slopes = [(tp / (tp + fp) + (pull * fp).cumsum() - value) / p, -(pull * tp).cumsum() / p]
        smallest, slip = p**2 / squares[0].sum(), 0.5
    variance = sum(float((s * slope**2).sum()) for s, slope in zip(squares, slopes, strict=True))
    # One made-up row of the smaller class, some way down the ranking, keeps a clean split honest.
    variance += (slip / smallest) ** 2
    size = max(value * (1 - value) / variance, smallest)
    return wilson(value * size, size, level)
