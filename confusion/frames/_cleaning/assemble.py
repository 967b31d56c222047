"""From the grouped tables to a sample for each group, with every row accounted for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of
from confusion._base.text import plural, quoted
from confusion._counts.groups import Key, key_order
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Counted, Excluded, Note
from confusion.frames._cleaning.guards import refuse_mistaken_columns, refuse_rows_that_are_not_data
from confusion.frames._cleaning.samples import TidyRow, build_samples
from confusion.frames._cleaning.spelling import Column, Tidied, tidy
from confusion.frames._grouping.limits import check_limits
from confusion.frames._grouping.query import Part
from confusion.frames._sources.columns import LABEL_ROLES, group_role

_WORDS = {"actual": "actual class", "predicted": "prediction", "baseline": "baseline prediction"}


def assemble(parts: Sequence[Part], reading: EvaluationReading, positive: Label | None) -> Counted:
    roles, names = parts[0].query.roles, parts[0].query.names
    for part in () if reading.matrix_rows or reading.labels else parts:
        refuse_rows_that_are_not_data(part)
    tidied, notes = _tidy(parts, reading)
    groups, excluded = _sort_rows(parts, tidied, reading)

    width = len(parts[0].query.labels)
    kept = [row for rows in groups.values() for row in rows]
    values = {role: {row.values[i] for row in kept} for i, role in enumerate(roles[:width])}
    values |= {role: {key[i] for key in groups} - {None} for i, role in enumerate(roles[width:])}
    check_limits(
        parts[0].query,
        lambda some: len(values[some[0]] if some[0] in LABEL_ROLES else groups),
        values.__getitem__,
    )
    total = sum(record.tally.rows for part in parts for record in part.records)
    if not reading.matrix_rows:
        refuse_mistaken_columns(values, names, total, declared=reading.labels is not None)
    classes = classes_of(
        (label for role in roles[:width] for label in values[role]), reading.labels
    )

    counted = {key: rows for key, rows in groups.items() if any(row.tally.weight for row in rows)}
    classes, samples = build_samples(counted, parts, classes, reading, positive)
    if not reading.matrix_rows:
        found = {role: names[role] for role in names if role not in roles[width:]}
        by = [names[group_role(i)] for i in range(len(reading.by))]
        reading = replace(reading, **found, by=by)  # type: ignore[arg-type]
    return Counted(
        classes=classes,
        samples={key: samples[key] for key in sorted(samples, key=key_order)},
        reading=reading,
        excluded=[Excluded(reason, int(rows)) for reason, rows in sorted(excluded.items()) if rows],
        notes=[*(note for part in parts for note in part.notes), *notes],
    )


def _tidy(
    parts: Sequence[Part], reading: EvaluationReading
) -> tuple[list[list[Tidied]], list[Note]]:
    """For each part and each of its roles, what each value stands for."""
    roles, names = parts[0].query.roles, parts[0].query.names
    labels = [i for i, role in enumerate(roles) if role in LABEL_ROLES]
    result: list[list[Tidied]] = [[] for _ in parts]
    notes: list[Note] = []
    for together in [labels, *([i] for i in range(len(labels), len(roles)))]:
        columns = [
            Column(part.name, names[roles[i]], _rows_by_value(part, i))
            for i in together
            for part in parts
        ]
        found, more = tidy(columns, reading, reading.labels if together is labels else None)
        notes += more
        for n, each in enumerate(found):
            result[n % len(parts)].append(each)
    return result, notes


def _rows_by_value(part: Part, index: int) -> Mapping[Any, float]:
    rows: defaultdict[Any, float] = defaultdict(int)
    for values, _, _, tally in part.records:
        rows[values[index]] += tally.rows
    return rows


def _sort_rows(
    parts: Sequence[Part], tidied: Sequence[Sequence[Tidied]], reading: EvaluationReading
) -> tuple[dict[Key, list[TidyRow]], Counter[str]]:
    """Each row goes to its group or, with its reason, is left out."""
    width = len(parts[0].query.labels)
    groups: defaultdict[Key, list[TidyRow]] = defaultdict(list)
    excluded: Counter[str] = Counter()
    for part, maps in zip(parts, tidied, strict=True):
        lacking: Counter[str] = Counter()
        for raw, score, number, tally in part.records:
            values = tuple(map(dict.__getitem__, maps, raw))
            labels = values[:width]
            if None in labels or number:
                lacking[
                    part.query.roles[labels.index(None)] if None in labels else str(number)
                ] += int(tally.rows)
                continue
            if not tally.weight:  # its labels still are classes, as in a matrix with an empty row
                excluded["the weight is zero"] += int(tally.rows)
            groups[values[width:]].append(
                TidyRow((*labels, score) if reading.score else labels, tally)
            )
        if reading.missing == "error" and lacking.total():
            raise _missing(part, maps, +lacking)
        excluded.update(
            {f"the {_WORDS.get(role, role)} is missing": n for role, n in lacking.items()}
        )
    return groups, excluded


def _missing(part: Part, maps: Sequence[Tidied], lacking: Counter[str]) -> InputError:
    role = min(lacking)
    blanks = [None]
    if role in part.query.roles:
        blanks = [raw for raw, label in maps[part.query.roles.index(role)].items() if label is None]
    return InputError(
        f"{part.locate(role, blanks)}: the {_WORDS.get(role, role)} is missing in the column "
        f"{quoted(part.query.names[role])} ({plural(lacking[role], 'row')} in all). Fill it in, "
        'or leave such rows out with --missing drop (missing="drop").'
    )
