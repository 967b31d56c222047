"""Predictions that are missing, or are none of the classes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, NO_CLASS, Label, classes_of, usual_pair
from confusion._base.naming import as_labels, labels_named, renaming
from confusion._base.numeric import Mask
from confusion._base.spelling import MISSING_WORDS, cleaned, twin_key
from confusion._base.text import clipped, listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Invalid
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.spelling import Tidied
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Records
from confusion.frames._sources.patterns import class_names
from confusion.frames._sources.roles import Use

_LONGEST = 80  # characters of an answer that are kept


def _text(value: Any) -> str:
    return cleaned(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def classes_elsewhere(
    parts: Sequence[Part], reading: EvaluationReading, known: Sequence[Label]
) -> list[str]:
    """Classes that no counted row has as its actual class, but that are valid answers all the same.

    Those are the classes of the columns of probabilities. Among the answers, they are also the
    `known` ones, and the actual classes of rows that another period or `where` takes away.
    """
    columns = [name for r, name in parts[0].query.names.items() if r.use is Use.PROBABILITIES]
    found = class_names(columns, reading.probabilities) if columns[1:] else []
    actual = [v for part in parts for v in (part.whole or part.records).columns["actual"].values]
    if not (reading.where or parts[0].whole):
        here = {twin_key(_text(value)) for value in actual}
        actual, known = [], [label for label in known if twin_key(label) not in here]
    if not (actual := [*known, *actual]):
        return found
    texts = {twin_key(_text(value)): _text(value) for value in actual if value is not None}
    barred = set(map(twin_key, ["", *MISSING_WORDS, *reading.null, *reading.ignore]))
    answers = (part.records.columns[role] for part in parts for role in part.query.labels[1:])
    said = {twin_key(_text(value)) for column in answers for value in column.values}
    return [*found, *(texts[key] for key in sorted(texts.keys() & said - barred))]


def refuse_losing_invalid(
    records: Records, lacks: Mask, what: str, reading: EvaluationReading
) -> None:
    """Leaving out a row for what else it lacks would hide an answer that counts as wrong."""
    said = records.columns.get("predicted")
    if reading.invalid == "wrong" and said and (lacks & said.where(lambda k: k is NO_CLASS)).any():
        raise InputError(
            f"An invalid answer counts as wrong, but its {what} is missing. Fill that in, or "
            "evaluate the answers alone."
        )


def classes_only(
    parts: Sequence[Part], reading: EvaluationReading, elsewhere: Sequence[str]
) -> Callable[[Any], bool]:
    """Whether a prediction could spell a class. The others may be a million, and stay untidied."""
    actual = {
        _text(v) for part in parts for v in part.records.columns["actual"].values if v is not None
    }
    names = [*actual, *(reading.labels or ()), *reading.relabel, *reading.relabel.values()]
    names += elsewhere
    keys = set(map(twin_key, names))
    keys |= {twin_key(label) for key in keys for label in usual_pair([key]) or ()}
    return lambda value: value is not None and twin_key(_text(value)) in keys


def settle_invalid(
    parts: Sequence[Part],
    tidied: Sequence[dict[str, Tidied]],
    reading: EvaluationReading,
    elsewhere: Sequence[str],
) -> Sequence[Label]:
    """Changes the maps in place, so that each such answer is `NO_CLASS`, and gives the classes."""
    actual = {k for maps in tidied for k in maps["actual"].values() if k is not None}
    of_columns = renaming(reading.relabel, elsewhere).values()
    labels = (
        reading.labels or classes_of([*actual, *as_labels(of_columns, actual)]).completed().labels
    )
    for part, maps in zip(parts, tidied, strict=True):
        for role in part.query.labels[1:]:
            tidy = {raw: label for raw, label in maps[role].items() if label is not None}
            valid = dict(zip(tidy, labels_named(tidy.values(), labels), strict=True))
            valid |= {raw: IGNORED for raw, label in tidy.items() if label == IGNORED}
            maps[role] = {
                raw: valid.get(raw, NO_CLASS) for raw in part.records.columns[role].values
            }
            strays = [raw for raw, label in maps[role].items() if label is NO_CLASS]
            if reading.invalid == "error" and strays:
                what = "nothing" if strays[0] is None else quoted(strays[0])
                raise InputError(
                    f"{part.locate(role, strays[:1])}: the column {quoted(part.query.names[role])} "
                    f"holds {what}, which is none of {listing(map(quoted, labels))}. To go on, "
                    "use --invalid wrong or --invalid drop."
                )
    return labels


def invalid_answers(records: Records, reading: EvaluationReading) -> Invalid:
    own = records.only(records.columns["predicted"].where(lambda label: label is NO_CLASS))
    said = own.columns["answer_as_written"].compact()
    rows = np.bincount(said.codes, own.rows.astype(float)).tolist()
    texts = (
        None if value is None else clipped(_text(value), _LONGEST) or None for value in said.values
    )
    answers = zip(texts, map(int, rows), strict=True)
    return Invalid.of(own.rows.sum(), answers, keeps_rare=reading.id is not None)


def valid_answers(records: Records, query: Query, excluded: Exclusions) -> Mask:
    """The records in which every model's answer is a class. The others are added to `excluded`."""
    whose = {Use.PREDICTED: "the", Use.BASELINE: "the baseline's", Use.MODEL: "another model's"}
    valid = np.ones(len(records), bool)
    for role in query.answers:
        invalid = valid & records.columns[role].where(lambda label: label is NO_CLASS)
        excluded.remove(records, invalid, f"{whose[role.use]} answer is invalid")
        valid &= ~invalid
    return valid


def keeps_answers(records: Records, reading: EvaluationReading) -> bool:
    """Whether the answers are also counted as they were given, the invalid ones among them."""
    return reading.invalid in ("wrong", "drop") and "answer_as_written" in records.columns
