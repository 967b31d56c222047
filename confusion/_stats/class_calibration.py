"""Whether each class's own probability comes true as often as it says.

The confidence in the answers can be calibrated while a rare class's probability is far off.

Each bin gets an exact binomial test, with Bonferroni's correction. benchmarks/probabilities.py
simulates the false alarms.
"""

from collections.abc import Iterator
from typing import NamedTuple

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._counts.class_rankings import Rankings
from confusion._counts.ranked_rows import Ranking
from confusion._stats.binomial import clopper_pearson, wilson
from confusion._stats.estimate import Estimate, bounded
from confusion._stats.score_intervals import effect_on_mean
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
    """The bins of one class that have rows."""

    numbers: Floats
    came_true: Floats  # the weight of the rows that are of the class
    weights: Floats
    probabilities: Floats  # the mean in each bin
    sizes: Floats  # how many independent rows each is worth


def bins_that_are_off(rankings: Rankings, level: float, claim_level: float) -> Iterator[OffBin]:
    """All the classes' bins together are tested at `claim_level`. Intervals are at `level`."""
    by_class = {label: _bins(ranking, level) for label, ranking in rankings.by_class.items()}
    tests = sum(len(bins.numbers) for bins in by_class.values())
    for label, bins in by_class.items():
        shares = bins.came_true / bins.weights
        low, high = clopper_pearson(shares * bins.sizes, bins.sizes, 1 - (1 - claim_level) / tests)
        is_off = (bins.probabilities < low - _ROUNDING) | (bins.probabilities > high + _ROUNDING)
        for i in np.flatnonzero(is_off):
            ends = wilson(shares[i] * bins.sizes[i], bins.sizes[i], level)
            whole = _as_count(bins.weights[i])
            yield OffBin(
                label=label,
                number=int(bins.numbers[i]),
                probability=float(bins.probabilities[i]),
                observed=bounded(shares[i], ends, (0, 1), "wilson"),
                support=Support(rows=whole, part=_as_count(bins.came_true[i]), whole=whole),
            )


def _as_count(weight: float) -> float:
    return int(weight) if float(weight).is_integer() else float(weight)


def _bins(ranking: Ranking, level: float) -> _Bins:
    number_of_score = np.minimum((ranking.scores + _ROUNDING) * BINS, BINS - 1).astype(int)
    numbers, places = np.unique(number_of_score, return_inverse=True)
    weight_of_score = ranking.weights.sum(axis=0)
    weights = np.bincount(places, weight_of_score)
    squares = np.bincount(places, ranking.squares.sum(axis=0))
    # The design effect on all of a class's residuals, which is seldom less than in one bin.
    effect = effect_on_mean(ranking, lambda scores: np.array([1 - scores, -scores]), level)
    return _Bins(
        numbers=numbers,
        came_true=np.bincount(places, ranking.weights[0]),
        weights=weights,
        probabilities=np.bincount(places, weight_of_score * ranking.scores) / weights,
        sizes=weights**2 / squares / effect,
    )
