"""Each row with whether it is right, for what looks at rows after they have been counted."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from confusion._base.errors import InputError
from confusion._base.labels import NO_CLASS, Label
from confusion._base.numeric import Ints, Mask
from confusion._counts.labelsets import LabelSets
from confusion._counts.scores import operating_threshold
from confusion._result.counted import Counted
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import OTHER_ROWS
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._rows.stream import Rows, tidy_rows
from confusion.frames._sources.roles import label_roles
from confusion.frames._sources.table import Table


class Judged(NamedTuple):
    """Classes go by their places. With several labels, `predicted` is 1 where the set is wrong."""

    rows: Rows
    actual: Ints
    predicted: Ints
    confused: Callable[[int, int], Mask]  # the rows in which one class is taken for another


class Counting(NamedTuple):
    """The counts, and how to judge some rows of the table at a place as they were judged."""

    counted: Counted
    judge: Callable[[int, Rows], Judged]

    def again(self, tables: Sequence[Table], cleaned: Cleaned) -> Iterator[Judged]:
        total = wrong = 0
        for i, (table, cleaner) in enumerate(zip(tables, cleaned.cleaners, strict=True)):
            for each in (self.judge(i, rows) for rows in tidy_rows(table, cleaner, Exclusions())):
                times = each.rows.times
                total += int(times.sum())
                wrong += int(times[each.actual != each.predicted].sum())
                yield each
        counts = (sample.labelled for sample in self.counted.samples.values())
        cells = [(c.of_rows if isinstance(c, LabelSets) else c).tallies for c in counts]
        errors = sum(own.total(lambda pair: pair[0] != pair[1]).rows for own in cells)
        if (total, wrong) != (sum(own.row_count for own in cells), errors):
            raise InputError(f"{tables[0].name} {OTHER_ROWS}")


def judged(rows: Rows, counted: Counted, positive: Label | None) -> Judged:
    """From records that have a prediction or a score."""
    classes, reading, columns = counted.classes, counted.reading, rows.records.columns
    if reading.invalid == "drop":
        answers = [rows.places(role, classes) for role in label_roles(columns)[1:]]
        rows = rows.only(np.all(np.not_equal(answers, classes.position[NO_CLASS]), axis=0))
    actual, chosen = rows.places("actual", classes), classes.positive(positive)
    if "predicted" in columns:
        said = rows.places("predicted", classes)
    else:
        cut = operating_threshold(reading.threshold, ())
        above = rows.records.columns["score"].where(lambda score: (score or 0) >= cut)
        said = (above == classes.labels.index(chosen)).astype(int)
    predicted = said
    if chosen is not None and len(classes.labels) == 2:
        predicted = np.where(said == classes.position[NO_CLASS], 1 - actual, said)
    predicted = np.minimum(predicted, classes.position[NO_CLASS])  # as an ignored label is
    return Judged(rows, actual, predicted, lambda a, p: (actual == a) & (predicted == p))
