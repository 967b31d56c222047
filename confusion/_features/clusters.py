"""How much precision is lost because the rows come in clusters?

The measure is the design effect (Kish 1965).
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from confusion._base.text import plural
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import selection_rate
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Plan

_FEWEST_CLUSTERS = 20  # the fewest with which benchmarks/designs.py measures coverage


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (ev.clusters and ev.labels):
        return {}
    counts, estimator = ev.overall.by_label, plan.settings.estimator
    if isinstance(counts, Decisions):
        label = ev.labels[-1] if ev.settings.favourable is None else ev.settings.favourable
        effect = estimator.design_effect(selection_rate, counts.against_rest(label))
    else:
        matrix = counts.of_rows if isinstance(counts, LabelSets) else counts.as_plain
        effect = estimator.design_effect(accuracy, matrix)
    return {"clusters": replace(ev.clusters, design_effect=effect)}


def _notes(ev: Evaluation) -> Iterator[Note]:
    if ev.clusters and 0 < ev.clusters.count < _FEWEST_CLUSTERS:
        yield Note(
            f"With only {plural(ev.clusters.count, 'cluster')}, intervals and tests are rough. "
            f"They need {_FEWEST_CLUSTERS} or more.",
            warning=True,
        )


CLUSTERS = Analysis(key="clusters", analyse=_analyse, notes=_notes)
