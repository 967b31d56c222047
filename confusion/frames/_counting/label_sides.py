"""Where the actual labels of rows are, and each model's, and how those become places."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from confusion._arrays.multilabel import (
    BROKEN_MARKS,
    are_indicators,
    refuse_marks_beside_labels,
)
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, Ints, Mask
from confusion._base.spelling import MISSING_WORDS, twin_key
from confusion._base.text import listing, quoted
from confusion._counts.guards import TAG_SEQUENCES, refuse_scores_as_predictions
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._cleaning.guards import refuse_joined_labels
from confusion.frames._cleaning.spelling import Column, Tidied, relabel_tidied, tidy
from confusion.frames._counting.batch import SourceRows
from confusion.frames._counting.column_classes import labels_of_columns
from confusion.frames._grouping.label_cells import items_of
from confusion.frames._grouping.label_lists import list_roles
from confusion.frames._grouping.records import coded
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import Table
from confusion.frames._steps.one_hot import YES_OR_NO


@dataclass(frozen=True)
class Side:
    """Of one table. Its labels go by column, by place in a list of 0 and 1, or as written."""

    roles: Sequence[Role]
    of_columns: Sequence[Label] = ()
    of_places: Sequence[Label] = ()
    of_items: Mapping[Any, Label | None] | None = None

    @property
    def labels(self) -> list[Label]:
        written = (each for each in (self.of_items or {}).values() if each is not None)
        return [*self.of_columns, *self.of_places, *written]

    def entries(
        self, rows: SourceRows, classes: Classes, reading: EvaluationReading
    ) -> tuple[Ints, Ints]:
        """The rows, and the places of the labels that they have."""

        def places(labels: Any) -> Ints:
            return np.array([classes.position[label] for label in labels], int)

        if self.of_columns:
            ones = [np.flatnonzero(yes_or_no(rows, role, reading) == 1) for role in self.roles]
            return np.concatenate(ones), np.repeat(places(self.of_columns), list(map(len, ones)))
        items = items_of(rows.frame[self.roles[0]], reading.split, rows.table.as_text)
        if self.of_items is None:
            kept = items.column.where(lambda value: twin_key(value) == "1")
            return items.rows[kept], places(self.of_places)[items.places[kept]]
        own = places(map(self.of_items.get, items.column.values))[items.column.codes]
        kept = own < len(classes.labels)
        return items.rows[kept], own[kept]

    def unknown(self, rows: SourceRows, classes: Classes, reading: EvaluationReading) -> Mask:
        """For each row and label, whether its 0 or 1 is missing."""
        found = np.zeros((len(rows), len(classes.labels)), bool)
        for role, label in zip(self.roles, self.of_columns, strict=False):
            found[:, classes.position[label]] |= np.isnan(yes_or_no(rows, role, reading))
        if self.of_places:
            items = items_of(rows.frame[self.roles[0]], reading.split, rows.table.as_text)
            lacks = items.column.where(lambda value: _is_named_null(value, reading))
            places = np.array([classes.position[label] for label in self.of_places], int)
            found[items.rows[lacks], places[items.places[lacks]]] = True
        return found

    def lacking(self, rows: SourceRows, reading: EvaluationReading) -> Mask:
        """The rows that are missing as a whole, or have an empty cell that is not allowed."""
        lacks = np.zeros(len(rows), bool)
        if self.of_columns:
            cells = [np.isnan(yes_or_no(rows, role, reading)) for role in self.roles]
            for role, is_missing in zip(self.roles, cells, strict=True):
                if reading.missing == "error":
                    lacks |= is_missing & ~is_null(rows.frame[role], reading)
            return np.asarray(lacks | np.all(cells, axis=0))
        if not reading.null and None not in (self.of_items or {}).values():
            return lacks
        items = items_of(rows.frame[self.roles[0]], reading.split, rows.table.as_text)
        if self.of_items is None:
            is_missing = items.column.where(lambda value: _is_named_null(value, reading))
        else:
            is_missing = items.column.mapped(self.of_items.get).where(lambda label: label is None)
        missing = np.bincount(items.rows[is_missing], minlength=len(lacks))
        return np.asarray((missing > 0) & (missing == items.lengths))


def is_null(column: pl.Series, reading: EvaluationReading) -> Mask:
    """The cells that hold what `null` names, as -1 names -1.0 too."""
    if not reading.null:
        return np.zeros(len(column), bool)
    return coded(column, as_text=True).where(lambda value: _is_named_null(value, reading))


def _is_named_null(value: Any, reading: EvaluationReading) -> bool:
    return value is not None and twin_key(value) in map(twin_key, reading.null)


def yes_or_no(rows: SourceRows, role: Role, reading: EvaluationReading) -> Floats:
    """1, 0, or `nan` where it is missing."""
    column = rows.frame[role]
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        lacking = dict.fromkeys(["", *MISSING_WORDS, *map(str.lower, reading.null)], np.nan)
        known = {**YES_OR_NO, **lacking}
        column = text.fill_null("").replace_strict(
            list(known), list(map(float, known.values())), default=2.0
        )
    values = np.where(
        is_null(rows.frame[role], reading), np.nan, column.cast(pl.Float64).to_numpy()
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


def sides_of(cleaned: Cleaned) -> tuple[list[dict[Use, Side]], list[Note]]:
    """Each table's sides, by the uses of `SIDES`. Written labels get one spelling for all."""
    reading = cleaned.reading
    sides: list[dict[Use, Side]] = [{} for _ in cleaned.cleaners]
    written: dict[tuple[int, Use], Column] = {}
    for i, cleaner in enumerate(cleaned.cleaners):
        for use, side_or_column in _of_lists(cleaner).items():
            if isinstance(side_or_column, Side):
                sides[i][use] = side_or_column
            else:
                written[i, use] = side_or_column
    if any(sides):
        for column in written.values():
            refuse_marks_beside_labels(
                [value for value in column.values if value not in (None, "")]
            )
    tidied, notes = _tidied(list(written.values()), reading) if written else ([], [])
    for (i, use), labels in zip(written, tidied, strict=True):
        sides[i][use] = Side([Role(SIDES[use], 0)], of_items=labels)
    known = [label for of_table in sides for side in of_table.values() for label in side.labels]
    for cleaner, of_table in zip(cleaned.cleaners, sides, strict=True):
        table = cleaner.part.table
        for use, labels_use in SIDES.items():
            if use not in of_table and (roles := table.picked.roles(labels_use)):
                pattern = getattr(reading, use.option)
                of_table[use] = columns_side(table, roles, [pattern], known, reading)
    return sides, notes


