"""The difference and the ratio of two independent estimates, from their own intervals.

This is MOVER, the method of variance estimates recovery (Zou and Donner 2008). For two proportions
with Wilson intervals, the difference is the method of Newcombe (1998).
"""

import math

from confusion._stats.estimate import Estimate, bounded

_METHOD = "mover"


def subtract(a: Estimate, b: Estimate) -> Estimate:
    if not (a.defined and b.defined):
        return Estimate(reason=a.reason or b.reason)
    value = a.value - b.value
    if reason := a.reason or b.reason:
        return Estimate(value, reason=reason)
    low = value - math.hypot(a.value - a.low, b.high - b.value)
    high = value + math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(value, low, high, _METHOD)


def divide(a: Estimate, b: Estimate) -> Estimate:
    if not (a.defined and b.defined):
        return Estimate(reason=a.reason or b.reason)
    if b.value <= 0 or a.value < 0:
        return Estimate(reason="the reference is zero, or a value is negative")
    if reason := a.reason or b.reason:
        return Estimate(a.value / b.value, reason=reason)
    low = _lowest_ratio(a, b)
    lowest_inverse = _lowest_ratio(b, a)
    high = 1 / lowest_inverse if lowest_inverse else math.inf
    return bounded(a.value / b.value, (low, high), (0, math.inf), _METHOD)


def _lowest_ratio(a: Estimate, b: Estimate) -> float:
    """The ratio r at which the interval of a - r b just reaches zero (Donner and Zou 2012)."""
    low = max(a.low, 0)
    # r is the smaller root of: quadratic r² - 2 product r + constant = 0.
    quadratic = b.high * (2 * b.value - b.high)
    product = a.value * b.value
    constant = low * (2 * a.value - low)
    if not constant or math.isinf(quadratic):
        return 0
    return constant / (product + math.sqrt(max(product * product - constant * quadratic, 0)))
