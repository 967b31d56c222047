"""Adding up rows that are in arrays, with whatever they weigh and whichever block they are in."""

import math
from collections.abc import Callable, Sequence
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
        keys, add = _distinct(columns)
        if not keys:
            return Cells({})
        layers = [add(self.times).astype(np.int64)]
        if self.weights is not None:
            weights, squares = map(add, self.layers)
            layers = [weights, layers[0], squares]
        cells = Cells(*(dict(zip(keys, each.tolist(), strict=True)) for each in layers))
        if self.blocks is None:
            return cells
        return self._split(cells, replace(self, blocks=None).cells(*columns, self.blocks))

    def sums(self, values: Floats, *columns: Ints, power: int = 1) -> Cells[Any]:
        """Of the values, in steps, each times its row's weight to this power."""
        keys, add = _distinct(columns)
        steps = np.rint(values * STEPS_IN_ONE) * (1 if self.times is None else self.times)
        if self.weights is None:  # in two halves, each of which floats add exactly
            halves = (add(x).tolist() for x in np.divmod(steps, 2**_LOW_DIGITS))
            sums = [(int(a) << _LOW_DIGITS) + int(b) for a, b in zip(*halves, strict=True)]
        else:
            sums = add(steps * self.weights**power).tolist()
        cells = Cells({key: n for key, n in zip(keys, sums, strict=True) if n})
        if self.blocks is None or not cells.weights:
            return cells
        plain = replace(self, blocks=None)
        return self._split(cells, plain.sums(values, *columns, self.blocks, power=power))

    def _split(self, cells: Cells[Any], by_block: Cells[Any]) -> Cells[Any]:
        weights = {(key[:-1], key[-1]): n for key, n in by_block.weights.items()}
        return replace(cells, blocks=Blocks(weights, self.bits))


def _distinct(columns: Sequence[Ints]) -> tuple[list[tuple[int, ...]], Callable[[Any], Any]]:
    """The distinct keys, and a function that adds values by key, or counts the rows for None."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(shape) <= 4 * len(columns[0]):  # then counting beats sorting
        codes = columns[0].astype(np.int64)
        for column, size in zip(columns[1:], shape[1:], strict=True):
            codes *= size
            codes += column
        rows = np.bincount(codes)
        found = kept = np.flatnonzero(rows)
    else:
        wide = np.ravel_multi_index(tuple(columns), shape)
        found, codes, rows = np.unique(wide, return_inverse=True, return_counts=True)
        kept = np.arange(len(found))
    keys = list(zip(*(x.tolist() for x in np.unravel_index(found, shape)), strict=True))
    return keys, lambda values: (rows if values is None else np.bincount(codes, values))[kept]
