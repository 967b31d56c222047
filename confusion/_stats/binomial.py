"""Intervals and tests for k of n: numbers or arrays, and effective sizes that need not be whole."""

from collections.abc import Sequence
from typing import Any

from confusion._base.numeric import np, special
from confusion._stats.estimate import z_for


def wilson(k: Any, n: Any, level: float) -> tuple[Any, Any]:
    """The score interval of Wilson (1927)."""
    z = z_for(level)
    reach = z * np.sqrt(np.maximum(k * (n - k), 0) / n + z * z / 4)
    return (k + z * z / 2 - reach) / (n + z * z), (k + z * z / 2 + reach) / (n + z * z)


def clopper_pearson(k: Any, n: Any, level: float) -> tuple[Any, Any]:
    """The exact interval of Clopper and Pearson (1934), which holds at least at `level`."""
    tail = (1 - level) / 2
    return (
        np.where(k > 0, special.betaincinv(k, n - k + 1, tail), 0),
        np.where(k < n, 1 - special.betaincinv(n - k, k + 1, tail), 1),
    )


def at_least(k: float, n: float, p: float) -> float:
    """The chance of k or more successes in n tries, if each succeeds with probability p."""
    return float(special.betainc(k, max(n - k, 0) + 1, p)) if k > 0 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted for their number, by the step-down method of Holm (1979).

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    adjusted = [1.0] * len(p_values)
    largest_so_far = 0.0
    smallest_first = sorted(range(len(p_values)), key=p_values.__getitem__)
    for rank, i in enumerate(smallest_first):
        tests_left = len(p_values) - rank
        largest_so_far = min(max(largest_so_far, tests_left * p_values[i]), 1)
        adjusted[i] = largest_so_far
    return adjusted
