"""Intervals for three or more classes, by leaving out one row of each distinct cell.

The jackknife is that of Quenouille (1956) and Tukey (1958). The made-up rows, the handling of bias,
the rules for showing no interval and the constants below are ours. benchmarks/coverage.py and
benchmarks/rare_classes.py simulate them, and benchmarks/designs.py does with weights and clusters.
"""

from collections.abc import Sequence
from typing import Any

from confusion._base.numeric import Floats, Mask, np, special
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._metrics.accuracy import accuracy
from confusion._metrics.types import Metric
from confusion._stats.class_counts import ClassCounts
from confusion._stats.class_sums import leave_out_of_sums
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import Ends, no_ends, withheld, z_for
from confusion._stats.leave_one_out import LeaveOneOut, Units, remainder, with_jackknife_bias
from confusion._stats.many_cells import ManyCells
from confusion._stats.proportions import cluster_effects, sides_of_matrices

# Past so many cells, a statistic that must be recomputed leaves out random batches of rows.
_MOST_CELLS = 200
_BATCHES = 100
_SEED = 20_260_101

# In a mean over classes of few rows, the jackknife finds too little bias and variance. These two
# were chosen by benchmarks/rare_classes.py.
_BIAS_FACTOR_OF_A_MEAN = 1.3
_WIDER_IF_ALL_LONE = 0.2
_BIAS_FACTOR_IF_RECOMPUTED = 1.5  # for a metric that is no sum over classes
_LEAST_FREEDOM = 10  # with less, the made-up rows already carry the doubt
_LEAST_BIAS_TO_NOTE = 0.002

# Past these limits no interval is shown.
_MOST_LONE = 0.45  # of the classes in a mean
_MOST_BIAS = 4  # in standard errors, for a metric that is no sum over classes
_MOST_SINGLES = 1.2  # cells of one row, over the root of the rows: they stand for the unseen ones
_FEWEST_ROWS_A_CLASS = 6  # on average, for a metric that every cell bears on
_FEW_ROWS = "the classes have too few rows"


