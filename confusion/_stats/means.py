"""Intervals for the mean of something that each row has.

They are score intervals, as Wilson's is. Their use for any mean, and the constants, are ours.
benchmarks/probabilities.py and benchmarks/multilabel.py simulate them.
"""

import math

from confusion._base.numeric import np
from confusion._counts.mean import Mean
from confusion._stats.clusters import design_effect_of_one
from confusion._stats.estimate import z_for
from confusion._stats.leave_one_out import remainder

_LARGE_LOSS = 4  # stands in for the top of a scale that has none
_MADE_UP_ROWS = 0.25  # on a scale with a top
_MADE_UP_LOSSES = 0.6  # rows, on a scale with none


def mean_ends(
    mean: Mean, limits: tuple[float, float], step: float | None, level: float
) -> tuple[float, float]:
    """Wilson's interval at the size that the variance implies; with no top, its Poisson form.

    A few rows with large values carry most of the variance, and a sample may lack them, so a part
    of one is made up: one `step` large, or else the whole range. Where every value is at one of
    the limits, this is Wilson's own interval.
    """
    size = mean.weight**2 / mean.squares
    effect = cluster_effect(mean, level)
    bottom, top = limits
    if bottom == -math.inf:
        reach = z_for(level) * math.sqrt(effect * mean.variance)
        return mean.value - reach, mean.value + reach

    value, span = mean.value - bottom, top - bottom
    if span < math.inf:
        made_up_rows = _MADE_UP_ROWS
        made_up_value = step or span
    else:
        made_up_rows = _MADE_UP_LOSSES
        made_up_value = step or max(_LARGE_LOSS, mean.large)
    sum_of_squares = size**2 * mean.variance + made_up_rows * made_up_value**2
    binomial_squares = size * value * max(1 - value / span, 0) + made_up_rows * made_up_value
    row_dispersion = sum_of_squares / binomial_squares
    low, high = score_ends(value, row_dispersion / size * effect, span, level)
    return low + bottom, high + bottom


def score_ends(value: float, dispersion: float, top: float, level: float) -> tuple[float, float]:
    """The least and the greatest true mean m that `value` lies within z standard errors of.

    The variance at m is taken to be dispersion · m · (1 - m / top).
    """
    shift = z_for(level) ** 2 * dispersion
    centre = value + shift / 2
    reach = math.sqrt(max(shift * value * (1 - value / top), 0) + shift * shift / 4)
    return (centre - reach) / (1 + shift / top), (centre + reach) / (1 + shift / top)


def cluster_effect(mean: Mean, level: float) -> float:
    """The design effect on the mean, which is 1 without clusters."""
    if not mean.blocks:
        return 1
    (weights, totals), bits = mean.blocks
    without_block = (mean.total - totals) / remainder(np.array(mean.weight), weights)
    return design_effect_of_one(
        falls=mean.value - without_block,
        weights=weights,
        bits=bits,
        variance=mean.variance,
        squares=mean.squares,
        level=level,
    )
