"""Another library's frame, and how its rows are fetched a batch at a time."""

from collections.abc import Generator, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from typing import Any

import narwhals as nw
import polars as pl
from narwhals.dtypes import DType

from confusion._base.labels import is_missing
from confusion._base.numeric import np
from confusion.frames._grouping.records import unambiguous
from confusion.frames._sources.columnar import printed_lists
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.roles import Role, label_roles
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table

Frame = nw.LazyFrame[Any]


@dataclass(frozen=True, kw_only=True)
class _FetchedTable(Table):
    streams: Sequence[Generator[pl.DataFrame, None, None]]  # one for each pass that has begun

    def locate(self, condition: pl.Expr) -> str:
        # DuckDB refuses a new query while the pass that met the fault still has its result open.
        for stream in self.streams:
            stream.close()
        return super().locate(condition)


@dataclass(frozen=True)
class EngineFrame:
    frame: Frame  # a column for each role
    whole: Frame  # every column, used or not
    picked: Picked
    orders: Mapping[Role, Sequence[Any]]  # of the roles whose type orders their values

    @property
    def is_in_memory(self) -> bool:
        """Whether the rows are in this process already, as those of pandas and PyArrow are."""
        implementation = self.frame.implementation
        return implementation.is_pandas_like() or implementation.is_pyarrow()

    @property
    def has_lists(self) -> bool:
        """Whether a column of classes holds lists, which no engine's group-by makes sense of."""
        types = self.frame.collect_schema()
        roles = label_roles(self.picked.names)
        return any(_holds_lists(self.frame, role, types[role]) for role in roles)

    def first_rows(self) -> Sequence[Sequence[object]]:
        """Of every column, with 0 in place of nested and binary values."""
        columns = (
            (nw.lit(0) if dtype.is_nested() or dtype == nw.Binary else nw.col(name)).alias(name)
            for name, dtype in self.whole.collect_schema().items()
        )
        return self.whole.head(FIRST_ROWS).with_columns(columns).collect().rows()

    def as_table(self, name: str, size: int) -> Table:
        """A table that fetches the rows, `size` at a time, for what no group-by can count."""
        streams: list[Generator[pl.DataFrame, None, None]] = []

        def batches() -> Iterator[Batch]:
            stream = _chunks(self.frame, size)
            streams.append(stream)
            start = 1
            for rows in stream:
                columns = self._as_a_file_has_them(rows)
                yield Batch(columns, range(start, start + rows.height))
                start += rows.height

        return _FetchedTable(
            name, self.picked, batches, as_text=False, first_rows=self.first_rows, streams=streams
        )

    def _as_a_file_has_them(self, rows: pl.DataFrame) -> pl.LazyFrame:
        """With lists of classes as the text that prints them, and ordered texts as enums."""
        nested = [role for role in label_roles(self.picked.names) if rows[role].dtype.is_nested()]
        rows = rows.with_columns(map(printed_lists, nested))
        enums = {role: pl.Enum(order) for role, order in self.orders.items() if _is_text(order)}
        return rows.lazy().cast(enums)  # type: ignore[arg-type]


def _holds_lists(frame: Frame, role: str, dtype: DType) -> bool:
    if dtype != nw.Object:
        return dtype in (nw.List, nw.Array)
    first = frame.select(role).drop_nulls().head(1).collect()[role].to_list()
    return any(isinstance(value, list | np.ndarray) for value in first)


def _is_text(values: Sequence[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def ibis_backend(frame: Frame) -> str | None:
    """The name of an Ibis table's kind of database."""
    return str(frame.to_native().get_backend().name) if frame.implementation.is_ibis() else None


def _arrow_batches(frame: Frame, size: int) -> Any:
    """An iterator over the rows as Arrow batches, or None if the engine cannot stream those."""
    if frame.implementation.is_duckdb():
        return iter(frame.to_native().arrow(size))
    if ibis_backend(frame) not in (None, "duckdb"):  # Ibis 12 cannot stream from DuckDB 2
        return iter(frame.to_native().to_pyarrow_batches(chunk_size=size))
    return None


def columns_of(rows: nw.DataFrame[Any]) -> dict[str, list[Any]]:
    return {name: rows[name].to_list() for name in rows.columns}


def streamed(frame: Frame, size: int) -> Iterator[dict[str, list[Any]]]:
    """The columns as Python values, so many rows at a time."""
    if batches := _arrow_batches(frame, size):
        yield from (batch.to_pydict() for batch in batches)
    elif frame.implementation.is_spark_like():
        rows = frame.to_native().toLocalIterator()
        while chunk := list(islice(rows, size)):
            columns = zip(*chunk, strict=True)
            yield dict(zip(frame.columns, map(_hashable, columns), strict=True))
    else:
        whole = frame.collect()
        for start in range(0, len(whole), size):
            yield columns_of(whole[start : start + size])


def _hashable(values: Sequence[Any]) -> list[Any]:
    """Spark gives binary values as bytearrays, which cannot be keys."""
    return [bytes(value) if isinstance(value, bytearray) else value for value in values]


def _chunks(frame: Frame, size: int) -> Generator[pl.DataFrame, None, None]:
    """The rows as Polars frames, `size` at a time."""
    if batches := _arrow_batches(frame, size):
        yield from map(pl.DataFrame, batches)
    elif frame.implementation.is_spark_like():
        # Spark's structs are tuples too, which Polars would take for lists.
        rows = (
            tuple(row.asDict(recursive=True).values())
            for row in frame.to_native().toLocalIterator()
        )
        while chunk := list(islice(rows, size)):
            yield pl.DataFrame(chunk, frame.columns, orient="row", infer_schema_length=None)
    else:
        whole = frame.collect()
        for start in range(0, len(whole), size):
            yield pl.DataFrame(list(map(_as_polars, whole[start : start + size].iter_columns())))


def _as_polars(column: nw.Series[Any]) -> pl.Series:
    if column.dtype.is_float():
        return pl.Series(column.name, column.to_numpy(), nan_to_null=True)
    if column.dtype.is_numeric() and not column.null_count():
        return pl.Series(column.name, column.to_numpy())
    series = pl.Series(column.name, list(map(_plain_value, column.to_list())), strict=False)
    if series.dtype != pl.Object:
        return series
    # Such as pandas' intervals and periods, which say what they are in print.
    texts = [None if value is None else str(value) for value in series]
    return pl.Series(column.name, texts, pl.String)


def _plain_value(value: Any) -> Any:
    """A time in a zone becomes its text, since Polars would move one with an offset to UTC."""
    if isinstance(value, Set | np.ndarray):
        return list(value)
    return None if is_missing(value) else unambiguous(value)
