"""Telling sequences of tags, one for each token, from sets of labels."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from confusion._base.numeric import Ints, np
from confusion._counts.guards import are_tags

_REPEATING = 0.25  # the least share of the rows that repeat a label, in sequences


class ListShape(NamedTuple):
    """What has been seen of the lists of actual labels, and of the other sides' lengths."""

    rows: int = 0
    repeating: int = 0  # the rows that hold a label twice
    longest: int = 0
    are_aligned: bool = True  # whether all sides of each row have one length

    def after(self, rows: Ints, codes: Ints, lengths: Sequence[Ints]) -> "ListShape":
        """With more lists: each actual label's row and code, and each side's lengths."""
        are_aligned = self.are_aligned and len(lengths) > 1
        are_aligned = are_aligned and all(np.array_equal(each, lengths[0]) for each in lengths)
        repeating = 0
        if are_aligned:
            width = codes.max(initial=0) + 1
            entries = np.sort(rows * width + codes)
            repeating = len(np.unique(entries[1:][np.diff(entries) == 0] // width))
        return ListShape(
            self.rows + len(lengths[0]),
            self.repeating + repeating,
            max(self.longest, int(lengths[0].max(initial=0))),
            are_aligned,
        )

    def are_sequences(self, labels: Collection[object]) -> bool:
        if self.longest < 2:
            return False
        return are_tags(labels) or (self.are_aligned and self.repeating >= _REPEATING * self.rows)
