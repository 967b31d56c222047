"""Counting probabilities or confidence, and the predictions and scores that follow from them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from confusion._arrays.distributions import (
    are_probabilities,
    as_probabilities,
    likeliest,
    log_losses,
    require_shares,
)
from confusion._arrays.probabilities import MAY_BE_NO_LOGITS
from confusion._arrays.probability_kinds import both_classes, count_confidence, count_kinds
from confusion._base.errors import InputError
from confusion._base.floats import is_narrow, widened
from confusion._base.frozen import FrozenMap
from confusion._base.labels import IGNORED, NO_CLASS, Classes, Label
from confusion._base.numeric import Floats, Ints
from confusion._counts.bundles import Bundle
from confusion._counts.groups import Key
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.assemble import assemble
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.ignored import ignored_among
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._rows.column_classes import (
    class_of_column,
    classes_of_columns,
    merged_columns,
)
from confusion.frames._rows.gathered import Gathered
from confusion.frames._rows.judged import Counting, Judged, judged
from confusion.frames._rows.stream import Rows, tidy_rows
from confusion.frames._rows.wide import numbers_of, roles_of
from confusion.frames._sources.table import Table


class _Said(NamedTuple):
    """What the model said of some rows, by the places of the classes."""

    rows: Rows
    classes: Classes
    answers: Ints
    values: Floats  # for each class; or, where that is not known, for the answer alone
    doubts: Sequence[Note] = ()
    log_losses: Floats | None = None  # where logits give them more exactly than `values` can


def count_probabilities(
    tables: Sequence[Table], cleaned: Cleaned, positive: Label | None
) -> Counting:
    query, reading = cleaned.cleaners[0].part.query, cleaned.cleaners[0].reading
    excluded = Exclusions()
    kinds: dict[Key, Bundle] = {}
    read = _probabilities
    if reading.confidence:
        answers = cleaned.records.columns["predicted"].values
        read = partial(_confidence, all_are_classes=IGNORED not in answers)
    doubts, agreeing = {_NO_LOGITS}, 0.0
    classes, gathered = None, Gathered(reading.threshold)
    for table, cleaner in zip(tables, cleaned.cleaners, strict=True):
        for rows in tidy_rows(table, cleaner, excluded):
            said = read(rows, classes or cleaned.classes, reading, positive, excluded)
            if classes and said.classes != classes:
                raise InputError(f"{table.name} has probabilities of other classes than the rest.")
            classes = said.classes
            gathered.add(_with_what_follows(said, reading, positive))
            _add_kinds(kinds, said, query.splits, reading)
            doubts &= set(said.doubts)
            if reading.predicted and len(classes.labels) > 2:
                given = said.rows.places("predicted", classes)
                agreeing += np.sum(given == said.answers) - np.sum(given < len(classes.labels)) / 2
    found = replace(gathered.in_place_of(cleaned, excluded), classes=classes or cleaned.classes)
    notes = []
    if reading.confidence and "score" in found.records.columns:
        notes.append(_OF_TWO)
    if kinds:
        notes += doubts
    if agreeing < 0:
        notes.append(_OTHER_ORDER)
    counted = assemble(replace(found, notes=[*found.notes, *notes]), positive, kinds)

    def judge(_: int, rows: Rows) -> Judged:
        said = read(rows, counted.classes, reading, positive, Exclusions())
        records = _with_what_follows(said, reading, positive)
        return judged(replace(said.rows, records=records), counted, positive)

    return Counting(counted, judge)


_NO_LOGITS = Note(MAY_BE_NO_LOGITS, warning=True)
_OTHER_ORDER = Note(
    "In most rows the predicted class is not the likeliest. Check which class each probability "
    "is for.",
    warning=True,
)
_OF_TWO = Note(
    "With two classes, the one not predicted is taken to have the rest of the confidence."
)


def _confidence(
    rows: Rows,
    seen: Classes,
    reading: EvaluationReading,
    positive: Label | None,
    excluded: Exclusions,
    *,
    all_are_classes: bool,
) -> _Said:
    rows, values = numbers_of(rows, ["confidence0"], reading, "confidence", excluded)
    require_shares(values, rows.locate, "confidence. Divide percentages by 100.")
    classes = seen.completed()
    answers = np.minimum(rows.places("predicted", classes), classes.position[NO_CLASS])
    own = values[:, 0]
    is_whole = len(classes.labels) == 2 and reading.invalid != "wrong" and all_are_classes
    if is_whole and not classes.declared and (own < 0.5).any():
        row = int((own < 0.5).argmax())
        raise InputError(
            f"{rows.locate(row)}: two classes occur, but a confidence of {own[row]:g} suggests "
            "that there are more. Declare the classes, two or more, with --label (labels=)."
        )
    return _Said(rows, classes, answers, both_classes(own, answers) if is_whole else own)


def _probabilities(
    rows: Rows,
    seen: Classes,
    reading: EvaluationReading,
    positive: Label | None,
    excluded: Exclusions,
) -> _Said:
    roles = roles_of(rows.table, "--probabilities")
    columns = [rows.table.picked.names[role] for role in roles]
    classes = seen.completed()
    places: list[int] = []
    if roles[1:]:
        classes, places = classes_of_columns(columns, seen, reading)
        roles = [role for _, role in sorted(zip(places, roles, strict=True))]
    rows, values = numbers_of(rows, roles, reading, "probability", excluded)
    if values.shape[1] == 1:
        places = [classes.position[class_of_column(columns[0], classes, reading, positive)]]
        values = values[:, 0]
    doubts = [_NO_LOGITS] if reading.logits and are_probabilities(values) else []
    shares = as_probabilities(values, reading.logits, rows.locate)
    shares = merged_columns(shares, places) if shares.ndim == 2 else both_classes(shares, places[0])
    losses = None
    if reading.logits:
        losses = log_losses(values, sorted(places), rows.places("actual", classes))
    chosen = classes.positive(positive) if len(classes.labels) == 2 else None
    answers = likeliest(shares, None if chosen is None else classes.position[chosen])
    return _Said(rows, classes, answers, shares, doubts, losses)


def _with_what_follows(said: _Said, reading: EvaluationReading, positive: Label | None) -> Records:
    """The prediction, unless a column or a threshold gives it; and, of two classes, the score."""
    records, labels = said.rows.records, said.classes.labels
    chosen = said.classes.positive(positive) if said.values.shape[1:] == (2,) else None
    if chosen is not None:
        scores = said.values[:, labels.index(chosen)]
        values, codes = np.unique(
            widened(scores) if is_narrow(scores) else scores, return_inverse=True
        )
        records = records.having(score=Coded(values.tolist(), codes))
    elif reading.threshold is not None:
        raise InputError(
            "--threshold cuts the probability of the --positive one of two classes. With more, the "
            "prediction is the likeliest class."
        )
    if "predicted" in records.columns or reading.threshold is not None:
        return records
    ignored = ignored_among(labels, reading)
    answers = Coded(labels, said.answers).mapped(lambda k: IGNORED if k in ignored else k)
    return records.having(predicted=answers)


def _add_kinds(
    kinds: dict[Key, Bundle], said: _Said, group_roles: Sequence[str], reading: EvaluationReading
) -> None:
    ignored = ignored_among(said.classes.labels, reading)
    actual = said.rows.places("actual", said.classes)
    for key, own, design in said.rows.by_group(group_roles):
        given = said.classes, actual[own], said.answers[own], said.values[own], design
        so_far = kinds.get(key)
        if said.values.ndim == 1:
            found = Bundle(FrozenMap({"confidence": count_confidence(*given)}))
        else:
            counts = count_kinds(
                *given,
                so_far.kinds if so_far else None,
                log_losses=None if said.log_losses is None else said.log_losses[own],
                ignored=ignored,
            )
            found = Bundle(FrozenMap(counts))
        kinds[key] = so_far + found if so_far else found
