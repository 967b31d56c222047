"""This run against the previous ones, for one metric at one place (all rows, a group or a class).

The level is the metric's value over the previous runs that are pooled to compare with. The method
is ours: benchmarks/nights.py measures its false alarms, and the drops that it catches.
"""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass

from confusion._metrics.types import Metric, Subject
from confusion._result.class_mix import ClassMix, class_mix
from confusion._result.evaluation import Evaluation
from confusion._result.records import Where
from confusion._result.sample import Sample
from confusion._rules.equal_terms import Terms
from confusion._rules.incidents import Selection, runs_to_read, select
from confusion._rules.previous import PreviousRuns
from confusion._stats.changepoints import SHORTEST_STEP, ordinary_variation
from confusion._stats.estimate import Estimate
from confusion._stats.estimator import Estimator
from confusion._stats.support import support
from confusion._stats.variation import Readings, Variation, noise_between, widened

RUNS_FOR_VARIATION = 56  # eight weeks of nights
_RUNS_TO_SPARE = 8  # with this many, the variation can be measured without the latest run

# How sure it must be that failed runs are really lower: to leave them out, and to go on failing
# because of them. Both were chosen by benchmarks/nights.py.
_LEVEL_OF_AN_INCIDENT = 0.95
_LEVEL_OF_A_LASTING_DROP = 0.997


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    """`now` is this run's sample, and `before` pools the runs of `dates`, which set the level.

    `effective_days` is how many runs of equal size the pooled ones are worth. `left_out` has the
    dates of incidents, which are not pooled. If the latest runs have been failing, and lie far
    from the level, `lasting_mean` is the metric's mean over them.
    """

    terms: Terms
    now: Sample
    before: Sample
    dates: Sequence[datetime.date]
    effective_days: float
    variation: Variation
    left_out: Sequence[datetime.date] = ()
    lasting_mean: float | None = None

    @property
    def subjects(self) -> tuple[Subject, Subject]:
        """The counts of this run and of the pooled runs, on the same classes."""
        return self.terms.subject(self.now), self.terms.subject(self.before)

    def change(self, estimator: Estimator) -> Estimate:
        """This run less the previous ones, allowing for sampling and for day-to-day variation."""
        sampled = estimator.change(self.terms.metric, *self.subjects)
        return widened(sampled, self.variation.reach(estimator.level, 1, self.effective_days))

    def usual_range(self, estimator: Estimator) -> tuple[float, float] | None:
        """Where a run of this size falls, at the estimator's level, if nothing has changed."""
        metric = self.terms.metric
        now_and_before = estimator.readings(metric, self.subjects)
        if not (self.variation.is_measured and len(now_and_before.usable()) == 2):
            return None
        rows_today = now_and_before.rows[0]
        before = now_and_before[1:]
        unchanged_today = before.as_one_day(rows_today)
        from_sampling = noise_between(unchanged_today, before, Variation(), estimator.level)
        from_variation = self.variation.reach(estimator.level, 1, self.effective_days)
        reach = math.hypot(from_sampling, from_variation)
        lowest, highest = metric.range
        return max(before.mean - reach, lowest), min(before.mean + reach, highest)

    def mix(self) -> ClassMix | None:
        """The change in the mix of classes, if that explains the change in the metric."""
        if self.terms.averaged is not None:
            return None
        return class_mix(self.terms.metric, self.terms.label, self.before, self.now)


