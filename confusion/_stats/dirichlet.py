"""Intervals for two classes: quantiles of a metric under the Dirichlet(counts + 1/2) posterior.

Nothing is drawn. Each cell is written as a function of one standard normal (Wilson and Hilferty).
An end is then the metric's extreme on the sphere of radius z, mended for curvature (Breitung).
"""

from collections.abc import Sequence
from functools import partial

from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.cells import Cells, Tally
from confusion._counts.counts import OUTCOMES, unchecked
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import z_for
from confusion._stats.few_cells import FewCells, Statistic, counted_terms, finish, on_arrays

_ROUNDS = 4
_STEP = 0.1  # of the differences, in standard deviations
_FLOOR = 0.1  # below this, a cube root tapers off in place of reaching zero


def ends(cells: FewCells, statistic: Statistic, level: float) -> tuple[Floats, Floats]:
    units = cells.units * _cluster_effects(cells, statistic, level)
    shapes, total = cells.weights / units + 0.5, cells.weights.sum(axis=0)
    middle, reach = (x[:, None, None] for x in (1 - 1 / (9 * shapes), 1 / (3 * np.sqrt(shapes))))
    means, (count, subjects) = (shapes * units)[:, None, None], shapes.shape
    signs = np.array([[-1], [1]])

    def at(normals: Floats) -> Floats:
        """By cell, probe, end and subject. The lower end's sign is turned, so both are maxima."""
        roots = middle + reach * normals
        small = roots < _FLOOR
        roots[small] = _FLOOR * np.exp(roots[small] / _FLOOR - 1)
        drawn = means * roots * roots * roots
        values: Floats = signs * statistic(drawn * (total / drawn.sum(axis=0)), np.arange(subjects))
        return values

    axes = _STEP * np.eye(count, count + 1)[:, :, None, None]  # a step along each, then none
    direction: Floats = np.zeros((count, 1, 2, subjects))
    for done in range(_ROUNDS):
        near = at(z_for(level) * direction + axes)
        slope = (near[:-1] - near[-1])[:, None] / _STEP
        if done < _ROUNDS - 1:  # half a turn at a time, or it could swing to and fro
            direction = _unit(direction + _unit(slope))

    point = z_for(level) * direction
    across = (near[:-1] + at(point - axes[:, :-1]) - 2 * near[-1]).sum(axis=0)
    along = at(point + _STEP * np.concatenate([direction, -direction], axis=1)).sum(axis=0)
    curvature = (across - along + 2 * near[-1]) / _STEP**2
    most = np.sqrt((slope**2).sum(axis=(0, 1))) / 2
    low, high = signs * (near[-1] + np.clip(curvature / 2, -most, most))
    return low, high


def _unit(vectors: Floats) -> Floats:
    units = vectors / np.sqrt((vectors**2).sum(axis=0))
    return np.where(np.isfinite(units), units, 0)


def slopes(cells: FewCells, statistic: Statistic) -> Floats:
    """How much the statistic gains for each unit of weight in each cell."""
    smooth, (count, subjects) = cells.weights + cells.units / 2, cells.weights.shape
    steps = _STEP * np.sqrt(smooth * cells.units)
    near = statistic(
        smooth[:, None] + np.eye(count, count + 1)[:, :, None] * steps[:, None], np.arange(subjects)
    )
    gains: Floats = (near[:-1] - near[-1]) / steps
    return gains


def _cluster_effects(cells: FewCells, statistic: Statistic, level: float) -> Floats | float:
    if not (blocks := cells.blocks):
        return 1
    smooth = (cells.weights + cells.units / 2)[:, blocks.subject]
    fall = statistic(smooth, blocks.subject) - statistic(smooth - blocks.weights, blocks.subject)
    squared = slopes(cells, statistic) ** 2
    unseen = (squared * (cells.weights == 0) * cells.units**2 / 2).sum(axis=0)
    independent = Variance((squared * cells.squares).sum(axis=0), unseen, cells.squares.sum(axis=0))
    falls = BlockInfluences(blocks.subject, fall, blocks.weights.sum(axis=0), blocks.bits)
    return design_effects(falls, independent, level)


def statistic_of(metric: Metric, observed: FewCells, matrices: Sequence[Matrix] = ()) -> Statistic:
    """A metric as a function of tp, fp, fn and tn.

    Where the cells come from `matrices`, the positive class of each is the first that occurs.
    """
    if metric.of_four_counts:
        return lambda cells, _: on_arrays(metric.function, cells, metric)
    if not metric.sums_classes:
        return partial(_recomputed, metric, observed, matrices)
    sides = (slice(None), slice(None, None, -1))  # reversed, the counts are the other class's
    counted = np.array([counted_terms(metric, observed.weights[side]) for side in sides])
    if metric.every_class:  # of two classes, a rare one that the sample missed is the larger doubt
        counted |= np.array([len(m.classes.completed().labels) == 2 for m in matrices] or True)

    def statistic(cells: Floats, subjects: Ints) -> Floats:
        kept = np.expand_dims(counted[..., subjects], tuple(range(2, cells.ndim)))
        terms = (on_arrays(metric.term, cells[side], metric) for side in sides)
        first, second = map(np.where, kept, terms, (0, 0))
        return finish(metric, first + second)

    return statistic


def _recomputed(
    metric: Metric, observed: FewCells, matrices: Sequence[Matrix], cells: Floats, subjects: Ints
) -> Floats:
    values = np.empty(cells.shape[1:])
    for column, subject in enumerate(subjects.tolist()):
        classes, side = _two_sides(
            matrices[subject] if matrices else Matrix.of(unchecked(0, 0, 0, 0))
        )
        pairs = [(side[actual], side[predicted]) for actual, predicted in OUTCOMES]
        unit = float(observed.squares[:, subject].sum() / observed.weights[:, subject].sum())
        for place in np.ndindex(values.shape[:-1]):
            drawn = (Tally(n, n / unit, n * unit) for n in cells[:, *place, column].tolist())
            own = Cells.of(zip(pairs, drawn, strict=True), weighted=unit != 1)
            values[*place, column] = metric.value_of(Matrix(classes, own))
    return values


def _two_sides(matrix: Matrix) -> tuple[Classes, tuple[Label, Label]]:
    """The classes, and the negative and positive one, of a matrix in which at most two occur."""
    classes = matrix.classes
    if len(classes.labels) < 2:
        classes = Classes((*classes.labels, f"not {classes.labels[0]}"), declared=True)
    first, second, *_ = dict.fromkeys([*matrix.by_class, *classes.labels[1::-1]])
    return classes, (second, first)
