"""Counting rows with several labels, and the probability of each label if there are such."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from confusion._arrays.distributions import are_probabilities, as_probabilities
from confusion._arrays.marks import UNKNOWN, Marks, count_sets
from confusion._arrays.probability_kinds import count_rankings
from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label, classes_of, natural_key
from confusion._base.numeric import Floats, Mask
from confusion._base.text import listing, quoted
from confusion._counts.bundles import Bundle
from confusion._counts.groups import Key, key_order
from confusion._counts.labelsets import ACTUAL, PREDICTED
from confusion._counts.scores import operating_threshold
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sample import Sample
from confusion.frames._cleaning.assemble import as_counted
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._rows.gathered import Gathered
from confusion.frames._rows.judged import Counting, Judged
from confusion.frames._rows.label_sides import Side, columns_side, sides_of
from confusion.frames._rows.stream import Rows, tidy_rows
from confusion.frames._rows.wide import numbers_of, roles_of, without_lacking
from confusion.frames._sources.roles import LABEL_ROLES, flag_of
from confusion.frames._sources.table import Table


def count_label_sets(tables: Sequence[Table], cleaned: Cleaned) -> Counting:
    query, reading = cleaned.cleaners[0].part.query, cleaned.cleaners[0].reading
    sides, notes = sides_of(tables, cleaned)
    for table, own in zip(tables, sides, strict=True) if reading.probabilities else ():
        own["probabilities"] = _probabilities_side(table, own["actual"].labels, reading)
    classes = _classes([side for own in sides for side in own.values()], reading)
    excluded = Exclusions()
    kinds: dict[Key, Bundle] = {}
    gathered = Gathered(None)
    has_one_label_a_row = not (reading.predicted or reading.threshold is not None)
    for table, cleaner, own in zip(tables, cleaned.cleaners, sides, strict=True):
        for rows in tidy_rows(table, cleaner, excluded):
            rows, values = _complete(rows, own, classes, reading, excluded)
            marks = _marks(rows, own, values, classes, reading)
            _add(kinds, rows, query.splits, marks, values, classes, "baseline" in own)
            gathered.add(rows.records)
            has_one_label_a_row = has_one_label_a_row and _is_one_of_them(marks, values)
    if has_one_label_a_row and kinds:
        raise InputError(
            "Every row has one actual label, and its probabilities add up to 1. So the answer is "
            "the likeliest class, which a cut at 0.5 would often miss. Leave out --multilabel or, "
            "to cut each probability all the same, give a --threshold."
        )
    found = replace(gathered.in_place_of(cleaned, excluded), notes=[*cleaned.notes, *notes])
    samples = {key: Sample(dict(kinds[key].kinds)) for key in sorted(kinds, key=key_order)}

    def judge(table: int, rows: Rows) -> Judged:
        rows, values = _complete(rows, sides[table], classes, reading, Exclusions())
        return _judged(rows, _marks(rows, sides[table], values, classes, reading).known())

    return Counting(as_counted(found, classes, samples), judge)


def _is_one_of_them(marks: Marks, values: Floats | None) -> bool:
    if values is None or values.shape[1] < 2 or not are_probabilities(values):
        return False
    return np.array_equal(marks.having(ACTUAL)[0], np.arange(len(values)))


def _judged(rows: Rows, marks: Marks) -> Judged:
    own = marks.marks & (ACTUAL | PREDICTED)

    def with_any(entries: Mask) -> Mask:
        return np.bincount(marks.rows[entries], minlength=len(rows.lines)) > 0

    def confused(missed: int, given: int) -> Mask:
        misses = with_any((own == ACTUAL) & (marks.labels == missed))
        return np.asarray(misses & with_any((own == PREDICTED) & (marks.labels == given)))

    wrong = with_any((own == ACTUAL) | (own == PREDICTED))
    return Judged(rows, np.zeros(len(wrong), int), wrong.astype(int), confused)


def _probabilities_side(table: Table, known: Sequence[Label], reading: EvaluationReading) -> Side:
    roles, given = roles_of(table, "--probabilities"), reading.probabilities
    if roles[1:] or "*" in given[0]:
        return columns_side(table, roles, given, known, reading)
    if reading.labels is None:
        raise InputError("One column of probabilities holds lists. Give their order with --label.")
    return Side(roles, of_places=reading.labels)


def _classes(sides: Sequence[Side], reading: EvaluationReading) -> Classes:
    classes = classes_of((label for side in sides for label in side.labels), reading.labels)
    for side in (side for side in sides if side.of_columns):
        if lacking := sorted(set(classes.labels) - set(side.of_columns), key=natural_key):
            raise InputError(
                f"{flag_of(side.roles[0])} has no column for {listing(map(quoted, lacking))}. Each "
                "label needs one, and * must stand for the same text on both sides."
            )
    return classes


def _complete(
    rows: Rows,
    sides: Mapping[str, Side],
    classes: Classes,
    reading: EvaluationReading,
    excluded: Exclusions,
) -> tuple[Rows, Floats | None]:
    """The rows that lack nothing, and their probabilities in label order."""
    for name, side in sides.items():
        if name in LABEL_ROLES:
            lacks = side.lacking(rows, reading)
            rows = without_lacking(rows, lacks, f"label of --{name}", reading, excluded)
    if not (said := sides.get("probabilities")):
        return rows, None
    places = [classes.position[label] for label in said.of_columns]
    roles = [role for _, role in sorted(zip(places, said.roles, strict=False))] or list(said.roles)
    rows, values = numbers_of(rows, roles, reading, "probability", excluded)
    if values.shape[1] != len(classes.labels):
        raise InputError("Each label needs one probability. They cannot be merged by --relabel.")
    width = values.shape[1]
    flat = as_probabilities(values.reshape(-1), reading.logits, lambda i: rows.locate(i // width))
    return rows, flat.reshape(values.shape)


def _marks(
    rows: Rows,
    sides: Mapping[str, Side],
    values: Floats | None,
    classes: Classes,
    reading: EvaluationReading,
) -> Marks:
    entries = {
        name: sides[name].entries(rows, classes, reading) for name in LABEL_ROLES if name in sides
    }
    if values is not None and "predicted" not in entries:
        cut = values.dtype.type(operating_threshold(reading.threshold, ()))
        entries["predicted"] = np.divmod(np.flatnonzero(values >= cut), values.shape[1])
    marked = [sides[name] for name in LABEL_ROLES if name in sides and sides[name].of_items is None]
    if marked and (reading.null or reading.missing == "drop"):
        unknown = np.any([side.unknown(rows, classes, reading) for side in marked], axis=0)
        entries["unknown"] = np.divmod(np.flatnonzero(unknown), len(classes.labels))
    none = np.zeros(0, int), np.zeros(0, int)
    in_order = [entries.get(name, none) for name in (*LABEL_ROLES, "unknown")]
    return Marks.of(in_order, len(classes.labels))


def _add(
    kinds: dict[Key, Bundle],
    rows: Rows,
    group_roles: Sequence[str],
    marks: Marks,
    values: Floats | None,
    classes: Classes,
    paired: bool,
) -> None:
    for key, kept, design in rows.by_group(group_roles):
        own, so_far = marks.of_rows(kept) if group_roles else marks, kinds.get(key)
        found = count_sets(classes, own, len(rows.lines[kept]), design, paired=paired)
        if values is not None:
            wide, before = np.ascontiguousarray(values[kept], float), so_far and so_far.kinds
            sides = own.known().having(ACTUAL), own.known().having(PREDICTED)
            found["rankings"] = count_rankings(
                classes, wide, *sides, design, before or None, own.having(UNKNOWN)
            )
        kinds[key] = so_far + Bundle(FrozenMap(found)) if so_far else Bundle(FrozenMap(found))
