"""Weak slices in words, the periods with their shifts, and rows to go and look at."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from confusion._base.text import clipped, listing, percent, printable
from confusion._counts.groups import Key
from confusion._features.classes.confusions import MOST_CONFUSIONS, confusions
from confusion._features.slices.words import in_words, share_of_errors
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, columns, figure, quote
from confusion._result.records import Definition, Where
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
        notes.append("No slice is worse than the rest by more than chance explains.")
    overall_periods = [period for period in ev.periods if len(period.by) == 1]
    if len(overall_periods) > 1 and not ev.shifts:
        notes.append("No shift stands out from the usual variation between periods.")
    return SlicesAndShiftsView(
        list(_slices_table(ev)),
        _charts_lead(ev),
        list(_charts(ev, limits)),
        list(_shifts_table(ev, limits)),
        list(_examples_table(ev)),
        notes,
    )


def _ids_text(ids: Sequence[str]) -> str:
    return ", ".join(clipped(printable(row_id), 60) for row_id in ids)


def _slices_table(ev: Evaluation) -> Iterator[Table]:
    if not ev.slices:
        return
    axis_end = min(round_up(max(weak.estimate.high for weak in ev.slices)), 1)
    rows = []
    for weak in ev.slices:
        definition = ev.definitions[weak.metric]
        rest = weak.rest.value
        rows.append(
            [
                Cell(in_words(weak.where), f"Ids: {_ids_text(weak.ids)}" if weak.ids else ""),
                Cell(definition.title),
                Cell(percent(weak.estimate.value), str(weak.support), tone="bad"),
                dot_cell(weak.estimate, definition, line=rest, ends=(0, axis_end), tone="bad"),
                Cell(percent(rest), str(weak.rest_support)),
                Cell(percent(share_of_errors(weak), 0)),
            ]
        )
    columns = [
        Column("Where", "name", 2.8),
        Column("Metric", "text", 1.5),
        Column("There", weight=1.4),
        Column("", "chart", 1.2, f"0 to {axis_end:.0%}"),
        Column("The rest", weight=1.5),
        Column("Of such errors"),
    ]
    note = (
        "Each survives correction for the whole search. It was chosen for looking bad, so expect "
        "somewhat less on new rows. It says where errors are, and not what causes them."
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


def _charts(ev: Evaluation, limits: RowLimits) -> Iterator[Chart]:
    """As many charts as fit: those of all rows first, then those with a shift, then the rest."""
    shifts: defaultdict[_SeriesKey, list[Shift]] = defaultdict(list)
    for shift in ev.shifts:
        shifts[_SeriesKey(shift.metric, shift.by, shift.key)].append(shift)
    points = _points_by_series(ev, shifts)
    overall = [place for place in points if not place.by]
    in_order = list(dict.fromkeys([*overall, *shifts, *points]))
    for place in in_order[: limits.matrices // 2]:
        series = Series(
            metric=place.metric, by=place.by, key=place.key, points=tuple(points[place])
        )
        caption = _shifts_caption(shifts.get(place, ()), ev.definitions[place.metric])
        yield from series_chart(ev, series, caption)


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
        *map(Column, ("Since", "Before", "After")),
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
    ids = {(example.actual, example.predicted): example.ids for example in ev.examples}
    largest = confusions(ev.overall.labelled.mistakes, MOST_CONFUSIONS)
    rows = [
        [*(Cell(ev.phrases.name(label)) for label in pair), Cell(_ids_text(ids[pair]))]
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
