"""The one group-by, a batch at a time, so that memory follows the distinct rows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import polars as pl

from confusion._audit.reading import FullReading
from confusion._counts.cells import Tally
from confusion._counts.errors import InputError
from confusion._counts.grid import EXACT, finest_grid, snap
from confusion.frames._columns import LABEL_ROLES, NUMBER_ROLES
from confusion.frames._limits import MOST_CLASSES, check_limits
from confusion.frames._numbers import Numbers
from confusion.frames._table import Part, Record, Table

Progress = Callable[[str, int], None]  # hears a table's name, and how many more rows were read

_DIGITS = 52  # of a float, after its first
_BAND = 8  # weights within a factor of 2^8 share a scale


def key_roles(names: Sequence[str]) -> list[str]:
    """The roles of the labels, and then of the groups."""
    groups = [role for role in names if role not in (*LABEL_ROLES, *NUMBER_ROLES)]
    return [*(role for role in LABEL_ROLES if role in names), *groups]


class GroupBy:
    """Groups tables one after another. Their scores share a grid, which only gets coarser."""

    def __init__(self, reading: FullReading, progress: Progress) -> None:
        self._reading, self._progress, self._bits = reading, progress, EXACT

    def run(self, table: Table) -> Part:
        names = table.picked.names
        roles = key_roles(list(names))
        numbers = [Numbers(table, r, list(self._reading.null)) for r in NUMBER_ROLES if r in names]
        partials: list[pl.DataFrame] = []
        rows = 0
        for frame, lines in table.batches():
            if lines:
                partials.append(self._group(frame, roles, numbers))
                rows += len(lines)
                self._progress(table.name, len(lines))
            if (
                sum(each.height for each in partials[1:])
                > sum(each.height for each in partials[:1])
                or len(partials) == 1
            ):
                partials = [self._compact(partials, table, roles)]
        for column in numbers:
            column.finish()
        records: list[Record] = []
        if partials:
            distinct = self._compact(partials, table, roles)
            table.check(distinct)
            records = _records(distinct, roles, table.as_text)
        notes = [*table.picked.notes, *table.notes]
        locate = partial(_locate, table)
        return Part(table.name, names, roles, records, rows, self._bits, notes, locate)

    def _group(self, frame: pl.LazyFrame, roles: list[str], numbers: list[Numbers]) -> pl.DataFrame:
        sums = [pl.len().cast(pl.Int64).alias("lines")]  # Polars' own counts wrap at 2^32
        if not numbers:
            return frame.group_by(roles).agg(sums).collect()
        batch = frame.collect()
        batch = batch.with_columns(each.parse(batch[each.role]) for each in numbers)
        keys, times = list(roles), pl.lit(1, pl.Int128)
        if "count" in batch:
            times = pl.col("count")
            sums.append(times.sum().alias("rows"))
        if "score" in batch:
            batch = self._on_grid(batch)
            keys.append("score")
        if "weight" in batch:
            # Float sums vary with the order that threads finish in. Whole multiples of a power of
            # two add exactly, so the same input gives the same bytes.
            weight = pl.col("weight")
            scale = ((weight.log(2) - 0.5) / _BAND).floor() * _BAND
            scaled = (weight * pl.lit(2.0).pow(-pl.col("scale"))).fill_nan(0)
            batch = batch.with_columns(scale=scale).with_columns(
                sum=(scaled * 2.0**_DIGITS).cast(pl.Int128) * times,
                squares=(scaled * scaled * 2.0 ** (_DIGITS - 2)).cast(pl.Int128) * times,
            )
            keys.append("scale")
            sums += [pl.col("sum", "squares").sum()]
        return batch.group_by(keys).agg(sums)

    def _on_grid(self, frame: pl.DataFrame) -> pl.DataFrame:
        scores, threshold = frame["score"], self._reading.threshold
        known = snap(scores.drop_nulls().to_numpy(), self._bits, threshold)
        self._bits = finest_grid(known, threshold, self._bits)
        snapped = snap(scores.to_numpy(), self._bits, threshold)
        return frame.with_columns(pl.Series("score", snapped, nan_to_null=True))

    def _compact(
        self, partials: list[pl.DataFrame], table: Table, roles: list[str]
    ) -> pl.DataFrame:
        frame = pl.concat(partials)
        if len(partials) > 1:
            frame = self._on_grid(frame) if "score" in frame else frame
            keys = [name for name in frame.columns if name in (*roles, "score", "scale")]
            frame = frame.group_by(keys).sum()
        if frame.height > MOST_CLASSES:
            try:
                check_limits(
                    table.picked.names,
                    roles,
                    lambda some: frame.select(some).n_unique(),
                    lambda role: frame[role].drop_nulls().head(1000).cast(pl.String),
                )
            except InputError as error:
                raise InputError(f"{table.name}: {error}") from None
        return frame


def _plain(column: pl.Series, as_text: bool) -> list[Any]:
    """Labels in files are text, whatever the format, so that each equals its CSV twin."""
    if column.dtype == pl.Float32:
        column = column.cast(pl.String).cast(pl.Float64)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if as_text and not (column.dtype.is_temporal() or column.dtype == pl.Binary):
        column = column.cast(pl.String)
    return column.to_list()


def _records(distinct: pl.DataFrame, roles: Sequence[str], as_text: bool) -> list[Record]:
    values = zip(*(_plain(distinct[role], as_text) for role in roles), strict=True)
    rows = distinct.get_column("rows", default=distinct["lines"]).to_list()
    scores: list[Any] = [None] * len(rows)
    lacking: list[str | None] = [None] * len(rows)
    tallies = list(map(Tally, rows, rows, rows))
    if "scale" in distinct:
        weights = distinct.select("scale", "sum", "squares").rows()
        tallies = [_weighted(count, *each) for count, each in zip(rows, weights, strict=True)]
        lacking = ["weight" if scale is None else None for scale, _, _ in weights]
    if "score" in distinct:
        scores = distinct["score"].to_list()
        lacking = [
            "score" if s is None else other for s, other in zip(scores, lacking, strict=True)
        ]
    return list(map(Record, values, scores, lacking, tallies))


def _weighted(rows: int, scale: float | None, total: int, squares: int) -> Tally:
    if not total or scale is None:
        return Tally(0, rows, 0)
    power = int(scale)
    return Tally(
        math.ldexp(total, power - _DIGITS), rows, math.ldexp(squares, 2 * power - _DIGITS + 2)
    )


def _locate(table: Table, role: str, values: Sequence[Any]) -> str:
    text = pl.col(role).cast(pl.String)
    found = text.is_in([str(value) for value in values if value is not None])
    if None in values:
        found |= text.is_null() | text.str.strip_chars().is_in(["", "NaN"])
    if role in NUMBER_ROLES:
        number = text.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        found = number.fill_nan(None).is_null()
    return table.locate(found)
