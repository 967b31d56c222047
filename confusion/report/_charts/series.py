"""One metric by date, with its intervals as a band."""

import datetime
import math
from collections.abc import Iterator
from itertools import groupby, takewhile

from confusion._base.text import exact
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure, with_interval
from confusion._result.records import Definition
from confusion._result.verdicts import Point, Series
from confusion.report._charts.lines import Chart, Frame
from confusion.report._table import round_up


def series_chart(ev: Evaluation, series: Series, caption: str = "") -> Iterator[Chart]:
    define, first, last = ev.definitions[series.metric], series.points[0], series.points[-1]
    known = [point for point in series.points if point.estimate.defined]
    if not known or first.date == last.date:
        return
    ends = [
        end
        for p in known
        for end in (p.estimate.low, p.estimate.value, p.estimate.high)
        if math.isfinite(end)
    ]
    ends += series.usual or ()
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
    days = (last.date - first.date).days
    parts = 3 if days > 30 or days % 3 == 0 else min(days, 2)
    ticks = (first.date + datetime.timedelta(days * i // parts) for i in range(parts + 1))
    yield Chart(
        title=f"{define.title} for {ev.phrases.where(series)}",
        caption=caption or _caption(series, known[0], define),
        frame=frame,
        x_ticks=frame.x_ticks((date.toordinal(), str(date)) for date in ticks),
        y_ticks=frame.y_ticks((i * step, tick(i * step)) for i in steps),
        lines=[frame.line(map(at, each)) for each in stretches],
        bands=[
            frame.line([*(at(p, "low") for p in each), *(at(p, "high") for p in reversed(each))])
            for each in stretches
        ],
        guides=[
            frame.line([(first.date.toordinal(), end), (last.date.toordinal(), end)])
            for end in series.usual or ()
        ],
        dots=[frame.place(*at(point)) for point in known if not point.failed],
        crosses=[frame.place(*at(point)) for point in known if point.failed],
    )


def _caption(series: Series, first: Point, define: Definition) -> str:
    now = with_interval(series.points[-1].estimate, define)
    if series.usual:
        low, high = (figure(end, define) for end in series.usual)
        text = f"Now {now}. The usual range is {low} to {high}."
    else:
        text = f"Now {now}; {figure(first.estimate.value, define)} on {first.date}."
    streak = list(takewhile(lambda point: point.failed, reversed(series.points)))
    if len(streak) > 1:
        text += f" Every run has failed here since {streak[-1].date}."
    return text
