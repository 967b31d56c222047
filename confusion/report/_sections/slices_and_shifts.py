"""Weak slices in words, the periods with their shifts, and rows to go and look at."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from confusion._base.text import clipped, listing, percent, printable
from confusion._features.classes.confusions import MOST_CONFUSIONS, confusions
from confusion._features.slices.words import in_words, share_of_errors
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, columns, figure, quote
from confusion._result.records import Where
from confusion._result.slices_and_shifts import Shift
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
    shifts: Sequence[Table]
    examples: Sequence[Table]
    notes: Sequence[str]  # for a search that found nothing


def slices_and_shifts_view(ev: Evaluation, room: RowLimits) -> SlicesAndShiftsView | None:
    searched = bool(ev.reading.explore and ev.rows.counted)
    if not (searched or ev.periods or ev.examples):
        return None
    notes = (
        ["No slice is worse than the rest by more than chance explains."]
        if searched and not ev.slices
        else []
    )
    if sum(len(each.by) == 1 for each in ev.periods) > 1 and not ev.shifts:
        notes.append("No shift stands out from the usual variation between periods.")
    return SlicesAndShiftsView(
        list(_slices(ev)),
        _lead(ev),
        list(_charts(ev, room)),
        list(_shifts(ev, room)),
        list(_examples(ev)),
        notes,
    )


def _ids(ids: Sequence[str]) -> str:
    return ", ".join(clipped(printable(each), 60) for each in ids)


def _slices(ev: Evaluation) -> Iterator[Table]:
    if not ev.slices:
        return
    top, rows = min(round_up(max(each.estimate.high for each in ev.slices)), 1), []
    for each in ev.slices:
        define = ev.definitions[each.metric]
        rows.append(
            [
                Cell(in_words(each.where), f"Ids: {_ids(each.ids)}" if each.ids else ""),
                Cell(define.title),
                Cell(percent(each.estimate.value), str(each.support), tone="bad"),
                dot_cell(each.estimate, define, line=each.rest.value, ends=(0, top), tone="bad"),
                Cell(percent(each.rest.value), str(each.rest_support)),
                Cell(percent(share_of_errors(each), 0)),
            ]
        )
    columns = [
        Column("Where", "name", 2.8),
        Column("Metric", "text", 1.5),
        Column("There", weight=1.4),
        Column("", "chart", 1.2, f"0 to {top:.0%}"),
        Column("The rest", weight=1.5),
        Column("Of such errors"),
    ]
    note = (
        "Each survives correction for the whole search. It was chosen for looking bad, so expect "
        "somewhat less on new rows. It says where errors are, and not what causes them."
    )
    yield Table(columns, rows, "Weak slices", notes=[note])


def _lead(ev: Evaluation) -> str:
    if not ev.periods:
        return ""
    period = {"day": "a day", "week": "a week, from Monday", "month": "a month"}[ev.reading.every]
    return (
        f"Each point is {period}, with its {level_text(ev)} interval. A cross marks where a shift "
        f"begins. A row's day is the date in {quote(columns([ev.reading.time or '']))}, in the "
        "time zone that it is written in."
    )


def _charts(ev: Evaluation, room: RowLimits) -> Iterator[Chart]:
    shifts: defaultdict[tuple[object, ...], list[Shift]] = defaultdict(list)
    for each in ev.shifts:
        shifts[each.metric, each.by, each.key].append(each)
    points: defaultdict[tuple[Any, ...], list[Point]] = defaultdict(list)
    for period in (each for each in ev.periods if len(each.by) <= 2):
        date = datetime.date.fromisoformat(str(period.key[0]))
        for name, estimate in period.metrics.items():
            place = name, period.by[1:], period.key[1:]
            begins = any(each.since == date for each in shifts.get(place, ()))
            points[place].append(Point(date, estimate, begins))
    overall = [place for place in points if not place[1]]
    for place in list(dict.fromkeys([*overall, *shifts, *points]))[: room.matrices // 2]:
        define = ev.definitions[place[0]]
        moves = (
            f"from {figure(s.before.value, define)} to {figure(s.after.value, define)} on {s.since}"
            for s in sorted(shifts.get(place, ()), key=lambda s: s.since)
        )
        series = Series(metric=place[0], by=place[1], key=place[2], points=tuple(points[place]))
        yield from series_chart(ev, series, f"{capital(listing(moves)) or 'No clear shift'}.")


def _shifts(ev: Evaluation, room: RowLimits) -> Iterator[Table]:
    rows = [
        [
            Cell(ev.phrases.where(Where(by=each.by, key=each.key))),
            Cell(ev.definitions[each.metric].title),
            Cell(str(each.since), f"to {each.until}" if each.until else ""),
            Cell(percent(each.before.value), str(each.before_support)),
            Cell(
                percent(each.after.value),
                str(each.after_support),
                tone="bad"
                if each.after.value < each.before.value or not ev.definitions[each.metric].better
                else "",
            ),
        ]
        for each in ev.shifts[: room.groups]
    ]
    note = (
        "These stand out from the usual variation between periods, after allowing for all the "
        "dates, groups and metrics tested. Each date is the likeliest one. Before and after reach "
        "only as far as the neighbouring shifts."
    )
    headings = [
        Column("Where", "name", 2),
        Column("Metric", "text"),
        *map(Column, ("Since", "Before", "After")),
    ]
    if rows:
        yield Table(
            headings,
            rows,
            "Shifts",
            notes=[note, *room.left_out(len(rows), len(ev.shifts), "shifts")],
        )


def _examples(ev: Evaluation) -> Iterator[Table]:
    ids = {(each.actual, each.predicted): each.ids for each in ev.examples}
    largest = confusions(ev.overall.labelled.mistakes, MOST_CONFUSIONS) if ids else []
    rows = [
        [*(Cell(ev.phrases.name(label)) for label in pair), Cell(_ids(ids[pair]))]
        for pair, _ in largest
        if ids.get(pair)
    ]
    headings = [
        Column("Actual", "name"),
        Column("Taken for", "text"),
        Column(columns([ev.reading.id or ""]), "text", 3),
    ]
    if rows:
        yield Table(headings, rows, "Rows to look at")
