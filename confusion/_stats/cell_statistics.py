"""Any metric of labels as a function of arrays of cells, so that it can be tried at many points."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from confusion._base.labels import NO_CLASS
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells
from confusion._counts.counts import OUTCOMES, Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric
from confusion._stats.few_cells import counted_terms, on_arrays, value_from_sums

_STEP = 1e-5  # of a finite difference, as a share of the sum that it changes


class CellStatistic(NamedTuple):
    """A statistic that depends on the cells only through a few sums of them."""

    sums: Floats  # a row for each sum, and a column for each cell
    of_sums: Callable[[Floats], Floats]  # from a column of sums for each point, to its value

    def at(self, weights: Floats) -> Floats:
        """The value at each point, from a column of the cells' weights for each."""
        return self.of_sums(self.sums @ weights)

    def slopes(self, weights: Floats, row_weight: float) -> Floats:
        """What the statistic gains from a unit of weight in each cell."""
        sums = self.sums @ weights
        steps = _STEP * np.maximum(np.abs(sums), row_weight)
        values = self.of_sums(np.column_stack([sums[:, None] + np.diag(steps), sums]))
        gains = np.nan_to_num((values[:-1] - values[-1]) / steps, posinf=0, neginf=0)
        return np.asarray(gains @ self.sums)

    def minus(self, other: "CellStatistic") -> "CellStatistic":
        split = len(self.sums)
        return CellStatistic(
            np.concatenate([self.sums, other.sums]),
            lambda sums: self.of_sums(sums[:split]) - other.of_sums(sums[split:]),
        )


def statistic_of(
    metric: Metric, pairs: Sequence[tuple[Any, Any]], observed: Matrix | Counts
) -> CellStatistic:
    """The metric, for cells that have these (actual, predicted) pairs."""
    if metric.of_four_counts:
        sums = np.array([[pair == outcome for pair in pairs] for outcome in OUTCOMES], float)
        return CellStatistic(sums, lambda counts: on_arrays(metric.function, counts, metric))
    matrix = observed if isinstance(observed, Matrix) else Matrix.of(observed)
    if metric.sums_classes:
        return _summed_over_classes(metric, pairs, matrix)
    return _recomputed(metric, pairs, matrix)


def _summed_over_classes(
    metric: Metric, pairs: Sequence[tuple[Any, Any]], observed: Matrix
) -> CellStatistic:
    """Its sums are the tp, fp, fn and tn of every class."""
    labels = (*observed.labels, NO_CLASS)
    place = {label: i for i, label in enumerate(labels)}
    actual, predicted = np.array([[place[label] for label in pair] for pair in pairs]).T
    classes = np.arange(len(labels))[:, None]
    sums = np.array(
        [
            ((actual == classes) == is_actual) & ((predicted == classes) == is_predicted)
            for is_actual, is_predicted in OUTCOMES
        ],
        float,
    )
    as_observed = np.array([observed.against_rest(label).as_tuple for label in labels], float).T

    def of_sums(flat: Floats) -> Floats:
        counts = flat.reshape(4, len(labels), -1)
        # A plain mean would jump if the least weight could bring one more class into it.
        is_counted = counted_terms(metric, as_observed[..., None] if metric.plain_mean else counts)
        if metric.classes_only:
            is_counted[:, -1] = False
        terms = np.where(is_counted, on_arrays(metric.term, counts, metric), 0)
        return value_from_sums(metric, terms.sum(axis=1))

    return CellStatistic(sums.reshape(-1, len(pairs)), of_sums)


def _recomputed(
    metric: Metric, pairs: Sequence[tuple[Any, Any]], observed: Matrix
) -> CellStatistic:
    """For a metric that needs a whole `Matrix`: one is built for every point."""
    distinct = list(dict.fromkeys(pairs))
    place = {pair: i for i, pair in enumerate(distinct)}
    sums = np.equal.outer(range(len(distinct)), [place[pair] for pair in pairs]).astype(float)

    def value(weights: list[float]) -> float:
        cells = {pair: weight for pair, weight in zip(distinct, weights, strict=True) if weight > 0}
        return metric.value_of(type(observed)(observed.classes, Cells(cells)))

    return CellStatistic(sums, lambda points: np.array(list(map(value, points.T.tolist())), float))
