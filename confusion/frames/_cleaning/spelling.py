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
from confusion._base.spelling import (
    MISSING_WORDS,
    NULL_WORDS,
    cleaned,
    twin_key,
)
from confusion._base.text import listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.reading import Reading
from confusion._result.counted import Note


@dataclass(frozen=True)
class Column:
    """One column of one table, and the rows that have each of its values."""

    source: str
    name: str
    values: Mapping[Any, float]


Tidied = dict[Any, Label | None]


def tidy(
    columns: Sequence[Column], reading: Reading, declared: Sequence[Label] | None = None
) -> tuple[list[Tidied], list[Note]]:
    """For each column, the label that each value stands for, or None. They share one vocabulary."""
    null = set(map(cleaned, reading.null)) | {""}
    tidied = [{raw: _plain(raw, each.name, null) for raw in each.values} for each in columns]
    notes: list[Note] = []

    def apply(changes: Mapping[Any, Label | None]) -> None:
        for each in tidied if changes else ():
            each.update(
                {raw: changes[v] for raw, v in each.items() if isinstance(v, str) and v in changes}
            )

    def texts() -> set[str]:
        return {value for each in tidied for value in each.values() if isinstance(value, str)}

    apply(_missing_words(texts(), declared or (), columns[0].name, notes))
    apply(_whole_numbers(texts()))
    apply(dict.fromkeys(null & texts()))  # --null -1 means -1.0 too
    apply(_one_spelling(columns, tidied, reading, declared, notes))
    return tidied, notes


def _plain(raw: object, name: str, null: set[str]) -> Label | None:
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
    texts: set[str], declared: Iterable[Label], name: str, notes: list[Note]
) -> dict[str, None]:
    words = {t for t in texts - set(declared) if t.casefold() in MISSING_WORDS or t in NULL_WORDS}
    rest = texts - words
    if not words:
        return {}
    shown = listing(map(quoted, sorted(words)))
    if all(NUMBER.fullmatch(with_dot(text)) or spelling_key(text) in ("0", "1") for text in rest):
        notes.append(
            Note(f"Among the numbers or booleans of {quoted(name)}, {shown} means missing.")
        )
        return dict.fromkeys(words)
    if words <= set(NULL_WORDS):
        return {}
    text = f"{shown} is taken as an ordinary value. If it means missing, add --null {min(words)}."
    notes.append(Note(text, warning=True))
    return {}


def _whole_numbers(texts: set[str]) -> dict[str, str]:
    wholes = {text: as_whole(text) for text in texts if spelling_key(text) not in ("0", "1")}
    if None in wholes.values():
        return {}
    return {text: whole for text, whole in wholes.items() if whole and whole != text}


def _one_spelling(
    columns: Sequence[Column],
    tidied: Sequence[Tidied],
    reading: Reading,
    declared: Sequence[Label] | None,
    notes: list[Note],
) -> dict[str, Label]:
    """Each spelling's class: the declared one, else the commonest in its first column."""
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by column name, over all tables
    twins: defaultdict[str, dict[str, None]] = defaultdict(dict)
    apart: set[str] = set()
    wanted: defaultdict[str, list[Label]] = defaultdict(list)
    for label in declared or ():
        wanted[twin_key(label)].append(label)
    for column, labels in zip(columns, tidied, strict=True):
        here: defaultdict[str, set[str]] = defaultdict(set)
        for raw, text in labels.items():
            if isinstance(text, str):
                rows[column.name][text] += int(column.values[raw])
                here[twin_key(text)].add(text)
        for key, spellings in sorted(here.items()):
            twins[key] |= dict.fromkeys(sorted(spellings))
            if len(spellings) > 1 and (reading.spellings == "keep" or len(wanted[key]) > 1):
                apart.add(key)
            elif len(spellings) > 1 and reading.spellings is None:
                raise InputError(
                    f"{column.source}: the column {quoted(column.name)} {holds_twins(spellings)}"
                )
    changes: dict[str, Label] = {}
    for key, texts in sorted(twins.items()):
        if key not in apart and len(wanted[key]) < 2 and (len(texts) > 1 or wanted[key]):
            usual = min(texts, key=lambda text: ([-each[text] for each in rows.values()], text))
            chosen = wanted[key][0] if wanted[key] else usual
            changes |= {text: chosen for text in texts if text != chosen}
    if matched := [f"{quoted(a)} as {quoted(b)}" for a, b in changes.items() if a != str(b)]:
        notes.append(
            Note(f"Matched spellings: took {listing(matched)}.", warning=not reading.spellings)
        )
    return changes


def holds_twins(spellings: Iterable[str]) -> str:
    return (
        f"holds {listing(map(quoted, sorted(spellings)))}, which differ only in spelling. Add "
        "--spellings merge if they are the same, or --spellings keep if they are not."
    )


def spellings_of(label: Label, values: Iterable[Any], reading: Reading) -> set[Any]:
    """The values that a label names. Beside its own spelling, a near-twin is another class."""
    texts = {
        value: cleaned(value.decode(errors="replace") if isinstance(value, bytes) else str(value))
        for value in values
        if value is not None
    }
    wanted = cleaned(str(label))
    same = {
        v for v, text in texts.items() if (as_whole(text) or text) == (as_whole(wanted) or wanted)
    }
    if reading.spellings == "keep" or (same and reading.spellings is None):
        return same
    return {value for value, text in texts.items() if twin_key(text) == twin_key(wanted)}


def relabel_tidied(tidied: Sequence[Tidied], reading: EvaluationReading) -> list[Note]:
    """Changes them in place. A class may miss a day, so an unknown old name is only a warning."""
    labels = {label for each in tidied for label in each.values() if label is not None}
    changes: dict[Any, Label] = renaming(reading.relabel, labels)
    for each in tidied:
        each.update({raw: changes.get(label) for raw, label in each.items()})
    found = zip(reading.relabel, labels_named(reading.relabel, labels), strict=True)
    if lacking := [quoted(name) for name, label in found if label is None]:
        return [Note(f"No row has {listing(lacking)} to relabel.", warning=True)]
    return []