def compare_with_previous(
    metric: Metric,
    where: Where,
    previous: PreviousRuns,
    failed: Sequence[bool],
    *,
    trusts_failures: bool = False,
) -> RunComparison | None:
    """Today's sample at a place, beside the pooled runs or the pinned result.

    It is None if the place has no rows today, or no previous run can set its level.

    `failed` says which of the previous runs failed there. With `trusts_failures`, those are left
    out of the level without being tested again.
    """
    today = previous.today
    now = today.slice_at(where.by, where.key)
    if now is None:
        return None
    if previous.accepted:
        failed = [has_failed and i != previous.first for i, has_failed in enumerate(failed)]
    positions = runs_to_read(failed, max(RUNS_FOR_VARIATION, previous.window))
    if previous.last_pass is not None:
        positions = sorted({*positions, previous.last_pass})
    label = today.settings.label_for(metric) if where.label is None else where.label
    classes = previous.classes(positions) if label is None else None
    terms = Terms(metric, label, classes).shared_with(now)

    positions, readings = _usable_readings(terms, where, previous, positions)
    failed = [failed[i] for i in positions]
    variation = _day_to_day_variation(readings, failed)
    if previous.pinned:
        return _against_a_pin(previous.pinned, terms, where, now, variation)

    # Runs from before an accepted date show the variation, but cannot set the level.
    start = sum(i < previous.first for i in positions)
    positions = positions[start:]
    readings = readings[start:]
    failed = failed[start:]

    def is_incident(runs: Readings, level: Readings) -> bool:
        return trusts_failures or _stands_out(runs, level, variation, _LEVEL_OF_AN_INCIDENT)

    selection = select(readings, failed, previous.window, is_incident)
    if not selection.level:
        return None
    before = previous.pooled([positions[i] for i in selection.level], where)
    return RunComparison(
        terms=terms.shared_with(before),
        now=now,
        before=before,
        dates=[previous.runs[positions[i]].date for i in selection.level],
        effective_days=readings[selection.level].effective_days,
        variation=variation,
        left_out=[previous.runs[positions[i]].date for i in selection.left_out],
        lasting_mean=_lasting_mean(readings, selection, variation),
    )


def _against_a_pin(
    pinned: Evaluation, terms: Terms, where: Where, now: Sample, variation: Variation
) -> RunComparison | None:
    before = pinned.slice_at(where.by, where.key)
    if before is None or not support(terms.metric, terms.subject(before)).rows:
        return None
    date = pinned.settings.as_of
    return RunComparison(
        terms=terms.shared_with(before),
        now=now,
        before=before,
        dates=[date] if date else [],
        effective_days=1,
        variation=variation,
    )


def _usable_readings(
    terms: Terms, where: Where, previous: PreviousRuns, positions: Sequence[int]
) -> tuple[list[int], Readings]:
    """The positions of those runs in which the metric has a value at this place, and the values."""
    present = []
    subjects = []
    for position in positions:
        if sample := previous.sample(position, where):
            present.append(position)
            subjects.append(terms.subject(sample))
    readings = previous.today.settings.estimator.readings(terms.metric, subjects)
    usable = readings.usable()
    return [present[i] for i in usable], readings[usable]


def _day_to_day_variation(readings: Readings, failed: Sequence[bool]) -> Variation:
    """How much the metric varies between ordinary runs.

    The last few runs are left out, since a drop that has only just begun would pass for variation.
    Once it is long enough to be a step, `ordinary_variation` allows for it.
    """
    failures_since_a_pass = 0 if all(failed) else list(reversed(failed)).index(False)
    if failures_since_a_pass >= SHORTEST_STEP:
        return ordinary_variation(readings)
    spared = 1 if len(readings) >= _RUNS_TO_SPARE else 0
    left_out = max(failures_since_a_pass, spared)
    return ordinary_variation(readings[: len(readings) - left_out])


def _stands_out(runs: Readings, level: Readings, variation: Variation, confidence: float) -> bool:
    """Whether some runs lie farther from a level than one run would by chance."""
    as_one_run = runs.as_one_day(runs.rows.mean())
    return abs(runs.mean - level.mean) > noise_between(as_one_run, level, variation, confidence)


def _lasting_mean(readings: Readings, selection: Selection, variation: Variation) -> float | None:
    """The mean of the runs of a drop that still goes on, or None if chance could explain them."""
    if not selection.lasting:
        return None
    runs = readings[selection.lasting]
    level = readings[selection.level]
    return runs.mean if _stands_out(runs, level, variation, _LEVEL_OF_A_LASTING_DROP) else None
