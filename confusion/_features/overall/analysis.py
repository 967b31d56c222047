"""The metrics of all rows and of each group, and the test against always guessing."""

import math
from collections.abc import Iterator
from typing import Any

from confusion._features.overall import findings
from confusion._metrics.accuracy import accuracy, balanced_accuracy, error_rate
from confusion._metrics.agreement import kappa, mcc
from confusion._metrics.averages import macro
from confusion._metrics.overlap import f1
from confusion._metrics.rates import precision, recall
from confusion._options.settings import MIN_COUNT
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample

_OF_MATRIX = (
    accuracy,
    error_rate,
    balanced_accuracy,
    mcc,
    kappa,
    *map(macro, (precision, recall, f1)),
)


def _measures(plan: Plan, overall: Sample) -> Measures:
    return Measures(of_slices=_OF_MATRIX)


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    p_value = plan.settings._estimator.beats_guessing(ev.matrix)
    return {"majority_p_value": None if math.isnan(p_value) else p_value}


def _notes(ev: Evaluation) -> Iterator[Note]:
    if ev.reading.predicted and ev.rows.counted >= MIN_COUNT and not error_rate(ev.matrix):
        yield Note(
            "No prediction is wrong. If one column is a copy of the other, since there is no "
            "truth, use --no-actual.",
            warning=True,
        )


OVERALL = Analysis(
    key="overall",
    needs=("matrix",),
    measures=_measures,
    analyse=_analyse,
    notes=_notes,
    finders=(findings.one_class, findings.no_better_than_majority),
)
