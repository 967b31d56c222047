"""Whether each class's own probability comes true as often as it says.

The confidence in the answers can be calibrated while a rare class's probability is far off.
"""

from collections.abc import Iterator
from typing import NamedTuple

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._base.sums import summed
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.mean import Mean
from confusion._counts.ranked_rows import Ranking
from confusion._stats.binomial import clopper_pearson, wilson
from confusion._stats.estimate import Estimate, bounded
from confusion._stats.means import cluster_effect
from confusion._stats.support import Support

BINS = 10
_ROUNDING = 1e-7  # a float32 may lie this far under the decimal that it was written as


class OffBin(NamedTuple):
    """Rows whose probability of `label` lies in one tenth, and is off by more than chance."""

    label: Label
    number: int
    probability: float
    observed: Estimate
    support: Support


class _Bins(NamedTuple):
    """Those of one class that have rows."""

    numbers: Floats
    true: Floats
    weights: Floats
    said: Floats
    sizes: Floats  # how many independent rows each is worth


def bins_that_are_off(rankings: Rankings, level: float, claim_level: float) -> Iterator[OffBin]:
    """All the classes' bins together are tested at `claim_level`. Intervals are at `level`."""
    classes = {label: _bins(one, level) for label, one in rankings.by_class.items()}
    tests = sum(len(bins.numbers) for bins in classes.values())
    for label, bins in classes.items():
        shares = bins.true / bins.weights
        low, high = clopper_pearson(shares * bins.sizes, bins.sizes, 1 - (1 - claim_level) / tests)
        for i in np.flatnonzero((bins.said < low - _ROUNDING) | (bins.said > high + _ROUNDING)):
            ends = wilson(shares[i] * bins.sizes[i], bins.sizes[i], level)
            true, whole = (_as_count(each[i]) for each in (bins.true, bins.weights))
            observed = bounded(shares[i], ends, (0, 1), "wilson")
            number, said = int(bins.numbers[i]), float(bins.said[i])
            yield OffBin(label, number, said, observed, Support(whole, true, whole))


def _as_count(weight: float) -> float:
    return int(weight) if float(weight).is_integer() else float(weight)


def _bins(one: Ranking, level: float) -> _Bins:
    places = np.minimum((one.scores + _ROUNDING) * BINS, BINS - 1).astype(int)
    numbers, places = np.unique(places, return_inverse=True)
    both = one.weights.sum(axis=0)
    layers = (one.weights[0], both, both * one.scores, one.squares.sum(axis=0))
    true, weights, expected, squares = (np.bincount(places, layer) for layer in layers)
    sizes = weights**2 / squares / _effect_of_clusters(one, level)
    return _Bins(numbers, true, weights, expected / weights, sizes)


def _effect_of_clusters(one: Ranking, level: float) -> float:
    """That on the class's residuals as a whole, which is seldom less than within one bin."""
    if not (blocks := one.tallies.blocks):
        return 1
    weights = summed((key, weight) for (key, _), weight in blocks.weights.items())
    unit = one.squares.sum() / one.weights.sum()
    squares = {key: weight * unit for key, weight in weights.items()}
    cells = Cells(weights, weights, squares, blocks=blocks)
    return cluster_effect(Mean.of(cells, lambda key: key[1] - key[0]), level)
