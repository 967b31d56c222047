"""The column of times, cut down to its days."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from confusion._base.labels import Label
from confusion._base.text import printable
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.table import Batch, Table

_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)?")
TIME_OF_DAY = (
    r"(?i)(T|,?\s+)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?"
    r"\s*(z|[a-z]{3,4})?\s*([+-]\d\d:?(\d\d)?)?"
)


def with_days(table: Table, reading: EvaluationReading, _: Label | None) -> Table:
    if not reading.time:
        return table

    def batches() -> Iterator[Batch]:
        for lazy, lines in table.batches():
            frame = lazy.collect()
            zone = getattr(frame["time"].dtype, "time_zone", None)
            if zone is not None and zone_note(zone) not in table.notes:
                table.notes.append(zone_note(zone))
            yield Batch(frame.with_columns(day_texts(frame["time"])).lazy(), lines)

    return replace(table, batches=batches)


def day_texts(times: pl.Series) -> pl.Series:
    """Each day as text, since only all the dates together can tell days from months."""
    if isinstance(times.dtype, pl.Datetime):
        times = _with_offset_applied(times, times.dtype.time_zone).dt.date()
    return times.cast(pl.String).str.replace(TIME_OF_DAY, " ").str.strip_chars()


def zone_note(zone: str) -> Note:
    return Note(f"A day runs from midnight to midnight in the time zone {printable(zone)}.")


def _with_offset_applied(times: pl.Series, zone: str | None) -> pl.Series:
    """Local times for a zone such as +05:30, since Polars knows zones by name only."""
    offset = _OFFSET.fullmatch(zone or "")
    if offset is None:
        return times
    assert isinstance(times.dtype, pl.Datetime)
    sign, hours, minutes = offset.groups("0")
    shift = datetime.timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    return times.to_physical().cast(pl.Datetime(times.dtype.time_unit)) + shift
