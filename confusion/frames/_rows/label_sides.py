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
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label
from confusion._base.numeric import Floats, Ints
from confusion._base.spelling import MISSING_WORDS, twin_key
from confusion._base.text import listing, quoted
from confusion._counts.guards import refuse_scores_as_predictions
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.guards import refuse_joined_labels
from confusion.frames._cleaning.spelling import Column, Tidied, relabel_tidied, tidy
from confusion.frames._grouping.limits import MOST_CLASSES
from confusion.frames._rows.column_classes import labels_of_columns
from confusion.frames._rows.label_cells import items_of
from confusion.frames._rows.stream import Rows, tidy_rows
from confusion.frames._rows.wide import roles_of
from confusion.frames._sources.roles import LABEL_ROLES
from confusion.frames._sources.table import Table

_YES_OR_NO = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes"], 1),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no"], 0),
}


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


def yes_or_no(rows: Rows, role: str, reading: EvaluationReading) -> Floats:
    """1, 0, or `nan` where it is missing."""
    column = rows.frame[role]
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        text = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        lacking = dict.fromkeys(["", *MISSING_WORDS, *map(str.lower, reading.null)], np.nan)
        known = {**_YES_OR_NO, **lacking}
        column = text.fill_null("").replace_strict(
            list(known), list(map(float, known.values())), default=2.0
        )
    values = column.cast(pl.Float64).to_numpy()
    for row in np.flatnonzero((values != 0) & (values != 1) & ~np.isnan(values))[:1].tolist():
        raise InputError(
            f"{rows.locate(row)}: the column {quoted(rows.table.picked.names[role])} holds "
            f"{quoted(rows.frame[role][row])}, where a label's column has 0 or 1. Give "
            "probabilities as --probabilities."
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
        for name, (values, lengths, repeats) in _values(
            table, cleaned.cleaners[i], in_cells
        ).items():
            column = Column(table.name, table.picked.names[f"{name}0"], values)
            if are_indicators(map(str, values), lengths):
                sides[i][name] = Side(
                    roles[name], of_places=_of_places(column, max(lengths), reading)
                )
            elif repeats:
                raise InputError(f"{repeats[0]}: the column {quoted(column.name)} {BROKEN_MARKS}")
            else:
                written[i, name] = column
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


def _values(table: Table, cleaner: Cleaner, names: Sequence[str]) -> dict[str, _Written]:
    found = {name: _Written(Counter(), set(), []) for name in names}
    for rows in tidy_rows(table, cleaner, Exclusions()) if names else ():
        for name, (values, lengths, repeats) in found.items():
            items = items_of(rows.frame[f"{name}0"], cleaner.reading.split, table.as_text)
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
    return found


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
    for label in (each for each in labels if str(each).startswith(("['", '["', "{'"))):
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
                "common. Recode one, or declare the labels with --label (labels=)."
            )
    return tidied, [*notes, *relabel_tidied(tidied, reading)]
