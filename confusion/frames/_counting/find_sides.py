"""Finding out, from the first pass, how each table holds each side's labels."""

from collections.abc import Sequence

from confusion._arrays.multilabel import BROKEN_MARKS, are_indicators, refuse_marks_beside_labels
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label
from confusion._base.text import listing, quoted
from confusion._counts.guards import TAG_SEQUENCES, refuse_scores_as_predictions
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.guards import refuse_joined_labels
from confusion.frames._cleaning.spelling import Tidied, WrittenValues, relabel_tidied, tidy
from confusion.frames._counting.column_classes import labels_of_columns
from confusion.frames._counting.label_sides import LabelSide, is_named_null
from confusion.frames._grouping.label_lists import LabelLists, list_roles
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import Table

_SIDE_OF_USE = {labels_use: use for use, labels_use in SIDES.items()}


def sides_of(cleaned: Cleaned) -> tuple[list[dict[Use, LabelSide]], list[Note]]:
    """Each table's sides, by the uses of `SIDES`; and notes on the spellings of their labels."""
    sides_by_table, notes = _sides_in_one_column(cleaned)
    known = [label for sides in sides_by_table for side in sides.values() for label in side.labels]
    for cleaner, sides in zip(cleaned.cleaners, sides_by_table, strict=True):
        table = cleaner.part.table
        for use, labels_use in SIDES.items():
            roles = table.picked.roles(labels_use)
            if roles and use not in sides:
                pattern = getattr(cleaned.reading, use.option)
                sides[use] = columns_side(table, roles, [pattern], known, cleaned.reading)
    return sides_by_table, notes


def _sides_in_one_column(cleaned: Cleaned) -> tuple[list[dict[Use, LabelSide]], list[Note]]:
    """The sides that are lists. Written labels get one spelling over all the tables."""
    sides_by_table: list[dict[Use, LabelSide]] = [{} for _ in cleaned.cleaners]
    written: dict[tuple[int, Use], WrittenValues] = {}  # by the table's number, and the side
    for i, cleaner in enumerate(cleaned.cleaners):
        table = cleaner.part.table
        lists = cleaner.label_lists()  # None if the table has no rows
        for role in list_roles(table.picked, cleaner.reading):
            use = _SIDE_OF_USE[role.use]
            items = lists.written(role) if lists else {}
            column = WrittenValues(table.name, table.picked.names[role], items)
            side = _side_of_marks(lists, role, column, cleaner.reading) if lists else None
            if side is None:
                written[i, use] = column
            else:
                sides_by_table[i][use] = side
    if not written:
        return sides_by_table, []
    if any(sides_by_table):
        for column in written.values():
            filled = [item for item in column.rows_by_value if item not in (None, "")]
            refuse_marks_beside_labels(filled)
    tidied, notes = _tidied(list(written.values()), cleaned.reading)
    for (i, use), labels in zip(written, tidied, strict=True):
        sides_by_table[i][use] = LabelSide([Role(SIDES[use], 0)], of_items=labels)
    return sides_by_table, notes


def _side_of_marks(
    lists: LabelLists, role: Role, column: WrittenValues, reading: EvaluationReading
) -> LabelSide | None:
    """The side if its lists are of 0 and 1, or None if they hold labels. Others are refused."""
    marks = [str(item) for item in column.rows_by_value if not is_named_null(item, reading)]
    lengths = lists.lengths(role)
    if marks and are_indicators(marks, lengths):
        return LabelSide([role], of_places=_labels_of_places(column, max(lengths), reading))
    if lists.repeats_marks(role):
        raise InputError(f"{_where(column)} {BROKEN_MARKS}")
    if role.use is Use.ACTUAL_LABELS and lists.shape(role).are_sequences(column.rows_by_value):
        raise InputError(f"{_where(column)} holds {TAG_SEQUENCES}")
    return None


def _where(column: WrittenValues) -> str:
    return f"{column.table_name}: the column {quoted(column.column_name)}"


def columns_side(
    table: Table,
    roles: Sequence[Role],
    patterns: Sequence[str],
    known: Sequence[Label],
    reading: EvaluationReading,
) -> LabelSide:
    """A side with a column for each label. Its labels are spelled as the `known` ones are."""
    columns = [table.picked.names[role] for role in roles]
    seen = Classes(tuple(dict.fromkeys(reading.labels or known)))
    return LabelSide(roles, labels_of_columns(columns, patterns, seen, reading))


def _labels_of_places(
    column: WrittenValues, length: int, reading: EvaluationReading
) -> Sequence[Label]:
    labels = reading.labels or range(length)
    if len(labels) != length or reading.relabel:
        raise InputError(
            f"{_where(column)} holds lists of {length} zeros and ones. They need as many --label, "
            "in that order, and cannot be relabelled."
        )
    return labels


def _tidied(
    columns: Sequence[WrittenValues], reading: EvaluationReading
) -> tuple[list[Tidied], list[Note]]:
    tidied, notes = tidy(columns, reading, reading.labels)
    labels_by_column = [
        {label for label in labels.values() if label is not None} for labels in tidied
    ]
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
    columns: Sequence[WrittenValues], labels: Sequence[set[Label]], reading: EvaluationReading
) -> None:
    actual, *predictions = labels
    for column, predicted in zip(columns[1:], predictions, strict=True):
        refuse_scores_as_predictions(actual, predicted, f"The column {quoted(column.column_name)}")
    are_two_with_several = len(labels) == 2 and min(map(len, labels)) > 1
    if are_two_with_several and actual.isdisjoint(predictions[0]) and not reading.relabel:
        names = listing(quoted(column.column_name) for column in columns)
        raise InputError(
            f"The columns {names} have no label in common. Match one to the other with --relabel "
            "OLD=NEW (relabel=) or, if it is really so, declare the labels with --label (labels=)."
        )
