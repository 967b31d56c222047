"""Which labels each row has, kept sparse, and the counts that follow from that."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from confusion._arrays.rows import RowDesign
from confusion._base.labels import Classes, Label
from confusion._base.numeric import Ints, Mask, np
from confusion._counts.cells import Cells
from confusion._counts.kinds import AnyCount
from confusion._counts.labelsets import (
    ACTUAL,
    BASELINE,
    OUTCOME_OF_MARKS,
    PREDICTED,
    LabelSets,
    PairedSets,
)

UNKNOWN = 8  # a mark of its own, which no count's key has
_CELLS_IN_CACHE = 2**18
_MOST_PAIRS = 100  # of a missed and a wrong label in a row; more say nothing of what replaced what


class Marks(NamedTuple):
    """An entry for each label that a row has, or is given by a model, in the order of the rows."""

    rows: Ints
    labels: Ints
    marks: Ints

    @staticmethod
    def of(sides: Sequence[tuple[Ints, Ints]], width: int) -> "Marks":
        """From the rows and labels that are actual, predicted, so by a baseline, and unknown."""
        keys = [(rows * width + labels) << 2 | side for side, (rows, labels) in enumerate(sides)]
        entries = np.sort(np.concatenate(keys))
        starts = np.flatnonzero(np.diff(entries >> 2, prepend=-1))
        rows, labels = np.divmod(entries[starts] >> 2, max(width, 1))
        return Marks(rows, labels, np.bitwise_or.reduceat(1 << (entries & 3), starts))

    @staticmethod
    def of_tables(sides: Sequence[Any], labels: Ints) -> "Marks":
        """From dense tables of 0 and 1 whose columns are these labels. They need no sorting."""
        width = max(len(labels), 1)
        step = max(_CELLS_IN_CACHE // width, 1)
        parts = []
        for start in range(0, max(len(sides[0]), 1), step):
            present = [(side[start : start + step] != 0).ravel() for side in sides]
            entries = _true_places(reduce(np.logical_or, present))
            marks = sum(own.take(entries) * np.int8(1 << i) for i, own in enumerate(present))
            rows = entries // width
            parts.append((rows + start, labels.take(entries - rows * width), marks))
        return Marks(*map(np.concatenate, zip(*parts, strict=True)))

    def having(self, mark: int) -> tuple[Ints, Ints]:
        own = self.marks & mark > 0
        return self.rows[own], self.labels[own]

    def known(self) -> "Marks":
        """Without the entries of labels that are unknown in their row."""
        kept = self.marks < UNKNOWN
        return self if kept.all() else Marks(*(column[kept] for column in self))

    def of_rows(self, rows: Ints) -> "Marks":
        """Those of some rows, in rising order, which are then numbered anew."""
        starts, ends = (np.searchsorted(self.rows, rows, side) for side in ("left", "right"))
        own = _stretches(starts, ends - starts)
        return Marks(
            np.repeat(np.arange(len(rows)), ends - starts), self.labels[own], self.marks[own]
        )


def count_sets(
    classes: Classes, marks: Marks, size: int, design: RowDesign, *, paired: bool = False
) -> dict[str, AnyCount]:
    """Of `size` rows, of which those without an entry have no label at all."""
    labels, (rows, places, flags) = classes.labels, marks.known()
    unknown_rows, unknown_places = marks.having(UNKNOWN)
    unknown = design.at(unknown_rows).cells(unknown_places).regroup(lambda key: (labels[key[0]],))
    outcomes = [_outcomes(model).take(flags) for model in (PREDICTED, BASELINE)[: 1 + paired]]
    by_row = (np.bincount(4 * rows + own, minlength=4 * size) for own in outcomes)
    sizes = [each[i::4] for each in by_row for i in range(3)]

    def by_label(kept: Mask | slice, values: Ints) -> Cells[tuple[Label, int]]:
        cells = design.at(rows[kept]).cells(places[kept], values[kept])
        return cells.regroup(lambda key: (labels[key[0]], key[1]))

    missed, wrong = (np.flatnonzero(outcomes[0] == i) for i in (2, 1))
    missed = missed[(sizes[1] * sizes[2] <= _MOST_PAIRS)[rows[missed]]]
    times, ends = (each[rows[missed]] for each in (sizes[1], sizes[1].cumsum()))
    wrong = wrong[_stretches(ends - times, times)]
    instead = replace(design, blocks=None).at(rows[wrong])
    pairs = instead.cells(np.repeat(places[missed], times), places[wrong])
    kinds: dict[str, AnyCount] = {
        "labelsets": LabelSets(
            classes,
            design.cells(*sizes[:3]),
            by_label(outcomes[0] < 3 if paired else slice(None), outcomes[0]),
            pairs.regroup(lambda key: (labels[key[0]], labels[key[1]])),
            unknown,
        )
    }
    if paired:
        kinds["paired_sets"] = PairedSets(
            classes, design.cells(*sizes), by_label(slice(None), flags), unknown
        )
    return kinds


def _true_places(mask: Mask) -> Ints:
    """As `flatnonzero`, which is far quicker once the empty runs of eight are left out."""
    packed = np.packbits(mask)
    filled = np.flatnonzero(packed != 0)
    bits = np.flatnonzero(np.unpackbits(packed.take(filled)).view(bool))
    return np.asarray(filled.take(bits >> 3) << 3 | bits & 7)


def _outcomes(model: int) -> Ints:
    """For each sum of marks, its place among this model's tp, fp, fn and tn."""
    sums = range(2 * BASELINE)
    own = (marks & ACTUAL | bool(marks & model) * PREDICTED for marks in sums)
    return np.array([OUTCOME_OF_MARKS[marks] for marks in own], np.int8)


def _stretches(starts: Ints, lengths: Ints) -> Ints:
    """All the places from each start, for its length."""
    return np.asarray(
        np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
    )
