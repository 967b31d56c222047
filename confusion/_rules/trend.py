"""This run among the earlier ones."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._metrics.catalogue import lookup
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.summary import headline_metrics
from confusion._result.verdicts import INPUT_LIMITS, Change, Point, Series, Trend
from confusion._rules.course import Course, course_of
from confusion._rules.drops import course_at, variation_note
from confusion._rules.equal_terms import Terms
from confusion._rules.places import Scope
from confusion._rules.previous import PreviousRuns
from confusion._rules.runs import Run, comparable
from confusion._stats.estimate import Estimate
from confusion._stats.subjects import Subjects

MOST_RUNS = 30
_MOST_FAILING, _MOST_SERIES = 2, 4


def trend(
    judged: Evaluation, scopes: Sequence[Scope], runs: Sequence[Run], previous: PreviousRuns
) -> Trend | None:
    """`judged` is this run with its rules' results, which are in the order of `scopes`."""
    past = comparable(judged, runs)[1 - MOST_RUNS :]
    if not past or judged.settings.as_of is None:
        return None
    headline = [lookup(name) for name in headline_metrics(judged)]
    courses = _headline_courses(headline, previous) if judged.rows.counted else {}
    shown: dict[tuple[Metric, Where], Course | None] = {}
    for scope, where in list(_failing(judged, scopes))[:_MOST_FAILING]:
        shown[scope.rule.resolved_metric, where] = _course_of_a_check(scope, where, previous)
    for metric in headline:
        shown.setdefault((metric, Where()), courses.get(metric))
    dates = sorted({date for course in courses.values() for date in course.dates})
    return Trend(
        baseline_dates=tuple(dates),
        changes=tuple(_change(course, judged, len(courses)) for course in courses.values()),
        series=tuple(
            _series(metric, where, course, [*past, Run.of(judged)])
            for (metric, where), course in list(shown.items())[:_MOST_SERIES]
        ),
        note=variation_note(list(courses.values())) if courses else "",
        rough=not all(course.variation.is_measured for course in courses.values()),
    )


def _failing(judged: Evaluation, scopes: Sequence[Scope]) -> Iterator[tuple[Scope, Where]]:
    """The failed checks that are of one place, and so can be drawn. A gap is of several."""
    for scope, result in zip(scopes, judged.rules, strict=True):
        for check in result.checks:
            is_of_one_place = check.kind not in INPUT_LIMITS and bool(check.by) == bool(check.key)
            if check.status == "fail" and is_of_one_place:
                yield scope, Where(by=check.by, key=check.key, label=check.label)


def _course_of_a_check(scope: Scope, where: Where, previous: PreviousRuns) -> Course | None:
    if scope.rule.looks_back:
        return course_at(scope, where)
    failed = [run.verdict == "fail" for run in previous.runs]
    return course_of(scope.rule.resolved_metric, where, previous, failed)


def _headline_courses(metrics: Sequence[Metric], previous: PreviousRuns) -> dict[Metric, Course]:
    """All against the same runs: failed ones are left out if any of the metrics moved in them."""

    def courses(failed: Sequence[bool], *, trusted: bool) -> dict[Metric, Course]:
        made = {
            m: course_of(m, Where(), previous, failed, trusts_failures=trusted) for m in metrics
        }
        return {metric: course for metric, course in made.items() if course}

    first = courses([run.verdict == "fail" for run in previous.runs], trusted=False)
    if len({tuple(course.dates) for course in first.values()}) == 1:
        return first
    left_out: set[datetime.date] = {date for course in first.values() for date in course.left_out}
    return courses([run.date in left_out for run in previous.runs], trusted=True)


def _change(course: Course, judged: Evaluation, metrics: int) -> Change:
    metric, usual = course.terms.metric, judged.settings.estimator
    now, before = usual.estimates(metric, Subjects(course.subjects))
    difference = course.change(usual.for_alarms(2 * metrics))
    mix = course.mix() if difference.excludes_zero else None
    return Change(metric.name, before, difference, now, mix)


def _series(metric: Metric, where: Where, course: Course | None, runs: Sequence[Run]) -> Series:
    settings = runs[-1].evaluation.settings
    label = settings.label_for(metric) if where.label is None else where.label
    terms = course.terms if course else Terms(metric, label)
    samples = {run.date: run.evaluation.slice_at(where.by, where.key) for run in runs}
    subjects = {date: terms.subject(s) for date, s in samples.items() if s is not None}
    measured = settings.estimator.estimates(metric, Subjects(subjects.values()))
    estimates = dict(zip(subjects, measured, strict=True))
    # A rule may name the positive class, or leave it to be understood.
    places = {where, replace(where, label=label)}
    if label == settings.label_for(metric):
        places.add(replace(where, label=None))
    points = (
        Point(
            run.date,
            estimates.get(run.date, Estimate(reason="there are no rows")),
            any("fail" in run.checks_at(metric.name, place).values() for place in places),
        )
        for run in runs
    )
    usual = course.usual_range(settings.estimator) if course else None
    return Series(**vars(where), metric=metric.name, points=tuple(points), usual=usual)
