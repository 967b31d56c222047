"""The dates on which a rate moved to another level."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from confusion._base.numeric import np
from confusion._counts.groups import Key
from confusion._metrics.accuracy import accuracy
from confusion._metrics.catalogue import lookup
from confusion._metrics.multilabel import subset_accuracy
from confusion._metrics.over_classes import ClassMetric, narrowed
from confusion._metrics.rates import prevalence, recall, selection_rate, specificity
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion._result.summary import headline_metrics
from confusion._result.whereabouts import Shift
from confusion._stats.estimator import Estimator
from confusion._stats.search import standing_out
from confusion._stats.support import support


class _Course(NamedTuple):
    """One place's rate, in the periods that have rows for it."""

    metric: Metric
    by: tuple[str, ...]
    key: Key
    dates: Sequence[str]
    subjects: Sequence[Any]

    @property
    def rate(self) -> Metric:
        if isinstance(self.metric, ClassMetric):
            return self.metric._metric
        return accuracy if self.metric == subset_accuracy else self.metric


def watched(ev: Evaluation) -> list[Metric]:
    if ev._multilabel:
        return [subset_accuracy]
    if ev.overall._decisions:
        return list(map(lookup, headline_metrics(ev)))
    asked = [*ev.settings.metrics, *[selection_rate.name] * (ev.settings.favourable is not None)]
    either_way = [
        m for m in (selection_rate, prevalence) if m.name in asked and m.name in ev.metrics
    ]
    return [*([accuracy] if ev.positive is None else [recall, specificity]), *either_way]


def shifts(ev: Evaluation, periods: Sequence[Slice]) -> list[Shift]:
    """Over all rows, and in each column's groups. The largest come first."""
    courses = list(_courses(ev, periods))
    usual = ev.settings._estimator
    strict = usual.among(2 * sum(len(each.dates) - 1 for each in courses))
    found = []
    for course in courses:
        dates, cuts = (
            course.dates,
            [0, *_cuts(course, 0, len(course.dates), strict), len(course.dates)],
        )
        for start, cut, end in zip(cuts, cuts[1:], cuts[2:], strict=False):
            before, after = _pooled(course, start, cut), _pooled(course, cut, end)
            found.append(
                Shift(
                    metric=course.metric.name,
                    by=course.by,
                    key=course.key,
                    since=datetime.date.fromisoformat(dates[cut]),
                    before=usual.estimate(course.rate, before),
                    after=usual.estimate(course.rate, after),
                    before_support=support(course.rate, before),
                    after_support=support(course.rate, after),
                )
            )
    return sorted(
        found, key=lambda s: -max(s.before.low - s.after.high, s.after.low - s.before.high)
    )


def _courses(ev: Evaluation, periods: Sequence[Slice]) -> Iterator[_Course]:
    places: defaultdict[tuple[tuple[str, ...], Key], list[Slice]] = defaultdict(list)
    for each in (each for each in periods if len(each.by) <= 2):
        places[each.by[1:], each.key[1:]].append(each)
    for (by, key), own in places.items():
        for metric in watched(ev):
            kept = [each for each in own if each.metrics[metric.name].defined]
            subjects: list[Any] = [s._subject(metric, ev.settings._label_for(metric)) for s in kept]
            if ev._multilabel:
                subjects = [each.of_rows for each in subjects]
            subjects = [narrowed(metric, each)[1] for each in subjects]
            if kept:
                yield _Course(metric, by, key, [str(each.key[0]) for each in kept], subjects)


def _pooled(course: _Course, start: int, end: int) -> Any:
    return course.subjects[0]._merge(course.subjects[start:end])


def _cuts(course: _Course, start: int, end: int, strict: Estimator) -> list[int]:
    """The best single split, if it survives; and then the same within each side of it."""
    if end - start < 2:
        return []
    values: list[Any] = list(map(course.rate._value, course.subjects[start:end]))
    parts, wholes = np.cumsum([(each.part, each.whole) for each in values], axis=0, dtype=float).T
    strength = standing_out(parts[:-1], wholes[:-1], parts[-1], wholes[-1])
    best = int(np.abs(strength).argmax())
    cut = start + best + 1
    sides = _pooled(course, start, cut), _pooled(course, cut, end)
    if not strict.exceeds(course.rate, *sides[:: 1 if strength[best] > 0 else -1]):
        return []
    return [*_cuts(course, start, cut, strict), cut, *_cuts(course, cut, end, strict)]