class Jackknife:
    """The jackknife of some matrices, or of the difference between two models in paired counts."""

    def __init__(self, counts: Sequence[Matrix] | Sequence[Paired], level: float) -> None:
        self._counts = counts
        self._level = level
        # Made-up rows come in clusters too, as the real errors do.
        self._effect_on_errors = _design_effects_on_accuracy(counts, level)
        model_count = 2 if isinstance(counts[0], Paired) else 1
        made_up_rows = self._effect_on_errors * z_for(level) ** 2 / model_count
        self.cells = cells = ManyCells.of(counts, made_up_rows)
        # For each model. They are kept, since all metrics share the arrays that they cache.
        self._counts_by_row = [ClassCounts(cells, model, cells.rows) for model in cells.models]
        self._counts_by_block = []
        if blocks := cells.blocks:
            self._counts_by_block = [ClassCounts(cells, model, blocks) for model in cells.models]

    def ends(self, metric: Metric, method: str, within_rows: float = 0) -> Ends:
        """Intervals that cover the value and the value without its bias, with a margin each side.

        Which of the two is nearer the truth depends on whether the classes' sizes were left to
        chance or fixed, and the counts cannot tell. `within_rows` is the variance that comes from
        several of these units being labels of one row.
        """
        if not metric.sums_classes and len(self._counts) > 1:
            return self._ends_one_by_one(metric, method)
        if metric.of_each_cell and _is_sparse(self._counts[0].tallies):
            return no_ends(method, _FEW_ROWS)

        by_rows, variance = self._leave_out_rows(metric)
        result, error = self._with_standard_error(metric, by_rows, variance, within_rows)
        freedom = np.clip(by_rows.freedom, _LEAST_FREEDOM, 1e9)
        reach = -special.stdtrit(freedom, (1 - self._level) / 2) * error

        bias = result.bias
        if not metric.sums_classes:
            bias = _BIAS_FACTOR_IF_RECOMPUTED * bias
        elif metric.plain_mean:
            bias = _BIAS_FACTOR_OF_A_MEAN * bias
            reach = reach * (1 + _WIDER_IF_ALL_LONE * result.lone_share)
        low = result.value + np.minimum(bias, 0) - reach
        high = result.value + np.maximum(bias, 0) + reach
        return Ends(low, high, method, self._remarks(metric, result, error))

    def _ends_one_by_one(self, metric: Metric, method: str) -> Ends:
        """For a metric that must be recomputed, which is done for one subject at a time."""
        parts = [
            Jackknife(self._counts[i : i + 1], self._level).ends(metric, method)
            for i in range(len(self._counts))
        ]
        return Ends(
            low=np.concatenate([part.low for part in parts]),
            high=np.concatenate([part.high for part in parts]),
            method=method,
            remarks={i: part.remarks[0] for i, part in enumerate(parts) if part.remarks},
        )

    def _with_standard_error(
        self, metric: Metric, by_rows: LeaveOneOut, variance: Variance, within_rows: float
    ) -> tuple[LeaveOneOut, Floats]:
        """The jackknife over blocks if there are clusters, or else over rows; and its error."""
        seen = np.maximum(variance.seen + within_rows, variance.seen / 4)
        result = by_rows
        effect: Floats | float = 1
        if blocks := self.cells.blocks:
            result = self.leave_out(metric, blocks)
            falls = BlockInfluences(blocks.subject, result.falls, blocks.weight, self.cells.bits)
            effect = design_effects(falls, Variance(seen, 0 * seen, variance.squares), self._level)
        return result, np.sqrt(seen * effect + variance.unseen * self._effect_on_errors)

    def _remarks(
        self, metric: Metric, result: LeaveOneOut, error: Floats
    ) -> dict[int, dict[str, Any]]:
        """By subject: a note where the value is biased, and a reason where it gets no interval."""
        is_biased: Mask = np.zeros(len(error), bool)
        if len(self.cells.models) == 1:
            is_biased = np.abs(result.bias) > np.maximum(error / 2, _LEAST_BIAS_TO_NOTE)
        if metric.sums_classes:
            is_unreliable = result.lone_share > _MOST_LONE
        else:
            is_unreliable = np.abs(result.bias) > _MOST_BIAS * error

        remarks: dict[int, dict[str, Any]] = {}
        for i in np.flatnonzero(is_biased | is_unreliable).tolist():
            remarks[i] = withheld(_FEW_ROWS) if is_unreliable[i] else {}
            if is_biased[i]:
                way = "low" if result.bias[i] > 0 else "high"
                remarks[i]["note"] = f"reads {way}, since classes have few rows"
        return remarks

    def slopes(self, metric: Metric) -> Floats:
        """How much the statistic of the one subject gains from a unit of weight in each cell."""
        slopes: Floats = self.leave_out(metric, self.cells.rows).falls / self.cells.rows.weight
        return slopes

    def _leave_out_rows(self, metric: Metric) -> tuple[LeaveOneOut, Variance]:
        """The jackknife over rows, and the variance that it gives if they are independent."""
        cells, rows = self.cells, self.cells.rows
        real_squares = cells.by_subject(cells.squares * cells.real)
        if not metric.sums_classes and len(rows.weight) > _MOST_CELLS:
            result = self.leave_out(metric, _random_batches(cells))
            variance = result.falls.var(keepdims=True) * (len(result.falls) - 1)
            return result, Variance(variance, 0 * real_squares, real_squares)

        result = self.leave_out(metric, rows)
        slopes = result.falls / rows.weight
        total_weight = cells.by_subject(cells.weights)
        mean_slope = cells.by_subject(cells.weights * slopes) / total_weight
        by_cell = cells.squares * (slopes - mean_slope[rows.subject]) ** 2
        factor = 1 - cells.by_subject(cells.squares) / total_weight**2  # (n - 1) / n
        seen = factor * cells.by_subject(by_cell * cells.real)
        unseen = factor * cells.by_subject(by_cell * ~cells.real)
        return result, Variance(seen, unseen, real_squares)

    def leave_out(self, metric: Metric, units: Units) -> LeaveOneOut:
        """The statistic without each unit: the metric, or the model's less the baseline's."""
        if metric.sums_classes:
            by_model = self._counts_by_block if units is self.cells.blocks else self._counts_by_row
            results = [leave_out_of_sums(metric, counts) for counts in by_model]
        else:
            results = [self._recomputed(metric, model, units) for model in self.cells.models]
        if len(results) == 1:
            return results[0]
        of_model, of_baseline = results
        return of_model.minus(of_baseline)

    def _recomputed(self, metric: Metric, model: int, units: Units) -> LeaveOneOut:
        """Leave out each unit by building the matrix without it. There must be one subject."""
        cells, count = self.cells, self._counts[0]
        label_places = cells.label[cells.slots[[0, model]]]
        distinct, pair_of_cell = np.unique(label_places, axis=1, return_inverse=True)
        labels = count.classes.answers
        pairs = [(labels[actual], labels[predicted]) for actual, predicted in distinct.T.tolist()]
        # What a unit of weight in each cell adds to the matrix's weights, rows and squares.
        layer_factors = [np.ones(len(cells.weights))]
        if count.tallies.weighted:
            layer_factors += [cells.weights / cells.squares, cells.squares / cells.weights]

        def value_at(weights: Floats) -> float:
            layers = []
            for factors in layer_factors:
                sums = np.bincount(pair_of_cell.ravel(), weights * factors).tolist()
                layers.append({pair: n for pair, n in zip(pairs, sums, strict=True) if n})
            return metric.value_of(Matrix(count.classes, Cells(*layers)))

        value = value_at(cells.weights)
        falls = []
        for unit in range(len(units.weight)):
            in_unit = units.unit == unit
            taken = np.bincount(units.cell[in_unit], units.taken[in_unit], len(cells.weights))
            falls.append(value - value_at(remainder(cells.weights, taken)))
        return with_jackknife_bias(units, np.array([value]), np.array(falls))


