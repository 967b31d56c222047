"""Counting the kinds that are made from a value for each class, by the kernels of `_arrays`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confusion._arrays.marks import UNKNOWN, Marks, count_sets
from confusion._arrays.probability_kinds import count_confidence, count_losses, count_rankings
from confusion._arrays.rows import RowDesign
from confusion._base.labels import Classes
from confusion._base.numeric import Ints, Mask, np
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import Confidence
from confusion._counts.grid import FINEST
from confusion._counts.kinds import AnyCount
from confusion._counts.labelsets import ACTUAL, PREDICTED
from confusion._counts.losses import Losses
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.ignored import ignored_among
from confusion.frames._counting.batch import ModelOutput


@dataclass(frozen=True)
class GroupRows:
    """The rows of one batch that are in one group."""

    classes: Classes
    reading: EvaluationReading
    output: ModelOutput  # of the whole batch
    rows: Ints | slice  # a slice where the group has them all
    size: int
    design: RowDesign

    @cached_property
    def marks(self) -> Marks | None:
        marks = self.output.marks
        if marks is None or isinstance(self.rows, slice):
            return marks
        return marks.of_rows(self.rows)

    @cached_property
    def label_sets(self) -> Mapping[str, AnyCount]:
        if self.marks is None or self.reading.row_type is not RowType.SEVERAL_LABELS:
            return {}
        paired = bool(self.reading.baseline)
        return count_sets(self.classes, self.marks, self.size, self.design, paired=paired)


def _losses(group: GroupRows, _: Losses | None) -> Losses | None:
    losses = group.output.losses
    if losses is None:
        return None
    return count_losses(group.classes, losses.at(group.rows), group.design)


def _confidence(group: GroupRows, _: Confidence | None) -> Confidence | None:
    output = group.output
    rows = group.rows
    if output.confidence is None or output.actual is None or output.answers is None:
        return None
    return count_confidence(
        group.classes,
        output.actual[rows],
        output.answers[rows],
        output.confidence[rows],
        group.design,
        of_either_class=output.knows_every_class and len(group.classes.labels) == 2,
    )


def _rankings(group: GroupRows, so_far: Rankings | None) -> Rankings | None:
    output = group.output
    if output.probabilities is None:
        return None
    unknown = None
    if group.marks is not None:
        known = group.marks.known()
        actual = known.having(ACTUAL)
        predicted = known.having(PREDICTED)
        unknown = group.marks.having(UNKNOWN)
    else:
        assert output.actual is not None
        assert output.answers is not None
        rows = np.arange(group.size)
        answers = output.answers[group.rows]
        is_class = are_classes(group.classes, group.reading)[answers]
        actual = rows, output.actual[group.rows]
        predicted = rows[is_class], answers[is_class]
    values = np.ascontiguousarray(output.probabilities[group.rows], float)
    bits = min(output.probability_bits, so_far.histograms.bits if so_far else FINEST)
    return count_rankings(group.classes, values, actual, predicted, group.design, bits, unknown)


def are_classes(classes: Classes, reading: EvaluationReading) -> Mask:
    """For each label, False if it is ignored. Such a label may still have a column."""
    ignored = ignored_among(classes.labels, reading)
    return np.array([label not in ignored for label in classes.labels])


# By the key of a kind: its count of a group's rows, or None if they lack what it needs. The count
# of the group's earlier rows says how fine a grid is worth keeping.
KERNELS: Mapping[str, Callable[[GroupRows, Any], AnyCount | None]] = {
    "labelsets": lambda group, _: group.label_sets.get("labelsets"),
    "paired_sets": lambda group, _: group.label_sets.get("paired_sets"),
    "losses": _losses,
    "confidence": _confidence,
    "rankings": _rankings,
}
