"""The design effect, and whether the clusters are enough. Every interval respects them anyway."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from confusion._base.text import plural
from confusion._metrics.types import BY_LABEL
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Plan

_FEWEST = 20


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not ev.clusters:
        return {}
    return {
        "clusters": replace(
            ev.clusters, design_effect=plan.settings._estimator.design_effect(ev.overall._labelled)
        )
    }


def _notes(ev: Evaluation) -> Iterator[Note]:
    if ev.clusters and 0 < ev.clusters.count < _FEWEST:
        yield Note(
            f"With only {plural(ev.clusters.count, 'cluster')}, intervals and tests are rough. "
            f"They need {_FEWEST} or more.",
            warning=True,
        )


CLUSTERS = Analysis(key="clusters", needs=BY_LABEL, analyse=_analyse, notes=_notes)
