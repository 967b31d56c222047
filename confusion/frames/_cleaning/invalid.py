"""Predictions that are missing, or are none of the classes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, NO_CLASS, Label, classes_of, usual_pair
from confusion._base.naming import as_labels, labels_named, renaming
from confusion._base.numeric import Mask
from confusion._base.spelling import MISSING_WORDS, twin_key
from confusion._base.text import clipped, listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Invalid
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.spelling import Tidied, as_clean_text
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.patterns import class_names
from confusion.frames._sources.roles import Role, Use

_LONGEST = 80  # characters of an answer that are kept


def classes_elsewhere(
    parts: Sequence[Part], reading: EvaluationReading, known: Sequence[Label]
) -> list[str]:
    """Classes that no counted row has as its actual class, but that are valid answers all the same.

    Those are the classes of the columns of probabilities. Among the answers, they are also the
    `known` ones, and the actual classes of rows that another period or `where` takes away.
    """
    names = parts[0].query.names
    columns = [name for role, name in names.items() if role.use is Use.PROBABILITIES]
    of_columns = class_names(columns, reading.probabilities) if len(columns) > 1 else []
    actual = [
        value for part in parts for value in (part.whole or part.records).columns["actual"].values
    ]
    if reading.where or parts[0].whole:
        candidates = [*known, *actual]
    else:
        present = {twin_key(as_clean_text(value)) for value in actual}
        candidates = [label for label in known if twin_key(label) not in present]
    return [*of_columns, *_among_answers(candidates, parts, reading)]


def _among_answers(
    candidates: Sequence[Any], parts: Sequence[Part], reading: EvaluationReading
) -> list[str]:
    """The candidates that some model gave as an answer, unless they mean missing or are ignored."""
    if not candidates:
        return []
    texts = (as_clean_text(value) for value in candidates if value is not None)
    text_by_key = {twin_key(text): text for text in texts}
    barred = set(map(twin_key, ["", *MISSING_WORDS, *reading.null, *reading.ignore]))
    columns = (part.records.columns[role] for part in parts for role in part.query.labels[1:])
    answered = {twin_key(as_clean_text(value)) for column in columns for value in column.values}
    return [text_by_key[key] for key in sorted(text_by_key.keys() & (answered - barred))]


def _is_invalid(answers: Coded) -> Mask:
    return answers.where(lambda label: label is NO_CLASS)


def refuse_dropping_wrong_answers(
    records: Records, lacks: Mask, what: str, reading: EvaluationReading
) -> None:
    """Refuses to leave out rows that lack a `what`, if that would hide an invalid answer."""
    if reading.invalid != "wrong" or "predicted" not in records.columns:
        return
    if (lacks & _is_invalid(records.columns["predicted"])).any():
        raise InputError(
            f"An invalid answer counts as wrong, but its {what} is missing. Fill that in, or "
            "evaluate the answers alone."
        )


def could_be_a_class(
    parts: Sequence[Part], reading: EvaluationReading, elsewhere: Sequence[str]
) -> Callable[[Any], bool]:
    """A test of whether an answer could spell a class.

    Free answers may number a million, so those that fail it are never tidied.
    """
    columns = (part.records.columns["actual"] for part in parts)
    actual = {
        as_clean_text(value) for column in columns for value in column.values if value is not None
    }
    names = [*actual, *(reading.labels or ()), *reading.relabel, *reading.relabel.values()]
    names += elsewhere
    keys = set(map(twin_key, names))
    keys |= {twin_key(label) for key in keys for label in usual_pair([key]) or ()}
    return lambda value: value is not None and twin_key(as_clean_text(value)) in keys


def settle_invalid(
    parts: Sequence[Part],
    tidied: Sequence[dict[str, Tidied]],
    reading: EvaluationReading,
    elsewhere: Sequence[str],
) -> Sequence[Label]:
    """Gives the classes, and changes the maps in place so that any other answer is `NO_CLASS`."""
    labels = reading.labels
    if not labels:
        actual = {
            label for maps in tidied for label in maps["actual"].values() if label is not None
        }
        relabelled = renaming(reading.relabel, elsewhere).values()
        labels = classes_of([*actual, *as_labels(relabelled, actual)]).completed().labels
    for part, maps in zip(parts, tidied, strict=True):
        for role in part.query.labels[1:]:
            tidy = {raw: label for raw, label in maps[role].items() if label is not None}
            valid = dict(zip(tidy, labels_named(tidy.values(), labels), strict=True))
            valid |= {raw: IGNORED for raw, label in tidy.items() if label == IGNORED}
            maps[role] = {
                raw: valid.get(raw, NO_CLASS) for raw in part.records.columns[role].values
            }
            if reading.invalid == "error":
                _refuse_invalid(part, role, maps[role], labels)
    return labels


def _refuse_invalid(part: Part, role: Role, answers: Tidied, labels: Sequence[Label]) -> None:
    invalid = [raw for raw, label in answers.items() if label is NO_CLASS]
    if not invalid:
        return
    # The records come in no fixed order, and the same input should give the same message.
    first = min(invalid, key=lambda raw: (raw is None, str(raw)))
    shown = "nothing" if first is None else quoted(first)
    raise InputError(
        f"{part.locate(role, [first])}: the column {quoted(part.query.names[role])} holds {shown}, "
        f"which is none of {listing(map(quoted, labels))}. To go on, use --invalid wrong or "
        "--invalid drop."
    )


def invalid_answers(records: Records, reading: EvaluationReading) -> Invalid:
    """How many of the model's answers are invalid, and how those were written."""
    invalid = records.only(_is_invalid(records.columns["predicted"]))
    written = invalid.columns["answer_as_written"].compact()
    rows = np.bincount(written.codes, invalid.rows.astype(float)).tolist()
    answers = zip(map(_as_shown, written.values), map(int, rows), strict=True)
    return Invalid.of(invalid.rows.sum(), answers, keeps_rare=reading.id is not None)


def _as_shown(answer: Any) -> str | None:
    """None for an answer that is missing or empty."""
    if answer is None:
        return None
    return clipped(as_clean_text(answer), _LONGEST) or None


def valid_answers(records: Records, query: Query, excluded: Exclusions) -> Mask:
    """The records in which every model's answer is a class. The others are added to `excluded`."""
    whose = {Use.PREDICTED: "the", Use.BASELINE: "the baseline's", Use.MODEL: "another model's"}
    valid = np.ones(len(records), bool)
    for role in query.answers:
        invalid = valid & _is_invalid(records.columns[role])
        excluded.remove(records, invalid, f"{whose[role.use]} answer is invalid")
        valid &= ~invalid
    return valid


def keeps_answers(records: Records, reading: EvaluationReading) -> bool:
    """Whether the answers are also counted as they were given, the invalid ones among them."""
    return reading.invalid in ("wrong", "drop") and "answer_as_written" in records.columns
