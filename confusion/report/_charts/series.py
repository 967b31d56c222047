"""One metric by date, with its intervals as a band."""

import datetime
import math
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from confusion._base.text import exact
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import figure
from confusion._result.records import Definition
from confusion._result.verdicts import Point, Series
from confusion.report._charts.lines import Chart, Frame, Xy
from confusion.report._table import round_up


def series_chart(
    ev: Evaluation, series: Series, caption: str = "", step: str = "run"
) -> Iterator[Chart]:
    """The series' chart, or nothing if it has no defined value or only one date."""
    first_date, last_date = series.points[0].date, series.points[-1].date
    defined = [point for point in series.points if point.estimate.defined]
    if not defined or first_date == last_date:
        return
    definition = ev.definitions[series.metric]
    usual_range = series.usual or ()
    first_day, last_day = first_date.toordinal(), last_date.toordinal()
    levels = _tick_levels(defined, usual_range)
    frame = Frame((first_day, last_day), (levels[0], levels[-1]), 90)
    dates = _tick_dates(first_date, last_date)
    stretches = _defined_stretches(series.points)
    yield Chart(
        title=f"{definition.title} for {ev.phrases.where(series)}, by {step}",
        caption=caption or _caption(ev, series, defined[0], definition),
        frame=frame,
        x_ticks=frame.x_ticks((date.toordinal(), str(date)) for date in dates),
        y_ticks=frame.y_ticks((level, _tick_text(level, definition)) for level in levels),
        lines=[frame.line(map(_xy, stretch)) for stretch in stretches],
        bands=[frame.line(_band_outline(stretch)) for stretch in stretches],
        guides=[frame.line([(first_day, end), (last_day, end)]) for end in usual_range],
        dots=[frame.place(*_xy(point)) for point in defined if not point.failed],
        crosses=[frame.place(*_xy(point)) for point in defined if point.failed],
    )


def _tick_levels(points: Sequence[Point], usual_range: Sequence[float]) -> list[float]:
    """Two or more evenly spaced round values that span the intervals and the usual range."""
    values = [
        value
        for point in points
        for value in (point.estimate.low, point.estimate.value, point.estimate.high)
        if math.isfinite(value)
    ]
    values += usual_range
    step = round_up((max(values) - min(values)) / 4)
    lowest = math.floor(min(values) / step)
    highest = max(math.ceil(max(values) / step), lowest + 1)
    return [i * step for i in range(lowest, highest + 1)]


def _tick_text(level: float, definition: Definition) -> str:
    if definition.percent:
        return exact(round(100 * level, 8)) + "%"
    return exact(round(level, 10))


def _tick_dates(first: datetime.date, last: datetime.date) -> list[datetime.date]:
    days = (last - first).days
    # In a short span, thirds that do not fall on whole days would look uneven.
    parts = 3 if days > 30 or days % 3 == 0 else min(days, 2)
    return [first + datetime.timedelta(days * i // parts) for i in range(parts + 1)]


def _defined_stretches(points: Sequence[Point]) -> list[list[Point]]:
    """The runs of points between undefined ones, where the line breaks."""
    runs = groupby(points, lambda point: point.estimate.defined)
    return [list(run) for is_defined, run in runs if is_defined]


def _xy(point: Point) -> Xy:
    return point.date.toordinal(), point.estimate.value


def _band_outline(points: Sequence[Point]) -> list[Xy]:
    """A polygon that runs along the intervals' low ends, and back along their high ends."""
    lower, upper = [], []
    for point in points:
        day, estimate = point.date.toordinal(), point.estimate
        has_interval = not estimate.reason
        lower.append((day, estimate.low if has_interval else estimate.value))
        upper.append((day, estimate.high if has_interval else estimate.value))
    return [*lower, *reversed(upper)]


def _caption(ev: Evaluation, series: Series, first: Point, definition: Definition) -> str:
    now = ev.phrases.with_interval(series.points[-1].estimate, definition)
    if series.usual:
        low, high = (figure(end, definition) for end in series.usual)
        text = f"Now {now}. The usual range is {low} to {high}."
    else:
        text = f"Now {now}; {figure(first.estimate.value, definition)} on {first.date}."
    streak = list(takewhile(lambda point: point.failed, reversed(series.points)))
    if len(streak) > 1:
        text += f" Every run has failed here since {streak[-1].date}."
    return text
