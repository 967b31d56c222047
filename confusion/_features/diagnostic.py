"""What is a prediction of the positive class worth, as a test?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._metrics.diagnostic import (
    AT_PREVALENCE,
    negative_likelihood_ratio,
    positive_likelihood_ratio,
)
from confusion._metrics.rates import (
    negative_predictive_value,
    precision,
    prevalence,
    recall,
    specificity,
)
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Measures, Plan
from confusion._result.sample import Sample

OF_A_TEST = (
    recall,
    specificity,
    precision,
    negative_predictive_value,
    prevalence,
    positive_likelihood_ratio,
    negative_likelihood_ratio,
)


def _measures(plan: Plan, overall: Sample) -> Measures:
    return Measures() if plan.settings.positive is None else Measures(named=OF_A_TEST)


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if ev.positive is None:
        return {}
    unmeasured = [metric for metric in OF_A_TEST if metric.name not in ev.metrics]
    (estimates,) = plan.measure(unmeasured, [ev.overall])
    return {"overall": replace(ev.overall, metrics=FrozenMap({**ev.metrics, **estimates}))}


def _notes(ev: Evaluation) -> Iterator[Note]:
    assumes_a_prevalence = any(str(name).startswith(AT_PREVALENCE) for name in ev.settings.metrics)
    if ev.positive is None and assumes_a_prevalence:
        yield Note(
            "A prevalence is that of one class, but here each class in turn is given it. Name the "
            "class with --positive.",
            warning=True,
        )
    elif ev.positive is None and len(ev.labels) == 2:
        yield Note(
            "Name the class that the model looks for with --positive, to add sensitivity, "
            "specificity, and the counts TP, FP, FN and TN."
        )


DIAGNOSTIC = Analysis(
    key="diagnostic",
    needs_negatives=True,
    needs=("matrix",),
    measures=_measures,
    analyse=_analyse,
    notes=_notes,
)
