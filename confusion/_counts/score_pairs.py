"""Two models' scores for the same rows, which say how their errors go together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from confusion._base.numeric import Floats, np
from confusion._counts.grid import EXACT, MOST_SCORES, finest_grid, snap
from confusion._counts.plain_count import PlainCount

Grids: TypeAlias = tuple[int, int]  # the bits of each model's
BOTH_EXACT = (EXACT, EXACT)
_MOST_OF_EACH = 512


@dataclass(frozen=True)
class ScorePairs(PlainCount):
    """Counts by the model's score, the baseline's, and 1 for a positive row.

    Past `MOST_SCORES` cells, each score is rounded to a grid of its own.
    """

    grid_bits: Grids = BOTH_EXACT

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        bits = min(part.grid_bits[0] for part in parts), min(part.grid_bits[1] for part in parts)
        merged = replace(super().merge([part.on_grids(bits) for part in parts]), grid_bits=bits)
        return merged.on_grids(pair_grids(merged.key_array, bits))

    def on_grids_of(self, whole: Self) -> Self:
        return self.on_grids(whole.grid_bits)

    @property
    def key_array(self) -> Floats:
        return np.array(list(self.tallies.weights), float).reshape(-1, 3).T

    def on_grids(self, bits: Grids) -> Self:
        if bits == self.grid_bits:
            return self
        scores = map(np.unique, self.key_array[:2])
        new, old = (
            dict(zip(each.tolist(), snap(each, own, None).tolist(), strict=True))
            for each, own in zip(scores, bits, strict=True)
        )
        cells = self.tallies.regroup(lambda k: (new[k[0]], old[k[1]], k[2]))
        return replace(self, tallies=cells, grid_bits=bits)


def pair_grids(keys: Floats, start: Grids) -> Grids:
    """For an array with a row for each of the two scores, and one for the side."""
    if start == BOTH_EXACT:
        (_, new), (olds, old) = (np.unique(each, return_inverse=True) for each in keys[:2])
        if len(np.unique((new * len(olds) + old) * 2 + keys[2])) <= MOST_SCORES:
            return start
    first, second = (finest_grid(keys[i], None, start[i], _MOST_OF_EACH) for i in (0, 1))
    return first, second
