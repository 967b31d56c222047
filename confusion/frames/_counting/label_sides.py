"""One side of rows with several labels: the actual labels, or one model's.

A side has a column of 0 and 1 for each label, or one column of lists of 0 and 1, or one column in
which the labels are written out.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, Ints, Mask
from confusion._base.spelling import MISSING_WORDS, twin_key
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._counting.batch import SourceRows
from confusion.frames._grouping.label_cells import Items, items_of
from confusion.frames._grouping.records import coded
from confusion.frames._sources.roles import Role
from confusion.frames._steps.one_hot import YES_OR_NO


@dataclass(frozen=True)
class LabelSide:
    """Where one table has one side's labels. Only one of the last three fields is set."""

    roles: Sequence[Role]
    of_columns: Sequence[Label] = ()  # the label of each column of 0 and 1
    of_places: Sequence[Label] = ()  # the label of each place in a list of 0 and 1
    of_items: Mapping[Any, Label | None] | None = None  # the label that each written item spells

    @property
    def labels(self) -> list[Label]:
        written = (label for label in (self.of_items or {}).values() if label is not None)
        return [*self.of_columns, *self.of_places, *written]

    def entries(
        self, rows: SourceRows, classes: Classes, reading: EvaluationReading
    ) -> tuple[Ints, Ints]:
        """For each time that a row has a label: the row, and the label's place in `classes`."""
        if self.of_columns:
            marked = [np.flatnonzero(_marks(rows, role, reading) == 1) for role in self.roles]
            places = np.repeat(_places(self.of_columns, classes), list(map(len, marked)))
            return np.concatenate(marked), places
        items = self._items(rows, reading)
        if self.of_items is None:
            is_one = items.column.where(lambda value: twin_key(value) == "1")
            return items.rows[is_one], _places(self.of_places, classes)[items.places[is_one]]
        places = _places(map(self.of_items.get, items.column.values), classes)[items.column.codes]
        is_label = places < len(classes.labels)
        return items.rows[is_label], places[is_label]

    def unknown(self, rows: SourceRows, classes: Classes, reading: EvaluationReading) -> Mask:
        """For each row and label, whether its 0 or 1 is missing."""
        is_unknown = np.zeros((len(rows), len(classes.labels)), bool)
        if self.of_columns:
            for role, label in zip(self.roles, self.of_columns, strict=True):
                is_unknown[:, classes.position[label]] |= np.isnan(_marks(rows, role, reading))
        if self.of_places:
            items = self._items(rows, reading)
            is_null = items.column.where(lambda value: is_named_null(value, reading))
            places = _places(self.of_places, classes)[items.places[is_null]]
            is_unknown[items.rows[is_null], places] = True
        return is_unknown

    def lacking(self, rows: SourceRows, reading: EvaluationReading) -> Mask:
        """The rows that are missing as a whole, or have an empty cell that is not allowed."""
        if self.of_columns:
            return self._lacking_in_columns(rows, reading)
        if not reading.null and None not in (self.of_items or {}).values():
            return np.zeros(len(rows), bool)
        items = self._items(rows, reading)
        if self.of_items is None:
            is_missing = items.column.where(lambda value: is_named_null(value, reading))
        else:
            is_missing = items.column.mapped(self.of_items.get).where(lambda label: label is None)
        missing_items = np.bincount(items.rows[is_missing], minlength=len(rows))
        return np.asarray((missing_items > 0) & (missing_items == items.lengths))

    def _lacking_in_columns(self, rows: SourceRows, reading: EvaluationReading) -> Mask:
        missing_by_column = [np.isnan(_marks(rows, role, reading)) for role in self.roles]
        lacks = np.asarray(np.all(missing_by_column, axis=0))
        if reading.missing == "error":
            for role, is_missing in zip(self.roles, missing_by_column, strict=True):
                lacks |= is_missing & ~_named_nulls(rows.frame[role], reading)
        return lacks

    def _items(self, rows: SourceRows, reading: EvaluationReading) -> Items:
        return items_of(rows.frame[self.roles[0]], reading.split, rows.table.as_text)


def _places(labels: Iterable[Any], classes: Classes) -> Ints:
    return np.array([classes.position[label] for label in labels], int)


def _named_nulls(column: pl.Series, reading: EvaluationReading) -> Mask:
    """The cells that hold what `null` names, as -1 names -1.0 too."""
    if not reading.null:
        return np.zeros(len(column), bool)
    return coded(column, as_text=True).where(lambda value: is_named_null(value, reading))


def is_named_null(value: Any, reading: EvaluationReading) -> bool:
    return value is not None and twin_key(value) in map(twin_key, reading.null)


def _marks(rows: SourceRows, role: Role, reading: EvaluationReading) -> Floats:
    """A label's column as 1 and 0, with `nan` where it is missing. Other values are refused."""
    column = rows.frame[role]
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        lacking = dict.fromkeys(["", *MISSING_WORDS, *map(str.lower, reading.null)], np.nan)
        known = {**YES_OR_NO, **lacking}
        # Any other word becomes 2, and is refused below.
        column = text.fill_null("").replace_strict(
            list(known), list(map(float, known.values())), default=2.0
        )
    values = np.where(
        _named_nulls(rows.frame[role], reading), np.nan, column.cast(pl.Float64).to_numpy()
    )
    is_other = (values != 0) & (values != 1) & ~np.isnan(values)
    if is_other.any():
        row = int(is_other.argmax())
        raise InputError(
            f"{rows.locate(row)}: the column {quoted(rows.table.picked.names[role])} holds "
            f"{quoted(rows.frame[role][row])}, where a label's column has 0 or 1. Give "
            "probabilities as --probabilities, and a mark for what is unknown to --null."
        )
    return values
