"""Every estimate of an evaluation with its place, for tables and for trackers."""

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from confusion._base.ids import stable_hash
from confusion._counts.groups import key_text
from confusion._result.records import Estimates, Where
from confusion._stats.estimate import Estimate

if TYPE_CHECKING:
    from confusion._result.evaluation import Evaluation

_LONGEST_PART = 60


class Figure(NamedTuple):
    """`scope` says what it is of: overall, class, group, gap, ratio, model, and so on."""

    scope: str
    where: Where
    metric: str
    estimate: Estimate
    model: str | None = None


def figures(ev: "Evaluation") -> Iterator[Figure]:
    def each(
        scope: str, where: Where, metrics: Estimates, model: str | None = None
    ) -> list[Figure]:
        return [Figure(scope, where, name, estimate, model) for name, estimate in metrics.items()]

    yield from each("overall", Where(), ev.metrics)
    for result in ev.classes:
        yield from each("class", Where(label=result.label), result.metrics)
    for scope, slices in (("group", ev.groups), ("period", ev.periods)):
        for own in slices:
            yield from each(scope, Where(by=own.by, key=own.key), own.metrics)
    for gaps in ev.disparities:
        yield Figure("gap", Where(by=gaps.by), gaps.metric, gaps.difference)
        yield Figure("ratio", Where(by=gaps.by), gaps.metric, gaps.ratio)
    if ev.comparison:
        yield from each("baseline", Where(), ev.comparison.baseline_metrics)
        yield from each("difference", Where(), ev.comparison.differences)
    for model in ev.models:
        yield from each("model", Where(), model.metrics, model.name)


def flat(ev: "Evaluation") -> dict[str, float]:
    found = {"rows.read": float(ev.rows.read), "rows.counted": float(ev.rows.counted)}
    for scope, where, metric, estimate, model in figures(ev):
        places = [model, *where.by, *(key_text((part,)) for part in where.key), where.label]
        parts = [] if scope == "overall" else [scope]
        parts += [_part(str(place)) for place in places if place is not None]
        name = ".".join([*parts, _metric_name(metric)])
        if len(name) > 4 * _LONGEST_PART or name in found:
            name = f"{name[: 3 * _LONGEST_PART].rstrip('.')}-{_mark(repr((where, metric, model)))}"
        ends = {".low": estimate.low, ".high": estimate.high} if scope == "overall" else {}
        if scope != "period":
            values = {"": estimate.value, **ends}.items()
            found |= {name + end: value for end, value in values if math.isfinite(value)}
    return found


def _metric_name(name: str) -> str:
    """macro(precision) is macro_precision, and fbeta(0.5) is fbeta_0.5."""
    return re.sub(r"(?:[^\w.-]|\.(?!\d))+", "_", name).strip("_")


def _part(text: str) -> str:
    """A user's text. Where that has to change, a mark keeps it apart from its likes."""
    safe = re.sub(r"[^\w -]", "_", text[:_LONGEST_PART])
    return safe if safe == text else f"{safe}-{_mark(text)}"


def _mark(text: str) -> str:
    return f"{stable_hash(text) % 16**8:08x}"
