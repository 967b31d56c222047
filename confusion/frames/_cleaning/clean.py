"""From the grouped tables to tidy records, with every row accounted for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, Classes, Label, classes_of
from confusion._base.text import quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.cleaner import Cleaner, Unwanted, with_weight
from confusion.frames._cleaning.count_tables import check_for_counts
from confusion.frames._cleaning.dates import periods_of
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.guards import (
    refuse_mistaken_columns,
    refuse_rows_that_are_not_data,
    refuse_totals,
)
from confusion.frames._cleaning.ignored import mark_ignored_answers
from confusion.frames._cleaning.invalid import classes_elsewhere, classes_only, settle_invalid
from confusion.frames._cleaning.lists import holds_lists, labels_in_lists
from confusion.frames._cleaning.spelling import Column, Tidied, relabel_tidied, spellings_of, tidy
from confusion.frames._cleaning.where import filters, unknown_values
from confusion.frames._grouping.limits import MOST_GROUPS, check_limits
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import Role


@dataclass(frozen=True)
class Cleaned:
    """`cleaners` can do to the tables' rows what was done to their records."""

    records: Records
    classes: Classes
    bits: Sequence[int]  # the grids that its scores lie on
    cleaners: Sequence[Cleaner]
    excluded: Exclusions
    notes: Sequence[Note]
    orders: Mapping[str, tuple[Label, ...]]

    @property
    def reading(self) -> EvaluationReading:
        return self.cleaners[0].reading

    @property
    def query(self) -> Query:
        return self.cleaners[0].part.query


def clean(
    parts: Sequence[Part], reading: EvaluationReading, known_classes: Sequence[Label] = ()
) -> Cleaned:
    """`known_classes` are valid answers, whether or not any row is of that class."""
    query, names = parts[0].query, parts[0].query.names
    if query.labels and not (reading.matrix_rows or reading.labels):
        for part in parts:
            refuse_rows_that_are_not_data(part)
    notes = list(check_for_counts(parts)) if query.labels else []
    notes += unknown_values(parts, reading)
    excluded = Exclusions()
    cleaners = [_cleaner(part, reading) for part in parts]
    parts = [replace(c.part, records=c.wanted(c.part.records, excluded)) for c in cleaners]
    for label in (label for label in reading.ignore if not excluded.rows(_ignored(label))):
        notes.append(Note(f"No row has the actual class {quoted(str(label))} to ignore."))
    elsewhere = []
    if reading.invalid:
        elsewhere = classes_elsewhere(
            [cleaner.part for cleaner in cleaners], reading, known_classes
        )
    tidied, spelling_notes = _tidy(parts, reading, elsewhere)
    notes += _relabel(tidied, query.labels, reading)
    if reading.ignore:
        mark_ignored_answers(parts, tidied, reading)
    known = settle_invalid(parts, tidied, reading, elsewhere) if reading.invalid else ()
    if reading.time:
        for maps, periods in zip(tidied, periods_of(parts, reading), strict=True):
            maps["time"] = dict(periods)
    cleaners = [replace(each, maps=maps) for each, maps in zip(cleaners, tidied, strict=True)]
    records = Records.joined(
        [each.complete(part.records, excluded) for each, part in zip(cleaners, parts, strict=True)]
    )

    values = {role: set(records.columns[role].present()) - {None, IGNORED} for role in query.roles}
    check_limits(query, lambda some: len(records.summed(some).rows), values.__getitem__)
    if reading.time and len(records.summed(query.splits).rows) > MOST_GROUPS:
        raise InputError(
            f"The periods and groups make over {MOST_GROUPS:,} parts, the limit. Choose longer "
            "periods with --every."
        )
    if not reading.matrix_rows:
        total = sum(part.records.rows.sum() for part in parts)
        strays = query.labels[1:] if reading.invalid else ()  # which have their own way to show
        doubted = {role: own for role, own in values.items() if role not in strays}
        refuse_mistaken_columns(doubted, names, total, declared=reading.labels is not None)
    if reading.row_type is RowType.DECISION:
        refuse_totals({names[role]: values[role] for role in query.groups})
    # The labels of a row without weight still are classes, as in a matrix with an empty row.
    classes = classes_of(chain(known, *(values[role] for role in query.labels)), reading.labels)
    return Cleaned(
        records=with_weight(records, excluded),
        classes=classes,
        bits=[part.bits for part in parts],
        cleaners=cleaners,
        excluded=excluded,
        notes=[*(note for part in parts for note in part.notes), *notes, *spelling_notes],
        orders={names[r]: order for r in query.groups if (order := _order(r, parts, tidied))},
    )


def _ignored(label: Label) -> str:
    return f"the actual class is {quoted(str(label))}, which is ignored"


def _cleaner(part: Part, reading: EvaluationReading) -> Cleaner:
    """It knows which rows are wanted, and not yet how they are spelled."""
    cleaner = Cleaner(part, reading, filters(part, reading))
    if holds_lists(part):
        kept = cleaner.wanted(part.records, Exclusions())
        cleaner = replace(cleaner, lists=labels_in_lists(replace(part, records=kept), reading))
    if not reading.ignore:
        return cleaner
    actual = part.records.columns["actual"].values
    plain = {value: cleaner.lists.get("actual", {}).get(value, value) for value in actual}
    ignored = []
    for label in reading.ignore:
        spellings = spellings_of(label, plain.values(), reading)
        values = {value for value in actual if plain[value] in spellings}
        ignored.append(Unwanted(_ignored(label), "actual", values))
    return replace(cleaner, unwanted=[*cleaner.unwanted, *ignored])


def _order(
    role: Role, parts: Sequence[Part], tidied: Sequence[Mapping[str, Tidied]]
) -> tuple[Label, ...]:
    """The values of a group column in the order of its type, if every table has the same."""
    order = parts[0].orders.get(role, ())
    if any(part.orders.get(role) != order for part in parts):
        return ()
    known = {raw: label for maps in tidied for raw, label in maps[role].items()}
    labels = (known.get(value, str(value)) for value in order)  # some may not have occurred
    return tuple(dict.fromkeys(label for label in labels if label is not None))


def _tidy(
    parts: Sequence[Part], reading: EvaluationReading, elsewhere: Sequence[str]
) -> tuple[list[dict[str, Tidied]], list[Note]]:
    """For each part and each of its roles, what each value stands for."""
    query = parts[0].query
    result: list[dict[str, Tidied]] = [{} for _ in parts]
    notes: list[Note] = []
    may_be_class = classes_only(parts, reading, elsewhere) if reading.invalid else None
    for roles in filter(None, (query.labels, *([role] for role in query.groups))):
        places = list(product(roles, range(len(parts))))
        columns = [
            Column(
                parts[i].name,
                query.names[role],
                _rows_by_value(parts[i], role, may_be_class if role in query.labels[1:] else None),
            )
            for role, i in places
        ]
        found, more = tidy(columns, reading, reading.labels if roles is query.labels else None)
        notes += more
        for (role, i), each in zip(places, found, strict=True):
            result[i][role] = each
    return result, notes


def _rows_by_value(
    part: Part, role: Role, keeps: Callable[[Any], bool] | None
) -> Mapping[Any, float]:
    records = part.records.only(part.records.columns[role].where(keeps)) if keeps else part.records
    return {value: rows for (value,), rows in records.rows_by(role).items()}


def _relabel(
    tidied: Sequence[dict[str, Tidied]], roles: Sequence[str], reading: EvaluationReading
) -> list[Note]:
    own = [maps[role] for maps in tidied for role in roles]
    return relabel_tidied(own, reading) if own and reading.relabel else []