def _of_lists(cleaner: Cleaner) -> dict[Use, Side | Column]:
    """A table's sides that are lists of 0 and 1; and its written labels, which need tidying."""
    table, reading, lists = cleaner.part.table, cleaner.reading, cleaner.label_lists()
    sides: dict[Use, Side | Column] = {}
    for role in list_roles(table.picked, reading):
        use = next(side for side, labels_use in SIDES.items() if labels_use is role.use)
        name = table.picked.names[role]
        sides[use] = column = Column(table.name, name, lists.written(role) if lists else {})
        if lists is None:  # the table has no rows
            continue
        marks = [str(value) for value in column.values if not _is_named_null(value, reading)]
        lengths = lists.lengths(role)
        if marks and are_indicators(marks, lengths):
            sides[use] = Side([role], of_places=_of_places(column, max(lengths), reading))
        elif lists.repeats_marks(role):
            raise InputError(f"{table.name}: the column {quoted(name)} {BROKEN_MARKS}")
        elif use is Use.ACTUAL and lists.shape(role).are_sequences(column.values):
            raise InputError(f"{table.name}: the column {quoted(name)} holds {TAG_SEQUENCES}")
    return sides


def columns_side(
    table: Table,
    roles: Sequence[Role],
    given: Sequence[str],
    known: Sequence[Label],
    reading: EvaluationReading,
) -> Side:
    """Its labels are spelled as the `known` ones are."""
    columns = [table.picked.names[role] for role in roles]
    seen = Classes(tuple(dict.fromkeys(reading.labels or known)))
    return Side(roles, labels_of_columns(columns, given, seen, reading))


def _of_places(column: Column, length: int, reading: EvaluationReading) -> Sequence[Label]:
    if len(labels := reading.labels or range(length)) != length or reading.relabel:
        raise InputError(
            f"{column.source}: the column {quoted(column.name)} holds lists of {length} zeros and "
            "ones. They need as many --label, in that order, and cannot be relabelled."
        )
    return labels


def _tidied(
    columns: Sequence[Column], reading: EvaluationReading
) -> tuple[list[Tidied], list[Note]]:
    tidied, notes = tidy(columns, reading, reading.labels)
    labels_by_column = [{k for k in labels.values() if k is not None} for labels in tidied]
    all_labels: set[Label] = set().union(*labels_by_column)
    for label in all_labels:
        if str(label).startswith(("['", '["', "{'")):
            raise InputError(
                f"The label {quoted(label)} is a piece of a list. Use --multilabel, and no --split."
            )
    if reading.labels is None:
        refuse_joined_labels(all_labels)
        _refuse_unlike_sides(columns, labels_by_column, reading)
    return tidied, [*notes, *relabel_tidied(tidied, reading)]


def _refuse_unlike_sides(
    columns: Sequence[Column], labels: Sequence[set[Label]], reading: EvaluationReading
) -> None:
    actual, *others = labels
    for column, predicted in zip(columns[1:], others, strict=True):
        refuse_scores_as_predictions(actual, predicted, f"The column {quoted(column.name)}")
    are_two_with_several = len(labels) == 2 and min(map(len, labels)) > 1
    if are_two_with_several and actual.isdisjoint(others[0]) and not reading.relabel:
        raise InputError(
            f"The columns {listing(quoted(column.name) for column in columns)} have no label in "
            "common. Match one to the other with --relabel OLD=NEW (relabel=) or, if it is "
            "really so, declare the labels with --label (labels=)."
        )
