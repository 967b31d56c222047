"""The usual mistakes in naming columns, each with a message of its own."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label, natural_key, number_of, usual_pair
from confusion._base.numeric import np
from confusion._base.text import listing, quoted
from confusion._counts.guards import refuse_scores_as_predictions
from confusion._counts.row_type import RowType
from confusion._metrics.curves import area
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import Role, Use, label_roles, roles_for
from confusion.frames._sources.totals import TOTALS
from confusion.frames._sources.usual_names import is_heading

_ACTUAL = Role(Use.ACTUAL)
_SEPARATORS = ";|,"
_RULER = re.compile(r"\s*:?[-=]{3,}:?\s*")
# These limits are our own rules of thumb. A column is an id when it has at least so many rows, and
# its distinct values are this share of them.
_ID_ROWS = 30
_ID_SHARE = 0.95
_ORDERED = 0.95  # the least AUC of a score against the predictions that were made from it


def refuse_rows_that_are_not_data(part: Part) -> None:
    """A repeated header, a ruler or a row of totals would count as classes of their own."""
    query = part.query
    roles = (query.labels if "actual" in query.names else query.roles)[:2]
    records = part.records.summed(roles)
    has_other_columns = len(roles) == 1 and len(query.roles) > 1
    if len(records) < 2 or has_other_columns:
        return
    names = [query.names[role] for role in roles]
    for values, rows in _isolated_records(records, roles):
        is_called_total = "count" in query.names and str(values[0]).strip().casefold() in TOTALS
        if all(map(is_heading, values, names)) or all(map(is_heading, values, reversed(names))):
            fault = "the header is repeated here, as when files are joined"
        elif all(_RULER.fullmatch(str(value)) for value in values):
            fault = "this is a ruler, and not a row"
        elif is_called_total and 2 * rows == records.rows.sum():
            fault = "this is the total of the other rows"
        else:
            continue
        raise InputError(f"{part.locate(roles[0], [values[0]])}: {fault}. Remove that line.")


def _isolated_records(
    records: Records, roles: Sequence[Role]
) -> Iterator[tuple[tuple[Any, ...], int]]:
    """The values and rows of each record that shares no value with another, in one or two roles."""
    first, last = records.columns[roles[0]], records.columns[roles[-1]]
    uses = Counter(first.at(first.codes)) + Counter(last.at(last.codes))

    def is_rare(value: Any) -> bool:
        return uses[value] <= 2

    rows = records.only(first.where(is_rare) & last.where(is_rare)).rows_by(*roles)
    for values in sorted(rows, key=str):
        if values[0] == values[-1] or uses[values[0]] == uses[values[-1]] == 1:
            yield values, rows[values]


def refuse_totals(groups: Mapping[str, Collection[Label]]) -> None:
    """With no truth, a row of totals lacks nothing, and would pass for one more group."""
    for name, values in groups.items():
        total = next((value for value in values if str(value).casefold() in TOTALS), None)
        if total:
            raise InputError(
                f"The column {quoted(name)} holds {quoted(total)}, which looks like a row of "
                f"totals. Remove it, or add --where {quoted(f'{name}!={total}')}. If it is a "
                "group, rename it."
            )


def refuse_mistaken_columns(
    values: Mapping[Role, Collection[Label]], names: Mapping[Role, str], rows: float, declared: bool
) -> None:
    """Refuses columns that hold scores, ids or joined labels, or have nothing in common.

    `values` are each role's distinct labels. If the classes are `declared`, that vouches for their
    columns, and only the groups are checked.
    """
    labels = {} if declared else {role: set(values[role]) for role in label_roles(values)}
    actual = labels.get(_ACTUAL, set())
    answers = {role: distinct for role, distinct in labels.items() if role != _ACTUAL}
    refuse_joined_labels(set().union(*labels.values()))
    for role in answers:
        refuse_scores_as_predictions(actual, values[role], f"The column {quoted(names[role])}")
    if rows >= _ID_ROWS:
        _refuse_ids(values, labels, names, rows)
    if len(actual) == 2:
        for role in roles_for(answers, Use.MODEL):
            _refuse_third_class(answers[role] - actual, names[role])
    for role, predicted in answers.items():
        are_unrelated = actual and predicted and actual.isdisjoint(predicted)
        if are_unrelated and not usual_pair(actual | predicted):
            raise InputError(
                f"The columns {quoted(names[_ACTUAL])} ({_examples(actual)}) and "
                f"{quoted(names[role])} ({_examples(predicted)}) have no label in common. Check "
                "that they are the right columns, and match one to the other with --relabel "
                "OLD=NEW (relabel=). If it is really so, declare the classes with --label "
                "(labels=)."
            )


def _refuse_ids(
    values: Mapping[Role, Collection[Label]],
    labels: Mapping[Role, Collection[Label]],
    names: Mapping[Role, str],
    rows: float,
) -> None:
    """Refuses a column of groups, or one of those in `labels`, whose rows nearly all differ."""
    fewest_classes = min(map(len, labels.values())) if len(labels) > 1 else 0
    class_roles = label_roles(values)
    for role, distinct in values.items():
        if len(distinct) < _ID_SHARE * rows:
            continue
        if role not in class_roles:
            remedy = "groups. To cut a number into ranges, use --bins."
        elif role not in labels or len(distinct) <= 2 * fewest_classes:
            continue  # there may truly be a class for each row, if every column has so many
        elif role != _ACTUAL and labels.get(_ACTUAL):
            remedy = "classes. If they are free answers, add --invalid wrong."
        else:
            remedy = "classes."
        raise InputError(
            f"The column {quoted(names[role])} has {len(distinct):,} distinct values in "
            f"{rows:,} rows, so it looks like an id. Give {role.flag} a column of {remedy}"
        )


def _refuse_third_class(strays: Collection[Label], name: str) -> None:
    if strays:
        raise InputError(
            f"The column {quoted(name)} holds {_examples(strays)}, which is no actual "
            "class. Say what such an answer is, with --invalid wrong or --invalid drop."
        )


def refuse_joined_labels(labels: Collection[Label]) -> None:
    """Refuses labels such as "cat;dog", which are several labels joined.

    The sign is that most values with a separator are made of parts that recur, in sets of several
    sizes.
    """
    texts = [label for label in labels if isinstance(label, str)]
    for mark in _SEPARATORS:
        joined = [
            text for text in texts if mark in text and number_of(text.replace(",", ".")) is None
        ]
        if not joined:
            continue
        parts_of = {text: {part.strip() for part in text.split(mark)} for text in texts}
        uses = Counter(part for parts in parts_of.values() for part in parts)
        recurring = [text for text in joined if all(uses[part] > 1 for part in parts_of[text])]
        sizes = set(map(len, parts_of.values()))
        if 2 * len(recurring) > len(joined) and len(sizes) > 1:
            raise InputError(
                f"Values such as {_examples(recurring)} look like several labels joined in one "
                f"cell. Add --split {quoted(mark)} (split=) or, if each is one class, declare the "
                "classes with --label (labels=)."
            )


def _examples(labels: Collection[Label]) -> str:
    return listing(map(quoted, sorted(labels, key=natural_key)), most=3)


def doubts_about_scores(records: Records, reading: EvaluationReading) -> Iterator[Note]:
    """Warns of a score that looks like the model's confidence, which is high for both classes."""
    if reading.row_type is RowType.DECISION or not (reading.score and len(records.rows)):
        return
    scores = records.columns["score"].as_floats()
    remedy = "If it is the model's confidence in its own prediction, give it as --confidence."
    name = quoted(reading.score)
    predicted = records.columns.get("predicted")
    if predicted is None:
        if reading.threshold is None and scores.min() >= 0.5:
            yield Note(f"No score in {name} is under 0.5. {remedy}", warning=True)
        return
    sides = [predicted.codes == code for code in np.unique(predicted.codes)]
    if len(sides) != 2:
        return
    _, ranks = np.unique(scores, return_inverse=True)
    rows = records.rows.astype(float)
    auc = area(np.array([np.bincount(ranks, rows * side) for side in sides]))
    if 1 - _ORDERED < auc < _ORDERED:
        text = f"The score {name} does not order the predictions, so its AUC may mean nothing."
        yield Note(f"{text} {remedy}", warning=True)
