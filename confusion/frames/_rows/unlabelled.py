"""What the model predicted for the rows that lack their truth."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, NO_CLASS, Label
from confusion._base.naming import as_labels
from confusion._counts.cells import Cells
from confusion._result.counted import Counted, Excluded
from confusion._result.sample import pool
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner, Unwanted, with_weight
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._grouping.records import Records

_REASON = "the actual class is missing"
_AS_GOOD_AS_EQUAL = 0.1  # the most by which weights that make up for missing rows can be off


def with_unlabelled(
    counted: Counted, cleaned: Cleaned, count: Callable[[Cleaned], Counted]
) -> Counted:
    """`count` makes predictions from scores or probabilities as it did for the other rows."""
    has_rows = any(sample._rows for sample in counted.samples.values())
    if not (has_rows and any(each.reason == _REASON for each in counted.excluded)):
        return counted
    answers = _answers(_only_unlabelled(cleaned, counted), count)
    matrix = pool(counted.samples.values(), counted.classes)._as_answered
    if counted.reading.invalid == "drop":
        answers = answers.split(lambda answer: answer is NO_CLASS).get(False, Cells({}))
    labels = [label for label in answers.weights if label not in (NO_CLASS, IGNORED)]
    spelled = dict(zip(labels, as_labels(labels, counted.classes.completed().labels), strict=True))
    answers = answers.regroup(lambda answer: spelled.get(answer, NO_CLASS))
    labelled = matrix._cells.regroup(lambda pair: pair[1])
    if labelled.weighted and _weights_make_up(labelled, answers.layers[1]):
        return counted
    by_predicted = tuple(answers.weights.items())
    excluded = [
        replace(each, by_predicted=by_predicted) if each.reason == _REASON else each
        for each in counted.excluded
    ]
    return replace(counted, excluded=Excluded._added(excluded))


def _only_unlabelled(cleaned: Cleaned, counted: Counted) -> Cleaned:
    """Those rows alone, with any class in place of their truth."""
    cleaners = [_turned(cleaner, counted.classes.labels[0]) for cleaner in cleaned.cleaners]
    unused = Exclusions()
    parts = [each.complete(each.wanted(each.part.records, unused), unused) for each in cleaners]
    records = with_weight(Records.joined(parts), unused)
    return replace(cleaned, records=records, classes=counted.classes, cleaners=cleaners)


def _turned(cleaner: Cleaner, stand_in: Label) -> Cleaner:
    actual, lists = cleaner.maps["actual"], cleaner.lists.get("actual", {})
    values = cleaner.part.records.columns["actual"].values
    labelled = {value for value in values if actual.get(lists.get(value, value)) is not None}
    return replace(
        cleaner,
        unwanted=[*cleaner.unwanted, Unwanted("labelled", "actual", labelled)],
        maps={**cleaner.maps, "actual": dict.fromkeys(actual, stand_in)},
    )


def _answers(unlabelled: Cleaned, count: Callable[[Cleaned], Counted]) -> Cells[Label]:
    records = unlabelled.records
    if "predicted" in records.columns:
        distinct = records.summed(["predicted"])
        labels = [label for (label,) in distinct.keys(["predicted"])]
        layers = [layer.tolist() for layer in distinct.weighting]
        layers.insert(1, distinct.rows.tolist())
        return Cells(*(dict(zip(labels, layer, strict=True)) for layer in layers))
    try:
        counted = count(unlabelled)
    except InputError as error:
        raise InputError(f"Among the rows that lack their actual class: {error}") from error
    return pool(counted.samples.values(), counted.classes).matrix._cells.regroup(lambda k: k[1])


def _weights_make_up(labelled: Cells[Label], unlabelled_rows: Mapping[Label, float]) -> bool:
    """Whether the labelled rows are already weighted to stand for all rows of their prediction."""
    weights, rows, _ = labelled.layers
    if not unlabelled_rows.keys() <= rows.keys():
        return False
    scales = [weights[k] / (rows[k] + unlabelled_rows.get(k, 0)) for k in rows]
    return max(scales) <= min(scales) * (1 + _AS_GOOD_AS_EQUAL)
