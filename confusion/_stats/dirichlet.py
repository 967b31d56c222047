"""Intervals for two classes: quantiles of a metric under the Dirichlet(counts + 1/2) posterior.

That is the posterior of the prior of Jeffreys (1946). Nothing is drawn from it. Each cell is a
gamma variable, whose cube root is nearly normal (Wilson and Hilferty 1931), so the metric is a
function of one standard normal a cell. An end is that function's extreme on the sphere of radius z,
corrected for curvature, after Breitung (1984).

This combination and its constants are ours. benchmarks/coverage.py simulates it, and
benchmarks/designs.py does with weights and clusters.

Both ends of all subjects are sought at once. An array of points has four axes: cell, probe (one of
several points that are tried together), end and subject.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.cells import Cells, Tally
from confusion._counts.counts import OUTCOMES, unchecked
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.estimate import z_for
from confusion._stats.few_cells import (
    FewCells,
    Statistic,
    counted_terms,
    on_arrays,
    value_from_sums,
)

_TURNS = 3  # of the direction in which an extreme is sought
_STEP = 0.1  # of the finite differences, in standard deviations
_FLOOR = 0.1  # below this, a cube root tapers off in place of reaching zero

# From points to the statistic at each, negated for the lower end so that both ends are maxima.
_Objective: TypeAlias = Callable[[Floats], Floats]


class _Neighbourhood(NamedTuple):
    """The objective at a point, and a step from it along each cell's axis."""

    value: Floats  # by end and subject
    stepped: Floats  # by cell, end and subject

    @property
    def gradient(self) -> Floats:
        """In the shape of a point."""
        gradient: Floats = (self.stepped - self.value)[:, None] / _STEP
        return gradient


def ends(cells: FewCells, statistic: Statistic, level: float) -> tuple[Floats, Floats]:
    """The lower and the upper end of the statistic's interval, for each subject."""
    cell_count, subject_count = cells.weights.shape
    objective, radius = _objective(cells, statistic, level), z_for(level)
    steps = _STEP * np.eye(cell_count, cell_count + 1)[:, :, None, None]  # the last probe is none

    def around(point: Floats) -> _Neighbourhood:
        values = objective(point + steps)
        return _Neighbourhood(value=values[-1], stepped=values[:-1])

    direction: Floats = np.zeros((cell_count, 1, 2, subject_count))
    near = around(direction)
    for _ in range(_TURNS):
        # Turn only half way to the gradient, or the direction could swing to and fro.
        direction = _normalised(direction + _normalised(near.gradient))
        near = around(radius * direction)

    # The curvature across the direction: that along all axes, less that along the direction.
    point = radius * direction
    along_axes = (near.stepped + objective(point - steps[:, :-1]) - 2 * near.value).sum(axis=0)
    out_and_in = objective(point + _STEP * np.concatenate([direction, -direction], axis=1))
    curvature = (along_axes - out_and_in.sum(axis=0) + 2 * near.value) / _STEP**2

    half_a_deviation = np.sqrt((near.gradient**2).sum(axis=(0, 1))) / 2
    negated_low, high = near.value + np.clip(curvature / 2, -half_a_deviation, half_a_deviation)
    return -negated_low, high


def _objective(cells: FewCells, statistic: Statistic, level: float) -> _Objective:
    """The statistic as a function of one standard normal for each cell."""
    row_weights = cells.row_weights * _cluster_effects(cells, statistic, level)
    gamma_shapes = cells.weights / row_weights + 0.5
    mean_weights = (gamma_shapes * row_weights)[:, None, None]
    root_means = (1 - 1 / (9 * gamma_shapes))[:, None, None]
    root_deviations = (1 / (3 * np.sqrt(gamma_shapes)))[:, None, None]
    total = cells.weights.sum(axis=0)
    subjects = np.arange(len(total))
    signs = np.array([[-1], [1]])

    def objective(normals: Floats) -> Floats:
        roots = root_means + root_deviations * normals
        is_small = roots < _FLOOR
        roots[is_small] = _FLOOR * np.exp(roots[is_small] / _FLOOR - 1)
        weights = mean_weights * roots * roots * roots
        values: Floats = signs * statistic(weights * (total / weights.sum(axis=0)), subjects)
        return values

    return objective


def _normalised(vectors: Floats) -> Floats:
    """The vectors along axis 0, scaled to length 1. One that has no direction becomes 0."""
    scaled = vectors / np.sqrt((vectors**2).sum(axis=0))
    return np.where(np.isfinite(scaled), scaled, 0)


