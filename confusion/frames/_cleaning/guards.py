"""The usual mistakes in naming columns, each with a message of its own."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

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

_SEPARATORS = ";|,"
_RULER = re.compile(r"\s*:?[-=]{3,}:?\s*")
# A column is an id when, among at least this many rows, this share have a value of their own.
_ID_ROWS, _ID_SHARE = 30, 0.95
_ORDERED = 0.95  # the least AUC of a score against the predictions that were made from it


def refuse_rows_that_are_not_data(part: Part) -> None:
    """A repeated header, a ruler or a row of totals would count as classes of their own."""
    roles = (part.query.labels if "actual" in part.query.names else part.query.roles)[:2]
    names = [part.query.names[role] for role in roles]
    records = part.records.summed(roles)
    if len(records.rows) < 2 or len(part.query.roles[:2]) > len(roles):
        return
    first, last = (records.columns[role] for role in (roles[0], roles[-1]))
    uses = Counter(first.at(first.codes)) + Counter(last.at(last.codes))
    rare = first.where(lambda v: uses[v] <= 2) & last.where(lambda v: uses[v] <= 2)
    rows = records.only(rare).rows_by(*roles)
    for pair in sorted(
        (p for p in rows if p[0] == p[-1] or uses[p[0]] == uses[p[-1]] == 1), key=str
    ):
        could_be_total = "count" in part.query.names and str(pair[0]).strip().casefold() in TOTALS
        if all(map(is_heading, pair, names)) or all(map(is_heading, pair, names[::-1])):
            what = "the header is repeated here, as when files are joined"
        elif all(_RULER.fullmatch(str(value)) for value in pair):
            what = "this is a ruler, and not a row"
        elif could_be_total and 2 * rows[pair] == records.rows.sum():
            what = "this is the total of the other rows"
        else:
            continue
        raise InputError(f"{part.locate(roles[0], pair[:1])}: {what}. Remove that line.")


def refuse_totals(groups: Mapping[str, Collection[Label]]) -> None:
    """With no truth, a row of totals lacks nothing, and would pass for one more group."""
    for name, values in groups.items():
        if total := next((each for each in values if str(each).casefold() in TOTALS), None):
            raise InputError(
                f"The column {quoted(name)} holds {quoted(total)}, which looks like a row of "
                f"totals. Remove it, or add --where {quoted(f'{name}!={total}')}. If it is a "
                "group, rename it."
            )


def refuse_mistaken_columns(
    values: Mapping[Role, Collection[Label]], names: Mapping[Role, str], rows: float, declared: bool
) -> None:
    """`values` are each role's distinct labels. Declaring the classes vouches for those columns."""
    labels = {} if declared else {role: values[role] for role in label_roles(values)}
    others = [role for role in labels if role != "actual"]
    actual = set(labels.get(Role(Use.ACTUAL), ()))
    refuse_joined_labels({label for distinct in labels.values() for label in distinct})
    for role in others:
        refuse_scores_as_predictions(actual, labels[role], f"The column {quoted(names[role])}")
    fewest = min(map(len, labels.values())) if len(labels) > 1 else 0
    classes = label_roles(values)
    for role, distinct in values.items():
        suspect = role not in classes or (role in labels and len(distinct) > 2 * fewest)
        if suspect and rows >= _ID_ROWS and len(distinct) >= _ID_SHARE * rows:
            remedy = ""
            if role not in classes:
                remedy = " To cut a number into ranges, use --bins."
            elif role in others and actual:
                remedy = " If they are free answers, add --invalid wrong."
            raise InputError(
                f"The column {quoted(names[role])} has {len(distinct):,} distinct values in "
                f"{rows:,} rows, so it looks like an id. Give {role.flag} a column of "
                f"{'classes' if role in classes else 'groups'}.{remedy}"
            )
    for role in roles_for(labels, Use.MODEL) if len(actual) == 2 else ():
        if strays := set(labels[role]) - actual:
            raise InputError(
                f"The column {quoted(names[role])} holds {_some(strays)}, which is no actual "
                "class. Say what such an answer is, with --invalid wrong or --invalid drop."
            )
    for role in others:
        other = set(labels[role])
        if actual and other and actual.isdisjoint(other) and not usual_pair(actual | other):
            raise InputError(
                f"The columns {quoted(names[Role(Use.ACTUAL)])} ({_some(actual)}) and "
                f"{quoted(names[role])} "
                f"({_some(other)}) have no label in common. Check that they are the right columns, "
                "and match one to the other with --relabel OLD=NEW (relabel=). If it is really so, "
                "declare the classes with --label (labels=)."
            )


def refuse_joined_labels(labels: Collection[Label]) -> None:
    """Most values with a separator are made of parts that recur, in sets of several sizes."""
    texts = [each for each in labels if isinstance(each, str)]
    for mark in _SEPARATORS:
        joined = [t for t in texts if mark in t and number_of(t.replace(",", ".")) is None]
        if not joined:
            continue
        sets = {text: {part.strip() for part in text.split(mark)} for text in texts}
        uses = Counter(part for parts in sets.values() for part in parts)
        made = [t for t in joined if all(uses[part] > 1 for part in sets[t])]
        if 2 * len(made) > len(joined) and len(set(map(len, sets.values()))) > 1:
            raise InputError(
                f"Values such as {_some(made)} look like several labels joined in one cell. Add "
                f"--split {quoted(mark)} (split=) or, if each is one class, declare the classes "
                "with --label (labels=)."
            )


def _some(labels: Collection[Label]) -> str:
    return listing(map(quoted, sorted(labels, key=natural_key)), most=3)


def doubts_about_scores(records: Records, reading: EvaluationReading) -> Iterator[Note]:
    """A confidence in the predicted class is high for both classes, so it is no score."""
    if reading.row_type is RowType.DECISION or not (reading.score and len(records.rows)):
        return
    column = records.columns["score"]
    scores = np.array(column.values, float)[column.codes]
    remedy = "If it is the model's confidence in its own prediction, give it as --confidence."
    name, predicted = quoted(reading.score), records.columns.get("predicted")
    if predicted is None:
        if reading.threshold is None and scores.min() >= 0.5:
            yield Note(f"No score in {name} is under 0.5. {remedy}", warning=True)
        return
    sides = [predicted.codes == code for code in np.unique(predicted.codes)]
    if len(sides) != 2:
        return
    places, rows = np.unique(scores, return_inverse=True)[1], records.rows.astype(float)
    order = area(np.array([np.bincount(places, rows * side) for side in sides]))
    if 1 - _ORDERED < order < _ORDERED:
        text = f"The score {name} does not order the predictions, so its AUC may mean nothing."
        yield Note(f"{text} {remedy}", warning=True)
