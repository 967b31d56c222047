"""Proportions: k of n, where n is what the rows are worth once weighted and clustered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from confusion._base.numeric import Floats, np
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, unchecked
from confusion._counts.matrix import Matrix, Pair
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.types import Metric
from confusion._stats.clusters import BlockInfluences, Variance, design_effects
from confusion._stats.few_cells import BlockTable, FewCells


@lru_cache(maxsize=256)
def membership(metric: Metric) -> Floats | None:
    """For a proportion, which of tp, fp, fn and tn are in its part, and which in the rest."""
    values = [metric.value_of(c) for c in map(unchecked, *(10 + np.eye(4, 5)).tolist())]
    terms = [(v.part, v.whole - v.part) for v in values if isinstance(v, Proportion)]
    return (np.array(terms[:4]) - terms[4]).T if len(terms) == len(values) else None


def sides_of_matrices(
    metric: Metric, matrices: Sequence[Matrix], values: Sequence[float]
) -> FewCells:
    """The part and the rest. They are sums of cells, so the metric also sums squares and blocks."""

    def sides(value: float) -> tuple[float, float]:
        return (value.part, value.whole - value.part) if isinstance(value, Proportion) else (0, 0)

    def of(m: Matrix, cells: Mapping[Any, float]) -> tuple[float, float]:
        return sides(metric.value_of(type(m)(m.classes, Cells(cells))))

    known: dict[Pair, tuple[float, float]] = {}

    def table(m: Matrix, blocks: Blocks[Pair]) -> tuple[Floats, int]:
        known.update({pair: of(m, {pair: 1}) for pair in m.tallies.weights.keys() - known.keys()})
        return blocks.sums(known.__getitem__), blocks.bits

    weights = list(map(sides, values))
    squares = [
        of(m, m.tallies.squares) if m.tallies.squares else own
        for m, own in zip(matrices, weights, strict=True)
    ]
    blocks = BlockTable.of([table(m, b) if (b := m.tallies.blocks) else None for m in matrices], 2)
    return FewCells(np.array(weights, float).T, np.array(squares, float).T, blocks, (True, True))


def sides_of(metric: Metric, subject: Counts | Matrix) -> FewCells:
    if isinstance(subject, Counts):
        return FewCells.of_counts([subject]).mixed(np.asarray(membership(metric)))
    return sides_of_matrices(metric, [subject], [metric.value_of(subject)])


def with_a_heavy_row(cells: FewCells, members: Floats) -> FewCells:
    """The two sides of a proportion, with the variance of one more row where that is needed.

    A side that mixes a light cell with a heavy one may have too few heavy rows by chance, and then
    look surer than it is.
    """
    sides = cells.mixed(members)
    if np.array_equal(cells.weights, cells.squares):
        return sides
    seen = np.where(cells.weights > 0, cells.units, 0)
    heaviest = ((members > 0)[:, :, None] * seen).max(axis=1)
    usual = np.nan_to_num(sides.squares / sides.weights)
    more = np.where((members > 0).sum(axis=1)[:, None] > 1, heaviest * (heaviest - usual), 0)
    return replace(sides, squares=sides.squares + np.maximum(more, 0))


def kish_size(sides: FewCells) -> Floats:
    whole = sides.weights.sum(axis=0)
    size: Floats = whole * (whole / sides.squares.sum(axis=0))
    return size


def effective_size(sides: FewCells, heaviest_unseen: Floats | float = 0) -> Floats:
    """The number of unweighted rows that would pin a proportion down as well.

    That is Kish's size, or less where the heavy rows fall on one side, as when a class was sampled
    down. An empty cell is one row away from not being so, and that row may be a heavy one.
    """
    size, whole = kish_size(sides), sides.weights.sum(axis=0)
    linearised = sides.weights.prod(axis=0) / whole**2 / _variance(sides)
    return np.asarray(np.fmin(np.fmin(size, linearised), whole / heaviest_unseen))


def _variance(sides: FewCells) -> Floats:
    whole = sides.weights.sum(axis=0)
    variance: Floats = (sides.squares * (sides.weights[::-1] / whole) ** 2).sum(axis=0) / whole**2
    return variance


def cluster_effects(sides: FewCells, level: float) -> Floats | float:
    if not (blocks := sides.blocks):
        return 1
    left = sides.weights[:, blocks.subject] - blocks.weights
    left *= left > 1e-12 * sides.weights[:, blocks.subject]
    fall = (sides.weights[0] / sides.weights.sum(axis=0))[blocks.subject] - left[0] / left.sum(
        axis=0
    )
    falls = BlockInfluences(blocks.subject, fall, blocks.weights.sum(axis=0), blocks.bits)
    seen = _variance(sides)
    return design_effects(falls, Variance(seen, 0 * seen, sides.squares.sum(axis=0)), level)


def measured_design_effect(sides: FewCells) -> float | None:
    """Rao and Scott's, of one subject: the variance with clusters over that without them."""
    assert sides.blocks is not None
    whole, (part, rest) = sides.weights.sum(), sides.blocks.weights
    residuals = (part - (part + rest) * sides.weights[0] / whole) / whole
    if len(residuals) < 2 or not sides.weights.all():
        return None
    return float((residuals**2).sum() * len(residuals) / (len(residuals) - 1) / _variance(sides)[0])
