"""The one sketch of scores: fixed grids to round down to when there are too many to keep.

It serves a model's scores, two models' pairs of scores, each class's probabilities, and the
deciles of the slice search. The method is ours; docs/performance.md has its effect on AUC.

Grid `bits` keeps that many binary digits of a score, or of its distance from 1 where that is
smaller, so it is as fine near 0 and 1 as floats are. Each grid is a subset of the next finer one.
So rounding in steps equals rounding at once, and parts add to the same value in any order.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, Ints, np

MOST_SCORES = 20_000
_MOST_IN_BLOCKS = 64
_MOST_ROWS_EXACT_IN_BLOCKS = 20_000
EXACT = 53  # every float lies on this grid
FINEST = 32  # the finest grid that has codes. It holds any float32, and nine decimals
_DROPPED = EXACT - FINEST
_CODE_OF_A_HALF = 1022 << FINEST - 1


class Arithmetic(NamedTuple):
    """What rounding needs besides operators, for arrays or for an engine's expressions."""

    where: Callable[[Any, Any, Any], Any]
    floor: Callable[[Any], Any]
    step: Callable[[Any, int], Any]  # the worth of a number's last digit, if it has so many


def _step(values: Floats, bits: int) -> Floats:
    steps: Floats = np.ldexp(1.0, np.maximum(np.frexp(values)[1] - bits, -1074))
    return steps


_OF_ARRAYS = Arithmetic(lambda *sides: np.where(*sides), lambda x: np.floor(x), _step)


def snap(scores: Any, bits: int, threshold: float | None, using: Arithmetic = _OF_ARRAYS) -> Any:
    """Round down to the grid, but never across the threshold, whose counts stay exact."""
    if bits >= EXACT:
        return scores + 0.0  # -0.0 becomes 0.0
    origin = using.where((scores >= 0.5) & (scores < 1), 1.0, 0.0)
    step = using.step(scores - origin, bits)
    low = using.floor((scores - origin) / step) * step + origin
    if threshold is None:
        return low
    return using.where((scores >= threshold) & (low < threshold), threshold, low)


def search_grids(values_on: Callable[[int], float], start: int, most: int = MOST_SCORES) -> int:
    """The finest grid, from `start` down, on which the scores take at most `most` values."""
    if values_on(start) <= most:
        return start
    # One digit always fits `MOST_SCORES`: floats have some 4,200 signed exponents.
    return 1 + bisect_left(range(2, start), True, key=lambda bits: values_on(bits) > most)


def finest_grid(
    scores: Floats, threshold: float | None, start: int = EXACT, most: int = MOST_SCORES
) -> int:
    """`search_grids` for scores in memory."""
    distinct = np.unique(scores)
    return search_grids(
        lambda bits: 1 + int(np.count_nonzero(np.diff(snap(distinct, bits, threshold)))),
        start,
        most,
    )


def block_grid(scores: Floats, threshold: float | None, rows: float) -> int:
    """The grid on which the scores of so many rows are kept for each block of clusters."""
    if rows <= _MOST_ROWS_EXACT_IN_BLOCKS:
        return EXACT
    return finest_grid(scores, threshold, EXACT, _MOST_IN_BLOCKS)


def next_on_grid(score: float, bits: int) -> float:
    """Every score that is rounded down to this one is under that."""
    step = _step(np.array([score - (0.5 <= score < 1)]), bits)[0] if score else 0
    return max(score + float(step), math.nextafter(score, math.inf))


def middles(scores: Floats, bits: int) -> Floats:
    """For scores that were rounded down to a grid, the middle of each one's step. 0 and 1 stay."""
    if bits >= EXACT:
        return scores
    steps = _step(scores - ((scores >= 0.5) & (scores < 1)), bits)
    return np.where((scores == 0) | (scores == 1), scores, scores + steps / 2)


def codes_of(probabilities: Floats) -> Ints:
    """Whole numbers for the points of grid `FINEST` that float64 values from 0 to 1 round to.

    They rise with the probability, and clearing the last digits of one moves it to a coarser grid.
    """
    codes: Ints = np.abs(probabilities).view(np.int64)  # -0.0 has a sign
    high = probabilities >= 0.5
    codes >>= _DROPPED
    codes[high] = 2 * _CODE_OF_A_HALF - ((1 - probabilities[high]).view(np.int64) >> _DROPPED)
    return codes


def middles_of(codes: Ints, bits: int) -> Floats:
    """The probability in the middle of each code's step of grid `bits`. Zero stays zero."""
    half_a_step = (1 << FINEST - bits) // 2
    middles = np.where(codes > 0, codes + half_a_step, 0)
    from_nearer_end = np.maximum(np.minimum(middles, 2 * _CODE_OF_A_HALF - middles), 0)
    distances = (from_nearer_end << _DROPPED).view(float)
    return np.asarray(np.where(middles < _CODE_OF_A_HALF, distances, 1 - distances))
