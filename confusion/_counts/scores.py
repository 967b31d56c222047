"""How many positive and negative rows have each score."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from confusion._base.errors import InputError
from confusion._base.floats import as_written
from confusion._base.labels import Classes, Label, unite
from confusion._base.numeric import Floats, Ints, np
from confusion._base.text import amount, exact, listing, printable, quoted
from confusion._counts import display
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, counts_of, unchecked
from confusion._counts.grid import EXACT, MOST_SCORES, block_grid, finest_grid, snap
from confusion._counts.matrix import Matrix
from confusion._counts.ranked_rows import Ranking

ScoreKey: TypeAlias = tuple[float, Label]  # the score and the actual class
DEFAULT_THRESHOLD = 0.5
_MOST_AS_INT64 = 2**26  # rows, whose products floats still hold exactly


class _CellPlaces(NamedTuple):
    """Where each cell lies in a table with a row for each side and a column for each score."""

    scores: Floats  # the distinct scores, lowest first
    rows: Ints  # 0 for the positive class, and 1 for the negative
    columns: Ints


@dataclass(frozen=True, repr=False)
class Scores(display.Tabular):
    """Counts of each score, by actual class. Make one with `count_scores`.

    A row is predicted positive when its score is at or above the threshold.

    >>> from confusion import count_scores
    >>> s = count_scores(actual=[0, 0, 1, 1], score=[0.1, 0.6, 0.5, 0.8])
    >>> s.counts(0.5)
    Counts(tp=2, fp=1, fn=0, tn=1)
    """

    positive: Label
    threshold: float | None
    classes: Classes
    tallies: Cells[ScoreKey]
    grid_bits: int = EXACT

    @property
    def exact(self) -> bool:
        """False once there were over 20,000 distinct scores, which were rounded down to a grid."""
        return self.grid_bits == EXACT

    @cached_property
    def thresholds(self) -> tuple[float, ...]:
        """The distinct scores, lowest first."""
        return tuple(self.places.scores.tolist())

    @property
    def matrix(self) -> Matrix:
        """The matrix at `threshold`, which defaults to 0.5 only for scores within 0 to 1."""
        cut = operating_threshold(self.threshold, self.thresholds)
        negative = self.negative
        cells = self.tallies.regroup(
            lambda key: (key[1], self.positive if key[0] >= cut else negative)
        )
        return Matrix(self.classes, cells)

    def counts(self, threshold: float, /) -> Counts:
        """The exact counts at a threshold."""
        threshold = as_written(threshold)
        self._refuse_inexact(threshold)
        return counts_of(
            self.tallies.regroup(lambda key: (key[1] == self.positive, key[0] >= threshold))
        )

    def curve(self) -> list[tuple[float, Counts]]:
        """The counts at each of `thresholds`: any metric over them is a curve."""
        cells = self.tallies
        curve = self._sweep(cells.weights)
        if cells.rows and cells.squares:
            weightings = zip(self._sweep(cells.rows), self._sweep(cells.squares), strict=True)
            curve = (
                unchecked(counts.tp, counts.fp, counts.fn, counts.tn, weighting)
                for counts, weighting in zip(curve, weightings, strict=True)
            )
        return list(zip(self.thresholds, curve, strict=True))

    def __add__(self, other: "Scores") -> "Scores":
        return self.merge([self, other]) if isinstance(other, Scores) else NotImplemented

    def __repr__(self) -> str:
        return str(self)

    @staticmethod
    def merge(parts: Sequence["Scores"]) -> "Scores":
        if len({(part.positive, part.threshold) for part in parts}) > 1:
            raise InputError("Scores add only if they have the same positive class and threshold.")
        bits = min(part.grid_bits for part in parts)
        parts = [part.on_grid(bits) for part in parts]
        merged = parts[0]
        if len(parts) > 1:
            classes = two_classes(unite(part.classes for part in parts))
            merged = replace(merged, classes=classes, tallies=_added(parts))
        if len(merged.tallies.weights) > MOST_SCORES:
            bits = finest_grid(np.array(merged.thresholds), merged.threshold, bits)
        merged = merged.on_grid(bits)
        return merged.on_grids_of(merged)

    def among(self, classes: Classes) -> "Scores":
        return replace(self, classes=two_classes(classes))

    def on_grids_of(self, whole: "Scores") -> "Scores":
        """These counts rounded to the grids of `whole`, which counts these rows and others."""
        scores = self.on_grid(whole.grid_bits)
        if not (blocks := scores.tallies.blocks):
            return scores
        old = list({score for (score, _), _ in blocks.weights})
        new = snap(np.array(old), whole.block_bits, self.threshold).tolist()
        if new == old:
            return scores
        moved = dict(zip(old, new, strict=True))
        blocks = blocks.regroup(lambda key: (moved[key[0]], key[1]))
        return replace(scores, tallies=replace(scores.tallies, blocks=blocks))

    @cached_property
    def ranking(self) -> Ranking:
        weights = squares = self.table.astype(float)
        if self.tallies.squares:
            squares = self._as_table(self.tallies.squares).astype(float)
        sides = (self.positive, self.negative)
        return Ranking(self.places.scores, weights, squares, self.tallies, sides)

    @cached_property
    def places(self) -> _CellPlaces:
        keys = self.tallies.weights
        scores = np.fromiter(map(itemgetter(0), keys), float, len(keys))
        sides = np.fromiter(map(itemgetter(1), keys), object, len(keys)) != self.positive
        distinct, places = np.unique(scores, return_inverse=True)
        return _CellPlaces(distinct, sides.astype(np.int8), places.astype(np.int32))

    @cached_property
    def table(self) -> Any:
        """The weights of the positives and of the negatives, with a column for each score."""
        return self._as_table(self.tallies.weights)

    @cached_property
    def block_bits(self) -> int:
        """The grid on which the scores are kept for each block of clusters."""
        return block_grid(np.array(self.thresholds), self.threshold, self.tallies.row_count)

    def on_grid(self, bits: int) -> "Scores":
        """These counts rounded down to grid `bits`. The blocks keep their own grid."""
        if bits >= self.grid_bits:
            return self
        snapped = snap(np.array(self.thresholds), bits, self.threshold).tolist()
        moved = dict(zip(self.thresholds, snapped, strict=True))
        cells = replace(self.tallies, blocks=None).regroup(lambda key: (moved[key[0]], key[1]))
        return replace(self, tallies=replace(cells, blocks=self.tallies.blocks), grid_bits=bits)

    @property
    def ceiling(self) -> float:
        """No score is above this, though the grid may have rounded the highest one down."""
        top = self.thresholds[-1]
        return top if self.exact else top + abs(top) * 2.0 ** (1 - self.grid_bits)

    @property
    def negative(self) -> Label:
        return next(label for label in self.classes.labels if label != self.positive)

    def shortest_threshold(self, threshold: float) -> float:
        """The number with the fewest digits that cuts these scores as `threshold` does."""
        at = bisect_left(self.thresholds, threshold)
        if at == len(self.thresholds):
            return math.floor(threshold) + 1
        if not self.exact:  # a row may lie anywhere between two points of the grid
            return threshold
        below = self.thresholds[at - 1] if at else -math.inf
        for digits in range(3, 17):
            shorter = float(Context(digits, ROUND_FLOOR).create_decimal(repr(threshold)))
            if shorter > below:
                return shorter
        return threshold

    def _refuse_inexact(self, threshold: float) -> None:
        """Raises if rounding may have moved some rows from above `threshold` to below it."""
        if not np.isfinite(threshold):
            raise InputError(f"A threshold is a finite number, not {threshold}.")
        below = float(snap(np.array([float(threshold)]), self.grid_bits, self.threshold)[0])
        at = bisect_left(self.thresholds, below)
        has_rows_there = at < len(self.thresholds) and self.thresholds[at] == below
        if below < threshold and has_rows_there:
            raise InputError(
                f"These scores were rounded to a grid, so the counts at {exact(threshold)} are not "
                f"known exactly. Use {exact(below)}, or count again with threshold={threshold}."
            )

    def _as_table(self, layer: Mapping[ScoreKey, float]) -> Any:
        """One layer of the cells, laid out as `table`. Large or weighted counts stay exact."""
        keys = self.tallies.weights
        values = layer.values() if layer is keys else map(layer.__getitem__, keys)
        total = sum(layer.values())
        dtype = np.int64 if isinstance(total, int) and total < _MOST_AS_INT64 else object
        table = np.zeros((2, len(self.places.scores)), dtype)
        table[self.places.rows, self.places.columns] = np.fromiter(values, dtype, len(keys))
        return table

    def _sweep(self, layer: Mapping[ScoreKey, float]) -> Iterator[Counts]:
        """The four counts at each of `thresholds`, from one layer of the cells."""
        # Both ends are summed, since subtracting from a total would blur a weighted zero.
        positives, negatives = self._as_table(layer).tolist()
        tp = _sums_from_here_up(positives)
        fp = _sums_from_here_up(negatives)
        fn = accumulate(positives, initial=0)
        tn = accumulate(negatives, initial=0)
        return map(unchecked, tp, fp, fn, tn)

    def as_text_table(self) -> display.TextTable:
        rows = [["actual", "total", "lowest score", "highest score"]]
        for label in self.classes.labels:
            cells = self.tallies.weights.items()
            by_score = {score: weight for (score, actual), weight in cells if actual == label}
            ends = [f"{min(by_score):g}", f"{max(by_score):g}"] if by_score else ["", ""]
            rows.append([printable(label), amount(sum(by_score.values())), *ends])
        return display.TextTable(rows, f"Positive class: {printable(self.positive)}.")


def _sums_from_here_up(values: Sequence[float]) -> list[float]:
    sums = list(accumulate(reversed(values)))
    sums.reverse()
    return sums


def _added(parts: Sequence[Scores]) -> Cells[ScoreKey]:
    """The sum of the parts' cells. Plain counts add on arrays, as a part may have thousands."""
    if not all(map(_has_plain_counts, parts)):
        return Cells.merge([part.tallies for part in parts])
    scores = np.unique(np.concatenate([part.places.scores for part in parts]))
    table = np.zeros((2, len(scores)), np.int64)
    for part in parts:
        table[:, np.searchsorted(scores, part.places.scores)] += part.table
    columns, sides = np.nonzero(table.T)
    labels = parts[0].positive, parts[0].negative
    keys = zip(scores[columns].tolist(), (labels[side] for side in sides.tolist()), strict=True)
    return Cells(dict(zip(keys, table[sides, columns].tolist(), strict=True)))


