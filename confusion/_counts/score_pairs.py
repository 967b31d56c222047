"""Two models' scores for the same rows, which say how their errors go together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from confusion._base.numeric import Floats, np
from confusion._counts.grid import EXACT, MOST_SCORES, finest_grid, snap
from confusion._counts.plain import Plain

Grids: TypeAlias = tuple[int, int]  # the bits of each model's
BOTH_EXACT = (EXACT, EXACT)
_MOST_OF_EACH = 512


@dataclass(frozen=True)
class ScorePairs(Plain):
    """Counts by the model's score, the baseline's, and 1 for a positive row.

    Past `MOST_SCORES` cells, each score is rounded to a grid of its own.
    """

    _bits: Grids = BOTH_EXACT

    @classmethod
    def _merge(cls, parts: Sequence[Self]) -> Self:
        bits = min(part._bits[0] for part in parts), min(part._bits[1] for part in parts)
        merged = replace(super()._merge([part._on_grids(bits) for part in parts]), _bits=bits)
        return merged._on_grids(pair_grids(merged._keys, bits))

    def _like(self, whole: Self) -> Self:
        return self._on_grids(whole._bits)

    @property
    def _keys(self) -> Floats:
        return np.array(list(self._cells.weights), float).reshape(-1, 3).T

    def _on_grids(self, bits: Grids) -> Self:
        if bits == self._bits:
            return self
        scores = map(np.unique, self._keys[:2])
        new, old = (
            dict(zip(each.tolist(), snap(each, own, None).tolist(), strict=True))
            for each, own in zip(scores, bits, strict=True)
        )
        cells = self._cells.regroup(lambda k: (new[k[0]], old[k[1]], k[2]))
        return replace(self, _cells=cells, _bits=bits)


def pair_grids(keys: Floats, start: Grids) -> Grids:
    """For an array with a row for each of the two scores, and one for the side."""
    if start == BOTH_EXACT:
        (_, new), (olds, old) = (np.unique(each, return_inverse=True) for each in keys[:2])
        if len(np.unique((new * len(olds) + old) * 2 + keys[2])) <= MOST_SCORES:
            return start
    first, second = (finest_grid(keys[i], None, start[i], _MOST_OF_EACH) for i in (0, 1))
    return first, second
