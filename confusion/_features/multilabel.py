"""How good are whole sets of labels?"""

from collections.abc import Iterator

from confusion._base.text import amount, percent, plural
from confusion._counts.labelsets import LabelSets
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._metrics.averages import macro, micro, samples
from confusion._metrics.multilabel import hamming_loss, subset_accuracy
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, recall
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.records import Finding, finding
from confusion._result.sample import Sample

_NOTABLE = 0.95  # a label is worth a finding when its whole interval of precision is under this


def no_better_than_no_label(ev: Evaluation) -> Iterator[Finding]:
    sets: LabelSets = ev.overall.kinds["labelsets"]
    right, empty = ev.metrics[subset_accuracy.name], sets.unlabelled.weight / (sets.total or 1)
    estimator = ev.settings.estimator
    # Whether the model has the whole set right, and whether giving no label has.
    both = sets.tallies.regroup(lambda k: (True, not k[1] + k[2], not k[0] + k[2]))
    if empty and not estimator.rejects(estimator.is_ahead(both)):  # type: ignore[arg-type]
        how = "is not shown to beat" if right.value > empty else "is no better than"
        yield finding(
            "no_better_than_majority",
            f"The model {how} never giving a label.",
            f"It has the whole set right in {percent(right.value)} of the rows, and "
            f"{percent(empty)} have no label.",
        )


def wrongly_given(ev: Evaluation) -> Iterator[Finding]:
    notable = [
        c
        for c in ev.classes
        if c.metrics["precision"].high < _NOTABLE and actual_positives(c.counts)
    ]
    if worst := min(notable, key=lambda each: each.metrics["precision"].high, default=None):
        given = predicted_positives(worst.counts)
        yield finding(
            "false_alarms",
            f"Where the model gives {ev.phrases.label(worst.label)}, it is wrong "
            f"{percent(worst.counts.fp / given)} of the time.",
            f"That is {amount(worst.counts.fp)} of {ev.phrases.rows(given)}.",
        )


def _measures(plan: Plan, overall: Sample) -> Measures:
    averages = [micro(precision), micro(recall), micro(f1), macro(f1), samples(f1)]
    return Measures(of_slices=[subset_accuracy, hamming_loss, *averages])


def _notes(ev: Evaluation) -> Iterator[Note]:
    sets: LabelSets = ev.overall.kinds["labelsets"]
    if cells := sets.unknown.row_count:
        yield Note(
            f"{plural(cells, 'cell')} of a label's 0 or 1 {'is' if cells == 1 else 'are'} unknown. "
            "Such a row is left out for that label alone, and is judged by its other labels."
        )
    if rows := sets.unlabelled.rows:
        yield Note(
            f"There is no actual label in {amount(rows)} of {plural(ev.rows.counted, 'row')}. Such "
            "a row counts, and is right if none is predicted."
        )


MULTILABEL = Analysis(
    key="multilabel",
    needs=("labelsets",),
    measures=_measures,
    notes=_notes,
    finders=(no_better_than_no_label, wrongly_given),
)
