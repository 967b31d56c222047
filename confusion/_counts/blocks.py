"""Cells split by cluster, in a form that adds and that does not grow with the clusters.

A cluster's block is the last `bits` of a hash of its id. The most bits are kept that leave at most
`MOST_BLOCKS` blocks with rows, so few clusters each have their own. Dropping bits in steps equals
dropping them at once, so parts add to the same value in any order.

The method is ours. `clusters` in benchmarks/designs.py simulates the intervals that rest on it.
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
_TP, _FP, _FN, _TN = range(4)  # the rows of `Blocks.outcomes`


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
        weights = summed(((key, block % 2**bits), weight) for (key, block), weight in items)
        return Blocks(weights, bits)

    def regroup(self, new_key: Callable[[K], J]) -> "Blocks[J]":
        items = self.weights.items()
        weights = summed(((new_key(key), block), weight) for (key, block), weight in items)
        return Blocks(weights, self.bits)

    @cached_property
    def places(self) -> dict[int, int]:
        """The blocks that have rows, numbered in order."""
        return {block: i for i, block in enumerate(sorted({block for _, block in self.weights}))}

    def sums(self, worth: Callable[[K], Sequence[float]]) -> Floats:
        """Weighted sums, with a row for each value that `worth` gives and a column for each block.

        `worth` takes a cell's key, and gives what one row of that cell adds to each sum.
        """
        keys, blocks = zip(*self.weights, strict=True)
        places = np.array(list(map(self.places.__getitem__, blocks)))
        weights = np.fromiter(self.weights.values(), float)
        terms_by_sum = np.array(list(map(worth, keys)), float).T * weights
        # Unsorted, the rounding of the sums would depend on the order of counting.
        order = np.lexsort([*terms_by_sum, places])
        return np.array([np.bincount(places[order], terms[order]) for terms in terms_by_sum])

    def table(self, keys: Sequence[K]) -> Floats:
        """The weights, with a row for each of `keys` and a column for each block.

        `keys` must hold the key of every cell.
        """
        table = np.zeros((len(keys), len(self.places)))
        row_of = {key: row for row, key in enumerate(keys)}
        for (key, block), weight in self.weights.items():
            table[row_of[key], self.places[block]] = weight
        return table

    def outcomes(self, label: Label) -> Floats:
        """Of a matrix's blocks: one class's tp, fp, fn and tn, with a column for each block."""
        table = np.zeros((4, len(self.places)))
        for outcome, place, weight in self._by_class.get(label, ()):
            table[outcome, place] += weight
        rest = self._totals - table.sum(axis=0)
        table[_TN] = np.where(rest > 1e-13 * self._totals, rest, 0)  # less is rounding error
        return table

    @cached_property
    def _totals(self) -> Floats:
        totals: Floats = self.sums(lambda _: (1,))[0]
        return totals

    @cached_property
    def _by_class(self: "Blocks[Any]") -> Mapping[Label, list[tuple[int, int, float]]]:
        """For each class, the (outcome, block's place, weight) of the cells that involve it."""
        by_class = defaultdict(list)
        for ((actual, predicted), block), weight in self.weights.items():
            place = self.places[block]
            if actual == predicted:
                by_class[actual].append((_TP, place, weight))
            else:
                by_class[actual].append((_FN, place, weight))
                by_class[predicted].append((_FP, place, weight))
        return {label: sorted(entries) for label, entries in by_class.items()}
