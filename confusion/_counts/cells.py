"""Sparse sums by key: the one thing that every value here is made of, and the one way they add."""

import math
import numbers
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from confusion._base.errors import InputError
from confusion._base.sums import add_up, summed
from confusion._base.text import quoted
from confusion._counts.blocks import Blocks
from confusion._counts.strata import Strata

K = TypeVar("K", bound=Hashable)
J = TypeVar("J", bound=Hashable)


class Tally(NamedTuple):
    """One cell's sum of weights, number of rows, and sum of squared weights.

    Without weights the three are the same whole number.
    """

    weight: float
    rows: float
    squares: float

    @property
    def unit(self) -> float:
        """What one effective row weighs."""
        return self.squares / self.weight

    @property
    def size(self) -> float:
        """The effective number of rows (Kish 1965)."""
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

    Weighted cells also keep their rows and their squared weights, clustered ones their blocks,
    and sampled ones their strata.
    """

    weights: Mapping[K, float]
    rows: Mapping[K, float] | None = None
    squares: Mapping[K, float] | None = None
    blocks: Blocks[K] | None = field(default=None, kw_only=True)

    strata: Strata[K] | None = field(default=None, kw_only=True)

    @staticmethod
    def of(tallies: Iterable[tuple[J, Tally]], *, weighted: bool) -> "Cells[J]":
        """Add up the tallies that share a key."""
        nonzero = [(key, tally) for key, tally in tallies if tally.weight]
        weights = summed((key, tally.weight) for key, tally in nonzero)
        if not (weighted and nonzero):
            return Cells(weights)
        rows = summed((key, tally.rows) for key, tally in nonzero)
        squares = summed((key, tally.squares) for key, tally in nonzero)
        return Cells(weights, rows, squares)

    @staticmethod
    def merge(parts: "Collection[Cells[J]]") -> "Cells[J]":
        parts = [part for part in parts if part.weights or part.strata]
        strata = [part.strata for part in parts if part.strata]
        if 0 < len(strata) < len(parts):
            raise InputError("Counts of a labelled sample add only to those of other samples.")
        blocks = [part.blocks for part in parts if part.blocks]
        if 0 < len(blocks) < len(parts):
            raise InputError("Counts that were made with clusters add only to others that were.")
        weights = _added(part.weights for part in parts)
        rows = squares = None
        if any(part.weighted for part in parts):
            rows = _added(part.rows or part.weights for part in parts)
            squares = _added(part.squares or part.weights for part in parts)
        return Cells(
            weights,
            rows,
            squares,
            blocks=Blocks.merge(blocks) if blocks else None,
            strata=Strata.merge(strata) if strata else None,
        )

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
        """The weights, rows and squared weights. Without weights, all three are the counts."""
        return self.weights, self.rows or self.weights, self.squares or self.weights

    def total(self, where: Callable[[K], bool] | None = None) -> Tally:
        """The sum of all cells, or of those whose key satisfies `where`."""
        keys = list(filter(where, self.weights)) if where else self.weights
        return Tally(*(add_up([layer[key] for key in keys]) for layer in self.layers))

    def split(self, part_of: Callable[[K], J]) -> "dict[J, Cells[K]]":
        """The cells grouped by what `part_of` gives for their key, such as the actual class."""
        keys_by_part: defaultdict[J, list[K]] = defaultdict(list)
        for key in self.weights:
            keys_by_part[part_of(key)].append(key)
        blocks_by_part: defaultdict[J, dict[tuple[K, int], float]] = defaultdict(dict)
        if self.blocks:
            for key_and_block, weight in self.blocks.weights.items():
                blocks_by_part[part_of(key_and_block[0])][key_and_block] = weight
        strata_by_part = self.strata.split(part_of) if self.strata else {}
        layers = self.layers if self.weighted else (self.weights,)
        parts = {}
        for part, keys in keys_by_part.items():
            part_layers = [{key: layer[key] for key in keys} for layer in layers]
            blocks = Blocks(blocks_by_part[part], self.blocks.bits) if self.blocks else None
            parts[part] = Cells(*part_layers, blocks=blocks, strata=strata_by_part.get(part))
        return parts

    def regroup(self, new_key: Callable[[K], J]) -> "Cells[J]":
        """Rename the keys, adding the cells that then meet."""
        layers = filter(None, (self.weights, self.rows, self.squares))
        sums = [summed((new_key(key), value) for key, value in layer.items()) for layer in layers]
        strata = self.strata.regroup(new_key) if self.strata else None
        if not sums:
            return Cells({}, strata=strata)
        blocks = self.blocks.regroup(new_key) if self.blocks else None
        return Cells(*sums, blocks=blocks, strata=strata)


def _added(layers: Iterable[Mapping[K, float]]) -> dict[K, float]:
    return summed(chain.from_iterable(layer.items() for layer in layers))
