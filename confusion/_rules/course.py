"""One metric at one place: this run beside the previous ones."""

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
_RUNS_TO_SPARE = 8

# How sure it must be that failed runs are really lower: to leave them out, and to go on failing
# because of them. Both were chosen by benchmarks/nights.py.
_LEVEL_OF_AN_INCIDENT = 0.95
_LEVEL_OF_A_LASTING_DROP = 0.997


@dataclass(frozen=True, kw_only=True)
class Course:
    """`now` is this run's sample, and `before` pools the runs of `dates`, which set the level.

    `days` is how many runs of equal size those are worth. If the latest runs have been failing,
    and lie far from that level, `lasting` is their mean. `left_out` has the runs of incidents.
    """

    terms: Terms
    now: Sample
    before: Sample
    dates: Sequence[datetime.date]
    days: float
    variation: Variation
    left_out: Sequence[datetime.date] = ()
    lasting: float | None = None

    @property
    def subjects(self) -> tuple[Subject, Subject]:
        """This run's and the previous runs', on equal terms."""
        return self.terms.subject(self.now), self.terms.subject(self.before)

    def change(self, estimator: Estimator) -> Estimate:
        """This run less the previous ones, allowing for sampling and for day-to-day variation."""
        sampled = estimator.change(self.terms.metric, *self.subjects)
        return widened(sampled, self.variation.reach(estimator.level, 1, self.days))

    def usual_range(self, estimator: Estimator) -> tuple[float, float] | None:
        """Where a run of this size falls, at the estimator's level, if nothing has changed."""
        metric = self.terms.metric
        both = estimator.readings(metric, self.subjects)
        if not (self.variation.is_measured and len(both.usable()) == 2):
            return None
        before = both[1:]
        today = before.as_one_day(both.rows[0])
        sampling = noise_between(today, before, Variation(), estimator.level)
        reach = math.hypot(sampling, self.variation.reach(estimator.level, 1, self.days))
        return max(before.mean - reach, metric.range[0]), min(before.mean + reach, metric.range[1])

    def mix(self) -> ClassMix | None:
        """The change in the mix of classes, if that explains the change in the metric."""
        if self.terms.averaged is not None:
            return None
        return class_mix(self.terms.metric, self.terms.label, self.before, self.now)


def course_of(
    metric: Metric,
    where: Where,
    previous: PreviousRuns,
    failed: Sequence[bool],
    *,
    trusts_failures: bool = False,
) -> Course | None:
    """None if the place has no rows today, or no previous run can set its level.

    `failed` says which of the previous runs failed there. With `trusts_failures`, those are left
    out of the level without being tested again.
    """
    today = previous.today
    if (now := today.slice_at(where.by, where.key)) is None:
        return None
    if previous.accepted:
        failed = [has_failed and i != previous.first for i, has_failed in enumerate(failed)]
    positions = runs_to_read(failed, max(RUNS_FOR_VARIATION, previous.window))
    if previous.last_pass is not None:
        positions = sorted({*positions, previous.last_pass})
    label = today.settings.label_for(metric) if where.label is None else where.label
    classes = previous.classes(positions) if label is None else None
    terms = Terms(metric, label, classes).shared_with(now)

    positions, readings = _read(terms, where, previous, positions)
    failed = [failed[i] for i in positions]
    variation = _variation(readings, failed)
    if previous.pinned:
        return _against_a_pin(previous.pinned, terms, where, now, variation)

    start = sum(i < previous.first for i in positions)
    positions, readings, failed = positions[start:], readings[start:], failed[start:]

    def is_incident(runs: Readings, level: Readings) -> bool:
        return trusts_failures or _stands_out(runs, level, variation, _LEVEL_OF_AN_INCIDENT)

    selection = select(readings, failed, previous.window, is_incident)
    if not selection.level:
        return None
    before = previous.pooled([positions[i] for i in selection.level], where)
    return Course(
        terms=terms.shared_with(before),
        now=now,
        before=before,
        dates=[previous.runs[positions[i]].date for i in selection.level],
        days=readings[selection.level].effective_days,
        variation=variation,
        left_out=[previous.runs[positions[i]].date for i in selection.left_out],
        lasting=_lasting(readings, selection, variation),
    )


def _against_a_pin(
    pinned: Evaluation, terms: Terms, where: Where, now: Sample, variation: Variation
) -> Course | None:
    before = pinned.slice_at(where.by, where.key)
    if before is None or not support(terms.metric, terms.subject(before)).rows:
        return None
    dates = list(filter(None, [pinned.settings.as_of]))
    terms = terms.shared_with(before)
    return Course(terms=terms, now=now, before=before, dates=dates, days=1, variation=variation)


def _read(
    terms: Terms, where: Where, previous: PreviousRuns, positions: Sequence[int]
) -> tuple[list[int], Readings]:
    """Of some runs, those in which the metric has a value at this place; and those values."""
    samples = {i: sample for i in positions if (sample := previous.sample(i, where))}
    subjects = list(map(terms.subject, samples.values()))
    readings = previous.today.settings.estimator.readings(terms.metric, subjects)
    usable = readings.usable()
    present = list(samples)
    return [present[i] for i in usable], readings[usable]


def _variation(readings: Readings, failed: Sequence[bool]) -> Variation:
    """Without the last few runs, where a drop that has only just begun would pass for variation."""
    failing = next((i for i, has_failed in enumerate(reversed(failed)) if not has_failed), 0)
    if failing >= SHORTEST_STEP:
        return ordinary_variation(readings)
    spared = 1 if len(readings) >= _RUNS_TO_SPARE else 0
    return ordinary_variation(readings[: len(readings) - max(failing, spared)])


def _stands_out(runs: Readings, level: Readings, variation: Variation, sureness: float) -> bool:
    """Whether some runs lie farther from a level than one run would by chance."""
    as_one_run = runs.as_one_day(runs.rows.mean())
    return abs(runs.mean - level.mean) > noise_between(as_one_run, level, variation, sureness)


def _lasting(readings: Readings, selection: Selection, variation: Variation) -> float | None:
    if not selection.lasting:
        return None
    runs, level = readings[selection.lasting], readings[selection.level]
    return runs.mean if _stands_out(runs, level, variation, _LEVEL_OF_A_LASTING_DROP) else None
