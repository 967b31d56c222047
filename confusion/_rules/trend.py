"""This run among the earlier ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from confusion._metrics.catalogue import lookup
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.summary import headline_metrics
from confusion._result.verdicts import INPUT_LIMITS, Change, Point, Series, Trend
from confusion._rules.drops import comparison_at, variation_note
from confusion._rules.equal_terms import Terms
from confusion._rules.places import Scope
from confusion._rules.previous import PreviousRuns
from confusion._rules.run_comparison import RunComparison, compare_with_previous
from confusion._rules.runs import Run, comparable
from confusion._stats.estimate import Estimate
from confusion._stats.subjects import Subjects

MOST_RUNS = 30
_MOST_SERIES = 4
_MOST_FAILING = 2  # of those series, how many may be of failed checks


def trend(
    judged: Evaluation, scopes: Sequence[Scope], runs: Sequence[Run], previous: PreviousRuns
) -> Trend | None:
    """How the headline metrics changed, and the series to draw. None without a date or a past.

    `judged` is this run with its rules' results, which are in the order of `scopes`.
    """
    past = comparable(judged, runs)[-(MOST_RUNS - 1) :]
    if not past or judged.settings.as_of is None:
        return None
    headline = [lookup(name) for name in headline_metrics(judged)]
    by_metric = _headline_comparisons(headline, previous) if judged.rows.counted else {}
    comparisons = list(by_metric.values())

    to_draw: dict[tuple[Metric, Where], RunComparison | None] = {}
    for scope, where in islice(_failing_places(judged, scopes), _MOST_FAILING):
        to_draw[scope.rule.resolved_metric, where] = _check_comparison(scope, where, previous)
    for metric in headline:
        to_draw.setdefault((metric, Where()), by_metric.get(metric))

    dates = sorted({date for comparison in comparisons for date in comparison.dates})
    return Trend(
        baseline_dates=tuple(dates),
        changes=tuple(_change(comparison, judged, len(comparisons)) for comparison in comparisons),
        series=tuple(
            _series(metric, where, comparison, [*past, Run.of(judged)])
            for (metric, where), comparison in islice(to_draw.items(), _MOST_SERIES)
        ),
        note=variation_note(comparisons) if comparisons else "",
        rough=not all(comparison.variation.is_measured for comparison in comparisons),
    )


def _failing_places(judged: Evaluation, scopes: Sequence[Scope]) -> Iterator[tuple[Scope, Where]]:
    """The places of the failed checks that can be drawn, which leaves out gaps and the input."""
    for scope, result in zip(scopes, judged.rules, strict=True):
        for check in result.checks:
            # The check of a gap names a breakdown, but no group in it.
            is_of_one_place = check.kind not in INPUT_LIMITS and bool(check.by) == bool(check.key)
            if check.status == "fail" and is_of_one_place:
                yield scope, Where(by=check.by, key=check.key, label=check.label)


def _check_comparison(scope: Scope, where: Where, previous: PreviousRuns) -> RunComparison | None:
    """The comparison for a failed check: its rule's own, or else one with the trend's runs."""
    if scope.rule.looks_back:
        return comparison_at(scope, where)
    failed = [run.verdict == "fail" for run in previous.runs]
    return compare_with_previous(scope.rule.resolved_metric, where, previous, failed)


def _headline_comparisons(
    metrics: Sequence[Metric], previous: PreviousRuns
) -> dict[Metric, RunComparison]:
    """Each metric against the same runs. A failed run is left out if any metric moved in it."""

    def compare_all(failed: Sequence[bool], *, trusted: bool) -> dict[Metric, RunComparison]:
        by_metric = {
            metric: compare_with_previous(
                metric, Where(), previous, failed, trusts_failures=trusted
            )
            for metric in metrics
        }
        return {metric: comparison for metric, comparison in by_metric.items() if comparison}

    separate = compare_all([run.verdict == "fail" for run in previous.runs], trusted=False)
    pools = {tuple(comparison.dates) for comparison in separate.values()}
    if len(pools) == 1:
        return separate
    left_out = {date for comparison in separate.values() for date in comparison.left_out}
    return compare_all([run.date in left_out for run in previous.runs], trusted=True)


def _change(comparison: RunComparison, judged: Evaluation, metric_count: int) -> Change:
    """One headline metric's change, tested on both sides and corrected for all the metrics."""
    metric = comparison.terms.metric
    estimator = judged.settings.estimator
    now, before = estimator.estimates(metric, Subjects(comparison.subjects))
    difference = comparison.change(estimator.for_alarms(2 * metric_count))
    mix = comparison.mix() if difference.excludes_zero else None
    return Change(metric.name, before, difference, now, mix)


def _series(
    metric: Metric, where: Where, comparison: RunComparison | None, runs: Sequence[Run]
) -> Series:
    """The metric at one place in each run, and whether it failed there. The last run is today's."""
    settings = runs[-1].evaluation.settings
    label = settings.label_for(metric) if where.label is None else where.label
    terms = comparison.terms if comparison else Terms(metric, label)
    samples = {run.date: run.evaluation.slice_at(where.by, where.key) for run in runs}
    subjects = {
        date: terms.subject(sample) for date, sample in samples.items() if sample is not None
    }
    measured = settings.estimator.estimates(metric, Subjects(subjects.values()))
    estimates = dict(zip(subjects, measured, strict=True))
    # A rule may name the positive class, or leave it to be understood.
    places = {where, replace(where, label=label)}
    if label == settings.label_for(metric):
        places.add(replace(where, label=None))
    points = []
    for run in runs:
        estimate = estimates.get(run.date, Estimate(reason="there are no rows"))
        failed = any("fail" in run.checks_at(metric.name, place).values() for place in places)
        points.append(Point(run.date, estimate, failed))
    usual = comparison.usual_range(settings.estimator) if comparison else None
    return Series(**vars(where), metric=metric.name, points=tuple(points), usual=usual)
