"""Scores that weigh misses against false alarms in one number."""

import math
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.text import exact
from confusion._counts.counts import Counts
from confusion._metrics.arithmetic import beyond_chance, proportion, ratio, root
from confusion._metrics.define import SIGNED, UNIT, metric
from confusion._metrics.types import CountsMetric

_NEVER_SEEN = "no row is positive or predicted positive"
ONE_ACTUAL_CLASS = "the actual positives or the actual negatives are absent"


@metric(formula="2 tp / (2 tp + fp + fn)", better="higher", range=UNIT,
        undefined_when=_NEVER_SEEN, aliases=("f1_score", "dice"))  # fmt: skip
def f1(c: Counts, /) -> float:
    """The harmonic mean of precision and recall: high only when both are."""
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


def fbeta(beta: float, /) -> CountsMetric:
    """The F-score in which recall counts `beta` times as much as precision.

    Args:
        beta: Over 1 favours recall, and under 1 precision.

    >>> fbeta(2)(Counts(tp=1, fp=1, fn=1, tn=0))
    0.5
    """
    if not 0 < beta < math.inf:
        raise InputError(f"beta is a positive number, not {beta}.")
    if beta == 1:
        return f1
    square = beta * beta
    shown = exact(float(beta))
    return replace(
        f1,
        name=f"fbeta({shown})",
        title=f"F{shown}",
        aliases=(),
        meaning="The F-score in which recall counts β times as much as precision.",
        formula="(1 + β²) tp / ((1 + β²) tp + β² fn + fp)",
        function=lambda c: ratio((1 + square) * c.tp, (1 + square) * c.tp + square * c.fn + c.fp),
        recipe=(fbeta, (beta,)),
    )


@metric(formula="tp / (tp + fp + fn)", better="higher", range=UNIT, undefined_when=_NEVER_SEEN,
        aliases=("iou", "threat_score", "critical_success_index"))  # fmt: skip
def jaccard(c: Counts, /) -> float:
    """Of the rows that are positive or predicted positive, the share that are both."""
    return proportion(c.tp, c.tp + c.fp + c.fn)


@metric(formula="tp / √((tp + fp)(tp + fn))", better="higher", range=UNIT, title="Fowlkes-Mallows",
        undefined_when="no row is positive, or none is predicted positive")  # fmt: skip
def fowlkes_mallows(c: Counts, /) -> float:
    """The geometric mean of precision and recall."""
    return root(ratio(c.tp * c.tp, (c.tp + c.fp) * (c.tp + c.fn)))


@metric(formula="√(tp tn / ((tp + fn)(tn + fp)))", better="higher", range=UNIT, title="G-mean",
        undefined_when=ONE_ACTUAL_CLASS, aliases=("geometric_mean",))  # fmt: skip
def g_mean(c: Counts, /) -> float:
    """The geometric mean of recall and specificity."""
    return root(ratio(c.tp * c.tn, (c.tp + c.fn) * (c.tn + c.fp)))


@metric(formula="(tp tn - fp fn) / ((tp + fn)(tn + fp))", better="higher", range=SIGNED,
        undefined_when=ONE_ACTUAL_CLASS, aliases=("youden_j",))  # fmt: skip
def informedness(c: Counts, /) -> float:
    """Recall plus specificity, less one: 0 for any guess that ignores the row."""
    return ratio(beyond_chance(c), (c.tp + c.fn) * (c.tn + c.fp))


@metric(formula="(tp tn - fp fn) / ((tp + fp)(tn + fn))", better="higher", range=SIGNED,
        undefined_when="every row gets the same prediction")  # fmt: skip
def markedness(c: Counts, /) -> float:
    """Precision plus negative predictive value, less one."""
    return ratio(beyond_chance(c), (c.tp + c.fp) * (c.tn + c.fn))