def _has_plain_counts(scores: Scores) -> bool:
    if scores.tallies.weighted or scores.tallies.blocks:
        return False
    return bool(scores.table.dtype == np.int64)


def operating_threshold(threshold: float | None, scores: Sequence[float]) -> float:
    """The threshold if there is one, or else 0.5, provided that the scores lie within 0 to 1."""
    if threshold is not None:
        return threshold
    if scores and not 0 <= min(scores) <= max(scores) <= 1:
        raise InputError(
            f"The scores run from {min(scores):g} to {max(scores):g}, so 0.5 is no safe default. "
            "Say where positive starts with --threshold (threshold=)."
        )
    return DEFAULT_THRESHOLD


def two_classes(classes: Classes) -> Classes:
    """The same classes. Raises unless there are exactly two, as scores need."""
    if len(classes.labels) != 2:
        raise InputError(
            "Scores need exactly two classes, but the classes are "
            f"{listing(map(quoted, classes.labels)) or 'unknown'}. If one does not occur, declare "
            "both with --label (labels=)."
        )
    return classes


def scores_of(
    classes: Classes,
    cells: Cells[ScoreKey],
    positive: Label | None,
    threshold: float | None,
    bits: int,
) -> Scores:
    """Scores from counted cells, once the classes are known."""
    classes = two_classes(classes.completed())
    chosen = classes.positive(positive)
    if chosen is None:
        raise InputError(
            f"Say which class a high score stands for, {' or '.join(map(quoted, classes.labels))}, "
            "with --positive (positive=)."
        )
    return Scores(chosen, threshold, classes, cells, bits)