def slopes(cells: FewCells, statistic: Statistic) -> Floats:
    """How much the statistic gains for each unit of weight in each cell."""
    cell_count, subject_count = cells.weights.shape
    smoothed = _with_half_a_row(cells)
    steps = _STEP * np.sqrt(smoothed * cells.row_weights)
    probes = np.eye(cell_count, cell_count + 1)[:, :, None] * steps[:, None]  # the last is none
    values = statistic(smoothed[:, None] + probes, np.arange(subject_count))
    gains: Floats = (values[:-1] - values[-1]) / steps
    return gains


def _with_half_a_row(cells: FewCells) -> Floats:
    weights: Floats = cells.weights + cells.row_weights / 2
    return weights


def _cluster_effects(cells: FewCells, statistic: Statistic, level: float) -> Floats | float:
    blocks = cells.blocks
    if not blocks:
        return 1
    smoothed = _with_half_a_row(cells)[:, blocks.subject]
    without_block = smoothed - blocks.weights
    falls = statistic(smoothed, blocks.subject) - statistic(without_block, blocks.subject)
    squared_slopes = slopes(cells, statistic) ** 2
    is_empty = cells.weights == 0
    independent = Variance(
        seen=(squared_slopes * cells.squares).sum(axis=0),
        unseen=(squared_slopes * is_empty * cells.row_weights**2 / 2).sum(axis=0),
        squares=cells.squares.sum(axis=0),
    )
    influences = BlockInfluences(blocks.subject, falls, blocks.weights.sum(axis=0), blocks.bits)
    return design_effects(influences, independent, level)


def statistic_of(metric: Metric, observed: FewCells, matrices: Sequence[Matrix] = ()) -> Statistic:
    """A metric as a function of tp, fp, fn and tn.

    Where the cells come from `matrices`, the positive class of each is the first that occurs.
    """
    if metric.of_four_counts:
        return lambda cells, _: on_arrays(metric.function, cells, metric)
    if metric.sums_classes:
        return _summed_over_both_classes(metric, observed, matrices)
    return partial(_recomputed, metric, observed, matrices)


def _summed_over_both_classes(
    metric: Metric, observed: FewCells, matrices: Sequence[Matrix]
) -> Statistic:
    """One class's tp, fp, fn and tn, in reverse order, are those of the other class."""
    is_counted = np.array(  # by class, sum and subject
        [counted_terms(metric, observed.weights), counted_terms(metric, observed.weights[::-1])]
    )
    # Of two classes, a rare one that the sample missed is the larger doubt, so it is counted.
    if metric.every_class and matrices:
        is_counted |= np.array([len(m.classes.completed().labels) == 2 for m in matrices])
    elif metric.every_class:
        is_counted[:] = True

    def statistic(cells: Floats, subjects: Ints) -> Floats:
        probe_axes = tuple(range(2, cells.ndim))
        has_positive, has_negative = np.expand_dims(is_counted[..., subjects], probe_axes)
        of_positive = np.where(has_positive, on_arrays(metric.term, cells, metric), 0)
        of_negative = np.where(has_negative, on_arrays(metric.term, cells[::-1], metric), 0)
        return value_from_sums(metric, of_positive + of_negative)

    return statistic


def _recomputed(
    metric: Metric, observed: FewCells, matrices: Sequence[Matrix], cells: Floats, subjects: Ints
) -> Floats:
    """The statistic of a metric that needs a whole `Matrix`: one is built for every point."""
    values = np.empty(cells.shape[1:])
    for column, subject in enumerate(subjects.tolist()):
        matrix = matrices[subject] if matrices else Matrix.of(unchecked(0, 0, 0, 0))
        classes, label_of = _negative_and_positive(matrix)
        pairs = [(label_of[actual], label_of[predicted]) for actual, predicted in OUTCOMES]
        row_weight = float(observed.squares[:, subject].sum() / observed.weights[:, subject].sum())
        for place in np.ndindex(values.shape[:-1]):
            weights = cells[:, *place, column].tolist()
            tallies = (Tally(n, n / row_weight, n * row_weight) for n in weights)
            at_point = Cells.of(zip(pairs, tallies, strict=True), weighted=row_weight != 1)
            values[*place, column] = metric.value_of(Matrix(classes, at_point))
    return values


def _negative_and_positive(matrix: Matrix) -> tuple[Classes, tuple[Label, Label]]:
    """The classes, and the negative and positive one, of a matrix in which at most two occur."""
    classes = matrix.classes
    if len(classes.labels) < 2:
        classes = Classes((*classes.labels, f"not {classes.labels[0]}"), declared=True)
    candidates = [*matrix.by_class, classes.labels[1], classes.labels[0]]
    positive, negative, *_ = dict.fromkeys(candidates)
    return classes, (negative, positive)
