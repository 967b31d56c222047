"""Weak slices in words, the periods with their shifts, and rows to go and look at."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from confusion._base.text import clipped, listing, percent, printable
from confusion._counts.groups import Key
from confusion._features.classes.confusions import MOST_CONFUSIONS, confusions
from confusion._features.slices.words import in_words, share_of_errors, share_of_rows
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, columns, figure, quote, span
from confusion._result.records import Definition, Where
from confusion._result.slices_and_shifts import Example, Shift, WeakSlice
from confusion._result.summary import level_text
from confusion._result.verdicts import Point, Series
from confusion.report._charts.lines import Chart
from confusion.report._charts.series import series_chart
from confusion.report._table import Cell, Column, RowLimits, Table, dot_cell, round_up


@dataclass(frozen=True)
class SlicesAndShiftsView:
    slices: Sequence[Table]
    lead: str
    charts: Sequence[Chart]
    quiet_charts: Sequence[Chart]  # those without a shift, which a screen folds away
    shifts: Sequence[Table]
    examples: Sequence[Table]
    notes: Sequence[str]  # for a search that found nothing


class _SeriesKey(NamedTuple):
    """A metric in one group, or in all rows if `by` is empty."""

    metric: str
    by: tuple[str, ...]
    key: Key


def slices_and_shifts_view(ev: Evaluation, limits: RowLimits) -> SlicesAndShiftsView | None:
    searched = bool(ev.reading.explore and ev.rows.counted)
    if not (searched or ev.periods or ev.examples):
        return None
    notes = []
    if searched and not ev.slices:
        notes.append("No slice has significantly more errors than the other rows.")
    overall_periods = [period for period in ev.periods if len(period.by) == 1]
    if len(overall_periods) > 1 and not ev.shifts:
        notes.append("No shift stands out from the usual variation between periods.")
    return SlicesAndShiftsView(
        list(_slices_table(ev)),
        _charts_lead(ev),
        *_charts(ev, limits),
        list(_shifts_table(ev, limits)),
        list(_examples_table(ev)),
        notes,
    )


def _ids_text(ids: Sequence[str]) -> str:
    return ", ".join(clipped(printable(row_id), 60) for row_id in ids)


def _overlap_text(weak: WeakSlice) -> str:
    return f"{percent(weak.overlap, 0)} shared with a slice above" if weak.overlap else ""


def _slices_table(ev: Evaluation) -> Iterator[Table]:
    if not ev.slices:
        return
    axis_end = min(round_up(max(weak.estimate.high for weak in ev.slices)), 1)
    rows = []
    for weak in ev.slices:
        definition = ev.definitions[weak.metric]
        rest = weak.rest.value
        chart = dot_cell(weak.estimate, definition, line=rest, ends=(0, axis_end), tone="bad")
        rows.append(
            [
                Cell(in_words(weak.where), f"Ids: {_ids_text(weak.ids)}" if weak.ids else ""),
                Cell(definition.title),
                Cell(percent(weak.estimate.value), str(weak.support), tone="bad"),
                replace(chart, sub=span(weak.estimate, definition)),
                Cell(percent(rest), str(weak.rest_support)),
                Cell(percent(share_of_rows(weak)), _overlap_text(weak)),
                Cell(percent(share_of_errors(weak))),
            ]
        )
    columns = [
        Column("Where", "name", 2.6),
        Column("Metric", "text", 1.4),
        Column("In slice", weight=1.4, decides=True),
        Column("", "chart", 1.1, f"0 to {axis_end:.0%}"),
        Column("Elsewhere", weight=1.5),
        Column("Share of rows", weight=1.2),
        Column("Share of these errors", weight=1.1),
    ]
    note = (
        "These are significant after allowing for all the slices tested (Bonferroni). The share of "
        "rows is among those that the metric is about, such as the positive rows for misses. A "
        "slice is chosen for looking bad, so expect a smaller difference on new data. It shows "
        "where errors are, and not what causes them."
    )
    yield Table(columns, rows, "Weak slices", notes=[note])


def _charts_lead(ev: Evaluation) -> str:
    if not ev.periods:
        return ""
    period = {"day": "a day", "week": "a week, from Monday", "month": "a month"}[ev.reading.every]
    return (
        f"Each point is {period}, with its {level_text(ev)} interval. A cross marks where a shift "
        f"begins. A row's day is the date in {quote(columns([ev.reading.time or '']))}, in the "
        "time zone that it is written in."
    )


def _charts(ev: Evaluation, limits: RowLimits) -> tuple[list[Chart], list[Chart]]:
    """The charts to show, and those to fold away. Paper has no place for the second."""
    shifts: defaultdict[_SeriesKey, list[Shift]] = defaultdict(list)
    for shift in ev.shifts:
        shifts[_SeriesKey(shift.metric, shift.by, shift.key)].append(shift)
    points = _points_by_series(ev, shifts)

    def charts_of(places: Sequence[_SeriesKey]) -> list[Chart]:
        charts: list[Chart] = []
        for place in places[: limits.matrices // 2]:
            series = Series(**place._asdict(), points=tuple(points[place]))
            caption = _shifts_caption(shifts.get(place, ()), ev.definitions[place.metric])
            charts += series_chart(ev, series, caption, step=ev.reading.every)
        return charts

    # Without any shift, the charts of all rows are what there is to see.
    shown = sorted(shifts, key=lambda place: len(place.by)) or [p for p in points if not p.by]
    quiet = [place for place in points if place not in shown] if limits.on_screen else []
    return charts_of(shown), charts_of(quiet)


def _points_by_series(
    ev: Evaluation, shifts: Mapping[_SeriesKey, Sequence[Shift]]
) -> dict[_SeriesKey, list[Point]]:
    """The periods as points, for all rows and for groups of one column.

    A point at which a shift begins is marked `failed`, which draws it as a cross.
    """
    points: defaultdict[_SeriesKey, list[Point]] = defaultdict(list)
    for period in ev.periods:
        # The first column of a period is its date, and any others are its group.
        group_by, group_key = period.by[1:], period.key[1:]
        if len(group_by) > 1:
            continue
        date = datetime.date.fromisoformat(str(period.key[0]))
        for metric, estimate in period.metrics.items():
            place = _SeriesKey(metric, group_by, group_key)
            begins_shift = any(shift.since == date for shift in shifts.get(place, ()))
            points[place].append(Point(date, estimate, failed=begins_shift))
    return points


def _shifts_caption(shifts: Sequence[Shift], definition: Definition) -> str:
    if not shifts:
        return "No clear shift."
    moves = []
    for shift in sorted(shifts, key=lambda shift: shift.since):
        before = figure(shift.before.value, definition)
        after = figure(shift.after.value, definition)
        moves.append(f"from {before} to {after} on {shift.since}")
    return f"{capital(listing(moves))}."


def _shift_row(ev: Evaluation, shift: Shift) -> list[Cell]:
    definition = ev.definitions[shift.metric]
    is_bad = shift.after.value < shift.before.value or not definition.better
    return [
        Cell(ev.phrases.where(Where(by=shift.by, key=shift.key))),
        Cell(definition.title),
        Cell(str(shift.since), f"to {shift.until}" if shift.until else ""),
        Cell(percent(shift.before.value), str(shift.before_support)),
        Cell(percent(shift.after.value), str(shift.after_support), tone="bad" if is_bad else ""),
    ]


def _shifts_table(ev: Evaluation, limits: RowLimits) -> Iterator[Table]:
    rows = [_shift_row(ev, shift) for shift in ev.shifts[: limits.groups]]
    note = (
        "These stand out from the usual variation between periods, after allowing for all the "
        "dates, groups and metrics tested. Each date is the likeliest one. Before and after reach "
        "only as far as the neighbouring shifts."
    )
    headings = [
        Column("Where", "name", 2),
        Column("Metric", "text"),
        Column("Since"),
        Column("Before"),
        Column("After", decides=True),
    ]
    if rows:
        yield Table(
            headings,
            rows,
            "Shifts",
            notes=[note, *limits.left_out(len(rows), len(ev.shifts), "shifts")],
        )


def _examples_table(ev: Evaluation) -> Iterator[Table]:
    if not ev.examples:
        return
    ids = {
        (example.actual, example.predicted): _with_confidence(example) for example in ev.examples
    }
    largest = confusions(ev.overall.labelled.mistakes, MOST_CONFUSIONS)
    rows = [
        [*(Cell(ev.phrases.name(label)) for label in pair), Cell(_ids_text(ids[pair]))]
        for pair, _ in largest
        if ids.get(pair)
    ]
    headings = [
        Column("Actual", "name"),
        Column("Predicted", "text"),
        Column(columns([ev.reading.id or ""]), "text", 3),
    ]
    if rows:
        lead = []
        if any(example.confidence for example in ev.examples):
            lead = ["These are the model's most confident errors. Check their labels first."]
        yield Table(headings, rows, "Rows to look at", lead)


def _with_confidence(example: Example) -> tuple[str, ...]:
    pairs = zip(example.ids, example.confidence, strict=False)
    return tuple(f"{row_id} ({percent(confidence)})" for row_id, confidence in pairs) or example.ids
