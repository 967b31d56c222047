"""Columns that are made coarser before they are grouped by: numbers to bins, times to days."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import polars as pl

from confusion._base.numeric import np
from confusion._base.text import exact, printable
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._grouping.numbers import Numbers
from confusion.frames._grouping.query import Part
from confusion.frames._sources.roles import group_role
from confusion.frames._sources.table import Batch, Table

_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)?")
_TIME_OF_DAY = (
    r"(?i)(T|,?\s+)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?"
    r"\s*(z|[a-z]{3,4})?\s*([+-]\d\d:?(\d\d)?)?"
)


def derived(table: Table, reading: EvaluationReading) -> Table:
    edges = {name.strip().casefold(): each for name, each in reading.bins.items()}
    binned = {
        group_role(i): edges[key]
        for i, name in enumerate(reading.by)
        if (key := name.strip().casefold()) in edges
    }
    if not (binned or reading.time):
        return table

    def batches() -> Iterator[Batch]:
        numbers = [Numbers(table, role, [*reading.null, "NaN"]) for role in binned]
        for lazy, lines in table.batches():
            frame = lazy.collect()
            columns = [
                _in_bins(each.parse(frame[each.role]), binned[each.role]) for each in numbers
            ]
            if reading.time:
                columns.append(_days(frame["time"], table))
            yield Batch(frame.with_columns(columns).lazy(), lines)
        for each in numbers:
            each.finish()

    return replace(table, batches=batches)


def _in_bins(values: pl.Series, edges: Sequence[float]) -> pl.Series:
    texts = list(map(exact, edges))
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    names = [f"under {texts[0]}", *between, f"{texts[-1]} or more"]
    places = pl.Series(edges).search_sorted(values, "right").set(values.is_null(), None)
    return pl.Series(values.name, names, pl.Enum(names)).gather(places)


def _days(times: pl.Series, table: Table) -> pl.Series:
    """As text, since only all the dates together can tell days from months."""
    if isinstance(times.dtype, pl.Datetime):
        zone = times.dtype.time_zone
        if zone is not None and zone_note(zone) not in table.notes:
            table.notes.append(zone_note(zone))
        times = _as_on_the_clock(times, zone).dt.date()
    return times.cast(pl.String).str.replace(_TIME_OF_DAY, " ").str.strip_chars()


def zone_note(zone: str) -> Note:
    return Note(f"A day runs from midnight to midnight in the time zone {printable(zone)}.")


def _as_on_the_clock(times: pl.Series, zone: str | None) -> pl.Series:
    """Polars knows zones by name only, so a fixed offset such as +05:30 is added here."""
    if not (offset := _OFFSET.fullmatch(zone or "")):
        return times
    assert isinstance(times.dtype, pl.Datetime)
    sign, hours, minutes = offset.groups("0")
    shift = datetime.timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return times.to_physical().cast(pl.Datetime(times.dtype.time_unit)) + shift


def within(start: str, table: Table, part: Part, texts: Sequence[str | None]) -> tuple[Table, Part]:
    """Only the rows with these dates, which all become the `start` of their period."""

    def batches() -> Iterator[Batch]:
        for lazy, lines in table.batches():
            frame = lazy.collect()
            kept = frame["time"].is_in(texts).fill_null(False)
            own = frame.filter(kept).with_columns(time=pl.lit(start))
            yield Batch(own.lazy(), np.asarray(lines)[kept.to_numpy()].tolist())

    records = part.records.only(part.records.columns["time"].where(set(texts).__contains__))
    columns = {role: column.compact() for role, column in records.columns.items()}
    columns["time"] = columns["time"].mapped(lambda _: start)
    own = replace(part, records=records.having(**columns), whole=part.records)
    return replace(table, batches=batches), own
