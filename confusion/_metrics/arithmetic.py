"""The division that every metric ends with.

Intervals run our own metrics on arrays of simulated counts, so their formulas use operators and
these functions, and never branch on a count.
"""

import math
from collections.abc import Callable

from confusion._counts.counts import Counts


def ratio(numerator: float, denominator: float, /) -> float:
    """Divide, giving `nan` where the denominator is zero.

    Args:
        numerator: What is divided.
        denominator: What it is divided by.

    >>> ratio(1, 4), ratio(0, 0)
    (0.25, nan)
    """
    try:
        return numerator / denominator
    except ZeroDivisionError:
        return math.nan


class Proportion(float):
    """A quotient that remembers its terms."""

    __slots__ = ("part", "whole")
    part: float
    whole: float


def is_proportion(value: float) -> bool:
    return isinstance(value, Proportion)


def proportion(part: float, whole: float, /) -> float:
    """`ratio`, for a metric that is some rows out of more rows.

    Such a metric gets a Wilson interval, is reported as "k of n", and is judged too small by its
    own denominator. Both terms must be plain sums of cells, with each row counted at most once.

    Args:
        part: The rows that have some outcome.
        whole: The rows that could have had it.

    >>> float(proportion(1, 4))
    0.25
    """
    value = ratio(part, whole)
    if not isinstance(value, float):  # an array, when an interval is being made
        return value
    result = Proportion(value)
    result.part, result.whole = part, whole
    return result


def root(value: float) -> float:
    result: float = value**0.5
    return result


def actual_positives(c: Counts) -> float:
    return c.tp + c.fn


def predicted_positives(c: Counts) -> float:
    return c.tp + c.fp


def beyond_chance(c: Counts) -> float:
    """n * tp - actual positives * predicted positives, in a form that does not cancel."""
    return c.tp * c.tn - c.fp * c.fn


Term = Callable[[Counts], tuple[float, ...]]


def uses_negatives(function: Callable[[Counts], object]) -> bool:
    """Whether a function of four counts depends on the true negatives."""
    return function(Counts(tp=5, fp=3, fn=2, tn=7)) != function(Counts(tp=5, fp=3, fn=2, tn=70))
