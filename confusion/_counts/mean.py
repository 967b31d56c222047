"""The mean of something that each row has, with all that its interval needs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, np
from confusion._base.sums import add_up
from confusion._counts.cells import Cells

# Sums of values are kept in these steps. Without weights they are whole, and add in any order.
STEPS_IN_ONE = 2**40


class Mean(NamedTuple):
    """Sums over the rows, where w is a row's weight and x its value."""

    weight: float  # w
    squares: float  # w²
    total: float  # w x
    first: float  # w² x
    second: float  # w² x²
    blocks: tuple[Floats, int] | None  # w and w x, with a column for each block; and the bits
    large: float = 0  # how large the value of a row that the sample lacks could well be

    @staticmethod
    def of(cells: Cells[Any], worth: Callable[[Any], float | None]) -> "Mean":
        """`worth` gives the value of a cell's rows, or None to leave them out."""
        values = {key: x for key in cells.weights if (x := worth(key)) is not None}
        weights, _, squares = cells.layers
        terms = ((weights, 0), (squares, 0), (weights, 1), (squares, 1), (squares, 2))
        w, ww, wx, wwx, wwxx = (
            add_up([layer[key] * x**power for key, x in values.items()]) for layer, power in terms
        )
        blocks = None
        if cells.blocks:
            table = cells.blocks.sums(lambda key: (key in values, values.get(key, 0)))
            blocks = table, cells.blocks.bits
        return Mean(w, ww, wx, wwx, wwxx, blocks)

    @staticmethod
    def of_sums(rows: Cells[Any], sums: Cells[tuple[str, int]], name: str) -> "Mean":
        """From `sums` that hold w x, w² x and w² x² under (name, 0), (name, 1) and (name, 2)."""
        weight, _, squares = rows.total()
        wx, wwx, wwxx = (sums.weights.get((name, i), 0) / STEPS_IN_ONE for i in range(3))
        if not rows.blocks:
            return Mean(weight, squares, wx, wwx, wwxx, None)
        table = np.zeros((2, len(rows.blocks.places)))
        table[0] = rows.blocks.sums(lambda _: (1,))
        for (key, block), n in sorted(sums.blocks.weights.items()) if sums.blocks else ():
            place = rows.blocks.places[block % 2**rows.blocks.bits]
            if key == (name, 0):
                table[1, place] += n / STEPS_IN_ONE
        return Mean(weight, squares, wx, wwx, wwxx, (table, rows.blocks.bits))

    @property
    def value(self) -> float:
        return self.total / (self.weight or math.nan)

    @property
    def variance(self) -> float:
        """Of the value, if rows are independent."""
        spread = self.second - 2 * self.value * self.first + self.value**2 * self.squares
        return max(spread, 0) / self.weight**2
