"""Sums that keep whole counts whole, and whose rounding does not depend on order."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import TypeVar

from confusion._base.numeric import Floats, Ints, np

K = TypeVar("K", bound=Hashable)


def add_up(values: Collection[float]) -> float:
    total = sum(values)
    return math.fsum(values) if isinstance(total, float) else total


def summed(items: Iterable[tuple[K, float]]) -> dict[K, float]:
    parts: defaultdict[K, list[float]] = defaultdict(list)
    for key, value in items:
        parts[key].append(value)
    return {key: each[0] if len(each) == 1 else add_up(each) for key, each in parts.items()}


def exact_sums(values: Floats, starts: Ints) -> Floats:
    """The sum of each stretch of the values."""
    sums = values[starts]
    ends = np.append(starts[1:], len(values))
    several, plain = np.flatnonzero(ends - starts > 1), values.tolist()
    stretches = zip(starts[several].tolist(), ends[several].tolist(), strict=True)
    sums[several] = [math.fsum(plain[start:end]) for start, end in stretches]
    return sums
