"""The fixed grids that scores are rounded down to when there are too many to keep.

Grid `bits` keeps that many binary digits of a score, or of its distance from 1 where that is
smaller, so it is as fine near 0 and 1 as floats are. Each grid is a subset of the next finer one.
So rounding in steps equals rounding at once, and parts add to the same value in any order.
"""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"

MOST_SCORES = 20_000
EXACT = 53  # every float lies on this grid


def snap(scores: Floats, bits: int, threshold: float | None) -> Floats:
    """Round down to the grid, but never across the threshold, whose counts stay exact."""
    import numpy as np

    if bits >= EXACT:
        return scores + 0.0  # -0.0 becomes 0.0
    origin = ((scores >= 0.5) & (scores < 1)).astype(np.float64)
    fraction, exponent = np.frexp(scores - origin)
    snapped: Floats = np.ldexp(np.floor(np.ldexp(fraction, bits)), exponent - bits) + origin
    if threshold is not None:
        snapped[(scores >= threshold) & (snapped < threshold)] = threshold
    return snapped


def finest_grid(scores: Floats, threshold: float | None, start: int = EXACT) -> int:
    """The finest grid, from `start` down, on which the scores take at most `MOST_SCORES` values."""
    import numpy as np

    distinct = np.unique(scores)
    if len(distinct) <= MOST_SCORES:
        return start
    fits, too_fine = 1, start + 1  # one digit fits: floats have some 4,200 signed exponents
    while too_fine - fits > 1:
        bits = (fits + too_fine) // 2
        if np.count_nonzero(np.diff(snap(distinct, bits, threshold))) < MOST_SCORES:
            fits = bits
        else:
            too_fine = bits
    return fits
