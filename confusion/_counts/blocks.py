"""Cells split by cluster, in a form that adds and that does not grow with the clusters.

A cluster's block is the last `bits` of a hash of its id. The most bits are kept that leave at most
`MOST_BLOCKS` blocks with rows, so few clusters each have their own. Dropping bits in steps equals
dropping them at once, so parts add to the same value in any order.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._base.sums import summed

K = TypeVar("K", bound=Hashable)
J = TypeVar("J", bound=Hashable)
MOST_BLOCKS = 256
MOST_BITS = 16


@dataclass(frozen=True)
class Blocks(Generic[K]):
    """The weight of each cell in each block."""

    weights: Mapping[tuple[K, int], float]
    bits: int = MOST_BITS

    @staticmethod
    def merge(parts: "Collection[Blocks[J]]") -> "Blocks[J]":
        numbers = {block for part in parts for block in part.places}
        bits = min(part.bits for part in parts)
        while len({number % 2**bits for number in numbers}) > MOST_BLOCKS:
            bits -= 1
        items = (item for part in parts for item in part.weights.items())
        return Blocks(summed(((key, block % 2**bits), n) for (key, block), n in items), bits)

    def regroup(self, new_key: Callable[[K], J]) -> "Blocks[J]":
        items = self.weights.items()
        return Blocks(summed(((new_key(key), block), n) for (key, block), n in items), self.bits)

    @cached_property
    def places(self) -> dict[int, int]:
        """The blocks that have rows, numbered in order."""
        return {block: i for i, block in enumerate(sorted({block for _, block in self.weights}))}

    def sums(self, worth: Callable[[K], Sequence[float]]) -> Floats:
        """Several sums for each block, given what a row of each cell adds to them."""
        keys, blocks = zip(*self.weights, strict=True)
        places = np.array(list(map(self.places.__getitem__, blocks)))
        weights = np.fromiter(self.weights.values(), float)
        terms = np.array(list(map(worth, keys)), float).T * weights
        order = np.lexsort([*terms, places])  # or rounding would follow the order of counting
        return np.array([np.bincount(places[order], each[order]) for each in terms])

    def table(self, keys: Sequence[K]) -> Floats:
        """A row for each of these cells, which must be all, and a column for each block."""
        table, at = np.zeros((len(keys), len(self.places))), {k: i for i, k in enumerate(keys)}
        for (key, block), n in self.weights.items():
            table[at[key], self.places[block]] = n
        return table

    def outcomes(self, label: Label) -> Floats:
        """Of a matrix's blocks: one class's tp, fp, fn and tn, with a column for each block."""
        table = np.zeros((4, len(self.places)))
        for outcome, place, n in self._by_class.get(label, ()):
            table[outcome, place] += n
        rest = self._totals - table.sum(axis=0)
        table[3] = np.where(rest > 1e-13 * self._totals, rest, 0)
        return table

    @cached_property
    def _totals(self) -> Floats:
        totals: Floats = self.sums(lambda _: (1,))[0]
        return totals

    @cached_property
    def _by_class(self: "Blocks[Any]") -> Mapping[Label, list[tuple[int, int, float]]]:
        found = defaultdict(list)
        for ((actual, predicted), block), n in self.weights.items():
            found[actual].append((0 if actual == predicted else 2, self.places[block], n))
            if actual != predicted:
                found[predicted].append((1, self.places[block], n))
        return {label: sorted(each) for label, each in found.items()}
