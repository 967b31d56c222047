"""One class's rows and the rest, in the order of their scores."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells

_MOST_BANDS = 128


@dataclass(frozen=True, eq=False)
class Ranking:
    """The arrays have a row for the positives, one for the negatives, and a column a score."""

    scores: Floats
    weights: Floats
    squares: Floats
    tallies: Cells[tuple[float, Any]]  # by a score, which may be a coarse one, and a side
    sides: Sequence[Hashable]  # the positive one, and the negative

    @property
    def ranking(self) -> "Ranking":
        """Itself, so that it serves wherever `Scores` do."""
        return self

    @property
    def rows(self) -> list[float]:
        return [self.tallies.total(lambda k, side=side: k[1] == side).rows for side in self.sides]  # type: ignore[misc]

    def by_block(self, places: Mapping[int, int] | None = None) -> Floats:
        """By side, block of clusters (at its place in `places`) and band of scores.

        Bands go by rank, so that rescaling the scores changes nothing.
        """
        blocks = self.tallies.blocks
        assert blocks is not None
        places = places or blocks.places
        cells = sorted(
            (score, self.sides.index(side), places[block], weight)
            for ((score, side), block), weight in blocks.weights.items()
        )
        scores, sides, columns, weights = map(np.array, zip(*cells, strict=True))
        bands = np.unique(scores, return_inverse=True)[1]
        if bands.max() >= _MOST_BANDS:
            shares = np.bincount(bands, weights / np.bincount(sides, weights)[sides])
            below = np.round((shares.cumsum() - shares) / shares.sum(), 9)
            bands = np.unique((below * _MOST_BANDS).astype(int), return_inverse=True)[1][bands]
        table = np.zeros((2, len(places), bands.max() + 1))
        np.add.at(table, (sides, columns, bands), weights)
        return table
