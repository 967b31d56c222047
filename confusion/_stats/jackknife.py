"""Intervals for three or more classes, by leaving out one row of each distinct cell."""

from collections.abc import Sequence
from typing import Any

from confusion._base.numeric import Floats, np, special
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._metrics.accuracy import accuracy
from confusion._metrics.types import Metric
from confusion._stats.class_sums import ClassSums, LeaveOneOut, jackknifed
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import Ends, withheld, z_for
from confusion._stats.many_cells import ManyCells, Units, less
from confusion._stats.proportions import cluster_effects, sides_of_matrices

_SEED = 20_260_101
_MOST_CELLS = 200  # past this, a statistic that must be recomputed leaves out batches of rows
_MOST_LONE = 0.45  # of the classes in a mean
_MOST_SINGLES = 1.2  # cells of one row, over the root of the rows: they stand for the unseen ones
_MOST_BIAS = 4  # in standard errors, where the jackknife finds only a part of the bias
# In a mean over classes of few rows, the jackknife finds too little bias and variance. These two
# were chosen by benchmarks/rare_classes.py.
_WHOLE_BIAS, _WIDER_IF_LONE = 1.3, 0.2
_FEWEST_ROWS_A_CLASS = 6  # on average, for a metric that every cell bears on
_LEAST_FREEDOM = 10  # with less, the made-up rows already carry the doubt
_WORTH_A_NOTE = 0.002
_FEW_ROWS = "the classes have too few rows"


