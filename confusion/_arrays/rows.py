"""Adding up rows that are in arrays, with whatever they weigh and whichever block they are in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from confusion._base.numeric import Floats, Ints, np
from confusion._counts.blocks import MOST_BITS, Blocks
from confusion._counts.cells import Cells
from confusion._counts.mean import STEPS_IN_ONE

_LOW_BITS = 24


@dataclass(frozen=True)
class RowDesign:
    """How the rows were sampled. Each array has a value a row, or is None if all are alike."""

    weights: "Floats | None" = None
    times: "Floats | None" = None  # how many rows each stands for
    blocks: "Ints | None" = None
    bits: int = MOST_BITS
    # Where a row stands for several that differ in weight: the mean of their squared weights.
    squares: "Floats | None" = None

    def at(self, rows: Any) -> "RowDesign":
        """The design of the rows that this NumPy index selects."""
        weights = None if self.weights is None else self.weights[rows]
        times = None if self.times is None else self.times[rows]
        blocks = None if self.blocks is None else self.blocks[rows]
        squares = None if self.squares is None else self.squares[rows]
        return RowDesign(weights, times, blocks, self.bits, squares)

    @property
    def layers(self) -> list[Floats]:
        """What each row adds to a cell's weight and, with weights, to its squared weights.

        The list is empty if every row simply counts once.
        """
        if self.weights is None:
            return [] if self.times is None else [self.times]
        weight = self.weights if self.times is None else self.weights * self.times
        if self.squares is not None:
            return [weight, self.squares * self.times]
        return [weight, weight * self.weights]

    def cells(self, *columns: Ints) -> Cells[Any]:
        """Count the rows, keyed by their values in these columns of small whole numbers."""
        keys, sum_by_key = _grouped(columns)
        if not keys:
            return Cells({})
        rows = sum_by_key(self.times).astype(np.int64)
        layers = [rows]
        if self.weights is not None:
            weights, squares = map(sum_by_key, self.layers)
            layers = [weights, rows, squares]
        cells = Cells(*(dict(zip(keys, layer.tolist(), strict=True)) for layer in layers))
        if self.blocks is None:
            return cells
        by_block = replace(self, blocks=None).cells(*columns, self.blocks)
        return self._with_blocks(cells, by_block)

    def sums(self, values: Floats, *columns: Ints, power: int = 1) -> Cells[Any]:
        """The sums of value × weight ** `power`, keyed as in `cells`, in 1 / `STEPS_IN_ONE`."""
        keys, sum_by_key = _grouped(columns)
        steps = np.rint(values * STEPS_IN_ONE) * (1 if self.times is None else self.times)
        if self.weights is None:
            # Floats add the high and the low bits exactly, as they would not the whole numbers.
            high_bits, low_bits = np.divmod(steps, 2**_LOW_BITS)
            halves = zip(sum_by_key(high_bits).tolist(), sum_by_key(low_bits).tolist(), strict=True)
            sums = [(int(high) << _LOW_BITS) + int(low) for high, low in halves]
        elif power == 2 and self.squares is not None:
            sums = sum_by_key(steps * self.squares).tolist()
        else:
            sums = sum_by_key(steps * self.weights**power).tolist()
        cells = Cells({key: total for key, total in zip(keys, sums, strict=True) if total})
        if self.blocks is None or not cells.weights:
            return cells
        by_block = replace(self, blocks=None).sums(values, *columns, self.blocks, power=power)
        return self._with_blocks(cells, by_block)

    def _with_blocks(self, cells: Cells[Any], by_block: Cells[Any]) -> Cells[Any]:
        """`cells` with its blocks, taken from cells whose keys end in the block."""
        weights = {(key[:-1], key[-1]): weight for key, weight in by_block.weights.items()}
        return replace(cells, blocks=Blocks(weights, self.bits))


def _grouped(columns: Sequence[Ints]) -> tuple[list[tuple[int, ...]], Callable[[Any], Any]]:
    """The distinct keys, and a function that adds values by key, or counts the rows for None."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    if math.prod(shape) <= 4 * len(columns[0]):  # then a bin for every possible key beats sorting
        bins = columns[0].astype(np.int64)
        for column, size in zip(columns[1:], shape[1:], strict=True):
            bins *= size
            bins += column
        row_counts = np.bincount(bins)
        flat_keys = filled_bins = np.flatnonzero(row_counts)
    else:
        flat = np.ravel_multi_index(tuple(columns), shape)
        flat_keys, bins, row_counts = np.unique(flat, return_inverse=True, return_counts=True)
        filled_bins = np.arange(len(flat_keys))

    def sum_by_key(values: "Floats | None") -> Floats:
        sums = row_counts if values is None else np.bincount(bins, values)
        return sums[filled_bins]

    key_columns = [column.tolist() for column in np.unravel_index(flat_keys, shape)]
    return list(zip(*key_columns, strict=True)), sum_by_key
