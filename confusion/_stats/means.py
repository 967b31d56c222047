"""Intervals for the mean of something that each row has."""

import math

from confusion._base.numeric import np
from confusion._counts.mean import Mean
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import z_for
from confusion._stats.many_cells import less

_LARGE_LOSS = 4  # stands in for the top of a scale that has none
_MADE_UP_ROWS = 0.25
_MADE_UP_LOSSES = 0.6


def mean_ends(
    mean: Mean, limits: tuple[float, float], step: float | None, level: float
) -> tuple[float, float]:
    """Wilson's interval at the size that the variance implies, or Poisson's like it with no top.

    A few rows with large values carry most of the variance, and a sample may lack them, so a part
    of one is made up: one `step` large, or else the whole range. Where every value is at one of
    the limits, this is Wilson's own interval.
    """
    rows, effect = mean.weight**2 / mean.squares, cluster_effect(mean, level)
    if (bottom := limits[0]) == -math.inf:
        reach = z_for(level) * math.sqrt(effect * mean.variance)
        return mean.value - reach, mean.value + reach
    value, top = mean.value - bottom, limits[1] - bottom
    scale = step or (top if top < math.inf else max(_LARGE_LOSS, mean.large))
    made_up = _MADE_UP_ROWS if top < math.inf else _MADE_UP_LOSSES
    spread = rows**2 * mean.variance + made_up * scale**2
    jump = spread / (rows * value * max(1 - value / top, 0) + made_up * scale)
    low, high = score_ends(value, jump / rows * effect, top, level)
    return low + bottom, high + bottom


def score_ends(value: float, spread: float, top: float, level: float) -> tuple[float, float]:
    """The means m that the value is near enough to, at a variance of spread m (1 - m / top)."""
    c = z_for(level) ** 2 * spread
    reach = math.sqrt(max(c * value * (1 - value / top), 0) + c * c / 4)
    return (value + c / 2 - reach) / (1 + c / top), (value + c / 2 + reach) / (1 + c / top)


def cluster_effect(mean: Mean, level: float) -> float:
    if not mean.blocks:
        return 1
    (weights, totals), bits = mean.blocks
    fall = mean.value - (mean.total - totals) / less(np.array(mean.weight), weights)
    falls = BlockInfluences(np.zeros(len(fall), int), fall, weights, np.array([bits]))
    independent = Variance(*np.array([[mean.variance], [0], [mean.squares]], float))
    return float(design_effects(falls, independent, level)[0])
