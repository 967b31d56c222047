"""What each distinct value stands for: a label, a period, an invalid answer or nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.dates import periods_of
from confusion.frames._cleaning.ignored import mark_background, mark_ignored_answers
from confusion.frames._cleaning.invalid import could_be_a_class, settle_invalid
from confusion.frames._cleaning.spelling import Tidied, WrittenValues, relabel_tidied, tidy
from confusion.frames._grouping.part import Part
from confusion.frames._sources.roles import Role


@dataclass(frozen=True)
class Vocabulary:
    maps: Sequence[Mapping[str, Tidied]]  # for each table, by role
    valid_answers: Sequence[Label]  # the classes, where --invalid had to settle them
    notes: Sequence[Note]


def vocabulary_of(
    parts: Sequence[Part], reading: EvaluationReading, elsewhere: Sequence[str]
) -> Vocabulary:
    """`elsewhere` are classes that are valid answers, though no row here may have them."""
    tidied, notes = _settle_spellings(parts, reading, elsewhere)
    label_maps = [maps[role] for maps in tidied for role in parts[0].query.labels]
    if label_maps and reading.relabel:
        notes = [*relabel_tidied(label_maps, reading), *notes]
    if reading.ignore:
        mark_ignored_answers(parts, tidied, reading)
    if reading.background_label is not None:
        notes += mark_background(parts, tidied, reading)
    valid_answers = settle_invalid(parts, tidied, reading, elsewhere) if reading.invalid else ()
    if reading.time:
        for maps, periods in zip(tidied, periods_of(parts, reading), strict=True):
            maps["time"] = dict(periods)
    return Vocabulary(tidied, valid_answers, notes)


def _settle_spellings(
    parts: Sequence[Part], reading: EvaluationReading, elsewhere: Sequence[str]
) -> tuple[list[dict[str, Tidied]], list[Note]]:
    """For each table and each of its roles, the label that each value stands for."""
    query = parts[0].query
    tidied: list[dict[str, Tidied]] = [{} for _ in parts]
    notes: list[Note] = []
    is_worth_tidying = could_be_a_class(parts, reading, elsewhere) if reading.invalid else None

    def tidy_together(roles: Sequence[Role], declared: Sequence[Label] | None) -> None:
        places = list(product(roles, range(len(parts))))
        columns = []
        for role, i in places:
            keeps = is_worth_tidying if role in query.labels[1:] else None
            columns.append(_written_values(parts[i], role, query.names[role], keeps))
        labels_by_column, new_notes = tidy(columns, reading, declared)
        notes.extend(new_notes)
        for (role, i), labels in zip(places, labels_by_column, strict=True):
            tidied[i][role] = labels

    if query.labels:
        tidy_together(query.labels, reading.labels)
    for role in (*query.groups, *query.strata):
        tidy_together([role], None)
    return tidied, notes


def _written_values(
    part: Part, role: Role, name: str, keeps: Callable[[Any], bool] | None
) -> WrittenValues:
    """All the values of a column, or those that `keeps` accepts."""
    records = part.records
    if keeps:
        records = records.only(records.columns[role].where(keeps))
    rows_by_value = {value: rows for (value,), rows in records.rows_by(role).items()}
    return WrittenValues(part.name, name, rows_by_value)
