"""What a jackknife leaves out, and what it learns by that."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from confusion._base.numeric import Floats, Ints, Mask, np


@dataclass(frozen=True)
class Units:
    """What a jackknife leaves out, one at a time: a row of each cell, or a block of clusters."""

    # By unit.
    subject: Ints
    weight: Floats
    times: Floats  # how many such units there are
    real: Mask  # false for a made-up one
    # Three columns of one table: this unit has so much of the weight of that cell.
    unit: Ints
    cell: Ints
    taken: Floats


class LeaveOneOut(NamedTuple):
    """A statistic, and what leaving out each unit does to it."""

    value: Floats  # by subject
    falls: Floats  # by unit
    bias: Floats  # by subject: what to add to the value
    lone_share: Floats  # by subject: the share of the classes that rest on one unit
    freedom: Floats | float = math.inf  # of the variance, which the smallest classes carry

    def minus(self, baseline: "LeaveOneOut") -> "LeaveOneOut":
        """The same for the difference between two models' statistics, over the same units."""
        return LeaveOneOut(
            value=self.value - baseline.value,
            falls=self.falls - baseline.falls,
            bias=self.bias - baseline.bias,
            lone_share=np.maximum(self.lone_share, baseline.lone_share),
            freedom=np.minimum(self.freedom, baseline.freedom),
        )


def with_jackknife_bias(units: Units, value: Floats, falls: Floats) -> LeaveOneOut:
    """Add the estimate of bias of Quenouille (1956), at the effective number of units."""
    weights = np.bincount(units.subject, units.weight * units.times)
    squares = np.bincount(units.subject, units.weight**2 * units.times)
    size = weights**2 / squares
    bias = np.bincount(units.subject, units.times * falls) * (1 - 1 / size)
    return LeaveOneOut(value, falls, bias, lone_share=np.zeros(len(value)))


def remainder(whole: Floats, part: Floats) -> Floats:
    """`whole - part`, but exactly 0 where no more than rounding error is left."""
    rest = whole - part
    return np.where(rest > 1e-13 * whole, rest, 0)
