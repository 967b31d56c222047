"""Two models' scores for the same rows, which say how their errors go together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from confusion._base.numeric import Floats, np
from confusion._counts.grid import EXACT, MOST_SCORES, search_grids, snap
from confusion._counts.plain import Plain


@dataclass(frozen=True)
class ScorePairs(Plain):
    """Counts by the model's score, the baseline's, and 1 for a positive row.

    Both scores lie on the finest grid that leaves at most `MOST_SCORES` cells.
    """

    _bits: int = EXACT

    @classmethod
    def _merge(cls, parts: Sequence[Self]) -> Self:
        bits = min(part._bits for part in parts)
        merged = replace(super()._merge([part._on_grid(bits) for part in parts]), _bits=bits)
        return merged._on_grid(pair_grid(merged._keys, bits))

    def _like(self, whole: Self) -> Self:
        return self._on_grid(whole._bits)

    @property
    def _keys(self) -> Floats:
        return np.array(list(self._cells.weights), float).reshape(-1, 3).T

    def _on_grid(self, bits: int) -> Self:
        if bits >= self._bits:
            return self
        scores = np.unique(self._keys[:2])
        moved = dict(zip(scores.tolist(), snap(scores, bits, None).tolist(), strict=True))
        cells = self._cells.regroup(lambda k: (moved[k[0]], moved[k[1]], k[2]))
        return replace(self, _cells=cells, _bits=bits)


def pair_grid(keys: Floats, start: int) -> int:
    """For an array with a row for each of the two scores, and one for the side."""

    def cells_on(bits: int) -> int:
        (_, new), (olds, old) = (
            np.unique(snap(x, bits, None), return_inverse=True) for x in keys[:2]
        )
        return len(np.unique((new * len(olds) + old) * 2 + keys[2]))

    if keys.shape[1] > 8 * MOST_SCORES:  # no grid that is too fine for some rows suits them all
        start = pair_grid(keys[:, : 4 * MOST_SCORES], start)
        return next(
            bits for bits in range(start, 0, -1) if bits == 1 or cells_on(bits) <= MOST_SCORES
        )
    return search_grids(cells_on, start)
