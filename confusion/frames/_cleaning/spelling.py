"""Tidying the few distinct values of some columns, after they are counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label, as_label, spelling_key
from confusion._base.naming import labels_named, renaming
from confusion._base.numerals import NUMBER, as_whole, with_dot
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS, cleaned, twin_key
from confusion._base.text import listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.reading import Reading
from confusion._result.counted import Note


@dataclass(frozen=True)
class WrittenValues:
    """The distinct values of one column of one table, as they were read."""

    table_name: str
    column_name: str
    rows_by_value: Mapping[Any, float]


Tidied = dict[Any, Label | None]  # from each value as it was read to its label, or None if missing


def tidy(
    columns: Sequence[WrittenValues], reading: Reading, declared: Sequence[Label] | None = None
) -> tuple[list[Tidied], list[Note]]:
    """For each column, the label that each value stands for; and notes on what was assumed.

    The columns share one vocabulary, so a label has the same spelling in all of them.
    """
    null = set(map(cleaned, reading.null)) | {""}
    tidied = [
        {raw: _as_label(raw, column.column_name, null) for raw in column.rows_by_value}
        for column in columns
    ]
    missing, missing_notes = _missing_words(_texts(tidied), declared or (), columns[0].column_name)
    _replace_texts(tidied, dict.fromkeys(missing))
    _replace_texts(tidied, _whole_numbers(_texts(tidied)))
    _replace_texts(tidied, dict.fromkeys(null & _texts(tidied)))  # --null -1 means -1.0 too
    respellings = _respellings(columns, tidied, reading, declared or ())
    _replace_texts(tidied, respellings)
    return tidied, [*missing_notes, *_notes_on_respellings(respellings, reading)]


def as_clean_text(value: object) -> str:
    return cleaned(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def _texts(tidied: Sequence[Tidied]) -> set[str]:
    """The labels that are text."""
    return {label for labels in tidied for label in labels.values() if isinstance(label, str)}


def _replace_texts(tidied: Sequence[Tidied], changes: Mapping[str, Label | None]) -> None:
    if not changes:
        return
    for labels in tidied:
        for raw, label in labels.items():
            if isinstance(label, str) and label in changes:
                labels[raw] = changes[label]


def _as_label(raw: object, name: str, null: set[str]) -> Label | None:
    if raw is None:
        return None
    if isinstance(raw, int | float) or type(raw).__module__ == "numpy":
        label = as_label(raw, f"the column {quoted(name)}")
    elif isinstance(raw, Decimal):
        label = int(raw) if raw == raw.to_integral_value() else as_label(float(raw), name)
    elif isinstance(raw, bytes):
        label = cleaned(raw.decode(errors="backslashreplace"))
    elif isinstance(raw, datetime):  # sheets and pandas keep a date as its midnight
        label = str(raw).removesuffix(" 00:00:00")
    elif isinstance(raw, list | tuple | dict):
        raise InputError(f"The column {quoted(name)} needs one plain value for each row.")
    else:
        label = cleaned(str(raw))
    return None if str(label) in null else label


def _missing_words(
    texts: set[str], declared: Iterable[Label], name: str
) -> tuple[set[str], list[Note]]:
    """The words, such as NA, that mean missing here. Among other words they may be classes."""
    words = {
        text
        for text in texts - set(declared)
        if text.casefold() in MISSING_WORDS or text in NULL_WORDS
    }
    if not words:
        return set(), []
    shown = listing(map(quoted, sorted(words)))
    if all(NUMBER.fullmatch(with_dot(text)) or _is_boolean(text) for text in texts - words):
        note = Note(f"Among the numbers or booleans of {quoted(name)}, {shown} means missing.")
        return words, [note]
    if words <= set(NULL_WORDS):
        return set(), []
    text = f"{shown} is taken as an ordinary value. If it means missing, add --null {min(words)}."
    return set(), [Note(text, warning=True)]


def _is_boolean(text: str) -> bool:
    return spelling_key(text) in ("0", "1")


def _whole_numbers(texts: set[str]) -> dict[str, str]:
    """The changes that turn 2.0 into 2. There are none unless all the texts are whole numbers."""
    wholes = {text: as_whole(text) for text in texts if not _is_boolean(text)}
    if None in wholes.values():
        return {}
    return {text: whole for text, whole in wholes.items() if whole and whole != text}


def _respellings(
    columns: Sequence[WrittenValues],
    tidied: Sequence[Tidied],
    reading: Reading,
    declared: Sequence[Label],
) -> dict[str, Label]:
    """The changes that give twins, such as Cat and cat, one spelling.

    That is the declared one, or else the commonest in the first column that has any of them.
    """
    declared_by_key: defaultdict[str, list[Label]] = defaultdict(list)
    for label in declared:
        declared_by_key[twin_key(label)].append(label)
    row_counts = _row_counts(columns, tidied)
    changes: dict[str, Label] = {}
    for key, twins in sorted(_twins_to_merge(columns, tidied, reading, declared_by_key).items()):
        if declared_by_key[key]:
            chosen = declared_by_key[key][0]
        elif len(twins) > 1:
            chosen = min(twins, key=lambda text: ([-rows[text] for rows in row_counts], text))
        else:
            continue
        changes |= {text: chosen for text in twins if text != chosen}
    return changes


def _row_counts(columns: Sequence[WrittenValues], tidied: Sequence[Tidied]) -> list[Counter[str]]:
    """For each name of a column, the rows that have each text, over all the tables."""
    by_name: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for column, labels in zip(columns, tidied, strict=True):
        for raw, label in labels.items():
            if isinstance(label, str):
                by_name[column.column_name][label] += int(column.rows_by_value[raw])
    return list(by_name.values())


def _twins_to_merge(
    columns: Sequence[WrittenValues],
    tidied: Sequence[Tidied],
    reading: Reading,
    declared_by_key: Mapping[str, Sequence[Label]],
) -> dict[str, list[str]]:
    """The spellings of each `twin_key`, except those that have to stay apart.

    Twins within one column may be two classes, so they are refused unless the user has said.
    """
    twins: defaultdict[str, list[str]] = defaultdict(list)
    stay_apart = {key for key, labels in declared_by_key.items() if len(labels) > 1}
    for column, labels in zip(columns, tidied, strict=True):
        in_column: defaultdict[str, list[str]] = defaultdict(list)
        for text in sorted(_texts([labels])):
            in_column[twin_key(text)].append(text)
        for key, spellings in sorted(in_column.items()):
            twins[key] += spellings
            if len(spellings) == 1 or key in stay_apart:
                continue
            if reading.spellings == "keep":
                stay_apart.add(key)
            elif reading.spellings is None:
                raise InputError(
                    f"{column.table_name}: the column {quoted(column.column_name)} "
                    f"{twins_message(spellings)}"
                )
    return {key: list(dict.fromkeys(twins[key])) for key in twins if key not in stay_apart}


def _notes_on_respellings(changes: Mapping[str, Label], reading: Reading) -> list[Note]:
    matched = [f"{quoted(old)} as {quoted(new)}" for old, new in changes.items() if old != str(new)]
    if not matched:
        return []
    return [Note(f"Matched spellings: took {listing(matched)}.", warning=not reading.spellings)]


def twins_message(spellings: Iterable[str]) -> str:
    """The end of a refusal that starts by naming the column."""
    return (
        f"holds {listing(map(quoted, sorted(spellings)))}, which differ only in spelling. Add "
        "--spellings merge if they are the same, or --spellings keep if they are not."
    )


def spellings_of(label: Label, values: Iterable[Any], reading: Reading) -> set[Any]:
    """Those of the values, as they were read, that stand for this label.

    If the label's exact spelling occurs, its twins are other classes, unless they are to be merged.
    """
    texts = {value: as_clean_text(value) for value in values if value is not None}
    wanted = cleaned(str(label))
    plain = as_whole(wanted) or wanted
    exact = {value for value, text in texts.items() if (as_whole(text) or text) == plain}
    if reading.spellings == "keep" or (exact and reading.spellings is None):
        return exact
    return {value for value, text in texts.items() if twin_key(text) == twin_key(wanted)}


def relabel_tidied(tidied: Sequence[Tidied], reading: EvaluationReading) -> list[Note]:
    """Applies `relabel` to the labels, in place, and notes any old name that no row has."""
    present = {label for labels in tidied for label in labels.values() if label is not None}
    changes: dict[Any, Label] = renaming(reading.relabel, present)
    for labels in tidied:
        labels.update({raw: changes.get(label) for raw, label in labels.items()})
    matches = zip(reading.relabel, labels_named(reading.relabel, present), strict=True)
    unknown = [quoted(name) for name, label in matches if label is None]
    if not unknown:
        return []
    # Only a warning, since a class may be absent on some days.
    return [Note(f"No row has {listing(unknown)} to relabel.", warning=True)]
