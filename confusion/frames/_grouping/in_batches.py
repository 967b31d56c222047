"""The one group-by, a batch at a time, so that memory follows the distinct rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import Floats
from confusion._counts.grid import EXACT, finest_grid, snap
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.limits import MOST_CLASSES, check_limits
from confusion.frames._grouping.numbers import Numbers, as_float64
from confusion.frames._grouping.query import Part, Query
from confusion.frames._grouping.records import Coded, Records, unambiguous
from confusion.frames._sources.roles import NUMBER_ROLES
from confusion.frames._sources.table import Table

Progress = Callable[[str, int], None]  # hears a table's name, and how many more rows were read

_DIGITS = 52  # of a float, after its first
_BAND = 8  # weights within a factor of 2^8 share a scale


class GroupBy:
    """Groups tables one after another. Their scores share a grid, which only gets coarser."""

    def __init__(
        self,
        reading: EvaluationReading,
        progress: Progress = lambda name, rows: None,
        window: tuple[float, float] | None = None,
    ) -> None:
        """Scores outside the `window` move to its ends, which leaves the grid to those inside."""
        self._window = window
        self._reading, self._progress, self._bits = reading, progress, EXACT

    def run(self, table: Table) -> Part:
        query = Query(table.picked.names, self._reading.threshold, bool(self._reading.invalid))
        numbers = [Numbers(table, role, list(self._reading.null)) for role in query.numbers]
        partials: list[pl.DataFrame] = []
        rows = 0
        for frame, lines in table.batches():
            if lines:
                partials.append(self._group(query.keyed(frame), query, numbers))
                rows += len(lines)
                self._progress(table.name, len(lines))
            if (
                sum(each.height for each in partials[1:])
                > sum(each.height for each in partials[:1])
                or len(partials) == 1
            ):
                partials = [self._compact(partials, table, query)]
        for column in numbers:
            column.finish()
        distinct = pl.DataFrame(schema=[*query.keys, "lines", "scale", "sum", "squares"])
        if partials:
            distinct = self._compact(partials, table, query)
            table.check(lambda: distinct)
        records = _records(distinct, query, table.as_text)
        notes = [*table.picked.notes, *table.notes]
        types = {role: distinct[role].dtype for role in query.groups}
        orders = {
            r: each.categories.to_list() for r, each in types.items() if isinstance(each, pl.Enum)
        }
        return Part(
            name=table.name,
            query=query,
            records=records,
            rows=rows // table.rows_per_line,
            bits=self._bits,
            notes=notes,
            locate=partial(_locate, table),
            columns=table.picked.columns,
            first_rows=table.first_rows,
            orders=orders,
        )

    def _group(self, frame: pl.LazyFrame, query: Query, numbers: list[Numbers]) -> pl.DataFrame:
        sums = [pl.len().cast(pl.Int64).alias("lines")]  # Polars' own counts wrap at 2^32
        if not numbers:
            return frame.group_by(query.keys).agg(sums).collect()
        batch = frame.collect()
        batch = batch.with_columns(each.parse(batch[each.role]) for each in numbers)
        keys, times = query.keys, pl.lit(1, pl.Int128)
        if "count" in batch:
            times = pl.col("count")
            sums.append(times.sum().alias("rows"))
        if self._window:
            batch = batch.with_columns(pl.col("score").clip(*self._window))
        if "score" in batch:
            batch = self._on_grid(batch)
        if "baseline_score" in batch:  # this pass needs to know only where it is missing
            batch = batch.with_columns(pl.col("baseline_score").clip(0, 0))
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
        before, snapped = self._bits, snap(scores.to_numpy(), self._bits, threshold)
        self._bits = finest_grid(snapped[~np.isnan(snapped)], threshold, before)
        snapped = snap(snapped, self._bits, threshold) if self._bits < before else snapped
        return frame.with_columns(pl.Series("score", snapped, nan_to_null=True))

    def _compact(self, partials: list[pl.DataFrame], table: Table, query: Query) -> pl.DataFrame:
        frame = pl.concat(partials)
        if len(partials) > 1:
            frame = self._on_grid(frame) if "score" in frame else frame
            keys = [name for name in frame.columns if name in (*query.keys, "scale")]
            frame = frame.group_by(keys).sum()
        if frame.height > MOST_CLASSES:
            try:
                check_limits(
                    query,
                    lambda some: frame.select(some).n_unique(),
                    lambda role: frame[role].drop_nulls().head(1000).cast(pl.String),
                )
            except InputError as error:
                raise InputError(f"{table.name}: {error}") from None
        return frame


def _plain(column: pl.Series, as_text: bool) -> list[Any]:
    """Labels in files are text, whatever the format, so that each equals its CSV twin."""
    column = as_float64(column)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if as_text and not (column.dtype.is_temporal() or column.dtype == pl.Binary):
        column = column.cast(pl.String)
    return list(map(unambiguous, column.to_list()))


def coded(column: pl.Series, as_text: bool) -> Coded:
    numbered = (
        column.to_frame("value").with_row_index().select(pl.col("index").first().over("value"))
    )
    first = numbered.to_series().to_numpy()
    is_first = first == np.arange(len(first))
    return Coded(_plain(column.filter(is_first), as_text), (is_first.cumsum() - 1)[first])


def _records(distinct: pl.DataFrame, query: Query, as_text: bool) -> Records:
    def unscaled(name: str, power: int, digits: int) -> Floats:
        total, scale = pl.col(name).cast(pl.Float64), pl.col("scale").cast(pl.Float64)
        value = (
            pl.when(scale.is_infinite())
            .then(0.0)
            .otherwise(total * 2.0 ** (power * scale - digits))
        )
        return distinct.select(value).to_series().to_numpy()

    weighting: tuple[Floats, ...] = ()
    if "weight" in query.names:
        weighting = unscaled("sum", 1, _DIGITS), unscaled("squares", 2, _DIGITS - 2)
    return Records(
        {role: coded(distinct[role], as_text and role not in NUMBER_ROLES) for role in query.keys},
        np.array(distinct["rows"].to_list(), object)
        if "rows" in distinct
        else distinct["lines"].to_numpy().astype(object),
        weighting,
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
