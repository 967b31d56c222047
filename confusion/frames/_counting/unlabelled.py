"""What the model predicted for the rows that lack their truth."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any, TypeAlias

from confusion._base.labels import IGNORED, NO_CLASS, Label
from confusion._base.naming import as_labels
from confusion._counts.cells import Cells
from confusion._counts.groups import Key
from confusion._metrics.accuracy import accuracy
from confusion._result.counted import Counted, Excluded, has_rows
from confusion._result.sample import Sample, pool
from confusion._stats.estimator import Estimator
from confusion._stats.homogeneity import homogeneity
from confusion.frames._counting.batch import Predictor, TidyBatch
from confusion.frames._counting.passes import UNLABELLED, predict_unlabelled, unlabelled_need_rows
from confusion.frames._grouping.records import Records

Answers: TypeAlias = Cells[tuple[Any, ...]]  # by the values of the groups, and then the answer
# The most by which weights that make up for missing rows can be off. It is our own rule of thumb.
_AS_GOOD_AS_EQUAL = 0.1


class UnlabelledAnswers:
    """Adds those predictions to the record of the rows that were left out."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self.needs_rows = unlabelled_need_rows(predictor)
        self._parts: list[Answers] = []

    def add(self, batch: TidyBatch) -> None:
        if batch.unlabelled is not None:
            self._add(batch.unlabelled)

    def finish(self, counted: Counted) -> Counted:
        if not has_rows(counted):
            return counted
        if not self.needs_rows:
            for cleaner in self._predictor.cleaned.cleaners:
                batch = TidyBatch(cleaner.unlabelled(cleaner.part.records))
                self._add(predict_unlabelled(self._predictor, batch))
        return _with_unlabelled(counted, _spelled(Cells.merge(self._parts), counted))

    def _add(self, records: Records) -> None:
        columns = [*self._predictor.cleaned.query.groups, "predicted"]
        distinct = records.summed(columns)
        keys = distinct.keys(columns)
        self._parts.append(
            Cells(*(dict(zip(keys, layer, strict=True)) for layer in distinct.layers()))
        )


def _with_unlabelled(counted: Counted, unlabelled: Answers) -> Counted:
    """With the answers of the unlabelled rows in their record, unless weights stand for them."""
    labelled = _by_group_and_answer(counted)
    answers = unlabelled.regroup(itemgetter(-1))
    _, rows, _ = answers.layers
    if labelled.weighted and _weights_make_up(labelled.regroup(itemgetter(-1)), rows):
        return counted
    by_predicted = tuple(answers.weights.items())
    shift = _selection_shift(labelled, unlabelled, counted)
    excluded = [
        replace(left_out, by_predicted=by_predicted, selection_shift=shift)
        if left_out.reason == UNLABELLED
        else left_out
        for left_out in counted.excluded
    ]
    return replace(counted, excluded=Excluded.added(excluded))


def _by_group_and_answer(counted: Counted) -> Answers:
    def of_group(key: Key, sample: Sample) -> Answers:
        cells = replace(sample.as_answered.tallies, blocks=None)
        return cells.regroup(lambda pair: (*key, pair[1]))

    return Cells.merge([of_group(key, sample) for key, sample in counted.samples.items()])


def _spelled(answers: Answers, counted: Counted) -> Answers:
    """The answers spelled as the labelled rows have them, without any that are dropped."""
    if counted.reading.invalid == "drop":
        answers = answers.split(lambda key: key[-1] is NO_CLASS).get(False, Cells({}))
    labels = list({key[-1] for key in answers.weights} - {NO_CLASS, IGNORED})
    spelled = dict(zip(labels, as_labels(labels, counted.classes.completed().labels), strict=True))
    return answers.regroup(lambda key: (*key[:-1], spelled.get(key[-1], NO_CLASS)))


def _selection_shift(labelled: Answers, unlabelled: Answers, counted: Counted) -> float:
    """The most by which leaving rows out moves a prediction's share, overall or in a group.

    A move that chance explains does not count. The check is ours, and `missing_truth` in
    benchmarks/designs.py simulates its false alarms.
    """
    places = _answers_by_place(labelled, unlabelled)
    matrix = pool(counted.samples.values(), counted.classes).matrix
    estimator = Estimator().corrected_for(len(places))
    rows_per_weight = estimator.effective_rows(accuracy, matrix) / matrix.total
    shifts = [0.0]
    for with_truth, without_truth in places:
        if not (with_truth and without_truth):
            continue
        if estimator.rejects(homogeneity(with_truth, without_truth, rows_per_weight)):
            both = with_truth + without_truth
            for answer in both:
                labelled_share = with_truth[answer] / with_truth.total()
                shifts.append(abs(labelled_share - both[answer] / both.total()))
    return max(shifts)


def _answers_by_place(labelled: Answers, unlabelled: Answers) -> list[list[Counter[Any]]]:
    """The weight of each answer, with and without a truth, in every place that is compared.

    The places are all rows, each crossed group, and each value of each group column.
    """
    places: defaultdict[object, list[Counter[Any]]] = defaultdict(lambda: [Counter(), Counter()])
    for side, cells in enumerate((labelled, unlabelled)):
        for (*key, answer), weight in cells.weights.items():
            crossed = tuple(enumerate(key))
            of_one_column = [(column_and_value,) for column_and_value in crossed]
            for place in {(), crossed, *of_one_column}:
                places[place][side][answer] += weight  # type: ignore[assignment]
    return list(places.values())


def _weights_make_up(labelled: Cells[Label], unlabelled_rows: Mapping[Label, float]) -> bool:
    """Whether the labelled rows are already weighted to stand for all rows of their prediction."""
    weights, rows, _ = labelled.layers
    if not unlabelled_rows.keys() <= rows.keys():
        return False
    scales = [weights[answer] / (rows[answer] + unlabelled_rows.get(answer, 0)) for answer in rows]
    return max(scales) <= min(scales) * (1 + _AS_GOOD_AS_EQUAL)
