"""Intervals for three or more classes, by leaving out one row of each distinct cell."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple, TypeAlias, TypeVar

from confusion._base.labels import Label
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells, Tally
from confusion._counts.counts import Counts, unchecked
from confusion._counts.matrix import Matrix, Pair
from confusion._metrics.types import SumMetric
from confusion._stats.dirichlet import SEED

K = TypeVar("K", bound=tuple[Label, ...])
# How much a statistic falls, for each unit of weight, when these steps are taken from these cells.
Slopes: TypeAlias = Callable[[Sequence[K], Floats], Floats]
_ONE_ROW = 1 - 1e-9  # as rounding may leave it

_MOST_CELLS = 200  # past this, a statistic that must be recomputed leaves out blocks of rows


class Jackknife(NamedTuple):
    """A statistic with its bias taken off, and its variance."""

    centre: float
    variance: float


def neighbours(matrix: Matrix, occurring: Sequence[Label]) -> list[tuple[Label, Label]]:
    """Each class with another, for smoothing. They are chosen by counts, not by name."""
    order = sorted(occurring, key=lambda label: matrix._counts(label)._values)
    return list(zip(order, [*order[1:], order[0]], strict=True))


def smoothed(cells: Cells[K], keys: Sequence[K], rows: float) -> Cells[K]:
    """Spread a few made-up rows over some cells, as Price and Bonett do for a mean of proportions.

    Without them a class that happens to have no errors would add no uncertainty. Each
    weighs what the rows of its actual class do.
    """
    units, share = cells.units(itemgetter(0)), rows / len(keys)
    made_up = (
        (key, Tally(share * units[key[0]], share, share * units[key[0]] ** 2)) for key in keys
    )
    return Cells.of([*cells.tallies(), *made_up], weighted=cells.weighted)


def _step(tally: Tally) -> float:
    """One row's weight; or half the cell, if it holds only made-up rows."""
    return tally.unit if tally.size >= _ONE_ROW else tally.weight / 2


def _layers(cells: Cells[K]) -> tuple[Floats, Floats, Floats]:
    """Each cell's weight, squared weights and step."""
    weights = np.array(list(cells.weights.values()), float)
    squares = (
        np.array([cells.squares[k] for k in cells.weights], float) if cells.squares else weights
    )
    units = squares / weights
    return weights, squares, np.where(weights / units >= _ONE_ROW, units, weights / 2)


def by_slopes(cells: Cells[K], value: float, slopes: Slopes[K]) -> Jackknife:
    """The delete-one jackknife."""
    weights, squares, steps = _layers(cells)
    each, total = slopes(list(cells.weights), steps), cells.total()
    mean = math.fsum((weights * each).tolist()) / total.weight
    spread = math.fsum((squares * (each - mean) ** 2).tolist())
    shrink = 1 - 1 / total.size
    return Jackknife(value + shrink * mean * total.weight, shrink * spread)


def by_recomputing(cells: Cells[K], statistic: Callable[[Cells[K]], float]) -> Jackknife:
    """The jackknife of any statistic."""

    def slopes(keys: Sequence[K], steps: Floats) -> Floats:
        each = zip(keys, steps.tolist(), strict=True)
        return np.array([(value - statistic(_rescaled(cells, {k: n}))) / n for k, n in each])

    value = statistic(cells)
    if len(cells.weights) <= _MOST_CELLS:
        return by_slopes(cells, value, slopes)
    generator, blocks = np.random.default_rng(SEED), _MOST_CELLS // 2
    taken: list[dict[K, float]] = [{} for _ in range(blocks)]
    for key, tally in sorted(cells.tallies(), key=lambda item: (item[1], repr(item[0]))):
        rows = max(round(tally.size), 1)
        dealt = generator.multinomial(rows, [1 / blocks] * blocks)
        for block in dealt.nonzero()[0]:
            taken[block][key] = tally.weight * (int(dealt[block]) / rows)
    left = np.array([statistic(_rescaled(cells, block)) for block in taken])
    bias = (blocks - 1) * (float(left.mean()) - value)
    return Jackknife(value - bias, (blocks - 1) * float(left.var()))


def _rescaled(cells: Cells[K], taken: Mapping[K, float]) -> Cells[K]:
    """The cells with some weight taken out of some of them."""

    def less(layer: Mapping[K, float]) -> dict[K, float]:
        left = {**layer, **{k: layer[k] * (1 - n / cells.weights[k]) for k, n in taken.items()}}
        for key in taken:
            if left[key] <= 0:
                del left[key]
        return left

    return Cells(*map(less, filter(None, (cells.weights, cells.rows, cells.squares))))


def sum_slopes(metric: SumMetric, observed: Matrix, smooth: Matrix) -> tuple[float, Slopes[Pair]]:
    """A sum over classes and its slopes, at the cost of a few evaluations for each class."""
    terms = metric._terms(observed._by_class)
    place = {label: i for i, label in enumerate(terms)}
    # By class; then as observed, and less a row of tp, fp, fn or tn; then by sum.
    stepped = [_stepped(smooth._counts(label)) for label in terms]
    each = zip(terms.values(), stepped, strict=True)
    found = np.array([list(map(term, counts)) for term, (counts, _) in each], float)
    taken = np.array([steps for _, steps in stepped])
    falls = (found[:, :1] - found[:, 1:]) / taken[:, :, None]
    sums, as_negative = (
        [math.fsum(each) for each in part.T.tolist()] for part in (found[:, 0], falls[:, 3])
    )
    # A row is a true negative of every class but its own two. Last come the classes left out.
    own = np.concatenate([falls[:, :3] - falls[:, 3:], np.zeros_like(falls[:1, :3])])
    value = metric._function(*sums)

    def slopes(pairs: Sequence[Pair], steps: Floats) -> Floats:
        actual, predicted = (np.array([place.get(pair[i], -1) for pair in pairs]) for i in (0, 1))
        right = np.array([a == p for a, p in pairs])[:, None]
        fall = as_negative + np.where(right, own[actual, 0], own[actual, 2] + own[predicted, 1])
        left = sums - steps[:, None] * fall
        with np.errstate(all="ignore"):
            less = (
                metric._function(*left.T)
                if metric._takes_arrays
                else [metric._function(*row) for row in left.tolist()]
            )
        return np.asarray((value - np.asarray(less)) / steps, float)

    return value, slopes


@lru_cache(maxsize=4096)  # each metric asks again
def _stepped(counts: Counts) -> tuple[list[Counts], list[float]]:
    """The counts, then the same with a step off each in turn; and those steps."""
    (tp, fp, fn, tn), steps = counts._values, list(map(_step, counts._tallies))
    less = [
        unchecked(tp - steps[0], fp, fn, tn),
        unchecked(tp, fp - steps[1], fn, tn),
        unchecked(tp, fp, fn - steps[2], tn),
        unchecked(tp, fp, fn, tn - steps[3]),
    ]
    return [unchecked(tp, fp, fn, tn), *less], [step or 1 for step in steps]