def _is_sparse(cells: Cells[Any]) -> bool:
    """Whether the sample is likely to lack many of the cells that the population has."""
    _, rows_by_key, _ = cells.layers
    rows = list(rows_by_key.values())
    classes = {label for key in cells.weights for label in key}
    if sum(rows) < _FEWEST_ROWS_A_CLASS * len(classes):
        return True
    return bool(rows.count(1) > _MOST_SINGLES * sum(rows) ** 0.5)


def _design_effects_on_accuracy(
    counts: Sequence[Matrix] | Sequence[Paired], level: float
) -> Floats:
    if not counts[0].tallies.blocks:
        return np.ones(len(counts))
    matrices = [
        count.predicted if isinstance(count, Paired) else count.as_plain for count in counts
    ]
    sides = sides_of_matrices(accuracy, matrices, list(map(accuracy.value_of, matrices)))
    return np.asarray(cluster_effects(sides, level))


def _random_batches(cells: ManyCells) -> Units:
    """The rows of one subject, dealt at random into `_BATCHES` units."""
    rows = np.maximum(np.round(cells.weights**2 / cells.squares), 1)
    dealt = np.random.default_rng(_SEED).multinomial(rows.astype(int), [1 / _BATCHES] * _BATCHES)
    cell, unit = dealt.nonzero()
    taken = dealt[cell, unit] * (cells.weights / rows)[cell]
    return Units(
        subject=np.zeros(_BATCHES, int),
        weight=np.bincount(unit, taken, _BATCHES),
        times=np.ones(_BATCHES),
        real=np.ones(_BATCHES, bool),
        unit=unit,
        cell=cell,
        taken=taken,
    )
