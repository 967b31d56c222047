"""Where the actual labels of rows are, and each model's, and how those become places."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from confusion._arrays.multilabel import (
    BROKEN_MARKS,
    are_indicators,
    refuse_marks_beside_labels,
    repeats_marks,
)
from confusion._arrays.sequences import ListShape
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
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.guards import refuse_joined_labels
from confusion.frames._cleaning.label_cells import items_of
from confusion.frames._cleaning.spelling import Column, Tidied, relabel_tidied, tidy
from confusion.frames._grouping.in_batches import coded
from confusion.frames._grouping.limits import MOST_CLASSES
from confusion.frames._rows.column_classes import labels_of_columns
from confusion.frames._rows.stream import Rows, tidy_rows
from confusion.frames._rows.wide import roles_of
from confusion.frames._sources.one_hot import YES_OR_NO
from confusion.frames._sources.roles import LABEL_ROLES
from confusion.frames._sources.table import Table


@dataclass(frozen=True)
class Side:
    """Of one table. Its labels go by column, by place in a list of 0 and 1, or as written."""

    roles: Sequence[str]
    of_columns: Sequence[Label] = ()
    of_places: Sequence[Label] = ()
    of_items: Mapping[Any, Label | None] | None = None

    @property
    def labels(self) -> list[Label]:
        written = (each for each in (self.of_items or {}).values() if each is not None)
        return [*self.of_columns, *self.of_places, *written]

    def entries(
        self, rows: Rows, classes: Classes, reading: EvaluationReading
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

    def unknown(self, rows: Rows, classes: Classes, reading: EvaluationReading) -> Mask:
        """For each row and label, whether its 0 or 1 is missing."""
        found = np.zeros((len(rows.lines), len(classes.labels)), bool)
        for role, label in zip(self.roles, self.of_columns, strict=False):
            found[:, classes.position[label]] |= np.isnan(yes_or_no(rows, role, reading))
        if self.of_places:
            items = items_of(rows.frame[self.roles[0]], reading.split, rows.table.as_text)
            lacks = items.column.where(lambda value: _is_named_null(value, reading))
            places = np.array([classes.position[label] for label in self.of_places], int)
            found[items.rows[lacks], places[items.places[lacks]]] = True
        return found

    def lacking(self, rows: Rows, reading: EvaluationReading) -> Mask:
        """The rows that are missing as a whole, or have an empty cell that is not allowed."""
        lacks = np.zeros(len(rows.lines), bool)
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


def yes_or_no(rows: Rows, role: str, reading: EvaluationReading) -> Floats:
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


def sides_of(tables: Sequence[Table], cleaned: Cleaned) -> tuple[list[dict[str, Side]], list[Note]]:
    """For each table, by flag. Written labels take a pass, to settle their spelling."""
    reading = cleaned.cleaners[0].reading
    sides: list[dict[str, Side]] = [{} for _ in tables]
    written: dict[tuple[int, str], Column] = {}
    for i, table in enumerate(tables):
        roles = {name: own for name in LABEL_ROLES if (own := roles_of(table, f"--{name}"))}
        in_cells = [name for name in roles if not _is_pattern(table, name, reading)]
        cells, shape = _values(table, cleaned.cleaners[i], in_cells)
        for name, (values, lengths, repeats) in cells.items():
            column = Column(table.name, table.picked.names[f"{name}0"], values)
            marks = [str(value) for value in values if not _is_named_null(value, reading)]
            if marks and are_indicators(marks, lengths):
                sides[i][name] = Side(
                    roles[name], of_places=_of_places(column, max(lengths), reading)
                )
            elif repeats:
                raise InputError(f"{repeats[0]}: the column {quoted(column.name)} {BROKEN_MARKS}")
            else:
                written[i, name] = column
        if (i, "actual") in written and shape.are_sequences(written[i, "actual"].values):
            name = quoted(written[i, "actual"].name)
            raise InputError(f"{table.name}: the column {name} holds {TAG_SEQUENCES}")
    for column in written.values() if any(sides) else ():
        refuse_marks_beside_labels([value for value in column.values if value not in (None, "")])
    tidied, notes = _tidied(list(written.values()), reading) if written else ([], [])
    for (i, name), meant in zip(written, tidied, strict=True):
        sides[i][name] = Side([f"{name}0"], of_items=meant)
    known = [label for own in sides for side in own.values() for label in side.labels]
    for table, found in zip(tables, sides, strict=True):
        for name in (n for n in LABEL_ROLES if n not in found and f"{n}0" in table.picked.names):
            columns, pattern = roles_of(table, f"--{name}"), getattr(reading, name)
            found[name] = columns_side(table, columns, [pattern], known, reading)
    return sides, notes


def columns_side(
    table: Table,
    roles: Sequence[str],
    given: Sequence[str],
    known: Sequence[Label],
    reading: EvaluationReading,
) -> Side:
    """Its labels are spelled as the `known` ones are."""
    columns = [table.picked.names[role] for role in roles]
    seen = Classes(tuple(dict.fromkeys(reading.labels or known)))
    return Side(roles, labels_of_columns(columns, given, seen, reading))


def _is_pattern(table: Table, name: str, reading: EvaluationReading) -> bool:
    given = getattr(reading, name) or ""
    return "*" in given and given.strip() != table.picked.names[f"{name}0"]


class _Written(NamedTuple):
    values: Counter[Any]
    lengths: set[int]  # of the lists
    repeats: list[str]  # the table, if a list has 0 or 1 twice


def _values(
    table: Table, cleaner: Cleaner, names: Sequence[str]
) -> tuple[dict[str, _Written], ListShape]:
    shape = ListShape()
    found = {name: _Written(Counter(), set(), []) for name in names}
    for rows in tidy_rows(table, cleaner, Exclusions()) if names else ():
        split = cleaner.reading.split
        sides = {name: items_of(rows.frame[f"{name}0"], split, table.as_text) for name in names}
        if actual := sides.get("actual"):
            lengths_of_sides = [side.lengths for side in sides.values()]
            shape = shape.after(actual.rows, actual.column.codes, lengths_of_sides)
        for name, (values, lengths, repeats) in found.items():
            items = sides[name]
            for value, n in zip(
                items.column.values, np.bincount(items.column.codes).tolist(), strict=True
            ):
                values[value] += n
            lengths.update(np.unique(items.lengths).tolist())
            if repeats_marks(items.rows, items.column.codes, items.column.values):
                repeats.append(table.name)
            if len(values) > MOST_CLASSES:
                raise InputError(
                    f"The column {quoted(table.picked.names[f'{name}0'])} has over "
                    f"{MOST_CLASSES:,} distinct labels, the limit. Check --split and --{name}."
                )
    return found, shape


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
    labels = {label for each in tidied for label in each.values() if label is not None}
    if label := next((each for each in labels if str(each).startswith(("['", '["', "{'"))), None):
        raise InputError(
            f"The label {quoted(label)} is a piece of a list. Use --multilabel, and no --split."
        )
    if reading.labels is None:
        refuse_joined_labels(labels)
        own: list[set[Label]] = [{k for k in each.values() if k is not None} for each in tidied]
        for column, said in zip(columns[1:], own[1:], strict=True):
            refuse_scores_as_predictions(own[0], said, f"The column {quoted(column.name)}")
        if (
            len(own) == 2
            and min(map(len, own)) > 1
            and own[0].isdisjoint(own[1])
            and not reading.relabel
        ):
            raise InputError(
                f"The columns {listing(quoted(each.name) for each in columns)} have no label in "
                "common. Match one to the other with --relabel OLD=NEW (relabel=) or, if it is "
                "really so, declare the labels with --label (labels=)."
            )
    return tidied, [*notes, *relabel_tidied(tidied, reading)]
