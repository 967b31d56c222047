"""The records of where, and since when, the model fails."""

import datetime
import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from confusion._base.ids import stable_hash
from confusion._base.labels import Label
from confusion._base.numeric import Floats
from confusion._base.sums import Number
from confusion._counts.counts import Counts
from confusion._counts.groups import Key
from confusion._result.class_mix import ClassMix
from confusion._stats.estimate import Estimate
from confusion._stats.support import Support

MOST_IDS = 5


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A column has one of some `values`, where None is missing; or is `low` to under `high`."""

    column: str
    low: Number | None = None
    high: Number | None = None
    values: tuple[str | None, ...] = ()


@dataclass(frozen=True, kw_only=True)
class WeakSlice:
    """Rows that meet all of `where`, of which `rows` are in the metric's denominator."""

    where: tuple[Condition, ...]
    metric: str
    rows: Number
    estimate: Estimate
    rest: Estimate
    support: Support
    rest_support: Support
    ids: tuple[str, ...] = ()
    overlap: float = 0.0  # the largest share of its rows that a slice listed before it has too


@dataclass(frozen=True, kw_only=True)
class Shift:
    """A metric's level before, and from, the period that starts on `since`.

    Each level reaches only as far as the place's next shift. So `before` is from `start` on, and
    `after` is up to the period of `until`; they are None at the ends of the series. `rough` says
    that there were too few periods to measure how they vary.
    """

    metric: str
    by: tuple[str, ...]
    key: Key
    since: datetime.date
    before: Estimate
    after: Estimate
    before_support: Support
    after_support: Support
    start: datetime.date | None = None
    until: datetime.date | None = None
    mix: ClassMix | None = None
    rough: bool = False


@dataclass(frozen=True)
class Example:
    """The ids of a few rows in one cell of the matrix.

    Where the model gives its `confidence`, they are the rows in which that is highest.
    """

    actual: Label | None  # None is the background
    predicted: Label | None
    ids: tuple[str, ...]
    confidence: tuple[float, ...] = ()


def some_ids(ids: Iterable[str]) -> tuple[str, ...]:
    """The few ids with the smallest hashes, which are the same however the rows were split."""
    return tuple(heapq.nsmallest(MOST_IDS, set(ids), key=stable_hash))


@dataclass(frozen=True)
class Candidate:
    """A slice that stood out in the search. Its errors are the tp, and its other rows the fn."""

    where: tuple[Condition, ...]
    inside: Counts
    outside: Counts
    ids: tuple[str, ...]


@dataclass(frozen=True)
class Search:
    """For one metric: how many slices were tried, and the most striking, best first."""

    metric: str
    tried: int
    candidates: Sequence[Candidate]
    # What candidates i and j have in common: the weight of the errors at [0, i, j], and that of
    # all rows at [1, i, j].
    shared: Floats
