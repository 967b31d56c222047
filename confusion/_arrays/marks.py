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
    BASELINE,
    FN,
    FP,
    PREDICTED,
    TN,
    TP,
    LabelSets,
    PairedSets,
    outcome_of,
)

UNKNOWN = 8  # a mark of its own, which no count's key has
_CELLS_IN_CACHE = 2**18
_MOST_PAIRS = 100  # of a missed and a wrong label in a row; more say nothing of what replaced what


class Marks(NamedTuple):
    """An entry for each label that a row has, or is given by a model, in the order of the rows."""

    rows: Ints
    labels: Ints  # as places among the classes
    marks: Ints  # a sum of ACTUAL, PREDICTED, BASELINE and UNKNOWN

    @staticmethod
    def of(sides: Sequence[tuple[Ints, Ints]], width: int) -> "Marks":
        """From the (rows, labels) of up to four sides: actual, predicted, baseline and unknown.

        `width` is the number of labels.
        """
        # A key is a (row, label) cell followed by two bits for the side, so one sort groups them.
        width = max(width, 1)
        cells = width * (1 + max(int(rows.max(initial=0)) for rows, _ in sides))
        key_type = np.int32 if cells < 2**29 else np.int64  # half the memory sorts twice as fast
        entries = np.concatenate(
            [
                ((rows.astype(key_type) * width + labels.astype(key_type)) << 2) | side
                for side, (rows, labels) in enumerate(sides)
            ]
        )
        entries.sort()
        mark_of_entry = 1 << (entries.astype(np.int8) & 0b11)
        entries >>= 2
        starts = np.flatnonzero(np.diff(entries, prepend=key_type(-1)) != 0)
        rows, labels = np.divmod(entries.take(starts), width)
        marks = np.bitwise_or.reduceat(mark_of_entry, starts)
        return Marks(rows.astype(np.int64), labels.astype(np.int64), marks)

    @staticmethod
    def of_tables(sides: Sequence[Any], labels: Ints) -> "Marks":
        """From dense tables of 0 and 1 whose columns are these labels. They need no sorting."""
        width = max(len(labels), 1)
        step = max(_CELLS_IN_CACHE // width, 1)
        parts = []
        for start in range(0, max(len(sides[0]), 1), step):
            present = [(side[start : start + step] != 0).ravel() for side in sides]
            entries = _true_places(reduce(np.logical_or, present))
            marks = sum(mask.take(entries) * np.int8(1 << i) for i, mask in enumerate(present))
            rows = entries // width
            columns = entries - rows * width
            parts.append((rows + start, labels.take(columns), marks))
        return Marks(*map(np.concatenate, zip(*parts, strict=True)))

    def having(self, mark: int) -> tuple[Ints, Ints]:
        """The rows and labels of the entries that have this mark."""
        has_mark = (self.marks & mark) > 0
        return self.rows[has_mark], self.labels[has_mark]

    def known(self) -> "Marks":
        """Without the entries of labels that are unknown in their row."""
        is_known = self.marks < UNKNOWN
        return self if is_known.all() else Marks(*(column[is_known] for column in self))

    def of_rows(self, rows: Ints) -> "Marks":
        """The entries of these rows, which must be in rising order, and are renumbered from 0."""
        starts = np.searchsorted(self.rows, rows, "left")
        lengths = np.searchsorted(self.rows, rows, "right") - starts
        entries = _stretches(starts, lengths)
        new_rows = np.repeat(np.arange(len(rows)), lengths)
        return Marks(new_rows, self.labels[entries], self.marks[entries])


class _RowSizes(NamedTuple):
    """For each row, how many of its labels one model has right, has wrongly, and misses."""

    tp: Ints
    fp: Ints
    fn: Ints


def count_sets(
    classes: Classes, marks: Marks, size: int, design: RowDesign, *, paired: bool = False
) -> dict[str, AnyCount]:
    """The counts of `size` rows by kind: "labelsets" and, if `paired`, also "paired_sets".

    A row without an entry in `marks` has no label at all.
    """
    labels = classes.labels
    known = marks.known()
    unknown_rows, unknown_places = marks.having(UNKNOWN)
    unknown = design.at(unknown_rows).cells(unknown_places).regroup(lambda key: (labels[key[0]],))

    def by_label(values: Ints, entries: Mask | slice = slice(None)) -> Cells[tuple[Label, int]]:
        """Count some of the known entries by their label and their value."""
        cells = design.at(known.rows[entries]).cells(known.labels[entries], values[entries])
        return cells.regroup(lambda key: (labels[key[0]], key[1]))

    outcomes = _outcomes(known, PREDICTED)
    sizes = _row_sizes(known, outcomes, size)
    mistakes = _mistaken_pairs(known, outcomes, sizes, design)
    kinds: dict[str, AnyCount] = {
        "labelsets": LabelSets(
            classes,
            design.cells(*sizes),
            # An entry is a tn only if the baseline alone gave its label.
            by_label(outcomes, outcomes != TN) if paired else by_label(outcomes),
            mistakes.regroup(lambda key: (labels[key[0]], labels[key[1]])),
            unknown,
        )
    }
    if paired:
        baseline_sizes = _row_sizes(known, _outcomes(known, BASELINE), size)
        kinds["paired_sets"] = PairedSets(
            classes, design.cells(*sizes, *baseline_sizes), by_label(known.marks), unknown
        )
    return kinds


def _row_sizes(known: Marks, outcomes: Ints, size: int) -> _RowSizes:
    table = np.bincount(4 * known.rows + outcomes, minlength=4 * size).reshape(size, 4)
    return _RowSizes(table[:, TP], table[:, FP], table[:, FN])


def _mistaken_pairs(
    known: Marks, outcomes: Ints, sizes: _RowSizes, design: RowDesign
) -> Cells[tuple[int, int]]:
    """Count each missed label with each wrong label of the same row, keyed by their places."""
    missed = np.flatnonzero(outcomes == FN)
    wrong = np.flatnonzero(outcomes == FP)
    has_few_pairs = sizes.fp * sizes.fn <= _MOST_PAIRS
    missed = missed[has_few_pairs[known.rows[missed]]]
    # `wrong` is in the order of the rows, so the wrong labels of one row are a stretch of it.
    rows_of_missed = known.rows[missed]
    lengths = sizes.fp[rows_of_missed]
    ends = sizes.fp.cumsum()[rows_of_missed]
    wrong = wrong[_stretches(ends - lengths, lengths)]
    pair_design = replace(design, blocks=None).at(known.rows[wrong])
    return pair_design.cells(np.repeat(known.labels[missed], lengths), known.labels[wrong])


def _true_places(mask: Mask) -> Ints:
    """As `flatnonzero`, which is far quicker once the empty runs of eight are left out."""
    packed = np.packbits(mask)
    filled = np.flatnonzero(packed != 0)
    bits = np.flatnonzero(np.unpackbits(packed.take(filled)).view(bool))
    return np.asarray((filled.take(bits >> 3) << 3) | (bits & 0b111))


def _outcomes(known: Marks, model: int) -> Ints:
    """For each entry, whether it is a TP, FP, FN or TN of the model with this mark."""
    by_marks = np.array([outcome_of(marks, model) for marks in range(UNKNOWN)], np.int8)
    return by_marks.take(known.marks)


def _stretches(starts: Ints, lengths: Ints) -> Ints:
    """The ranges with these starts and lengths, one after another in one array."""
    return np.asarray(
        np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
    )
