"""How many positive and negative rows have each score."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Context
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import Any, TypeAlias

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
        return tuple(self.places[0].tolist())

    @property
    def matrix(self) -> Matrix:
        """The matrix at `threshold`, which defaults to 0.5 only for scores within 0 to 1."""
        cut = operating_threshold(self.threshold, self.thresholds)
        negative = self.negative
        cells = self.tallies.regroup(lambda k: (k[1], self.positive if k[0] >= cut else negative))
        return Matrix(self.classes, cells)

    def counts(self, threshold: float, /) -> Counts:
        """The exact counts at a threshold."""
        self._refuse_inexact(threshold := as_written(threshold))
        return counts_of(self.tallies.regroup(lambda k: (k[1] == self.positive, k[0] >= threshold)))

    def curve(self) -> list[tuple[float, Counts]]:
        """The counts at each of `thresholds`: any metric over them is a curve."""
        layers = filter(None, (self.tallies.weights, self.tallies.rows, self.tallies.squares))
        steps = zip(self.thresholds, *map(self._sweep, layers), strict=True)
        return [
            (score, unchecked(c.tp, c.fp, c.fn, c.tn, (rest[0], rest[1])) if rest else c)
            for score, c, *rest in steps
        ]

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
        if parts[1:]:
            classes = two_classes(unite(part.classes for part in parts))
            merged = replace(merged, classes=classes, tallies=_added(parts))
        if len(merged.tallies.weights) > MOST_SCORES:
            bits = finest_grid(np.array(merged.thresholds), merged.threshold, bits)
        merged = merged.on_grid(bits)
        return merged.on_grids_of(merged)

    def among(self, classes: Classes) -> "Scores":
        return replace(self, classes=two_classes(classes))

    def on_grids_of(self, whole: "Scores") -> "Scores":
        """On the grids of the rows that these are a part of."""
        scores = self.on_grid(whole.grid_bits)
        if not (blocks := scores.tallies.blocks):
            return scores
        old = list({score for (score, _), _ in blocks.weights})
        new = snap(np.array(old), whole.block_bits, self.threshold).tolist()
        if new == old:
            return scores
        moved = dict(zip(old, new, strict=True))
        blocks = blocks.regroup(lambda k: (moved[k[0]], k[1]))
        return replace(scores, tallies=replace(scores.tallies, blocks=blocks))

    @cached_property
    def ranking(self) -> Ranking:
        weights = squares = self.table.astype(float)
        if self.tallies.squares:
            squares = self._split(self.tallies.squares).astype(float)
        sides = (self.positive, self.negative)
        return Ranking(self.places[0], weights, squares, self.tallies, sides)

    @cached_property
    def places(self) -> tuple[Floats, Ints, Ints]:
        """The distinct scores; and for each cell its side, 0 if positive, and its score's place."""
        keys = self.tallies.weights
        scores = np.fromiter(map(itemgetter(0), keys), float, len(keys))
        sides = np.fromiter(map(itemgetter(1), keys), object, len(keys)) != self.positive
        distinct, places = np.unique(scores, return_inverse=True)
        return distinct, sides.astype(np.int8), places.astype(np.int32)

    @cached_property
    def table(self) -> Any:
        return self._split(self.tallies.weights)

    @cached_property
    def block_bits(self) -> int:
        return block_grid(np.array(self.thresholds), self.threshold, self.tallies.row_count)

    def on_grid(self, bits: int) -> "Scores":
        if bits >= self.grid_bits:
            return self
        snapped = snap(np.array(self.thresholds), bits, self.threshold).tolist()
        moved = dict(zip(self.thresholds, snapped, strict=True))
        cells = replace(self.tallies, blocks=None).regroup(lambda k: (moved[k[0]], k[1]))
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
        if not np.isfinite(threshold):
            raise InputError(f"A threshold is a finite number, not {threshold}.")
        below = float(snap(np.array([float(threshold)]), self.grid_bits, self.threshold)[0])
        at = bisect_left(self.thresholds, below)
        if below < threshold and self.thresholds[at : at + 1] == (below,):
            raise InputError(
                f"These scores were rounded to a grid, so the counts at {exact(threshold)} are not "
                f"known exactly. Use {exact(below)}, or count again with threshold={threshold}."
            )

    def _split(self, layer: Mapping[ScoreKey, float]) -> Any:
        """An array of the positives and of the negatives at each of `thresholds`. It is exact."""
        (scores, sides, places), total = self.places, sum(layer.values())
        keys = self.tallies.weights
        values = layer.values() if layer is keys else map(layer.__getitem__, keys)
        kind = np.int64 if isinstance(total, int) and total < _MOST_AS_INT64 else object
        table = np.zeros((2, len(scores)), kind)
        table[sides, places] = np.fromiter(values, kind, len(keys))
        return table

    def _sweep(self, layer: Mapping[ScoreKey, float]) -> Iterator[Counts]:
        # Both sides are summed, since subtracting from a total would blur a weighted zero.
        split = self._split(layer).tolist()
        tp, fp = (list(accumulate(reversed(side)))[::-1] for side in split)
        fn, tn = (accumulate(side, initial=0) for side in split)
        return map(unchecked, tp, fp, fn, tn)

    def as_text_table(self) -> display.TextTable:
        rows = [["actual", "total", "lowest score", "highest score"]]
        for label in self.classes.labels:
            found = {s: n for (s, actual), n in self.tallies.weights.items() if actual == label}
            ends = [f"{end(found):g}" if found else "" for end in (min, max)]
            rows.append([printable(label), amount(sum(found.values())), *ends])
        return display.TextTable(rows, f"Positive class: {printable(self.positive)}.")


def _added(parts: Sequence[Scores]) -> Cells[ScoreKey]:
    """Plain counts add on arrays, since each of many groups has thousands of cells."""
    if any(p.tallies.weighted or p.tallies.blocks or p.table.dtype != np.int64 for p in parts):
        return Cells.merge([part.tallies for part in parts])
    scores = np.unique(np.concatenate([part.places[0] for part in parts]))
    table = np.zeros((2, len(scores)), np.int64)
    for part in parts:
        table[:, np.searchsorted(scores, part.places[0])] += part.table
    (places, sides), labels = np.nonzero(table.T), (parts[0].positive, parts[0].negative)
    keys = zip(scores[places].tolist(), (labels[side] for side in sides.tolist()), strict=True)
    return Cells(dict(zip(keys, table[sides, places].tolist(), strict=True)))


def operating_threshold(given: float | None, scores: Sequence[float]) -> float:
    if given is not None:
        return given
    if scores and not 0 <= min(scores) <= max(scores) <= 1:
        raise InputError(
            f"The scores run from {min(scores):g} to {max(scores):g}, so 0.5 is no safe default. "
            "Say where positive starts with --threshold (threshold=)."
        )
    return DEFAULT_THRESHOLD


def two_classes(classes: Classes) -> Classes:
    """The classes, if scores can stand for them."""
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
