"""Which rows are wrong and what they were taken for, for collectors that look at single rows."""

import polars as pl

from confusion._arrays.marks import Marks
from confusion._base.errors import InputError
from confusion._base.labels import NO_CLASS, Classes, Label
from confusion._base.numeric import Ints, np
from confusion._counts.labelsets import ACTUAL, PREDICTED, LabelSets
from confusion._counts.matrix import Matrix
from confusion._result.counted import Counted
from confusion._result.sample import Sample
from confusion.frames._cleaning.cleaner import OTHER_ROWS
from confusion.frames._counting.batch import Predictor, TidyBatch, places_in

_MOST_PAIRS = 100  # of a missed and a wrong label in one row, as in the counts


def actual_and_predicted(
    batch: TidyBatch, classes: Classes, positive: Label | None
) -> tuple[Ints, Ints]:
    """The actual and the predicted class of each valid row, by place, as the matrix counts them.

    With several labels, the first is 0, and the second is 1 where the set is wrong.
    """
    records = batch.valid.records
    if batch.output.marks is not None:
        (missed_rows, _), (wrong_rows, _) = _missed_and_wrong(batch.output.marks)
        is_wrong = np.zeros(len(records), int)
        is_wrong[missed_rows] = is_wrong[wrong_rows] = 1
        return np.zeros(len(records), int), is_wrong
    actual = places_in(records.columns["actual"], classes)
    predicted = places_in(records.columns["predicted"], classes)
    no_class = classes.position[NO_CLASS]
    if len(classes.labels) == 2 and classes.positive(positive) is not None:
        # Of two classes, an invalid answer counts as the wrong one.
        predicted = np.where(predicted == no_class, 1 - actual, predicted)
    return np.minimum(actual, no_class), np.minimum(predicted, no_class)  # nor is an ignored label


def confusions_in(
    batch: TidyBatch, classes: Classes, positive: Label | None
) -> tuple[Ints, Ints, Ints]:
    """For each time that a class is taken for another: the valid row, and the two places."""
    if batch.output.marks is None:
        actual, predicted = actual_and_predicted(batch, classes, positive)
        rows = np.flatnonzero(actual != predicted)
        return rows, actual[rows], predicted[rows]
    missed, wrong = (
        pl.DataFrame({"row": rows, "label": labels}).with_columns(n=pl.len().over("row"))
        for rows, labels in _missed_and_wrong(batch.output.marks)
    )
    sizes = missed.unique("row").join(wrong.unique("row"), "row")
    few = sizes.filter(pl.col("n").cast(pl.Int64) * pl.col("n_right") <= _MOST_PAIRS)
    pairs = missed.join(few, "row", "semi").join(wrong, "row")
    return pairs["row"].to_numpy(), pairs["label"].to_numpy(), pairs["label_right"].to_numpy()


def _missed_and_wrong(marks: Marks) -> list[tuple[Ints, Ints]]:
    """The rows and labels that are only actual, and those that are only predicted."""
    known = marks.known()
    sides = known.marks & (ACTUAL | PREDICTED)
    return [
        (known.rows[sides == side], known.labels[sides == side]) for side in (ACTUAL, PREDICTED)
    ]


class SameRows:
    """Refuses a table whose rows, when they are read again, are not those that were counted."""

    needs_rows = True

    def __init__(self, predictor: Predictor, positive: Label | None) -> None:
        self._predictor = predictor
        self._positive = positive
        self._rows = 0
        self._errors = 0

    def add(self, batch: TidyBatch) -> None:
        if len(batch.records):
            actual, predicted = actual_and_predicted(batch, self._predictor.classes, self._positive)
            times = batch.valid.records.rows
            self._rows += times.sum()
            self._errors += times[actual != predicted].sum()

    def finish(self, counted: Counted) -> Counted:
        tallies = [by_whole_rows(sample).tallies for sample in counted.samples.values()]
        rows = sum(cells.row_count for cells in tallies)
        errors = sum(cells.total(lambda pair: pair[0] != pair[1]).rows for cells in tallies)
        if (self._rows, self._errors) != (rows, errors):
            raise InputError(f"{self._predictor.cleaned.cleaners[0].part.name} {OTHER_ROWS}")
        return counted


def by_whole_rows(sample: Sample) -> Matrix:
    """The matrix or, with several labels, one of whether each row's whole set is right."""
    counts = sample.labelled
    return counts.of_rows if isinstance(counts, LabelSets) else counts
