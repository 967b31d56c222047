"""Sparse sums by key: the one thing that every value here is made of, and the one way they add."""

import math
import numbers
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from confusion._base.errors import InputError
from confusion._base.sums import add_up, summed
from confusion._base.text import quoted
from confusion._counts.blocks import Blocks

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


def as_count(value: object, where: str) -> float:
    """A finite count that is not negative: a Python integer if whole, so it cannot overflow."""
    if isinstance(value, numbers.Integral) and int(value) >= 0:
        return int(value)
    if isinstance(value, numbers.Real) and 0 <= float(value) < math.inf:
        return int(float(value)) if float(value).is_integer() else float(value)
    raise InputError(f"A count is a finite number, zero or more, but {where} is {quoted(value)}.")


@dataclass(frozen=True)
class Cells(Generic[K]):
    """Non-zero counts by key. They carry the sampling design, so that no interval can forget it.

    Weighted cells also keep their rows and their squared weights, and clustered ones their blocks.
    """

    weights: Mapping[K, float]
    rows: Mapping[K, float] | None = None
    squares: Mapping[K, float] | None = None
    blocks: Blocks[K] | None = field(default=None, kw_only=True)

    @staticmethod
    def of(tallies: Iterable[tuple[J, Tally]], *, weighted: bool) -> "Cells[J]":
        """Add up the tallies that share a key."""
        kept = [(key, tally) for key, tally in tallies if tally.weight]
        layers = range(3 if weighted and kept else 1)
        return Cells(*(summed((key, tally[i]) for key, tally in kept) for i in layers))

    @staticmethod
    def merge(parts: "Collection[Cells[J]]") -> "Cells[J]":
        parts = [part for part in parts if part.weights]
        blocks = [part.blocks for part in parts if part.blocks]
        if 0 < len(blocks) < len(parts):
            raise InputError("Counts that were made with clusters add only to others that were.")
        layers = zip(*(part.layers for part in parts), strict=True)
        kept = islice(layers, 3 if any(part.weighted for part in parts) else 1)
        sums = [summed(chain.from_iterable(each.items() for each in layer)) for layer in kept] or [
            {}
        ]
        return Cells(*sums, blocks=Blocks.merge(blocks) if blocks else None)

    def __hash__(self) -> int:
        return hash(frozenset(self.weights.items()))

    @property
    def weighted(self) -> bool:
        return self.rows is not None

    @property
    def row_count(self) -> float:
        return add_up((self.rows or self.weights).values())

    @property
    def layers(self) -> tuple[Mapping[K, float], Mapping[K, float], Mapping[K, float]]:
        return self.weights, self.rows or self.weights, self.squares or self.weights

    def total(self, where: Callable[[K], bool] | None = None) -> Tally:
        """All cells, or some, as one."""
        keys = list(filter(where, self.weights)) if where else self.weights
        return Tally(*(add_up([layer[key] for key in keys]) for layer in self.layers))

    def split(self, part_of: Callable[[K], J]) -> "dict[J, Cells[K]]":
        """The cells in parts, such as those of each actual class."""
        keys: defaultdict[J, list[K]] = defaultdict(list)
        blocks: defaultdict[J, dict[tuple[K, int], float]] = defaultdict(dict)
        for key in self.weights:
            keys[part_of(key)].append(key)
        for place, n in self.blocks.weights.items() if self.blocks else ():
            blocks[part_of(place[0])][place] = n
        layers = self.layers[: 3 if self.weighted else 1]
        return {
            part: Cells(
                *({key: layer[key] for key in own} for layer in layers),
                blocks=self.blocks and Blocks(blocks[part], self.blocks.bits),
            )
            for part, own in keys.items()
        }

    def regroup(self, new_key: Callable[[K], J]) -> "Cells[J]":
        """Rename the keys, adding the cells that then meet."""
        layers = filter(None, (self.weights, self.rows, self.squares))
        sums = [summed((new_key(key), n) for key, n in layer.items()) for layer in layers]
        return (
            Cells(sums[0], *sums[1:], blocks=self.blocks.regroup(new_key) if self.blocks else None)
            if sums
            else Cells({})
        )
