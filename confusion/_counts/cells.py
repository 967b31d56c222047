"""Sparse sums by key: the one thing that every value here is made of, and the one way they add."""

import math
import numbers
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from confusion._base.errors import InputError
from confusion._base.text import quoted

K = TypeVar("K", bound=Hashable)
J = TypeVar("J", bound=Hashable)
Number: TypeAlias = int | float  # for stored fields, where a whole count must come back whole


class Tally(NamedTuple):
    """One cell. Without weights the three are the same whole number."""

    weight: float
    rows: float
    squares: float

    @property
    def unit(self) -> float:
        """What one effective row weighs."""
        return self.squares / self.weight

    @property
    def size(self) -> float:
        """Kish's effective number of rows."""
        return self.weight / self.unit if self.weight else 0


def add_up(values: Collection[float]) -> float:
    """A sum that keeps whole counts whole, and whose rounding does not depend on order."""
    total = sum(values)
    return math.fsum(values) if isinstance(total, float) else total


def as_count(value: object, where: str) -> float:
    """A finite count that is not negative: a Python integer if whole, so it cannot overflow."""
    if isinstance(value, numbers.Integral) and int(value) >= 0:
        return int(value)
    if isinstance(value, numbers.Real) and 0 <= float(value) < math.inf:
        return int(float(value)) if float(value).is_integer() else float(value)
    raise InputError(f"A count is a finite number, zero or more, but {where} is {quoted(value)}.")


@dataclass(frozen=True)
class Cells(Generic[K]):
    """Non-zero counts by key. Weighted cells also keep their rows and their squared weights."""

    weights: Mapping[K, float]
    rows: Mapping[K, float] | None = None
    squares: Mapping[K, float] | None = None

    @staticmethod
    def of(tallies: Iterable[tuple[J, Tally]], *, weighted: bool) -> "Cells[J]":
        """Add up the tallies that share a key."""
        kept = [(key, tally) for key, tally in tallies if tally.weight]
        layers = range(3 if weighted and kept else 1)
        return Cells(*(_summed((key, tally[i]) for key, tally in kept) for i in layers))

    @staticmethod
    def merge(parts: "Collection[Cells[J]]") -> "Cells[J]":
        tallies = (item for part in parts for item in part.tallies())
        return Cells.of(tallies, weighted=any(part.weighted for part in parts))

    def __hash__(self) -> int:
        return hash(frozenset(self.weights.items()))

    @property
    def weighted(self) -> bool:
        return self.rows is not None

    @property
    def row_count(self) -> float:
        return add_up((self.rows or self.weights).values())

    def tallies(self) -> list[tuple[K, Tally]]:
        rows, squares = self.rows or self.weights, self.squares or self.weights
        return [(key, Tally(w, rows[key], squares[key])) for key, w in self.weights.items()]

    def total(self, where: Callable[[K], bool] | None = None) -> Tally:
        """All cells, or some, as one."""
        keys = list(filter(where, self.weights)) if where else self.weights
        layers = (self.weights, self.rows or self.weights, self.squares or self.weights)
        return Tally(*(add_up([layer[key] for key in keys]) for layer in layers))

    def units(self, kind: Callable[[K], J]) -> "defaultdict[J, float]":
        """What one row of each kind weighs; for a kind with no rows, what one of any does."""
        overall = self.total().unit
        by_kind = self.regroup(kind).tallies() if self.weighted else ()
        return defaultdict(lambda: overall, ((each, tally.unit) for each, tally in by_kind))

    def regroup(self, new_key: Callable[[K], J]) -> "Cells[J]":
        """Rename the keys, adding the cells that then meet."""
        keys = {key: new_key(key) for key in self.weights}
        layers = filter(None, (self.weights, self.rows, self.squares))
        summed = [_summed((keys[key], n) for key, n in layer.items()) for layer in layers]
        return Cells(*summed) if summed else Cells({})


def _summed(items: Iterable[tuple[K, float]]) -> dict[K, float]:
    parts: defaultdict[K, list[float]] = defaultdict(list)
    for key, value in items:
        parts[key].append(value)
    return {key: each[0] if len(each) == 1 else add_up(each) for key, each in parts.items()}
