"""One class's rows and the rest, in the order of their scores."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from confusion._base.numeric import Floats, Ints, np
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
        """The number of positive rows, and of negative ones."""
        return [self._rows_of(side) for side in self.sides]

    def _rows_of(self, side: Hashable) -> float:
        return self.tallies.total(lambda key: key[1] == side).rows

    def by_block(self, places: Mapping[int, int] | None = None) -> Floats:
        """The weights as an array indexed by side, block of clusters and band of scores.

        `places` gives each block's index.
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
        bands = _bands(scores, sides, weights)
        table = np.zeros((2, len(places), bands.max() + 1))
        np.add.at(table, (sides, columns, bands), weights)
        return table


def _bands(scores: Floats, sides: Ints, weights: Floats) -> Ints:
    """Each cell's band: the rank of its score or, with too many scores, its quantile.

    In the quantiles the two sides weigh the same, so that a rare class spreads over many bands.
    """
    _, ranks = np.unique(scores, return_inverse=True)
    if ranks.max() < _MOST_BANDS:
        return ranks
    side_totals = np.bincount(sides, weights)
    shares = np.bincount(ranks, weights / side_totals[sides])
    share_below = np.round((shares.cumsum() - shares) / shares.sum(), 9)
    _, band_of_rank = np.unique((share_below * _MOST_BANDS).astype(int), return_inverse=True)
    return band_of_rank[ranks]
