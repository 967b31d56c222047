"""A value with its interval."""

import math
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

from confusion._base.errors import InputError
from confusion._base.text import UNDEFINED, decimal


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, its interval and the interval's method; or `nan`, and the `reason` for that."""

    value: float = math.nan
    low: float = -math.inf
    high: float = math.inf
    method: str | None = None
    reason: str | None = None

    def __post_init__(self) -> None:
        if not self.defined:
            for name in ("value", "low", "high"):
                object.__setattr__(self, name, math.nan)

    @property
    def defined(self) -> bool:
        """Whether there is a value."""
        return not math.isnan(self.value)

    @property
    def _identity(self) -> tuple[object, ...]:
        numbers = (self.value, self.low, self.high) if self.defined else ()
        return (*numbers, self.method, self.reason)

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Estimate) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        if not self.defined:
            return f"{UNDEFINED}: {self.reason}"
        return f"{decimal(self.value)} ({decimal(self.low)} to {decimal(self.high)})"


def bounded(
    value: float, ends: tuple[float, float], limits: tuple[float, float], method: str
) -> Estimate:
    """An estimate whose interval stays within the limits and holds the value."""
    low = limits[0] if math.isnan(ends[0]) else max(ends[0], limits[0])
    high = limits[1] if math.isnan(ends[1]) else min(ends[1], limits[1])
    return Estimate(float(value), float(min(low, value)), float(max(high, value)), method)


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"A level lies between 0 and 1, such as 0.95, so it cannot be {level}.")


@cache
def z_for(level: float) -> float:
    """How many standard errors a two-sided interval reaches."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def corrected(level: float, comparisons: float) -> float:
    """Bonferroni's level for each of several intervals that must all hold together."""
    return min(1 - (1 - level) / max(comparisons, 1), 1 - 1e-15)
