"""The deciles of a column that comes a batch at a time, as round numbers to cut it at."""

from decimal import ROUND_FLOOR, Context

import numpy as np

from confusion._base.numeric import Floats
from confusion._counts.grid import EXACT, finest_grid, snap

_MOST_NUMBERS = 2000  # that are kept to find the deciles from
FEW_VALUES = 11  # up to so many distinct numbers, each one is a cut


class NumberTally:
    """The rows that have each finite number, on a grid that keeps the distinct numbers few."""

    def __init__(self) -> None:
        self.values: Floats = np.zeros(0)  # ascending
        self._rows: Floats = np.zeros(0)
        self.bits = EXACT
        self.has_missing = False
        self.are_distinct_integers = True  # within each batch

    def add(self, numbers: Floats) -> None:
        self.has_missing |= bool(np.isnan(numbers).any())
        finite = numbers[np.isfinite(numbers)]
        new_values, new_rows = np.unique(finite, return_counts=True)
        self.are_distinct_integers &= len(new_values) == len(finite) and not (new_values % 1).any()
        values = snap(np.concatenate([self.values, new_values]), self.bits, None)
        self.bits = finest_grid(values, None, self.bits, _MOST_NUMBERS)
        self.values, places = np.unique(snap(values, self.bits, None), return_inverse=True)
        self._rows = np.bincount(places, np.concatenate([self._rows, new_rows]))

    def edges(self) -> list[float]:
        """Where to cut: at every value if they are few, and else at the deciles."""
        values = self.values
        places = range(len(values)) if len(values) <= FEW_VALUES else self._places_of_deciles()
        inner = (place for place in places if 0 < place < len(values))
        return sorted({_round_cut(values[i - 1], values[i], self.bits) for i in inner})

    def _places_of_deciles(self) -> set[int]:
        ranks = self._rows.sum() * np.arange(1, 10) / 10
        places = np.searchsorted(self._rows.cumsum(), ranks, "right")
        # A value that many rows share may span several deciles, so the next one is a cut too.
        after_repeats = places[np.diff(places, prepend=0) == 0] + 1
        return {*places, *after_repeats}


def _round_cut(below: float, value: float, bits: int) -> float:
    """The value, rounded down to the fewest digits (3 or more) that keep it above the one `below`.

    Where the numbers are rounded to a grid anyway, a cut within eight such gaps is near enough.
    Exact whole numbers stay as they are.
    """
    if value.is_integer() and bits == EXACT:
        return float(value)
    text = repr(float(value))
    cuts = (float(Context(digits, ROUND_FLOOR).create_decimal(text)) for digits in range(3, 18))
    slack = 8 * (value - below) if bits < EXACT else 0
    return next(cut for cut in cuts if cut > below or value - cut < slack)
