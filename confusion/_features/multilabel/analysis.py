"""The metrics of rows with several labels. Each label's own are those of any class."""

from collections.abc import Iterator

from confusion._base.text import amount, plural
from confusion._counts.labelsets import LabelSets
from confusion._features.multilabel import findings
from confusion._metrics.averages import macro, micro, samples
from confusion._metrics.multilabel import hamming_loss, subset_accuracy
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, recall
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample


def _measures(plan: Plan, overall: Sample) -> Measures:
    averages = [micro(precision), micro(recall), micro(f1), macro(f1), samples(f1)]
    return Measures(of_slices=[subset_accuracy, hamming_loss, *averages])


def _notes(ev: Evaluation) -> Iterator[Note]:
    sets: LabelSets = ev.overall._counts["labelsets"]
    if cells := sets._unknown.row_count:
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
    finders=(findings.no_better_than_no_label, findings.wrongly_given),
)
