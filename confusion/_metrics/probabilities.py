"""How good the probabilities are, beyond which class is the likeliest.

Sources: the Brier score is from Brier (1950), and the binned calibration error from Naeini, Cooper
and Hauskrecht (2015).
"""

import math
from numbers import Integral
from typing import Any

from confusion._base.errors import InputError
from confusion._base.sums import add_up
from confusion._base.text import quoted
from confusion._counts.confidence import Confidence
from confusion._counts.losses import Losses
from confusion._counts.mean import Mean
from confusion._metrics.arithmetic import ratio
from confusion._metrics.define import POSITIVE, UNIT, kind_metric
from confusion._metrics.needs import CONFIDENCE, ROW_LOSSES
from confusion._metrics.types import ProbabilitiesMetric


@kind_metric(ProbabilitiesMetric, ROW_LOSSES, "row mean",
             formula="mean of -ln(probability of the actual class)", better="lower",
             range=POSITIVE, aliases=("cross_entropy", "nll"))  # fmt: skip
def log_loss(p: Losses, /) -> Mean:
    """How surprised the model is by the truth. A confident mistake costs much."""
    return p.mean("log_loss")


@kind_metric(ProbabilitiesMetric, ROW_LOSSES, "row mean",
             formula="mean of Σ (probability - (1 if actual, else 0))²", better="lower",
             range=(0.0, 2.0), title="Brier score", aliases=("brier_score",))  # fmt: skip
def brier(p: Losses, /) -> Mean:
    """The squared error of the probabilities: of all classes, or of one where there are two."""
    return p.mean("brier")


@kind_metric(ProbabilitiesMetric, CONFIDENCE, "calibration",
             better="lower", range=UNIT,
             formula="mean over 15 equal bins, by size, of |share true - probability|")  # fmt: skip
def calibration_error(p: Confidence, /) -> float:
    """How far probabilities are from coming true: those of the predicted class, or of one of two.

    Chance keeps it above 0 even for a calibrated model.
    """
    bins = p.bins(p.binned)
    return ratio(
        math.fsum(abs(bin_.gap) * bin_.counts.total for bin_ in bins),
        add_up([bin_.counts.total for bin_ in bins]),
    )


def top_k_accuracy(k: int) -> ProbabilitiesMetric:
    """The share of rows whose actual class is among the `k` likeliest.

    A tie for the last place counts by its share.

    Args:
        k: How many classes the model may name.

    >>> from confusion import count_probabilities
    >>> p = count_probabilities(actual=[1, 2], probabilities=[[0.5, 0.3, 0.2]] * 2, labels=range(3))
    >>> top_k_accuracy(2)(p)
    0.5
    """
    if not isinstance(k, Integral) or k < 1:
        raise InputError(f"k is a whole number of classes, one or more, not {quoted(k)}.")

    def share_in_top(rank: tuple[int, int]) -> float:
        classes_ahead, classes_tied = rank
        return min(max((k - classes_ahead) / (classes_tied + 1), 0), 1)

    def mean(p: Losses) -> Any:
        return Mean.of(p.tallies, share_in_top)

    return ProbabilitiesMetric(
        name=f"top_k_accuracy({k})",
        title=f"Top-{k} accuracy",
        meaning=f"The share of rows whose actual class is among the {k} likeliest.",
        formula="a tie for the last place counts by its share",
        better="higher",
        range=UNIT,
        percent=True,
        function=mean,
        takes_arrays=True,
        recipe=(top_k_accuracy, (int(k),)),
    )