class Jackknife:
    """Of some matrices, or of the difference between the two models of some paired counts."""

    def __init__(self, counts: Sequence[Matrix] | Sequence[Paired], level: float) -> None:
        self._counts, self._level = counts, level
        models = 2 if isinstance(counts[0], Paired) else 1
        self._of_errors = _effects_on_errors(counts, level)  # made-up rows come in clusters too
        self.cells = cells = ManyCells.of(counts, self._of_errors * z_for(level) ** 2 / models)
        self._sums = [
            [ClassSums(cells, model, units) for model in cells.models]
            for units in filter(None, (cells.rows, cells.blocks))
        ]

    def ends(self, metric: Metric, method: str, within_rows: float = 0) -> Ends:
        """They reach from the value to the value with its bias taken off, and beyond both.

        Which of the two is nearer the truth depends on whether the classes' sizes were left to
        chance or fixed, and the counts cannot tell. `within_rows` is the variance that comes from
        several of these units being labels of one row.
        """
        if not metric.sums_classes and len(self._counts) > 1:
            each = [
                Jackknife(self._counts[i : i + 1], self._level).ends(metric, method)
                for i in range(len(self._counts))
            ]
            lows, highs, _, said = zip(*each, strict=True)
            return Ends(
                np.concatenate(lows),
                np.concatenate(highs),
                method,
                {i: own[0] for i, own in enumerate(said) if own},
            )
        if metric.of_each_cell and _is_sparse(self._counts[0].tallies):
            return Ends(np.zeros(1), np.zeros(1), method, {0: withheld(_FEW_ROWS)})
        left, variance = self._by_rows(metric)
        reach = -special.stdtrit(np.clip(left.freedom, _LEAST_FREEDOM, 1e9), (1 - self._level) / 2)
        variance = variance._replace(
            seen=np.maximum(variance.seen + within_rows, variance.seen / 4)
        )
        if blocks := self.cells.blocks:
            left = self.leave_out(metric, blocks)
            falls = BlockInfluences(blocks.subject, left.falls, blocks.weight, self.cells.bits)
            effect = design_effects(falls, variance._replace(unseen=0 * variance.seen), self._level)
        else:
            effect = np.ones(len(left.value))
        error = np.sqrt(variance.seen * effect + variance.unseen * self._of_errors)
        reach, bias = reach * error, left.bias
        biased = (np.abs(bias) > np.maximum(error / 2, _WORTH_A_NOTE)) & (
            len(self.cells.models) == 1
        )
        doubtful = left.lone > _MOST_LONE
        if not metric.sums_classes:
            doubtful, bias = np.abs(bias) > _MOST_BIAS * error, 1.5 * bias
        elif metric.plain_mean:
            reach, bias = reach * (1 + _WIDER_IF_LONE * left.lone), _WHOLE_BIAS * bias
        remarks = {}
        for i in np.flatnonzero(biased | doubtful).tolist():
            note = f"reads {'low' if bias[i] > 0 else 'high'}, since classes have few rows"
            remarks[i] = {"note": note if biased[i] else None} | (
                withheld(_FEW_ROWS) if doubtful[i] else {}
            )
        low, high = (left.value + side(bias, 0) for side in (np.minimum, np.maximum))
        return Ends(low - reach, high + reach, method, remarks)

    def slopes(self, metric: Metric) -> Floats:
        """How much the statistic of the one subject gains from a unit of weight in each cell."""
        slopes: Floats = self.leave_out(metric, self.cells.rows).falls / self.cells.rows.weight
        return slopes

    def _by_rows(self, metric: Metric) -> tuple[LeaveOneOut, Variance]:
        cells, rows = self.cells, self.cells.rows
        squares = cells.by_subject(cells.squares * cells.real)
        if not metric.sums_classes and len(rows.weight) > _MOST_CELLS:
            left = self.leave_out(metric, _batches(cells))
            return left, Variance(
                left.falls.var(keepdims=True) * (len(left.falls) - 1), 0 * squares, squares
            )
        left = self.leave_out(metric, rows)
        slopes, total = left.falls / rows.weight, cells.by_subject(cells.weights)
        centred = slopes - (cells.by_subject(cells.weights * slopes) / total)[rows.subject]
        shrink = 1 - cells.by_subject(cells.squares) / total**2
        seen, unseen = (
            shrink * cells.by_subject(cells.squares * centred**2 * kind)
            for kind in (cells.real, ~cells.real)
        )
        return left, Variance(seen, unseen, squares)

    def leave_out(self, metric: Metric, units: Units) -> LeaveOneOut:
        if metric.sums_classes:
            new, *others = (
                each.leave_out(metric) for each in self._sums[units is self.cells.blocks]
            )
        else:
            new, *others = (self._recomputed(metric, model, units) for model in self.cells.models)
        for old in others:
            return LeaveOneOut(
                new.value - old.value,
                new.falls - old.falls,
                new.bias - old.bias,
                np.maximum(new.lone, old.lone),
                np.minimum(new.freedom, old.freedom),
            )
        return new

    def _recomputed(self, metric: Metric, model: int, units: Units) -> LeaveOneOut:
        cells, count = self.cells, self._counts[0]
        places, pair_of = np.unique(
            cells.label[cells.slots[[0, model]]], axis=1, return_inverse=True
        )
        pairs = [(count.classes.answers[a], count.classes.answers[p]) for a, p in places.T.tolist()]
        layers = [np.ones(len(cells.weights))]
        if count.tallies.weighted:
            layers += [cells.weights / cells.squares, cells.squares / cells.weights]

        def value_at(weights: Floats) -> float:
            sums = (np.bincount(pair_of.ravel(), weights * layer).tolist() for layer in layers)
            kept = ({pair: n for pair, n in zip(pairs, each, strict=True) if n} for each in sums)
            return metric.value_of(Matrix(count.classes, Cells(*kept)))

        value, falls = value_at(cells.weights), []
        for unit in range(len(units.weight)):
            own = units.unit == unit
            taken = np.bincount(units.cell[own], units.taken[own], len(cells.weights))
            falls.append(value - value_at(less(cells.weights, taken)))
        return jackknifed(units, np.array([value]), np.array(falls))


def _is_sparse(cells: Cells[Any]) -> bool:
    rows, classes = (
        list(cells.layers[1].values()),
        {label for key in cells.weights for label in key},
    )
    if sum(rows) < _FEWEST_ROWS_A_CLASS * len(classes):
        return True
    return bool(rows.count(1) > _MOST_SINGLES * sum(rows) ** 0.5)


def _effects_on_errors(counts: Sequence[Matrix] | Sequence[Paired], level: float) -> Floats:
    if not counts[0].tallies.blocks:
        return np.ones(len(counts))
    matrices = [each.predicted if isinstance(each, Paired) else each for each in counts]
    sides = sides_of_matrices(accuracy, matrices, list(map(accuracy.value_of, matrices)))
    return np.asarray(cluster_effects(sides, level))


def _batches(cells: ManyCells) -> Units:
    """The rows of one subject, dealt at random."""
    number, rows = _MOST_CELLS // 2, np.maximum(np.round(cells.weights**2 / cells.squares), 1)
    dealt = np.random.default_rng(_SEED).multinomial(rows.astype(int), [1 / number] * number)
    cell, unit = dealt.nonzero()
    taken, once = dealt[cell, unit] * (cells.weights / rows)[cell], np.ones(number)
    weight = np.bincount(unit, taken, number)
    return Units(np.zeros(number, int), weight, once, once > 0, unit, cell, taken)
