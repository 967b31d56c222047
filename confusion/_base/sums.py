"""Sums that keep whole counts whole, and whose rounding does not depend on order."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import TypeAlias, TypeVar

from confusion._base.numeric import Floats, Ints, np

K = TypeVar("K", bound=Hashable)


Number: TypeAlias = int | float  # for stored fields, where a whole count must come back whole


def add_up(values: Collection[float]) -> float:
    """The sum: an integer if all the values are, and else the correctly rounded float."""
    total = sum(values)
    return math.fsum(values) if isinstance(total, float) else total


def summed(items: Iterable[tuple[K, float]]) -> dict[K, float]:
    """The sum of the values under each key."""
    parts: defaultdict[K, list[float]] = defaultdict(list)
    for key, value in items:
        parts[key].append(value)
    return {key: values[0] if len(values) == 1 else add_up(values) for key, values in parts.items()}


def exact_sums(values: Floats, starts: Ints) -> Floats:
    """The correctly rounded sum of the values from each of `starts` up to the next."""
    sums = values[starts]  # already right for a stretch of one value
    ends = np.append(starts[1:], len(values))
    longer = np.flatnonzero(ends - starts > 1)
    floats = values.tolist()
    stretches = zip(starts[longer].tolist(), ends[longer].tolist(), strict=True)
    sums[longer] = [math.fsum(floats[start:end]) for start, end in stretches]
    return sums
