"""This run among the earlier ones."""

from collections.abc import Iterator, Sequence

from confusion._metrics.catalogue import lookup
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.summary import headline_metrics
from confusion._result.verdicts import INPUT_LIMITS, Change, Point, Series, Trend
from confusion._rules.rule import Rule
from confusion._rules.runs import PreviousRuns, Run, comparable, earlier
from confusion._stats.estimate import Estimate

MOST_RUNS = 30
_MOST_FAILING, _MOST_SERIES = 2, 4


def trend(
    today: Evaluation, rules: Sequence[Rule], runs: Sequence[Run], previous: PreviousRuns
) -> Trend | None:
    past = [run for run in earlier(today, runs) if comparable(today, run)][1 - MOST_RUNS :]
    if not past or today.settings.as_of is None:
        return None
    headline = [lookup(name) for name in headline_metrics(today)]
    failing = [
        (rule._metric, Where(by=check.by, key=check.key, label=check.label))
        for rule, result in zip(rules, today.rules, strict=True)
        for check in result.checks
        if check.status == "fail"
        and check.kind not in INPUT_LIMITS
        and bool(check.by) == bool(check.key)
    ]
    shown = dict.fromkeys([*failing[:_MOST_FAILING], *((metric, Where()) for metric in headline)])
    results = [*(run.evaluation for run in past), today]
    return Trend(
        baseline_dates=tuple(filter(None, (each.settings.as_of for each in previous.results))),
        changes=tuple(_changes(today, headline, previous)),
        series=tuple(
            Series(**vars(where), metric=metric.name, points=tuple(_points(metric, where, results)))
            for metric, where in list(shown)[:_MOST_SERIES]
        ),
    )


def _points(metric: Metric, where: Where, results: Sequence[Evaluation]) -> Iterator[Point]:
    settings = results[-1].settings
    label = settings._label_for(metric) if where.label is None else where.label
    for each in results:
        assert each.settings.as_of is not None
        sample = each._slice(where.by, where.key)
        if sample is None:
            estimate = Estimate(reason="there are no rows")
        elif not where.by and label is None and each.settings.level == settings.level:
            estimate = sample.metrics.get(metric.name) or settings._estimator.estimate(
                metric, sample._subject(metric, None)
            )
        else:
            estimate = settings._estimator.estimate(metric, sample._subject(metric, label))
        yield Point(each.settings.as_of, estimate, each.verdict == "fail")


def _changes(
    today: Evaluation, metrics: Sequence[Metric], previous: PreviousRuns
) -> Iterator[Change]:
    before, estimator = previous.sample(Where()), today.settings._estimator
    for metric in metrics if before else ():
        label = today.settings._label_for(metric)
        new, old = (each._subject(metric, label) for each in filter(None, (today.overall, before)))
        change = estimator.among(len(metrics)).change(metric, new, old)
        yield Change(metric.name, estimator.estimate(metric, old), change)
