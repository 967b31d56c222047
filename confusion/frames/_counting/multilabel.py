"""Rows with several labels, and the probability of each label if there are such."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from confusion._arrays.distributions import are_probabilities, as_probabilities
from confusion._arrays.marks import Marks
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, classes_of, natural_key
from confusion._base.numeric import Floats, np
from confusion._base.text import listing, quoted
from confusion._counts.labelsets import ACTUAL
from confusion._counts.scores import operating_threshold
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import (
    ModelOutput,
    Predictor,
    SourceRows,
    TidyBatch,
    without_missing,
)
from confusion.frames._counting.find_sides import columns_side, sides_of
from confusion.frames._counting.label_sides import LabelSide
from confusion.frames._counting.number_lists import complete_numbers, numbers_of
from confusion.frames._sources.roles import SIDES, Use
from confusion.frames._sources.table import Table

Sides = Mapping[
    Use, LabelSide
]  # of one table, by the uses of `SIDES`, and by that of probabilities


def from_label_sets(cleaned: Cleaned) -> Predictor:
    reading = cleaned.reading
    tables = [cleaner.part.table for cleaner in cleaned.cleaners]
    all_sides, notes = sides_of(cleaned)
    if reading.probabilities:
        for table, sides in zip(tables, all_sides, strict=True):
            known = sides[Use.ACTUAL].labels
            sides[Use.PROBABILITIES] = _probabilities_side(table, known, reading)
    classes = _classes([side for sides in all_sides for side in sides.values()], reading)
    sides_by_table = dict(zip(map(id, tables), all_sides, strict=True))

    def predict(batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
        sides = sides_by_table[id(batch.rows.table)]
        for use in SIDES:
            if use in sides:
                lacks = sides[use].lacking(batch.rows, reading)
                batch = without_missing(batch, lacks, f"label of {use.flag}", reading, excluded)
        values = None
        if Use.PROBABILITIES in sides:
            batch, values = _probabilities(
                batch, sides[Use.PROBABILITIES], classes, reading, excluded
            )
        marks = _marks(batch.rows, sides, values, classes, reading)
        return replace(batch, output=ModelOutput(marks=marks, probabilities=values))

    has_a_cut = reading.predicted or reading.threshold is not None
    return Predictor(
        cleaned=replace(cleaned, notes=[*cleaned.notes, *notes]),
        classes=classes,
        predict=predict,
        needs_rows=True,
        checks=[] if has_a_cut else [_OneLabelARow()],
    )


class _OneLabelARow:
    """Refuses probabilities of one class each, which a cut at 0.5 would misread."""

    needs_rows = True

    def __init__(self) -> None:
        self._verdicts: set[bool] = set()  # for each batch, whether it looks like one class a row

    def add(self, batch: TidyBatch) -> None:
        marks = batch.output.marks
        values = batch.output.probabilities
        if marks is None or not len(batch.records):
            return
        add_up_to_one = values is not None and values.shape[1] > 1 and are_probabilities(values)
        rows_with_a_label, _ = marks.having(ACTUAL)
        one_each = np.array_equal(rows_with_a_label, np.arange(len(batch.records)))
        self._verdicts.add(add_up_to_one and one_each)

    def finish(self, counted: Counted) -> Counted:
        if self._verdicts == {True}:
            raise InputError(
                "Every row has one actual label, and its probabilities add up to 1. So the answer "
                "is the likeliest class, which a cut at 0.5 would often miss. Leave out "
                "--multilabel or, to cut each probability all the same, give a --threshold."
            )
        return counted


def _probabilities_side(
    table: Table, known: Sequence[Label], reading: EvaluationReading
) -> LabelSide:
    roles = table.picked.roles(Use.PROBABILITIES)
    patterns = reading.probabilities
    if len(roles) > 1 or "*" in patterns[0]:
        return columns_side(table, roles, patterns, known, reading)
    if reading.labels is None:
        raise InputError("One column of probabilities holds lists. Give their order with --label.")
    return LabelSide(roles, of_places=reading.labels)


def _classes(sides: Sequence[LabelSide], reading: EvaluationReading) -> Classes:
    """The labels of all the sides. A side of columns has to have a column for every one."""
    classes = classes_of((label for side in sides for label in side.labels), reading.labels)
    for side in sides:
        lacking = sorted(set(classes.labels) - set(side.of_columns), key=natural_key)
        if side.of_columns and lacking:
            raise InputError(
                f"{side.roles[0].flag} has no column for {listing(map(quoted, lacking))}. Each "
                "label needs one, and * must stand for the same text on both sides."
            )
    return classes


def _probabilities(
    batch: TidyBatch,
    side: LabelSide,
    classes: Classes,
    reading: EvaluationReading,
    excluded: Exclusions,
) -> tuple[TidyBatch, Floats]:
    """The rows that lack no probability, and those probabilities in label order."""
    roles = list(side.roles)
    if side.of_columns:
        places = [classes.position[label] for label in side.of_columns]
        roles = [role for _, role in sorted(zip(places, roles, strict=True))]
    values = numbers_of(batch.rows, roles, reading)
    batch, values = complete_numbers(batch, values, "probability", reading, excluded)
    rows = batch.rows
    width = values.shape[1]
    if width != len(classes.labels):
        raise InputError("Each label needs one probability. They cannot be merged by --relabel.")
    flat = as_probabilities(values.reshape(-1), reading.logits, lambda i: rows.locate(i // width))
    return batch, flat.reshape(values.shape)


def _marks(
    rows: SourceRows,
    sides: Sides,
    values: Floats | None,
    classes: Classes,
    reading: EvaluationReading,
) -> Marks:
    """Which labels each row has on each side. Without predictions, `values` are cut for them."""
    none = np.zeros(0, int), np.zeros(0, int)
    entries = {
        use: sides[use].entries(rows, classes, reading) if use in sides else none for use in SIDES
    }
    if values is not None and Use.PREDICTED not in sides:
        least = values.dtype.type(operating_threshold(reading.threshold, ()))
        entries[Use.PREDICTED] = np.divmod(np.flatnonzero(values >= least), values.shape[1])
    unknown = none
    of_marks = [sides[use] for use in SIDES if use in sides and sides[use].of_items is None]
    if of_marks and (reading.null or reading.missing == "drop"):
        is_unknown = np.any([side.unknown(rows, classes, reading) for side in of_marks], axis=0)
        unknown = np.divmod(np.flatnonzero(is_unknown), len(classes.labels))
    return Marks.of([*entries.values(), unknown], len(classes.labels))
