"""Subjects with the same few cells, as arrays: a row for each cell, a column for each subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.cells import Cells
from confusion._counts.counts import OUTCOMES, Counts, unchecked
from confusion._metrics.arithmetic import ratio
from confusion._metrics.types import Metric

# From arrays of cells whose last axis runs over the given subjects, to a value for each.
Statistic: TypeAlias = Callable[[Floats, Ints], Floats]


class BlockTable(NamedTuple):
    """The cells of each block, with a column for each block of each subject."""

    subject: Ints
    weights: Floats
    bits: Ints

    @staticmethod
    def of(tables: Sequence[tuple[Floats, int] | None], cell_count: int) -> "BlockTable | None":
        """Join each subject's table and bits. A subject with no rows has None in their place."""
        if not any(tables):
            return None
        no_blocks = (np.zeros((cell_count, 0)), 1)
        filled = [table or no_blocks for table in tables]
        block_counts = [weights.shape[1] for weights, _ in filled]
        return BlockTable(
            subject=np.repeat(np.arange(len(filled)), block_counts),
            weights=np.concatenate([weights for weights, _ in filled], axis=1),
            bits=np.array([bits for _, bits in filled]),
        )


@dataclass(frozen=True)
class FewCells:
    weights: Floats
    squares: Floats
    blocks: BlockTable | None
    positive: Sequence[bool]  # for each cell, whether its actual class is the positive one

    @staticmethod
    def of_counts(counts: Sequence[Counts]) -> "FewCells":
        """The tp, fp, fn and tn of each subject."""
        weights = squares = np.array([c.as_tuple for c in counts], float).T
        if any(c.weighting for c in counts):
            squares = np.array([c.squares.as_tuple for c in counts], float).T
        tables = [_outcomes_by_block(c) for c in counts]
        positive = [actual for actual, _ in OUTCOMES]
        return FewCells(weights, squares, BlockTable.of(tables, 4), positive)

    @staticmethod
    def of_cells(cells: Cells[Any], keys: Sequence[tuple[Any, ...]]) -> "FewCells":
        """One subject, with a cell for each key. A key's first item is its actual class."""
        weights, _, squares = (
            np.array([[layer.get(key, 0)] for key in keys], float) for layer in cells.layers
        )
        table = (cells.blocks.table(keys), cells.blocks.bits) if cells.blocks else None
        positive = [key[0] for key in keys]
        return FewCells(weights, squares, BlockTable.of([table], len(keys)), positive)

    @cached_property
    def row_weights(self) -> Floats:
        """What one row of each cell weighs, or would weigh if the cell is empty."""
        row_weights: Floats = self.squares / self.weights
        if self.weights.all():
            return row_weights
        overall = self.squares.sum(axis=0) / self.weights.sum(axis=0)
        for fallback in (self._guessed_row_weights(row_weights), overall):
            row_weights = np.where(np.isnan(row_weights), fallback, row_weights)
        return np.nan_to_num(row_weights, nan=1)

    def _guessed_row_weights(self, observed: Floats) -> Floats:
        """What the other cells suggest for each cell. `observed` is `nan` for the empty ones.

        Rows may have been drawn by their actual class or by their prediction, so a weight is taken
        to be a factor for the one times a factor for the other. This is ours, and
        benchmarks/designs.py simulates both designs.
        """
        same_class = np.equal.outer(self.positive, self.positive)
        of_class: Floats = (same_class @ self.squares) / (same_class @ self.weights)
        positives = np.flatnonzero(np.equal(self.positive, 1))
        negatives = np.flatnonzero(np.equal(self.positive, 0))
        if not len(positives) == len(negatives) == len(observed) / 2:
            return of_class

        # A cell's twin has the same prediction and the other actual class.
        of_twin = np.empty_like(observed)
        of_twin[positives] = observed[negatives]
        of_twin[negatives] = observed[positives]
        ratios = observed / of_twin
        is_known = np.isfinite(ratios).astype(float)
        class_factor = (same_class @ np.nan_to_num(ratios)) / (same_class @ is_known)
        from_twin = of_twin * class_factor
        return np.where(np.isnan(from_twin), np.fmax(of_twin, of_class), from_twin)

    def combined(self, multiples: Floats) -> "FewCells":
        """New cells that are sums of these. `multiples` has a row for each new cell."""
        blocks = None
        if self.blocks:
            blocks = self.blocks._replace(weights=multiples @ self.blocks.weights)
        return FewCells(
            weights=multiples @ self.weights,
            squares=multiples**2 @ self.squares,
            blocks=blocks,
            positive=[True] * len(multiples),
        )


def _outcomes_by_block(counts: Counts) -> tuple[Floats, int] | None:
    if not counts.clustered:
        return None
    blocks, label = counts.clustered
    table = blocks.outcomes(label)
    if not counts.has_negatives:
        table[-1] = 0
    return table, blocks.bits


def on_arrays(function: Callable[[Counts], Any], cells: Floats, metric: Metric) -> Floats:
    """Run a metric's function on arrays of tp, fp, fn and tn. Several results lie along axis 0."""
    if not metric.takes_arrays:
        tp, fp, fn, tn = cells.reshape(4, -1).tolist()
        results: Floats = np.array(list(map(function, map(unchecked, tp, fp, fn, tn))), float)
        return results.T.reshape(results.shape[1:] + cells.shape[1:])
    result = function(unchecked(*cells))
    return np.array(np.broadcast_arrays(*result) if isinstance(result, tuple) else result, float)


def value_from_sums(metric: Metric, sums: Floats) -> Floats:
    """A metric from arrays of its sums over the classes."""
    if metric.takes_arrays or metric.function is ratio:
        return np.asarray(metric.function(*sums), float)
    # This is the micro average of a user's metric, so the sums are four counts.
    return on_arrays(lambda c: metric.function(*c.as_tuple), sums, metric)


def counted_terms(metric: Metric, observed: Floats) -> Mask:
    """By sum and class: whether the class adds to the sum, given its observed four counts."""
    terms = on_arrays(metric.term, observed, metric)
    occurs = observed[:3].any(axis=0)  # as a tp, a fp or a fn
    has_value = ~np.isnan(terms[0])
    is_counted = np.broadcast_to(occurs, terms.shape).copy()
    if metric.undefined == "zero":  # a class with no value still adds its weight to the divisor
        is_counted[0] &= has_value
    else:
        is_counted &= has_value
    return is_counted
