"""This run against earlier ones, and the periods within it. `check` adds the trend over runs."""

from typing import Any

from confusion._base.frozen import FrozenMap
from confusion._counts.groups import Key
from confusion._features.time import findings
from confusion._features.time.shifts import shifts, watched
from confusion._result.evaluation import Evaluation, breakdowns
from confusion._result.plan import Analysis, Plan
from confusion._result.records import Slice
from confusion._result.sample import Sample, pool_by_key


def _analyse(ev: Evaluation, plan: Plan) -> dict[str, Any]:
    if not (plan.counted and plan.counted.periods and ev.reading.time):
        return {}
    places: dict[tuple[tuple[str, ...], Key], Sample] = {}
    for by in [(), *breakdowns(ev.reading)]:
        kept = [0, *(1 + ev.reading.by.index(name) for name in by)]
        items = ((tuple(key[i] for i in kept), s) for key, s in plan.counted.periods.items())
        own = pool_by_key(items, ev.overall.classes)
        places |= {((ev.reading.time, *by), key): sample for key, sample in own.items()}
    measured = zip(places.items(), plan.measure(watched(ev), list(places.values())), strict=True)
    periods = tuple(
        Slice(sample.kinds, by=by, key=key, metrics=FrozenMap(metrics))
        for ((by, key), sample), metrics in measured
    )
    return {"periods": periods, "shifts": tuple(shifts(ev, periods))}


TIME = Analysis(key="time", analyse=_analyse, finders=(findings.changed, findings.shifted))
