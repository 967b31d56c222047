"""How good are whole sets of labels?"""

from collections.abc import Iterator

from confusion._base.text import amount, percent, plural
from confusion._counts.labelsets import LabelSets, Sizes
from confusion._counts.paired import Triple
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
    """A finding unless the model beats never giving a label, by McNemar's test (1947)."""
    sets: LabelSets = ev.overall.kinds["labelsets"]
    share_right = ev.metrics[subset_accuracy.name].value
    share_unlabelled = sets.unlabelled.weight / (sets.total or 1)
    estimator = ev.settings.estimator
    paired = sets.tallies.regroup(_against_no_label)
    if share_unlabelled and not estimator.rejects(estimator.lead_p_value(paired)):
        how = "is not shown to beat" if share_right > share_unlabelled else "is no better than"
        yield finding(
            "no_better_than_majority",
            f"The model {how} never giving a label.",
            f"It has the whole set right in {percent(share_right)} of the rows, and "
            f"{percent(share_unlabelled)} have no label.",
        )


def _against_no_label(sizes: Sizes) -> Triple:
    """A row as (actual, predicted, baseline), where True is right and the baseline has no label."""
    tp, fp, fn = sizes
    model_is_right = fp + fn == 0
    no_label_is_right = tp + fn == 0
    return True, model_is_right, no_label_is_right


def wrongly_given(ev: Evaluation) -> Iterator[Finding]:
    """A finding on the label whose precision is most clearly low."""
    notable = [
        result
        for result in ev.classes
        if result.metrics["precision"].high < _NOTABLE and actual_positives(result.counts)
    ]
    if not notable:
        return
    worst = min(notable, key=lambda result: result.metrics["precision"].high)
    times_predicted = predicted_positives(worst.counts)
    yield finding(
        "false_alarms",
        f"Where the model gives {ev.phrases.label(worst.label)}, it is wrong "
        f"{percent(worst.counts.fp / times_predicted)} of the time.",
        f"That is {amount(worst.counts.fp)} of {ev.phrases.rows(times_predicted)}.",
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
