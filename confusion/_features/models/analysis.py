"""The model against a baseline model: overall, and where it got worse."""

from collections.abc import Iterator
from itertools import compress
from operator import itemgetter
from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._counts.cells import Cells
from confusion._counts.paired import Paired, Triple
from confusion._features.models import findings
from confusion._result.counted import Sample
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Comparison, Regression, Where
from confusion._stats.binomial import holm


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    paired, estimator = ev.overall.paired, plan.settings._estimator
    assert paired is not None
    metrics = [m for m in plan.measures.of_slices if ev.overall._kind_for(m) == "matrix"]
    p_value = estimator.mcnemar(paired._cells)
    ahead = paired.only_predicted_right > paired.only_baseline_right
    comparison = Comparison(
        only_predicted_right=paired.only_predicted_right,
        only_baseline_right=paired.only_baseline_right,
        p_value=p_value,
        chi_squared_p_value=estimator.mcnemar(paired._cells, "chi-squared"),
        winner=("predicted" if ahead else "baseline") if estimator.rejects(p_value) else None,
        baseline_metrics=FrozenMap(plan.measure(metrics, [Sample({"matrix": paired.baseline})])[0]),
        differences=FrozenMap(
            (m.name, estimator.difference(m, paired, ev.settings._label_for(m))) for m in metrics
        ),
        regressions=_regressions(ev, paired),
    )
    return {"comparison": comparison}


def _regressions(ev: Evaluation, paired: Paired) -> tuple[Regression, ...]:
    """McNemar's test on the rows of each class and group, corrected over all of them."""
    # Where the models are right on the same rows there is nothing to test.
    parts = [(where, Paired(paired._classes, cells)) for where, cells in _parts(ev, paired)]
    tests = [(w, p) for w, p in parts if p.only_predicted_right or p.only_baseline_right]
    estimator = ev.settings._estimator
    strict = estimator.among(len(tests))
    worse = [part.only_baseline_right > part.only_predicted_right for _, part in tests]
    adjusted = holm([strict.mcnemar(part._cells) for _, part in tests])
    found = [
        Regression(
            **vars(where),
            total=part.predicted.total,
            only_predicted_right=part.only_predicted_right,
            only_baseline_right=part.only_baseline_right,
            p_value=p_value,
        )
        for (where, part), p_value in compress(zip(tests, adjusted, strict=True), worse)
        if estimator.rejects(p_value)
    ]
    return tuple(sorted(found, key=lambda each: each.p_value))


def _parts(ev: Evaluation, paired: Paired) -> Iterator[tuple[Where, Cells[Triple]]]:
    by_actual = paired._cells.split(itemgetter(0))
    yield from ((Where(label=label), by_actual[label]) for label in ev.labels if label in by_actual)
    for group in ev.groups:
        assert group.paired is not None
        yield Where(by=group.by, key=group.key), group.paired._cells
        if ev.positive is not None and (
            own := group.paired._cells.split(itemgetter(0)).get(ev.positive)
        ):
            yield Where(by=group.by, key=group.key, label=ev.positive), own


MODELS = Analysis(
    key="models",
    needs=("paired",),
    analyse=_analyse,
    finders=(findings.regressions, findings.against_baseline),
)
