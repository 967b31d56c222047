"""The rules with their checks, and the trend over runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from confusion._base.text import exact, listing, plural
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure, with_interval
from confusion._result.summary import level_text
from confusion._result.verdicts import Point, RuleResult, Series
from confusion.report._charts.lines import Chart, Frame
from confusion.report._sections.comparison import difference_table
from confusion.report._table import RowLimits, Table, round_up

MARKS = {"pass": "✓", "fail": "✕", "undetermined": "?"}
_MOST_CHECKS_ON_PAPER = 8


@dataclass(frozen=True)
class RuleView:
    status: str
    mark: str
    text: str
    tally: str
    checks: Sequence[tuple[str, str]]  # each one's status and sentence
    notes: Sequence[str]


@dataclass(frozen=True)
class TrendView:
    lead: str
    charts: Sequence[Chart]
    tables: Sequence[Table]


def rule_views(ev: Evaluation, room: RowLimits) -> list[RuleView]:
    return [_rule_view(ev, rule, room) for rule in ev.rules]


def _rule_view(ev: Evaluation, rule: RuleResult, room: RowLimits) -> RuleView:
    passed = [check for check in rule.checks if check.status == "pass"]
    # Of checks that all passed, the closest call says most.
    telling = [check for check in rule.checks if check.status != "pass"] or passed[:1]
    shown = telling[: room.groups if room.on_screen else _MOST_CHECKS_ON_PAPER]
    notes = [rule.note, *room.left_out(len(shown), len(telling), "checks that did not pass")]
    if rule.not_judged:
        each = (
            f"{ev._phrases.where(n)} ({plural(n.support.rows, 'row')})" for n in rule.not_judged
        )
        notes.append(
            "Too few rows in the denominator to judge: "
            f"{listing(each, most=40 if room.on_screen else 6)}."
        )
    tally = f"{len(passed):,} of {plural(len(rule.checks), 'check')} passed" if rule.checks else ""
    closest = "The closest: " * (len(passed) == len(rule.checks) > 1)
    checks = [(check.status, closest + check.text) for check in shown]
    return RuleView(
        rule.status, MARKS[rule.status], rule.text, tally, checks, list(filter(None, notes))
    )


def trend_view(ev: Evaluation, room: RowLimits) -> TrendView | None:
    if not (trend := ev.trend):
        return None
    tables = []
    if trend.changes:
        dates = " to ".join(
            dict.fromkeys(map(str, (*trend.baseline_dates[:1], *trend.baseline_dates[-1:])))
        )
        shown = {c.metric: (c.baseline, ev.metrics[c.metric], c.difference) for c in trend.changes}
        lead = (
            "What changed over all rows, since the baseline of "
            f"{plural(len(trend.baseline_dates), 'run')} ({dates}):"
        )
        note = "The intervals are corrected for the number of metrics."
        tables.append(difference_table(ev, shown, ("Baseline", "This run"), lead, note))
    lead = (
        f"The band is each run's {level_text(ev)} interval. A cross marks a run that failed a rule."
    )
    return TrendView(lead, [chart for each in trend.series for chart in _chart(ev, each)], tables)


def _chart(ev: Evaluation, series: Series) -> Iterator[Chart]:
    define, first, last = ev.definitions[series.metric], series.points[0], series.points[-1]
    known = [point for point in series.points if point.estimate.defined]
    if not known:
        return
    ends = [
        end
        for p in known
        for end in (p.estimate.low, p.estimate.value, p.estimate.high)
        if math.isfinite(end)
    ]
    step = round_up((max(ends) - min(ends)) / 4)
    steps = range(
        math.floor(min(ends) / step),
        max(math.ceil(max(ends) / step), math.floor(min(ends) / step) + 1) + 1,
    )
    frame = Frame(
        (first.date.toordinal(), last.date.toordinal()), (steps[0] * step, steps[-1] * step), 90
    )

    def at(point: Point, end: str = "value") -> tuple[float, float]:
        return point.date.toordinal(), getattr(
            point.estimate, "value" if point.estimate.reason else end
        )

    def tick(value: float) -> str:
        return exact(round(100 * value, 8)) + "%" if define.percent else exact(round(value, 10))

    stretches = [
        list(each)
        for defined, each in groupby(series.points, lambda p: p.estimate.defined)
        if defined
    ]
    yield Chart(
        title=f"{define.title} for {ev._phrases.where(series)}",
        caption=(
            f"Now {with_interval(last.estimate, define)}; "
            f"{figure(known[0].estimate.value, define)} on {known[0].date}."
        ),
        frame=frame,
        x_ticks=frame.x_ticks((p.date.toordinal(), str(p.date)) for p in (first, last)),
        y_ticks=frame.y_ticks((i * step, tick(i * step)) for i in steps),
        lines=[frame.line(map(at, each)) for each in stretches],
        bands=[
            frame.line([*(at(p, "low") for p in each), *(at(p, "high") for p in reversed(each))])
            for each in stretches
        ],
        dots=[frame.place(*at(point)) for point in known if not point.failed],
        crosses=[frame.place(*at(point)) for point in known if point.failed],
    )
