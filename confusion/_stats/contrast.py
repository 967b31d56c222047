"""The difference and the ratio of two independent estimates, from their own intervals (MOVER).

For two proportions with Wilson intervals, the difference is Newcombe's method.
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
    ends = _lowest_ratio(a, b), 1 / (_lowest_ratio(b, a) or math.nan)
    return bounded(a.value / b.value, ends, (0, math.inf), _METHOD)


def _lowest_ratio(a: Estimate, b: Estimate) -> float:
    """The ratio r at which the interval of a - r b just reaches zero (Donner and Zou 2012)."""
    low = max(a.low, 0)
    product, near = a.value * b.value, low * (2 * a.value - low)
    far = b.high * (2 * b.value - b.high)
    if not near or math.isinf(far):
        return 0
    return near / (product + math.sqrt(max(product * product - near * far, 0)))
