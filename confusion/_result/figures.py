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
# As the exit statuses, but for a warning, which has none.
_STATUS_NUMBERS = {"pass": 0.0, "fail": 1.0, "warn": 2.0, "undetermined": 3.0}


class Figure(NamedTuple):
    """`scope` says what it is of: overall, class, group, gap, ratio, model, and so on."""

    scope: str
    where: Where
    metric: str
    estimate: Estimate
    model: str | None = None


def figures(ev: "Evaluation") -> Iterator[Figure]:
    yield from _figures_of("overall", Where(), ev.metrics)
    for result in ev.classes:
        yield from _figures_of("class", Where(label=result.label), result.metrics)
    for group in ev.groups:
        yield from _figures_of("group", Where(by=group.by, key=group.key), group.metrics)
    for period in ev.periods:
        yield from _figures_of("period", Where(by=period.by, key=period.key), period.metrics)
    for disparity in ev.disparities:
        yield Figure("gap", Where(by=disparity.by), disparity.metric, disparity.difference)
        yield Figure("ratio", Where(by=disparity.by), disparity.metric, disparity.ratio)
    if ev.comparison:
        yield from _figures_of("baseline", Where(), ev.comparison.baseline_metrics)
        yield from _figures_of("difference", Where(), ev.comparison.differences)
    for model in ev.models:
        yield from _figures_of("model", Where(), model.metrics, model.name)


def _figures_of(
    scope: str, where: Where, metrics: Estimates, model: str | None = None
) -> list[Figure]:
    return [Figure(scope, where, name, estimate, model) for name, estimate in metrics.items()]


def flat(ev: "Evaluation") -> dict[str, float]:
    """Every figure but those of periods, by a dotted name. Overall ones have intervals."""
    by_name = {"rows.read": float(ev.rows.read), "rows.counted": float(ev.rows.counted)}
    for figure in figures(ev):
        if figure.scope == "period":
            continue
        name = _dotted_name(figure)
        if len(name) > 4 * _LONGEST_PART or name in by_name:
            suffix = _short_hash(repr((figure.where, figure.metric, figure.model)))
            name = f"{name[: 3 * _LONGEST_PART].rstrip('.')}-{suffix}"
        values = {name: figure.estimate.value}
        if figure.scope == "overall":
            values[f"{name}.low"] = figure.estimate.low
            values[f"{name}.high"] = figure.estimate.high
        by_name |= {
            key: value if math.isfinite(value) else math.nan for key, value in values.items()
        }
    return by_name | _statuses(ev)


def _statuses(ev: "Evaluation") -> dict[str, float]:
    """The verdict, and each rule's status under its name or its number."""
    statuses: dict[str, str] = {"verdict": ev.verdict} if ev.verdict else {}
    for number, rule in enumerate(ev.rules, 1):
        name = _safe_part(rule.name or str(number))
        if rule.name and rule.name.isdigit():  # which must not be taken for another rule's number
            name += f"-{_short_hash(name)}"
        statuses[f"rule.{name}.status"] = rule.status
    return {name: _STATUS_NUMBERS[status] for name, status in statuses.items()}


def _dotted_name(figure: Figure) -> str:
    """Such as group.site.north.recall, or just recall for all rows."""
    where = figure.where
    group_names = [key_text((value,)) for value in where.key]
    places = [figure.model, *where.by, *group_names, where.label]
    parts = [] if figure.scope == "overall" else [figure.scope]
    parts += [_safe_part(str(place)) for place in places if place is not None]
    return ".".join([*parts, _metric_name(figure.metric)])


def _metric_name(name: str) -> str:
    """macro(precision) is macro_precision, and fbeta(0.5) is fbeta_0.5."""
    return re.sub(r"(?:[^\w.-]|\.(?!\d))+", "_", name).strip("_")


def _safe_part(text: str) -> str:
    """A user's text as part of a name. If it has to change, a hash keeps it distinct."""
    safe = re.sub(r"[^\w -]", "_", text[:_LONGEST_PART])
    return safe if safe == text else f"{safe}-{_short_hash(text)}"


def _short_hash(text: str) -> str:
    return f"{stable_hash(text) % 16**8:08x}"
