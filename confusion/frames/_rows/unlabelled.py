"""What the model predicted for the rows that lack their truth."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any, TypeAlias

from confusion._base.errors import InputError
from confusion._base.labels import IGNORED, NO_CLASS, Label
from confusion._base.naming import as_labels
from confusion._counts.cells import Cells
from confusion._counts.groups import Key
from confusion._metrics.accuracy import accuracy
from confusion._result.counted import Counted, Excluded
from confusion._result.sample import Sample, pool
from confusion._stats.estimator import Estimator
from confusion._stats.homogeneity import homogeneity
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner, Unwanted, with_weight
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._grouping.records import Records

Answers: TypeAlias = Cells[tuple[Any, ...]]  # by the values of the groups, and then the answer
_REASON = "the actual class is missing"
_AS_GOOD_AS_EQUAL = 0.1  # the most by which weights that make up for missing rows can be off


def with_unlabelled(
    counted: Counted, cleaned: Cleaned, count: Callable[[Cleaned], Counted]
) -> Counted:
    """`count` makes predictions from scores or probabilities as it did for the other rows."""
    has_rows = any(sample.row_count for sample in counted.samples.values())
    if not (has_rows and any(each.reason == _REASON for each in counted.excluded)):
        return counted
    unlabelled = _spelled(_answers(_only_unlabelled(cleaned, counted), count), counted)
    labelled = _by_group_and_answer(counted)
    answers, labelled_answers = (each.regroup(itemgetter(-1)) for each in (unlabelled, labelled))
    if labelled.weighted and _weights_make_up(labelled_answers, answers.layers[1]):
        return counted
    known = {
        "by_predicted": tuple(answers.weights.items()),
        "selection_shift": _selection_shift(labelled, unlabelled, counted),
    }
    excluded = [
        replace(each, **known) if each.reason == _REASON else each  # type: ignore[arg-type]
        for each in counted.excluded
    ]
    return replace(counted, excluded=Excluded.added(excluded))


def _by_group_and_answer(counted: Counted) -> Answers:
    def of_group(key: Key, sample: Sample) -> Answers:
        cells = replace(sample.as_answered.tallies, blocks=None)
        return cells.regroup(lambda pair: (*key, pair[1]))

    return Cells.merge([of_group(key, sample) for key, sample in counted.samples.items()])


def _spelled(answers: Answers, counted: Counted) -> Answers:
    """As the labelled rows have them."""
    if counted.reading.invalid == "drop":
        answers = answers.split(lambda key: key[-1] is NO_CLASS).get(False, Cells({}))
    labels = list({key[-1] for key in answers.weights} - {NO_CLASS, IGNORED})
    spelled = dict(zip(labels, as_labels(labels, counted.classes.completed().labels), strict=True))
    return answers.regroup(lambda key: (*key[:-1], spelled.get(key[-1], NO_CLASS)))


def _selection_shift(labelled: Answers, unlabelled: Answers, counted: Counted) -> float:
    """The most by which leaving rows out moves a prediction's share, overall or in a group.

    A move that chance explains does not count.
    """
    places: defaultdict[object, list[Counter[Any]]] = defaultdict(lambda: [Counter(), Counter()])
    for side, cells in enumerate((labelled, unlabelled)):
        for (*key, answer), weight in cells.weights.items():
            values = tuple(enumerate(key))
            for place in {(), values, *zip(values)}:  # all rows, the crossed group, each column's
                places[place][side][answer] += weight  # type: ignore[assignment]
    design = pool(counted.samples.values(), counted.classes).matrix
    estimator = Estimator().among(len(places))
    worth, shifts = estimator.worth(accuracy, design) / design.total, [0.0]
    for kept, lost in places.values():
        if kept and lost and estimator.rejects(homogeneity(kept, lost, worth)):
            both = kept + lost
            shifts += (abs(kept[k] / kept.total() - both[k] / both.total()) for k in both)
    return max(shifts)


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


def _answers(unlabelled: Cleaned, count: Callable[[Cleaned], Counted]) -> Answers:
    records = unlabelled.records
    if "predicted" in records.columns:
        roles = [*unlabelled.cleaners[0].part.query.groups, "predicted"]
        distinct = records.summed(roles)
        keys = distinct.keys(roles)
        layers = [layer.tolist() for layer in distinct.weighting]
        layers.insert(1, distinct.rows.tolist())
        return Cells(*(dict(zip(keys, layer, strict=True)) for layer in layers))
    try:
        counted = count(unlabelled)
    except InputError as error:
        raise InputError(f"Among the rows that lack their actual class: {error}") from error
    return _by_group_and_answer(counted)


def _weights_make_up(labelled: Cells[Label], unlabelled_rows: Mapping[Label, float]) -> bool:
    """Whether the labelled rows are already weighted to stand for all rows of their prediction."""
    weights, rows, _ = labelled.layers
    if not unlabelled_rows.keys() <= rows.keys():
        return False
    scales = [weights[k] / (rows[k] + unlabelled_rows.get(k, 0)) for k in rows]
    return max(scales) <= min(scales) * (1 + _AS_GOOD_AS_EQUAL)
