"""The mean of something that each row has, with all that its interval needs."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, np
from confusion._base.sums import add_up
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells

# Sums of values are kept in these steps. Without weights they are whole, and add in any order.
STEPS_IN_ONE = 2**40


class Mean(NamedTuple):
    """Sums over the rows, where w is a row's weight and x its value."""

    weight: float  # w
    squares: float  # w²
    total: float  # w x
    first_moment: float  # w² x
    second_moment: float  # w² x²
    blocks: tuple[Floats, int] | None  # w and w x, with a column for each block; and the bits
    large: float = 0  # how large the value of a row that the sample lacks could well be

    @staticmethod
    def of(cells: Cells[Any], worth: Callable[[Any], float | None]) -> "Mean":
        """`worth` gives the value of a cell's rows, or None to leave them out."""
        values = {key: value for key in cells.weights if (value := worth(key)) is not None}
        weights, _, squares = cells.layers

        def weighted_sum(layer: Mapping[Any, float], power: int) -> float:
            return add_up([layer[key] * value**power for key, value in values.items()])

        blocks = None
        if cells.blocks:
            table = cells.blocks.sums(lambda key: (key in values, values.get(key, 0)))
            blocks = table, cells.blocks.bits
        return Mean(
            weight=weighted_sum(weights, 0),
            squares=weighted_sum(squares, 0),
            total=weighted_sum(weights, 1),
            first_moment=weighted_sum(squares, 1),
            second_moment=weighted_sum(squares, 2),
            blocks=blocks,
        )

    @staticmethod
    def of_sums(rows: Cells[Any], sums: Cells[tuple[str, int]], name: str) -> "Mean":
        """From `sums` that hold w x, w² x and w² x² under (name, 0), (name, 1) and (name, 2)."""
        weight, _, squares = rows.total()
        total, first_moment, second_moment = (
            sums.weights.get((name, i), 0) / STEPS_IN_ONE for i in range(3)
        )
        blocks = None
        if rows.blocks:
            blocks = _by_block(rows.blocks, sums.blocks, name), rows.blocks.bits
        return Mean(weight, squares, total, first_moment, second_moment, blocks)

    @property
    def value(self) -> float:
        return self.total / (self.weight or math.nan)

    @property
    def variance(self) -> float:
        """The variance of the mean, if rows are independent: Σ w² (x − mean)² / (Σ w)²."""
        mean = self.value
        spread = self.second_moment - 2 * mean * self.first_moment + mean**2 * self.squares
        return max(spread, 0) / self.weight**2


def _by_block(rows: Blocks[Any], sums: Blocks[tuple[str, int]] | None, name: str) -> Floats:
    """The sums of w and of w x, with a column for each of the blocks of `rows`."""
    table = np.zeros((2, len(rows.places)))
    table[0] = rows.sums(lambda _: (1,))
    if sums:
        for (key, block), steps in sorted(sums.weights.items()):
            place = rows.places[block % 2**rows.bits]
            if key == (name, 0):
                table[1, place] += steps / STEPS_IN_ONE
    return table
