"""From the grouped tables to tidy records, with every row accounted for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, Classes, Label, classes_of
from confusion._base.text import quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.cleaner import Cleaner, Unwanted, without_zero_weights
from confusion.frames._cleaning.count_tables import check_for_counts
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.guards import (
    refuse_mistaken_columns,
    refuse_rows_that_are_not_data,
    refuse_totals,
)
from confusion.frames._cleaning.invalid import classes_elsewhere
from confusion.frames._cleaning.lists import holds_lists, labels_in_lists
from confusion.frames._cleaning.spelling import Tidied, spellings_of
from confusion.frames._cleaning.unmatched import refuse_unmatched, with_unmatched
from confusion.frames._cleaning.vocabulary import vocabulary_of
from confusion.frames._cleaning.where import filters, unknown_values
from confusion.frames._grouping.limits import MOST_GROUPS, check_limits
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import Role


@dataclass(frozen=True)
class Cleaned:
    """The tidy records of all the tables, and what tidying them settled.

    A later pass uses the `cleaners`, one for each table, to tidy its rows in the same way.
    """

    records: Records
    classes: Classes
    bits: Sequence[int]  # the grids that its scores lie on
    cleaners: Sequence[Cleaner]
    excluded: Exclusions
    notes: Sequence[Note]
    orders: Mapping[str, tuple[Label, ...]]  # by name, for the group columns that have an order

    @property
    def reading(self) -> EvaluationReading:
        return self.cleaners[0].reading

    @property
    def query(self) -> Query:
        return self.cleaners[0].part.query


def clean(
    parts: Sequence[Part], reading: EvaluationReading, known_classes: Sequence[Label] = ()
) -> Cleaned:
    """Leaves out unwanted rows, settles spellings and classes, and refuses mistaken columns.

    `known_classes` are valid answers, whether or not any row is of that class.
    """
    query = parts[0].query
    notes = [note for part in parts for note in part.notes]
    notes += _check_as_read(parts, reading)

    excluded = Exclusions()
    cleaners = [_cleaner(part, reading) for part in parts]
    wanted = [
        replace(part, records=cleaner.wanted(part.records, excluded))
        for part, cleaner in zip(parts, cleaners, strict=True)
    ]
    refuse_unmatched(wanted, excluded, reading)
    notes += _notes_on_ignored(reading, excluded)

    elsewhere = classes_elsewhere(parts, reading, known_classes) if reading.invalid else []
    vocabulary = vocabulary_of(wanted, reading, elsewhere)
    cleaners = [
        replace(cleaner, maps=maps) for cleaner, maps in zip(cleaners, vocabulary.maps, strict=True)
    ]
    records = Records.joined(
        [
            cleaner.complete(part.records, excluded)
            for cleaner, part in zip(cleaners, wanted, strict=True)
        ]
    )

    values = {role: set(records.columns[role].present()) - {None, IGNORED} for role in query.roles}
    _check_tidied(records, values, wanted, reading)
    if reading.is_sampled:  # a class may be predicted only in rows that have no truth
        for cleaner in cleaners:
            unlabelled = cleaner.unlabelled(cleaner.part.records)
            for role in query.answers:
                values[role] |= set(unlabelled.columns[role].present()) - {None, IGNORED}
    # The labels of a row without weight still are classes, as in a matrix with an empty row.
    labels = chain(vocabulary.valid_answers, *(values[role] for role in query.labels))
    return Cleaned(
        classes=classes_of(labels, reading.labels, reading.background_label),
        records=without_zero_weights(records, excluded),
        bits=[part.bits for part in parts],
        cleaners=cleaners,
        excluded=excluded,
        notes=[*notes, *vocabulary.notes],
        orders=_group_orders(parts, vocabulary.maps),
    )


def _check_as_read(parts: Sequence[Part], reading: EvaluationReading) -> list[Note]:
    """Refuses or notes what shows before any tidying, such as a repeated header."""
    notes: list[Note] = []
    if parts[0].query.labels:
        if not (reading.matrix_rows or reading.labels or reading.matches_objects):
            for part in parts:
                refuse_rows_that_are_not_data(part)
        notes += check_for_counts(parts)
    return [*notes, *unknown_values(parts, reading)]


def _check_tidied(
    records: Records,
    values: Mapping[Role, set[Label]],
    parts: Sequence[Part],
    reading: EvaluationReading,
) -> None:
    """Refuses too many classes or groups, and mistaken columns. `values` are each role's labels."""
    query = parts[0].query
    check_limits(query, records.combinations, values.__getitem__)
    if reading.time and records.combinations(query.splits) > MOST_GROUPS:
        raise InputError(
            f"The periods and groups make over {MOST_GROUPS:,} parts, the limit. Choose longer "
            "periods with --every."
        )
    if not (reading.matrix_rows or reading.matches_objects):
        rows = sum(part.records.rows.sum() for part in parts)
        # With --invalid, a mistaken column of answers shows as that many invalid answers.
        exempt = query.labels[1:] if reading.invalid else ()
        checked = {role: values[role] for role in values if role not in (*exempt, *query.strata)}
        refuse_mistaken_columns(checked, query.names, rows, declared=reading.labels is not None)
    if reading.row_type is RowType.DECISION:
        refuse_totals({query.names[role]: values[role] for role in query.groups})


def _reason_for_ignoring(label: Label) -> str:
    return f"the actual class is {quoted(str(label))}, which is ignored"


def _notes_on_ignored(reading: EvaluationReading, excluded: Exclusions) -> Iterator[Note]:
    if reading.spans:  # whose ignored positions are skipped, and are no rows
        return
    for label in reading.ignore:
        if not excluded.rows(_reason_for_ignoring(label)):
            yield Note(f"No row has the actual class {quoted(str(label))} to ignore.")


def _cleaner(part: Part, reading: EvaluationReading) -> Cleaner:
    """A table's cleaner, which knows which rows are wanted but has no `maps` yet."""
    cleaner = Cleaner(part, reading, with_unmatched(filters(part, reading), part))
    if holds_lists(part):
        wanted = replace(part, records=cleaner.wanted(part.records, Exclusions()))
        cleaner = replace(cleaner, lists=labels_in_lists(wanted, reading))
    if not reading.ignore:
        return cleaner
    in_lists = cleaner.lists.get("actual", {})
    actual = {raw: in_lists.get(raw, raw) for raw in part.records.columns["actual"].values}
    ignored = []
    for label in reading.ignore:
        spellings = spellings_of(label, actual.values(), reading)
        values = {raw for raw, value in actual.items() if value in spellings}
        ignored.append(Unwanted(_reason_for_ignoring(label), "actual", values))
    return replace(cleaner, unwanted=[*cleaner.unwanted, *ignored])


def _group_orders(
    parts: Sequence[Part], tidied: Sequence[Mapping[str, Tidied]]
) -> dict[str, tuple[Label, ...]]:
    """The labels of each group column whose type orders its values, and alike in every table."""
    query = parts[0].query
    orders = {}
    for role in query.groups:
        order = parts[0].orders.get(role, ())
        if any(part.orders.get(role) != order for part in parts):
            continue
        known = {raw: label for maps in tidied for raw, label in maps[role].items()}
        labels = (known.get(value, str(value)) for value in order)  # some may not have occurred
        distinct = tuple(dict.fromkeys(label for label in labels if label is not None))
        if distinct:
            orders[query.names[role]] = distinct
    return orders
