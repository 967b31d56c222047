"""How much a metric moves from day to day, beyond what sampling explains.

A real rate is never constant: the cases differ each day, and weekends differ from weekdays. A test
that knows only sampling error therefore raises more false alarms the more rows it has. The remedy
is that of a random-effects model, and of Laney's p' chart (2002): measure the excess variance of
the daily values, and add it to the sampling variance.

The three constants are ours. benchmarks/nights.py simulates the false alarms that they give.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from confusion._base.numeric import Floats, np, special
from confusion._stats.estimate import Estimate, z_for

# With fewer degrees of freedom, Student's quantile is so large that no drop would be caught.
_FEWEST_DEGREES = 5
# The most variation that is believed of a few days, on the logit scale: 3.2 points at 80%.
_MOST_ON_FEW_DAYS = 0.2
# In two weeks of days that correlate at 0.5 with the next, the deviation reads low by this factor.
_FOR_ALIKE_NEIGHBOURS = 1.08


@dataclass(frozen=True)
class Readings:
    """One metric on several days, oldest first.

    `rows` are those in the metric's denominator, and `variances` are from sampling alone.
    `limits` is the metric's range.
    """

    values: Floats
    rows: Floats
    variances: Floats
    limits: tuple[float, float]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, days: slice | Sequence[int]) -> "Readings":
        chosen = days if isinstance(days, slice) else np.array(days, int)
        return Readings(self.values[chosen], self.rows[chosen], self.variances[chosen], self.limits)

    def usable(self) -> list[int]:
        """The positions of the days that have rows and a value."""
        positions: list[int] = np.flatnonzero(np.isfinite(self.values) & (self.rows > 0)).tolist()
        return positions

    def as_one_day(self, rows: float) -> "Readings":
        """A day of so many rows, at the level of these days."""
        return Readings(
            values=np.array([self.mean]),
            rows=np.array([rows], float),
            variances=np.array([self.row_variance / rows]),
            limits=self.limits,
        )

    @property
    def mean(self) -> float:
        return float(self.values @ self.rows / self.rows.sum())

    @property
    def row_variance(self) -> float:
        """The sampling variance of a day, times its rows. Large days say most about it."""
        return float((self.variances * self.rows) @ self.rows / self.rows.sum())

    @property
    def variance_of_mean(self) -> float:
        """From sampling alone."""
        return self.row_variance / float(self.rows.sum())

    @property
    def effective_days(self) -> float:
        """How many days of equal size would average out as much variation (Kish 1965)."""
        return float(self.rows.sum() ** 2 / (self.rows @ self.rows))


@dataclass(frozen=True)
class Variation:
    """The standard deviation of the true daily value, and its degrees of `freedom`.

    `ceiling` is the largest deviation that is allowed for while there are too few days.
    """

    deviation: float = 0
    freedom: int = 0
    ceiling: float = 0

    @property
    def is_measured(self) -> bool:
        """Whether there were days enough to rely on."""
        return self.freedom >= _FEWEST_DEGREES

    def reach(self, level: float, days: float, other_days: float) -> float:
        """How far apart this variation can put the means of two sets of days, at `level`."""
        if not self.deviation:
            return 0
        reach = -float(special.stdtrit(self.freedom, (1 - level) / 2)) * self.deviation
        reach *= _FOR_ALIKE_NEIGHBOURS
        if not self.is_measured:
            reach = min(reach, z_for(level) * self.ceiling)
        return reach * math.sqrt(1 / days + 1 / other_days)


def variation_within(stretches: Sequence[Readings]) -> Variation:
    """The variation of days about the mean of their own stretch (DerSimonian and Laird 1986)."""
    stretches = [stretch for stretch in stretches if len(stretch) > 1]
    if not stretches:
        return Variation()
    freedom = sum(len(stretch) - 1 for stretch in stretches)
    excess = weight = 0.0
    for stretch in stretches:
        squares = float(stretch.rows @ (stretch.values - stretch.mean) ** 2)
        excess += squares - (len(stretch) - 1) * stretch.row_variance
        weight += stretch.rows.sum() * (1 - 1 / stretch.effective_days)
    ceiling = max(_MOST_ON_FEW_DAYS * _logit_slope(stretch) for stretch in stretches)
    return Variation(math.sqrt(max(excess, 0) / weight), freedom, ceiling)


def _logit_slope(readings: Readings) -> float:
    """How far the metric moves for one unit of its logit: p (1 - p) for a proportion."""
    low, high = readings.limits
    if math.isinf(low):
        return abs(readings.mean)
    return (readings.mean - low) * (1 - (readings.mean - low) / (high - low))


def widened(estimate: Estimate, reach: float) -> Estimate:
    """The estimate with room for one more, independent error, whose own margin is `reach`."""
    if not reach or estimate.reason:
        return estimate
    return replace(
        estimate,
        low=estimate.value - math.hypot(estimate.value - estimate.low, reach),
        high=estimate.value + math.hypot(estimate.high - estimate.value, reach),
    )


def noise_between(first: Readings, second: Readings, variation: Variation, level: float) -> float:
    """How far apart sampling and variation can put the means of two stretches of days."""
    sampling = z_for(level) * math.sqrt(first.variance_of_mean + second.variance_of_mean)
    return math.hypot(sampling, variation.reach(level, first.effective_days, second.effective_days))
