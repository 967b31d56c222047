"""The dates on which a rate moved to another level."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from confusion._counts.groups import Key
from confusion._counts.row_type import RowType
from confusion._metrics.accuracy import accuracy
from confusion._metrics.catalogue import lookup
from confusion._metrics.composite import narrowed
from confusion._metrics.multilabel import subset_accuracy
from confusion._metrics.rates import prevalence, recall, selection_rate, specificity
from confusion._metrics.types import Metric
from confusion._result.class_mix import class_mix
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion._result.sample import Sample, pool
from confusion._result.slices_and_shifts import Shift
from confusion._result.summary import headline_metrics
from confusion._stats.changepoints import changepoints, split
from confusion._stats.support import support
from confusion._stats.variation import variation_within

# The correlation between days is itself estimated, so the test against their variation gets only
# a part of the chance of error. This share keeps to the targets of benchmarks/nights.py.
_CAUTION = 25


class _Course(NamedTuple):
    """One place's rate, in the periods that have rows for it."""

    metric: Metric
    by: tuple[str, ...]
    key: Key
    dates: Sequence[datetime.date]
    samples: Sequence[Sample]
    subjects: Sequence[Any]

    @property
    def rate(self) -> Metric:
        if self.metric.inner and self.metric.named_class:
            return self.metric.inner
        return accuracy if self.metric == subset_accuracy else self.metric


def watched(ev: Evaluation) -> list[Metric]:
    if ev.row_type is RowType.SEVERAL_LABELS:
        return [subset_accuracy]
    if ev.row_type is RowType.DECISION:
        return list(map(lookup, headline_metrics(ev)))
    asked = list(ev.settings.metrics)
    if ev.settings.favourable is not None:
        asked.append(selection_rate.name)
    either_way = [
        m for m in (selection_rate, prevalence) if m.name in asked and m.name in ev.metrics
    ]
    return [*([accuracy] if ev.positive is None else [recall, specificity]), *either_way]


def shifts(ev: Evaluation, periods: Sequence[Slice]) -> list[Shift]:
    """Over all rows, and in each column's groups. The largest come first."""
    courses = list(_courses(ev, periods))
    cuts_tried = sum(len(course.dates) - 1 for course in courses)
    found = [shift for course in courses for shift in _shifts_of(course, ev, cuts_tried)]
    return sorted(
        found, key=lambda s: -max(s.before.low - s.after.high, s.after.low - s.before.high)
    )


def _shifts_of(course: _Course, ev: Evaluation, cuts_tried: int) -> Iterator[Shift]:
    """A shift must stand out from the variation between periods, and pass Fisher's exact test."""
    if len(course.dates) < 2:
        return
    usual = ev.settings.estimator
    exact = usual.among(2 * cuts_tried)

    def passes_exact_test(start: int, cut: int, end: int) -> bool:
        sides = _pooled(course, start, cut), _pooled(course, cut, end)
        lower, higher = sorted(sides, key=course.rate.value_of)
        return exact.exceeds(course.rate, higher, lower)

    readings = usual.readings(course.rate, course.subjects)
    cuts = changepoints(readings, usual.among(_CAUTION * cuts_tried).level, passes_exact_test)
    rough = not variation_within(split(readings, cuts)).is_measured
    edges = [0, *cuts, len(course.dates)]
    for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False):
        before, after = _pooled(course, start, cut), _pooled(course, cut, end)
        samples = (
            pool(course.samples[i:j], ev.overall.classes) for i, j in ((start, cut), (cut, end))
        )
        yield Shift(
            metric=course.metric.name,
            by=course.by,
            key=course.key,
            since=course.dates[cut],
            before=usual.estimate(course.rate, before),
            after=usual.estimate(course.rate, after),
            before_support=support(course.rate, before),
            after_support=support(course.rate, after),
            start=course.dates[start] if start else None,
            until=course.dates[end - 1] if end < len(course.dates) else None,
            mix=class_mix(course.metric, ev.settings.label_for(course.metric), *samples),
            rough=rough,
        )


def _courses(ev: Evaluation, periods: Sequence[Slice]) -> Iterator[_Course]:
    places: defaultdict[tuple[tuple[str, ...], Key], list[Slice]] = defaultdict(list)
    for each in (each for each in periods if len(each.by) <= 2):
        places[each.by[1:], each.key[1:]].append(each)
    for (by, key), own in places.items():
        for metric in watched(ev):
            kept = [each for each in own if each.metrics[metric.name].defined]
            subjects: list[Any] = [s.subject(metric, ev.settings.label_for(metric)) for s in kept]
            if ev.row_type is RowType.SEVERAL_LABELS:
                subjects = [each.of_rows for each in subjects]
            subjects = [narrowed(metric, each)[1] for each in subjects]
            dates = [datetime.date.fromisoformat(str(each.key[0])) for each in kept]
            if kept:
                yield _Course(metric, by, key, dates, kept, subjects)


def _pooled(course: _Course, start: int, end: int) -> Any:
    return course.subjects[0].merge(course.subjects[start:end])
