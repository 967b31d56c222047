"""A value with its interval."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, np
from confusion._base.text import UNDEFINED, decimal


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, its interval and the interval's method; or `nan`, and the `reason` for that.

    Where no interval would hold, the ends are infinite, and `reason` says why. A `note` says that
    the value is known to read low or high.
    """

    value: float = math.nan
    low: float = -math.inf
    high: float = math.inf
    method: str | None = None
    reason: str | None = None
    note: str | None = None

    def __post_init__(self) -> None:
        if not self.defined:
            for name in ("value", "low", "high"):
                object.__setattr__(self, name, math.nan)

    @property
    def defined(self) -> bool:
        """Whether there is a value."""
        return not math.isnan(self.value)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def _identity(self) -> tuple[object, ...]:
        numbers = (self.value, self.low, self.high) if self.defined else ()
        return (*numbers, self.method, self.reason, self.note)

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Estimate) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        """With a spec for a number, the value alone.

        >>> f"{Estimate(0.2, 0.11, 0.33):.1%}", f"{Estimate(reason='no rows'):.1%}"
        ('20.0%', 'undefined')
        """
        only_aligns = re.fullmatch(r"(.?[<^>])?\d*", spec)
        if only_aligns:
            return format(str(self), spec)
        return format(self.value, spec).replace("nan%", "nan").replace("nan", UNDEFINED)

    def __str__(self) -> str:
        if not self.defined:
            return f"{UNDEFINED}: {self.reason}"
        if self.reason:
            return f"{decimal(self.value)} (no interval: {self.reason})"
        note = f"; {self.note}" if self.note else ""
        return f"{decimal(self.value)} ({decimal(self.low)} to {decimal(self.high)}{note})"


def bounded(
    value: float, ends: tuple[float, float], limits: tuple[float, float], method: str
) -> Estimate:
    """An estimate whose interval stays within the limits and holds the value."""
    low, high = ends
    bottom, top = limits
    low = bottom if math.isnan(low) else max(low, bottom)
    high = top if math.isnan(high) else min(high, top)
    return Estimate(float(value), float(min(low, value)), float(max(high, value)), method)


class Ends(NamedTuple):
    """The intervals of some subjects, before they are held to a metric's range."""

    low: Floats
    high: Floats
    method: str
    remarks: Mapping[int, Mapping[str, Any]] = {}  # by subject: fields that differ from the rest's


def all_bounded(values: Sequence[float], ends: Ends, limits: tuple[float, float]) -> list[Estimate]:
    """`bounded` for many at once. The caller replaces those whose value is `nan`."""
    bottom, top = limits
    value_array = np.array(values, float)
    lows = np.minimum(np.fmax(ends.low, bottom), value_array).tolist()
    highs = np.maximum(np.fmin(ends.high, top), value_array).tolist()
    allocate = object.__new__  # with it, an estimate takes a fifth of the dataclass's time
    method = ends.method
    estimates = []
    for value, low, high in zip(value_array.tolist(), lows, highs, strict=True):
        estimate = allocate(Estimate)
        estimate.__dict__.update(value=value, low=low, high=high, method=method)
        estimates.append(estimate)
    for i, remark in ends.remarks.items():
        estimates[i] = replace(estimates[i], **remark)
    return estimates


def no_ends(method: str, reason: str) -> Ends:
    """For a single subject that gets no interval."""
    return Ends(np.zeros(1), np.zeros(1), method, {0: withheld(reason)})


def withheld(reason: str) -> dict[str, Any]:
    """The fields of an estimate that has no interval."""
    return {"low": -math.inf, "high": math.inf, "method": None, "reason": reason}


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"A level lies between 0 and 1, such as 0.95, so it cannot be {level}.")


@cache
def z_for(level: float) -> float:
    """How many standard errors a two-sided interval reaches."""
    return -NormalDist().inv_cdf((1 - level) / 2)
