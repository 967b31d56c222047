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
    def of(tables: Sequence[tuple[Floats, int] | None], cells: int) -> "BlockTable | None":
        """From each subject's own table and bits. One with no rows has none."""
        if not any(tables):
            return None
        own, bits = zip(*(each or (np.zeros((cells, 0)), 1) for each in tables), strict=True)
        subject = np.repeat(np.arange(len(own)), [table.shape[1] for table in own])
        return BlockTable(subject, np.concatenate(own, axis=1), np.array(bits))


@dataclass(frozen=True)
class FewCells:
    weights: Floats
    squares: Floats
    blocks: BlockTable | None
    positive: Sequence[bool]  # for each cell, whether its actual class is

    @staticmethod
    def of_counts(counts: Sequence[Counts]) -> "FewCells":
        weights = squares = np.array([c.as_tuple for c in counts], float).T
        if any(c.weighting for c in counts):
            squares = np.array([c.squares.as_tuple for c in counts], float).T
        tables = [(k := c.clustered) and (k[0].outcomes(k[1]), k[0].bits) for c in counts]
        return FewCells(weights, squares, BlockTable.of(tables, 4), [a for a, _ in OUTCOMES])

    @staticmethod
    def of_cells(cells: Cells[Any], keys: Sequence[tuple[Any, ...]]) -> "FewCells":
        weights, _, squares = (np.array([[x.get(k, 0)] for k in keys], float) for x in cells.layers)
        table = (cells.blocks.table(keys), cells.blocks.bits) if cells.blocks else None
        return FewCells(weights, squares, BlockTable.of([table], len(keys)), [k[0] for k in keys])

    @cached_property
    def units(self) -> Floats:
        """What one row of each cell weighs, or would weigh if the cell is empty.

        Rows may have been drawn by their actual class or by their prediction, so a weight is taken
        to be a factor for the one times a factor for the other.
        """
        units: Floats = self.squares / self.weights
        if self.weights.all():
            return units
        alike = np.equal.outer(self.positive, self.positive)
        of_class = (alike @ self.squares) / (alike @ self.weights)
        guess = of_class
        positives, negatives = (np.flatnonzero(np.equal(self.positive, side)) for side in (1, 0))
        if len(positives) == len(negatives) == len(units) / 2:
            twins = np.empty_like(units)  # the cell with the same prediction and the other class
            twins[positives], twins[negatives] = units[negatives], units[positives]
            ratios = units / twins
            factor = (alike @ np.nan_to_num(ratios)) / (alike @ (1.0 * np.isfinite(ratios)))
            guess = np.where(np.isnan(twins * factor), np.fmax(twins, of_class), twins * factor)
        overall = self.squares.sum(axis=0) / self.weights.sum(axis=0)
        for fallback in (guess, overall):
            units = np.where(np.isnan(units), fallback, units)
        return np.nan_to_num(units, nan=1)

    def mixed(self, shares: Floats) -> "FewCells":
        """Other cells, each of which is so many times each of these."""
        blocks = self.blocks and self.blocks._replace(weights=shares @ self.blocks.weights)
        return FewCells(
            shares @ self.weights, shares**2 @ self.squares, blocks, [True] * len(shares)
        )


def on_arrays(function: Callable[[Counts], Any], cells: Floats, metric: Metric) -> Floats:
    """A metric's function of arrays of tp, fp, fn and tn. Several results lie along axis 0."""
    if not metric.takes_arrays:
        each = map(unchecked, *cells.reshape(4, -1).tolist())
        found: Floats = np.array(list(map(function, each)), float)
        return found.T.reshape(found.shape[1:] + cells.shape[1:])
    result = function(unchecked(*cells))
    return np.array(np.broadcast_arrays(*result) if isinstance(result, tuple) else result, float)


def finish(metric: Metric, sums: Floats) -> Floats:
    """A metric from arrays of its sums over the classes."""
    if metric.takes_arrays or metric.function is ratio:
        return np.asarray(metric.function(*sums), float)
    return on_arrays(lambda c: metric.function(*c.as_tuple), sums, metric)  # a user's, by `micro`


def counted_terms(metric: Metric, observed: Floats) -> Mask:
    """Which terms of which classes are in the sums, as the observed counts settle it."""
    terms = on_arrays(metric.term, observed, metric)
    counted = np.broadcast_to(observed[:3].any(axis=0), terms.shape).copy()
    counted[: 1 if metric.undefined == "zero" else None] &= ~np.isnan(terms[0])
    return counted
