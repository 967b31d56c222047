"""Intervals for three or more classes, by leaving out one row of each distinct cell."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from confusion._counts.cells import Cells, Tally, add_up
from confusion._counts.counts import Counts, unchecked
from confusion._counts.labels import Label
from confusion._counts.matrix import Matrix, Pair
from confusion._metrics.arithmetic import Term
from confusion._metrics.types import SumMetric
from confusion._stats.dirichlet import SEED

K = TypeVar("K", bound=Hashable)
# How much a statistic falls, for each unit of weight, when this much is taken from a cell.
Slope = Callable[[K, float], float]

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

    Without them a class that happens to have no errors would add no uncertainty.
    """
    unit, share = cells.total().unit, rows / len(keys)
    made_up = Tally(share * unit, share, share * unit * unit)
    return Cells.of([*cells.tallies(), *((key, made_up) for key in keys)], weighted=cells.weighted)


def _step(tally: Tally) -> float:
    """One row's weight; or half the cell, if it holds only made-up rows."""
    return tally.unit if tally.size >= 1 else tally.weight / 2


def by_slopes(cells: Cells[K], value: float, slope: Slope[K]) -> Jackknife:
    """The delete-one jackknife."""
    total = cells.total()
    slopes = [(tally, slope(key, _step(tally))) for key, tally in cells.tallies()]
    mean = math.fsum(tally.weight * each for tally, each in slopes) / total.weight
    spread = math.fsum(tally.squares * (each - mean) ** 2 for tally, each in slopes)
    shrink = 1 - 1 / total.size
    return Jackknife(value + shrink * mean * total.weight, shrink * spread)


def by_recomputing(cells: Cells[K], statistic: Callable[[Cells[K]], float]) -> Jackknife:
    """The jackknife of any statistic."""
    value, weights = statistic(cells), cells.weights
    if len(weights) <= _MOST_CELLS:
        return by_slopes(
            cells,
            value,
            lambda key, step: (value - statistic(_rescaled(cells, {key: step}))) / step,
        )
    import numpy as np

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


def sum_slopes(metric: SumMetric, observed: Matrix, smooth: Matrix) -> tuple[float, Slope[Pair]]:
    """A sum over classes and its slopes, at the cost of a few evaluations for each class."""
    terms = metric._terms(observed._by_class)
    counts = {label: smooth._counts(label) for label in terms}
    sums = list(map(add_up, zip(*(term(counts[k]) for k, term in terms.items()), strict=True)))
    value = metric._function(*sums)
    falls = {label: _falls(term, counts[label]) for label, term in terms.items()}
    # A row is a true negative of every class but its own two.
    as_negative = [math.fsum(each) for each in zip(*(f[3] for f in falls.values()), strict=True)]
    changes = {
        label: [[own - tn for own, tn in zip(each, f[3], strict=True)] for each in f[:3]]
        for label, f in falls.items()
    }
    none = [[0.0] * len(sums)] * 3

    def slope(pair: Pair, step: float) -> float:
        actual, predicted = (changes.get(label, none) for label in pair)
        own = (actual[0], none[0]) if pair[0] == pair[1] else (actual[2], predicted[1])
        left = (s - step * (n + a + b) for s, n, a, b in zip(sums, as_negative, *own, strict=True))
        return (value - metric._function(*left)) / step

    return value, slope


def _falls(term: Term, counts: Counts) -> list[list[float]]:
    """How a class's term falls, for each unit taken from its tp, fp, fn and tn."""
    whole, result = term(counts), []
    for i, tally in enumerate(counts._tallies):
        step = _step(tally)
        values = list(counts._values)
        values[i] -= step
        less = term(unchecked(*values)) if step else whole  # type: ignore[arg-type]
        result.append([(a - b) / (step or 1) for a, b in zip(whole, less, strict=True)])
    return result
