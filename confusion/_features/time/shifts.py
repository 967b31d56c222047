"""The dates on which a rate moved to another level.

A shift must stand out from the variation between periods, and pass Fisher's exact test. That pair
of tests is ours: benchmarks/nights.py and benchmarks/searches.py measure how often it errs.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from confusion._counts.groups import Key
from confusion._counts.row_type import RowType
from confusion._metrics.accuracy import accuracy
from confusion._metrics.averages import micro
from confusion._metrics.catalogue import lookup
from confusion._metrics.composite import narrowed
from confusion._metrics.multilabel import subset_accuracy
from confusion._metrics.rates import precision, prevalence, recall, selection_rate, specificity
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


class _RateSeries(NamedTuple):
    """One place's rate, in the periods that have rows for it."""

    metric: Metric
    by: tuple[str, ...]
    key: Key
    dates: Sequence[datetime.date]
    samples: Sequence[Sample]
    subjects: Sequence[Any]

    @property
    def rate(self) -> Metric:
        """The metric as a plain proportion, which is how it applies to `subjects`."""
        if self.metric.inner and self.metric.named_class:
            return self.metric.inner
        return accuracy if self.metric == subset_accuracy else self.metric

    def pooled(self, start: int, end: int) -> Any:
        """The subjects of the periods from `start` up to `end`, added into one."""
        return self.subjects[0].merge(self.subjects[start:end])


def watched(ev: Evaluation) -> list[Metric]:
    """The rates that are measured in each period, and searched for shifts."""
    if ev.row_type is RowType.SEVERAL_LABELS:
        return [subset_accuracy]
    if ev.row_type is RowType.MATCHED_OBJECT:
        return [micro(recall), micro(precision)]
    if ev.row_type is RowType.DECISION:
        return list(map(lookup, headline_metrics(ev)))
    asked = list(ev.settings.metrics)
    if ev.settings.favourable is not None:
        asked.append(selection_rate.name)
    rates: list[Metric] = [accuracy] if ev.positive is None else [recall, specificity]
    for rate in (selection_rate, prevalence):
        if rate.name in asked and rate.name in ev.metrics:
            rates.append(rate)
    return rates


def shifts(ev: Evaluation, periods: Sequence[Slice]) -> list[Shift]:
    """The shifts over all rows and in each column's groups, the largest first."""
    all_series = list(_rate_series(ev, periods))
    cuts_tried = sum(len(series.dates) - 1 for series in all_series)
    all_shifts = [shift for series in all_series for shift in _shifts_of(series, ev, cuts_tried)]
    return sorted(all_shifts, key=lambda shift: -_distance_between_intervals(shift))


def _distance_between_intervals(shift: Shift) -> float:
    return max(shift.before.low - shift.after.high, shift.after.low - shift.before.high)


def _shifts_of(series: _RateSeries, ev: Evaluation, cuts_tried: int) -> Iterator[Shift]:
    """One series' shifts, with Bonferroni's correction for the `cuts_tried` in all the series."""
    period_count = len(series.dates)
    if period_count < 2:
        return
    estimator = ev.settings.estimator
    corrected = estimator.corrected_for(
        2 * cuts_tried
    )  # each cut is tested for a rise and for a fall

    def passes_exact_test(start: int, cut: int, end: int) -> bool:
        sides = series.pooled(start, cut), series.pooled(cut, end)
        lower, higher = sorted(sides, key=series.rate.value_of)
        return corrected.exceeds(series.rate, higher, lower)

    readings = estimator.readings(series.rate, series.subjects)
    cuts = changepoints(
        readings, estimator.corrected_for(_CAUTION * cuts_tried).level, passes_exact_test
    )
    rough = not variation_within(split(readings, cuts)).is_measured
    stretches = pairwise([0, *cuts, period_count])
    for (start, cut), (_, end) in pairwise(stretches):
        before = series.pooled(start, cut)
        after = series.pooled(cut, end)
        sample_before = pool(series.samples[start:cut], ev.overall.classes)
        sample_after = pool(series.samples[cut:end], ev.overall.classes)
        label = ev.settings.label_for(series.metric)
        yield Shift(
            metric=series.metric.name,
            by=series.by,
            key=series.key,
            since=series.dates[cut],
            before=estimator.estimate(series.rate, before),
            after=estimator.estimate(series.rate, after),
            before_support=support(series.rate, before),
            after_support=support(series.rate, after),
            start=series.dates[start] if start else None,
            until=series.dates[end - 1] if end < period_count else None,
            mix=class_mix(series.metric, label, sample_before, sample_after),
            rough=rough,
        )


def _rate_series(ev: Evaluation, periods: Sequence[Slice]) -> Iterator[_RateSeries]:
    """A series for each watched rate, over all rows and in each group that is not crossed."""
    periods_by_place: defaultdict[tuple[tuple[str, ...], Key], list[Slice]] = defaultdict(list)
    for period in periods:
        # The first column of each is that of time.
        by, key = period.by[1:], period.key[1:]
        if len(by) <= 1:
            periods_by_place[by, key].append(period)
    for (by, key), place_periods in periods_by_place.items():
        for metric in watched(ev):
            defined = [period for period in place_periods if period.metrics[metric.name].defined]
            if defined:
                dates = [datetime.date.fromisoformat(str(period.key[0])) for period in defined]
                subjects = [_rate_subject(ev, metric, period) for period in defined]
                yield _RateSeries(metric, by, key, dates, defined, subjects)


def _rate_subject(ev: Evaluation, metric: Metric, period: Slice) -> Any:
    """A period's counts, in the form that `_RateSeries.rate` reads."""
    subject: Any = period.subject(metric, ev.settings.label_for(metric))
    if ev.row_type is RowType.SEVERAL_LABELS:
        subject = subject.of_rows
    _, subject = narrowed(metric, subject)
    return subject
