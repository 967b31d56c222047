"""Intervals for two classes, from seeded draws of the Dirichlet(counts + 1/2) posterior."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeVar

from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells, Tally
from confusion._counts.counts import OUTCOMES, Counts, unchecked
from confusion._counts.matrix import Matrix
from confusion._metrics.types import CountsMetric, Metric, SumMetric
from confusion._stats.estimate import z_for

K = TypeVar("K", bound=tuple[Label, ...])

DRAWS = 4000
SEED = 20_260_101
_FINEST_LEVEL = 0.995  # past this too few draws lie in a tail, so the reach is scaled up


def draw(cells: Cells[K], keys: Sequence[K]) -> list[Floats]:
    """Plausible values of these cells, whose keys start with the actual class.

    A weighted cell has its own effective size, and an empty one the weight of its class's rows.
    """
    tallies, units = dict(cells.tallies()), cells.units(itemgetter(0))
    shapes = ((t.size, t.unit) if (t := tallies.get(key)) else (0, units[key[0]]) for key in keys)
    return _draw(tuple(shapes))


@lru_cache(maxsize=8)  # the metrics of one group share its draws
def _draw(shapes: tuple[tuple[float, float], ...]) -> list[Floats]:
    generator = np.random.default_rng(SEED)
    cells = [generator.gamma(size + 0.5, unit, DRAWS) for size, unit in shapes]
    scale = math.fsum(size * unit for size, unit in shapes) / sum(cells)
    return [cell * scale for cell in cells]


def ends(values: Floats, level: float) -> tuple[float, float]:
    """The central interval of the draws."""
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return math.nan, math.nan
    skipped = int(len(values) * (1 - min(level, _FINEST_LEVEL)) / 2)
    low, middle, high = (float(values[i]) for i in (skipped, len(values) // 2, -1 - skipped))
    stretch = max(z_for(level) / z_for(_FINEST_LEVEL), 1)
    return middle - (middle - low) * stretch, middle + (high - middle) * stretch


def two_sides(matrix: Matrix, occurring: Sequence[Label]) -> tuple[Classes, Label, Label]:
    """The classes, and the negative and positive one, of a matrix in which at most two occur."""
    classes = matrix._classes
    if len(classes.labels) < 2:
        classes = Classes((*classes.labels, f"not {classes.labels[0]}"), declared=True)
    first = occurring[0]
    second = next(label for label in (*occurring, *classes.labels[:2]) if label != first)
    return classes, first, second


def simulate(
    metric: Metric,
    observed: Matrix,
    sides: tuple[Classes, Label, Label],
    cells: list[Floats],
) -> Floats:
    """The metric of each drawn (tp, fp, fn, tn)."""
    classes, negative, positive = sides

    def of_draw(c: Counts) -> Any:
        if isinstance(metric, CountsMetric):
            return metric._function(c)
        if isinstance(metric, SumMetric):
            return metric._finish(
                [term(c if is_positive else c._flipped) for is_positive, term in terms]
            )
        drawn = zip(pairs, (Tally(n, n / unit, n * unit) for n in c._values), strict=True)
        return metric._value(Matrix(classes, Cells.of(drawn, weighted=observed._cells.weighted)))

    unit = observed._cells.total().unit
    side: Mapping[bool, Label] = {True: positive, False: negative}
    pairs = [(side[actual], side[predicted]) for actual, predicted in OUTCOMES]
    if isinstance(metric, SumMetric):
        # The classes that an average leaves out, or takes as zero, are those that it did in fact.
        chosen = metric._terms(observed._by_class)
        if metric._unseen_term and len(observed._classes.completed().labels) == 2:
            # But of two classes, a rare one that the sample missed is the larger doubt.
            chosen = dict.fromkeys(side.values(), metric._unseen_term) | chosen
        terms = [(label == positive, term) for label, term in chosen.items()]
    if metric._takes_arrays and isinstance(metric, CountsMetric | SumMetric):
        with np.errstate(all="ignore"):
            return np.asarray(of_draw(unchecked(*cells)), np.float64)  # type: ignore[arg-type]
    return np.array([of_draw(c) for c in map(unchecked, *(cell.tolist() for cell in cells))])
