"""Proportions: k of n, where n is what the rows are worth once weighted and clustered.

The sides of a proportion are two cells: its part, and the rest of its whole. The allowances for
heavy rows that the sample may lack are ours, and benchmarks/designs.py simulates them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from confusion._base.numeric import Floats, np
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, unchecked
from confusion._counts.matrix import Matrix, Pair
from confusion._metrics.arithmetic import Proportion, is_proportion
from confusion._metrics.types import Metric
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.few_cells import BlockTable, FewCells


@lru_cache(maxsize=256)
def membership(metric: Metric) -> Floats | None:
    """Which of tp, fp, fn and tn are in a proportion's part, and which in the rest: 2 by 4.

    They are found by adding one row to each count in turn. None if the metric is no proportion.
    """
    probes = 10 + np.eye(5, 4)  # the last adds no row
    values = [metric.value_of(unchecked(tp, fp, fn, tn)) for tp, fp, fn, tn in probes.tolist()]
    if not all(map(is_proportion, values)):
        return None
    *with_a_row, without = map(_part_and_rest, values)
    members: Floats = (np.array(with_a_row) - without).T
    return members


def _part_and_rest(value: float) -> tuple[float, float]:
    return (value.part, value.whole - value.part) if isinstance(value, Proportion) else (0, 0)


def sides_of_matrices(
    metric: Metric, matrices: Sequence[Matrix], values: Sequence[float]
) -> FewCells:
    """The sides of a proportion in each matrix, for which it has these `values`.

    Sides are sums of cells, so the metric itself can also add up their squares and their blocks.
    """
    sides_of_one_row: dict[Pair, tuple[float, float]] = {}

    def add_up_sides(matrix: Matrix, cells: Mapping[Any, float]) -> tuple[float, float]:
        return _part_and_rest(metric.value_of(type(matrix)(matrix.classes, Cells(cells))))

    def by_block(matrix: Matrix, blocks: Blocks[Pair]) -> tuple[Floats, int]:
        for pair in matrix.tallies.weights.keys() - sides_of_one_row.keys():
            sides_of_one_row[pair] = add_up_sides(matrix, {pair: 1})
        return blocks.sums(sides_of_one_row.__getitem__), blocks.bits

    weights = list(map(_part_and_rest, values))
    squares = [
        add_up_sides(matrix, matrix.tallies.squares) if matrix.tallies.squares else sides
        for matrix, sides in zip(matrices, weights, strict=True)
    ]
    tables = [by_block(m, m.tallies.blocks) if m.tallies.blocks else None for m in matrices]
    return FewCells(
        weights=np.array(weights, float).T,
        squares=np.array(squares, float).T,
        blocks=BlockTable.of(tables, 2),
        positive=(True, True),
    )


def sides_of(metric: Metric, subject: Counts | Matrix) -> FewCells:
    if isinstance(subject, Counts):
        return FewCells.of_counts([subject]).combined(np.asarray(membership(metric)))
    return sides_of_matrices(metric, [subject], [metric.value_of(subject)])


def with_a_heavy_row(cells: FewCells, members: Floats) -> FewCells:
    """The two sides of a proportion, with the variance of one more row where that is needed.

    A side that mixes a light cell with a heavy one may have too few heavy rows by chance, and then
    look surer than it is.
    """
    sides = cells.combined(members)
    if np.array_equal(cells.weights, cells.squares):
        return sides
    is_member = members > 0
    row_weights = np.where(cells.weights > 0, cells.row_weights, 0)
    heaviest = (is_member[:, :, None] * row_weights).max(axis=1)
    usual = np.nan_to_num(sides.squares / sides.weights)
    mixes_cells = is_member.sum(axis=1)[:, None] > 1
    extra_squares = np.where(mixes_cells, heaviest * (heaviest - usual), 0)
    return replace(sides, squares=sides.squares + np.maximum(extra_squares, 0))


def kish_size(sides: FewCells) -> Floats:
    """The effective number of rows of Kish (1965): the squared weight over the squares."""
    whole = sides.weights.sum(axis=0)
    size: Floats = whole * (whole / sides.squares.sum(axis=0))
    return size


def effective_size(sides: FewCells, heaviest_unseen: Floats | float = 0) -> Floats:
    """The number of unweighted rows that would pin a proportion down as well.

    That is Kish's size, or less where the heavy rows fall on one side, as when a class was sampled
    down. An empty cell is one row away from not being so, and that row may be a heavy one.
    """
    part, rest = sides.weights
    whole = sides.weights.sum(axis=0)
    size_by_variance = part * rest / whole**2 / _linearised_variance(sides)
    return np.asarray(np.fmin(np.fmin(kish_size(sides), size_by_variance), whole / heaviest_unseen))


def _linearised_variance(sides: FewCells) -> Floats:
    """The variance of the proportion by the delta method, if rows are independent."""
    whole = sides.weights.sum(axis=0)
    residuals = sides.weights[::-1] / whole  # 1 - p for a row of the part, and p for the rest
    variance: Floats = (sides.squares * residuals**2).sum(axis=0) / whole**2
    return variance


def cluster_effects(sides: FewCells, level: float) -> Floats | float:
    """The design effect on each subject's proportion, which is 1 without clusters."""
    blocks = sides.blocks
    if not blocks:
        return 1
    with_block = sides.weights[:, blocks.subject]
    without_block = with_block - blocks.weights
    without_block[without_block <= 1e-12 * with_block] = 0  # no more than rounding error
    proportions = sides.weights[0] / sides.weights.sum(axis=0)
    falls = proportions[blocks.subject] - without_block[0] / without_block.sum(axis=0)
    influences = BlockInfluences(blocks.subject, falls, blocks.weights.sum(axis=0), blocks.bits)
    seen = _linearised_variance(sides)
    return design_effects(influences, Variance(seen, 0 * seen, sides.squares.sum(axis=0)), level)


def measured_design_effect(sides: FewCells) -> float | None:
    """One subject's variance with clusters over that without them (Rao and Scott 1992).

    It has none of the allowances of `cluster_effects`. None for one block, or for 0% or 100%.
    """
    assert sides.blocks is not None
    whole = sides.weights.sum()
    part, rest = sides.blocks.weights
    residuals = (part - (part + rest) * sides.weights[0] / whole) / whole
    block_count = len(residuals)
    if block_count < 2 or not sides.weights.all():
        return None
    clustered = (residuals**2).sum() * block_count / (block_count - 1)
    return float(clustered / _linearised_variance(sides)[0])
