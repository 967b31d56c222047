"""Adding up rows that are in arrays, with whatever they weigh and whichever block they are in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from confusion._base.numeric import Floats, Ints, np
from confusion._counts.blocks import MOST_BITS, Blocks
from confusion._counts.cells import Cells
from confusion._counts.mean import STEPS_IN_ONE

_LOW_DIGITS = 24


@dataclass(frozen=True)
class RowDesign:
    """An array with a value for each row, or None where all rows are alike."""

    weights: "Floats | None" = None
    times: "Floats | None" = None  # how many rows each stands for
    blocks: "Ints | None" = None
    bits: int = MOST_BITS

    def at(self, rows: Any) -> "RowDesign":
        arrays = (self.weights, self.times, self.blocks)
        weights, times, blocks = (None if each is None else each[rows] for each in arrays)
        return RowDesign(weights, times, blocks, self.bits)

    @property
    def layers(self) -> list[Floats]:
        """What each row adds to a weight and, if they differ, to the squares. None if it is one."""
        if self.weights is None:
            return [] if self.times is None else [self.times]
        weight = self.weights if self.times is None else self.weights * self.times
        return [weight, weight * self.weights]

    def cells(self, *columns: Ints) -> Cells[Any]:
        """Keyed by these small whole numbers."""
        keys, places = _distinct(columns)
        if not keys:
            return Cells({})
        layers = [np.bincount(places, self.times).astype(np.int64)]
        if self.weights is not None:
            weights, squares = (np.bincount(places, each) for each in self.layers)
            layers = [weights, layers[0], squares]
        cells = Cells(*(dict(zip(keys, each.tolist(), strict=True)) for each in layers))
        if self.blocks is None:
            return cells
        return self._split(cells, replace(self, blocks=None).cells(*columns, self.blocks))

    def sums(self, values: Floats, *columns: Ints, power: int = 1) -> Cells[Any]:
        """Of the values, in steps, each times its row's weight to this power."""
        keys, places = _distinct(columns)
        steps = np.rint(values * STEPS_IN_ONE) * (1 if self.times is None else self.times)
        if self.weights is None:  # in two halves, each of which floats add exactly
            halves = (np.bincount(places, x).tolist() for x in np.divmod(steps, 2**_LOW_DIGITS))
            sums = [(int(a) << _LOW_DIGITS) + int(b) for a, b in zip(*halves, strict=True)]
        else:
            sums = np.bincount(places, steps * self.weights**power).tolist()
        cells = Cells({key: n for key, n in zip(keys, sums, strict=True) if n})
        if self.blocks is None or not cells.weights:
            return cells
        plain = replace(self, blocks=None)
        return self._split(cells, plain.sums(values, *columns, self.blocks, power=power))

    def _split(self, cells: Cells[Any], by_block: Cells[Any]) -> Cells[Any]:
        weights = {(key[:-1], key[-1]): n for key, n in by_block.weights.items()}
        return replace(cells, blocks=Blocks(weights, self.bits))


def _distinct(columns: Sequence[Ints]) -> tuple[list[tuple[int, ...]], Ints]:
    """The distinct keys, and the place of each row's among them."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    codes = np.ravel_multi_index(tuple(columns), shape)
    if math.prod(shape) <= 4 * len(codes):  # then counting beats sorting
        occurs = np.bincount(codes) > 0
        found, places = np.flatnonzero(occurs), (occurs.cumsum() - 1)[codes]
    else:
        found, places = np.unique(codes, return_inverse=True)
    return list(zip(*(x.tolist() for x in np.unravel_index(found, shape)), strict=True)), places
