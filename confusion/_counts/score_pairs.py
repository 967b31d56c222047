"""Two models' scores for the same rows, which say how their errors go together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from confusion._base.numeric import Floats, np
from confusion._counts.grid import EXACT, MOST_SCORES, finest_grid, snap
from confusion._counts.plain_count import PlainCount

Grids: TypeAlias = tuple[int, int]  # the bits of the model's grid, and of the baseline's
BOTH_EXACT = (EXACT, EXACT)
_MOST_SCORES_A_MODEL = 512


@dataclass(frozen=True)
class ScorePairs(PlainCount):
    """Counts by the model's score, the baseline's, and 1 for a positive row.

    Past `MOST_SCORES` cells, each score is rounded to a grid of its own.
    """

    grid_bits: Grids = BOTH_EXACT

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        model_bits = min(part.grid_bits[0] for part in parts)
        baseline_bits = min(part.grid_bits[1] for part in parts)
        bits = model_bits, baseline_bits
        merged = replace(super().merge([part.on_grids(bits) for part in parts]), grid_bits=bits)
        return merged.on_grids(pair_grids(merged.key_array, bits))

    def on_grids_of(self, whole: Self) -> Self:
        return self.on_grids(whole.grid_bits)

    @property
    def key_array(self) -> Floats:
        """The cells' keys in three rows: the model's score, the baseline's, and the side."""
        return np.array(list(self.tallies.weights), float).reshape(-1, 3).T

    def on_grids(self, bits: Grids) -> Self:
        if bits == self.grid_bits:
            return self
        model_scores, baseline_scores, _ = self.key_array
        model_bits, baseline_bits = bits
        model = _rounding(model_scores, model_bits)
        baseline = _rounding(baseline_scores, baseline_bits)
        cells = self.tallies.regroup(lambda key: (model[key[0]], baseline[key[1]], key[2]))
        return replace(self, tallies=cells, grid_bits=bits)


def _rounding(scores: Floats, bits: int) -> dict[float, float]:
    """The point of grid `bits` that each distinct score rounds down to."""
    distinct = np.unique(scores)
    return dict(zip(distinct.tolist(), snap(distinct, bits, None).tolist(), strict=True))


def pair_grids(keys: Floats, start: Grids) -> Grids:
    """The finest grids, from `start` down, that fit these keys, laid out as in `key_array`."""
    if start == BOTH_EXACT and _distinct_cells(keys) <= MOST_SCORES:
        return start
    model_bits = finest_grid(keys[0], None, start[0], _MOST_SCORES_A_MODEL)
    baseline_bits = finest_grid(keys[1], None, start[1], _MOST_SCORES_A_MODEL)
    return model_bits, baseline_bits


def _distinct_cells(keys: Floats) -> int:
    # One code for each key is far quicker to sort than the columns of `keys` are.
    _, model_ranks = np.unique(keys[0], return_inverse=True)
    baseline_scores, baseline_ranks = np.unique(keys[1], return_inverse=True)
    pair_codes = model_ranks * len(baseline_scores) + baseline_ranks
    return len(np.unique(pair_codes * 2 + keys[2]))
