"""This run against earlier ones, and the periods within it. `check` adds the trend over runs."""

from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._counts.groups import Key
from confusion._features.time import findings
from confusion._features.time.shifts import shifts, watched
from confusion._result.evaluation import Breakdown, Evaluation, breakdowns
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Slice
from confusion._result.sample import Sample, pool_by_key


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (plan.counted and plan.counted.periods and ev.reading.time):
        return {}
    places: dict[tuple[Breakdown, Key], Sample] = {}
    for by in [(), *breakdowns(ev.reading)]:
        # A counted key has the period first, and then a value for each column of `reading.by`.
        positions = [0, *(1 + ev.reading.by.index(name) for name in by)]
        rekeyed = (
            (tuple(key[i] for i in positions), sample)
            for key, sample in plan.counted.periods.items()
        )
        for key, sample in pool_by_key(rekeyed, ev.overall.classes).items():
            places[(ev.reading.time, *by), key] = sample
    estimates = plan.measure(watched(ev), list(places.values()))
    periods = tuple(
        Slice(sample.kinds, by=by, key=key, metrics=FrozenMap(metrics))
        for ((by, key), sample), metrics in zip(places.items(), estimates, strict=True)
    )
    return {"periods": periods, "shifts": tuple(shifts(ev, periods))}


TIME = Analysis(
    key="time", analyse=_analyse, finders=(findings.dropped, findings.changed, findings.shifted)
)
