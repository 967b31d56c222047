"""From the grouped tables to a sample for each group, with every row accounted for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of
from confusion._base.numeric import np
from confusion._base.text import plural, quoted
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Counted, Excluded, Note
from confusion.frames._cleaning.clusters import census_of, hashed
from confusion.frames._cleaning.count_tables import check_for_counts
from confusion.frames._cleaning.guards import refuse_mistaken_columns, refuse_rows_that_are_not_data
from confusion.frames._cleaning.samples import build_samples
from confusion.frames._cleaning.spelling import Column, Tidied, spellings_of, tidy
from confusion.frames._grouping.limits import check_limits
from confusion.frames._grouping.query import Part
from confusion.frames._grouping.records import Records

_WORDS = {"actual": "actual class", "predicted": "prediction", "baseline": "baseline prediction"}


def assemble(parts: Sequence[Part], reading: EvaluationReading, positive: Label | None) -> Counted:
    query, names = parts[0].query, parts[0].query.names
    for part in () if reading.matrix_rows or reading.labels else parts:
        refuse_rows_that_are_not_data(part)
    notes = list(check_for_counts(parts))
    excluded: Counter[str] = Counter()
    for label in reading.ignore:
        parts = [_without(part, label, reading, excluded) for part in parts]
        if not excluded[_ignored(label)]:
            notes.append(Note(f"No row has the actual class {quoted(str(label))} to ignore."))
    tidied, spelling_notes = _tidy(parts, reading)
    kept = [
        _complete(part, maps, reading, excluded) for part, maps in zip(parts, tidied, strict=True)
    ]
    records = Records.joined(kept)

    values = {role: set(records.columns[role].present()) - {None} for role in query.roles}
    check_limits(query, lambda some: len(records.summed(some).rows), values.__getitem__)
    if not reading.matrix_rows:
        total = sum(part.records.rows.sum() for part in parts)
        refuse_mistaken_columns(values, names, total, declared=reading.labels is not None)
    classes = classes_of((label for role in query.labels for label in values[role]), reading.labels)

    # The labels of a row without weight still are classes, as in a matrix with an empty row.
    weighs = (records.weighting[0] if records.weighting else records.rows) > 0
    excluded["the weight is zero"] = records.rows[~weighs].sum()
    records = records.only(weighs)
    classes, samples = build_samples(records, parts, classes, reading, positive)
    if not reading.matrix_rows:
        found = {role: names[role] for role in names if role not in query.groups}
        reading = replace(reading, **found, by=[names[role] for role in query.groups])  # type: ignore[arg-type]
    return Counted(
        classes=classes,
        samples=samples,
        reading=reading,
        census=census_of(records) if reading.cluster else None,
        excluded=[Excluded(reason, int(rows)) for reason, rows in sorted(excluded.items()) if rows],
        notes=[*(note for part in parts for note in part.notes), *notes, *spelling_notes],
        group_orders={
            names[role]: order for role in query.groups if (order := _order(role, parts, tidied))
        },
    )


def _ignored(label: Label) -> str:
    return f"the actual class is {quoted(str(label))}, which is ignored"


def _without(part: Part, label: Label, reading: EvaluationReading, excluded: Counter[str]) -> Part:
    """Before tidying, so that nothing in an ignored row bears on how the others are read."""
    records, actual = part.records, part.records.columns["actual"]
    named = spellings_of(label, actual.values, reading)
    ignored = actual.where(named.__contains__)
    excluded[_ignored(label)] += records.rows[ignored].sum()
    kept = records.only(~ignored)
    return replace(part, records=kept.having(**{r: c.compact() for r, c in kept.columns.items()}))


def _order(
    role: str, parts: Sequence[Part], tidied: Sequence[Mapping[str, Tidied]]
) -> tuple[Label, ...]:
    """The values of a group column in the order of its type, if every table has the same."""
    order = parts[0].orders.get(role, ())
    if any(part.orders.get(role) != order for part in parts):
        return ()
    known = {raw: label for maps in tidied for raw, label in maps[role].items()}
    labels = (known.get(value, str(value)) for value in order)  # some may not have occurred
    return tuple(dict.fromkeys(label for label in labels if label is not None))


def _tidy(
    parts: Sequence[Part], reading: EvaluationReading
) -> tuple[list[dict[str, Tidied]], list[Note]]:
    """For each part and each of its roles, what each value stands for."""
    query = parts[0].query
    result: list[dict[str, Tidied]] = [{} for _ in parts]
    notes: list[Note] = []
    for roles in (query.labels, *([role] for role in query.groups)):
        places = list(product(roles, range(len(parts))))
        columns = [
            Column(parts[i].name, query.names[role], _rows_by_value(parts[i], role))
            for role, i in places
        ]
        found, more = tidy(columns, reading, reading.labels if roles is query.labels else None)
        notes += more
        for (role, i), each in zip(places, found, strict=True):
            result[i][role] = each
    return result, notes


def _rows_by_value(part: Part, role: str) -> Mapping[Any, float]:
    return {value: rows for (value,), rows in part.records.rows_by(role).items()}


def _complete(
    part: Part, maps: Mapping[str, Tidied], reading: EvaluationReading, excluded: Counter[str]
) -> Records:
    """The part's tidy records that lack nothing. The others are added to `excluded`."""
    columns = part.records.columns
    records = part.records.having(**{r: columns[r].mapped(maps[r].__getitem__) for r in maps})
    if "cluster" in columns:
        records = records.having(cluster=hashed(columns["cluster"], reading.null))
    needed = [role for role in part.query.keys if role not in part.query.groups]
    lacking: Counter[str] = Counter()
    for role in (*needed, *["weight"] * bool(records.weighting)):
        lacks = (
            np.isnan(records.weighting[0])
            if role == "weight"
            else records.columns[role].where(lambda value: value is None)
        )
        lacking[role], records = records.rows[lacks].sum(), records.only(~lacks)
    if reading.missing == "error" and lacking.total():
        raise _missing(part, maps, +lacking)
    excluded.update({f"the {_WORDS.get(role, role)} is missing": n for role, n in lacking.items()})
    return records


def _missing(part: Part, maps: Mapping[str, Tidied], lacking: Counter[str]) -> InputError:
    role = min(lacking)
    blanks = [raw for raw, label in maps.get(role, {None: None}).items() if label is None]
    return InputError(
        f"{part.locate(role, blanks)}: the {_WORDS.get(role, role)} is missing in the column "
        f"{quoted(part.query.names[role])} ({plural(lacking[role], 'row')} in all). Fill it in, "
        'or leave such rows out with --missing drop (missing="drop").'
    )
