"""One class's rows and the rest, in the order of their scores."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from confusion._base.numeric import Floats
from confusion._counts.cells import Cells


@dataclass(frozen=True, eq=False)
class Ranking:
    """The arrays have a row for the positives, one for the negatives, and a column a score."""

    scores: Floats
    weights: Floats
    squares: Floats
    _cells: Cells[tuple[float, Any]]  # by a score, which may be a coarse one, and a side
    sides: Sequence[Hashable]  # the positive one, and the negative

    @property
    def rows(self) -> list[float]:
        return [self._cells.total(lambda k, side=side: k[1] == side).rows for side in self.sides]  # type: ignore[misc]

    def by_block(self) -> Floats:
        """By side, block of clusters and coarse score."""
        assert self._cells.blocks is not None
        grid = sorted({score for (score, _), _ in self._cells.blocks.weights})
        table = self._cells.blocks.table([(score, side) for side in self.sides for score in grid])
        return table.reshape(2, len(grid), -1).transpose(0, 2, 1)
