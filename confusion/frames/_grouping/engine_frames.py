"""Other libraries' frames, with the columns that we need named by their roles."""

from collections.abc import Generator, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import narwhals as nw
import polars as pl
from narwhals.dtypes import DType

from confusion._base.errors import InputError, UsageError
from confusion._base.floats import widened
from confusion._base.labels import is_missing
from confusion._base.numeric import np
from confusion._base.text import quoted
from confusion.frames._grouping.records import unambiguous
from confusion.frames._sources.columnar import printed_lists
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.roles import Role, label_roles
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table
from confusion.frames._steps.days import zone_note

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
        columns = (
            (nw.lit(0) if dtype.is_nested() or dtype == nw.Binary else nw.col(name)).alias(name)
            for name, dtype in self.whole.collect_schema().items()
        )
        return self.whole.head(FIRST_ROWS).with_columns(columns).collect().rows()

    def as_table(self, name: str, size: int) -> Table:
        """For what no group-by can count. The rows come here, so many at a time."""
        streams: list[Generator[pl.DataFrame, None, None]] = []

        def batches() -> Iterator[Batch]:
            stream = _chunks(self.frame, size)
            streams.append(stream)
            start = 1
            for rows in stream:
                listed = [r for r in label_roles(self.picked.names) if rows[r].dtype.is_nested()]
                rows = rows.with_columns(map(printed_lists, listed))
                enums = {role: pl.Enum(o) for role, o in self.orders.items() if _is_text(o)}
                yield Batch(rows.lazy().cast(enums), range(start, start + rows.height))  # type: ignore[arg-type]
                start += rows.height

        return _FetchedTable(
            name, self.picked, batches, as_text=False, first_rows=self.first_rows, streams=streams
        )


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
        while some := list(islice(rows, size)):
            yield {
                name: [bytes(v) if isinstance(v, bytearray) else v for v in values]
                for name, values in zip(frame.columns, zip(*some, strict=True), strict=True)
            }
    else:
        whole = frame.collect()
        for start in range(0, len(whole), size):
            yield columns_of(whole[start : start + size])


def _chunks(frame: Frame, size: int) -> Generator[pl.DataFrame, None, None]:
    if batches := _arrow_batches(frame, size):
        yield from map(pl.DataFrame, batches)
    elif frame.implementation.is_spark_like():
        rows = map(tuple, frame.to_native().toLocalIterator())
        while some := list(islice(rows, size)):
            yield pl.DataFrame(some, frame.columns, orient="row", infer_schema_length=None)
    else:
        whole = frame.collect()
        for start in range(0, len(whole), size):
            yield pl.DataFrame(list(map(_as_polars, whole[start : start + size].iter_columns())))


def _as_polars(column: nw.Series[Any]) -> pl.Series:
    if column.dtype.is_float():
        return pl.Series(column.name, column.to_numpy(), nan_to_null=True)
    if column.dtype.is_numeric() and not column.null_count():
        return pl.Series(column.name, column.to_numpy())
    found = pl.Series(column.name, list(map(_plain_value, column.to_list())), strict=False)
    if found.dtype != pl.Object:
        return found
    # Such as pandas' intervals and periods, which say what they are in print.
    return pl.Series(column.name, [None if v is None else str(v) for v in found], pl.String)


def _plain_value(value: Any) -> Any:
    """A time in a zone becomes its text, since Polars would move one with an offset to UTC."""
    if isinstance(value, Set | np.ndarray):
        return list(value)
    return None if is_missing(value) else unambiguous(value)


def _times_as_text(frame: Any) -> Any:
    """Spark's times as its session's zone shows them. Python would show them in the machine's."""
    types = frame.collect_schema().items()
    times = [role for role, dtype in types if dtype == nw.Datetime and dtype.time_zone]
    if not times:
        return frame
    native = frame.to_native()
    texts = nw.from_native(
        native.withColumns({role: native[role].cast("string") for role in times})
    )
    return texts.with_columns(nw.col(role).str.replace_all(" 00:00:00$", "") for role in times)


def select(native: Any, picker: Picker) -> EngineFrame:
    if nw.dependencies.is_pandas_like_dataframe(native):
        native = _with_items(native, picker)
    names, whole = _by_position(native)
    inner = {
        name: field
        for outer, safe in zip(names, _safe_names(names), strict=True)
        if picker.reaches_into(outer)  # Narwhals fails to name some types that nobody asked for
        for name, field in _fields(
            outer, nw.col(safe), whole.select(safe).collect_schema()[safe], picker
        )
        if name not in names
    }
    picked = replace(picker.pick([*names, *inner]), columns=names)
    columns = [*map(nw.col, _safe_names(names)), *inner.values()]
    frame = whole.select(columns[i].alias(role) for role, i in picked.positions.items())
    if frame.implementation.is_pyarrow():  # which cannot group chunks whose categories differ
        frame = nw.from_native(frame.to_native().unify_dictionaries())
    time_type = frame.collect_schema().get("time")
    if isinstance(time_type, nw.Datetime) and time_type.time_zone:
        picked = replace(picked, notes=[*picked.notes, zone_note(time_type.time_zone)])
    if frame.implementation.is_spark_like():
        frame = _times_as_text(frame)
    orders: dict[Role, Sequence[Any]] = {}
    types = frame.collect_schema()
    for role in picked.names:
        dtype, is_number = types[role], role.is_number
        if role.is_read_by_row or (role.may_hold_lists and dtype in (nw.List, nw.Array)):
            continue
        if dtype.is_nested() or (is_number and not (dtype.is_numeric() or dtype.is_boolean())):
            raise InputError(
                f"The column {quoted(picked.names[role])} holds {dtype} values. Each row needs one "
                f"{'number' if is_number else 'plain value'} there."
            )
        if isinstance(dtype, nw.Enum):
            orders[role] = list(dtype.categories)
        elif dtype == nw.Categorical and isinstance(frame, nw.DataFrame):
            orders[role] = _dictionary_order(frame[role])
        if dtype in (nw.Float16, nw.Float32):
            frame = _with_widened(frame, role)
        elif is_number:
            frame = frame.with_columns(nw.col(role).cast(nw.Float64))
    return EngineFrame(frame.lazy(), whole.lazy(), picked, orders)


def _with_items(frame: Any, picker: Picker) -> Any:
    """The items that are asked for of a pandas column of Python lists, which has no list type."""
    items = {
        f"{name}.{place}": column.str.get(place)
        for name, column in frame.items()
        if isinstance(name, str) and column.dtype == object
        for place in picker.places_asked(name)
        if f"{name}.{place}" not in frame.columns
    }
    return frame.assign(**items) if items else frame


def _safe_names(names: Sequence[object]) -> list[str]:
    return [f"column{i}" for i in range(len(names))]


def _by_position(native: Any) -> tuple[list[str], Any]:
    """The names, and the frame under safe ones.

    Narwhals refuses a name that is there twice, as after a join, and Spark takes a dot in a name
    for a field of a struct. So each library renames its own columns.
    """
    is_a = nw.dependencies
    if is_a.is_pandas_like_dataframe(native):
        names = list(native.columns)
        native = native.set_axis(_safe_names(names), axis=1)
    elif is_a.is_pyarrow_table(native):
        names = native.column_names
        native = native.rename_columns(_safe_names(names))
    elif is_a.is_duckdb_relation(native):
        names = native.columns
        renamed = (f"#{i} AS {name}" for i, name in enumerate(_safe_names(names), 1))
        native = native.project(", ".join(renamed))
    elif hasattr(native, "toDF"):
        names = native.columns
        native = _with_plain_types(native.toDF(*_safe_names(names)))
    else:
        frame = _wrapped(native)
        names = frame.columns
        native = frame.rename(dict(zip(names, _safe_names(names), strict=True)))
    return list(map(_name, names)), _wrapped(native)


def _with_plain_types(frame: Any) -> Any:
    """Spark ML's vectors as arrays, and text without a collation that would merge Cat and cat."""
    plain = {}
    for column in frame.schema:
        if type(column.dataType).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array

            plain[column.name] = vector_to_array(frame[column.name])
        elif getattr(column.dataType, "collation", "UTF8_BINARY") != "UTF8_BINARY":
            plain[column.name] = frame[column.name].cast("string collate UTF8_BINARY")
    return frame.withColumns(plain) if plain else frame


def _wrapped(native: Any) -> Any:
    try:
        return nw.from_native(native)
    except TypeError:
        raise UsageError(
            f"Cannot count a {type(native).__name__}. Pass a path, or a Polars, pandas, PyArrow, "
            "DuckDB, Ibis or PySpark frame; for sequences, use confusion.count."
        ) from None


def _name(column: object) -> str:
    """The levels of a MultiIndex are joined as the fields of a struct are."""
    levels = column if isinstance(column, tuple) else (column,)
    return ".".join(str(level) for level in levels if level != "")


def _fields(
    name: str, column: nw.Expr, dtype: object, picker: Picker
) -> Iterator[tuple[str, nw.Expr]]:
    """What a struct holds at any depth, and the items of a list that are asked for."""
    inner: list[tuple[object, nw.Expr, object]] = []
    if isinstance(dtype, nw.Struct):
        inner = [(each.name, column.struct.field(each.name), each.dtype) for each in dtype.fields]
    elif isinstance(dtype, nw.List):
        inner = [(i, column.list.get(i), dtype.inner) for i in picker.places_asked(name)]
    for step, values, inner_type in inner:
        yield f"{name}.{step}", values
        yield from _fields(f"{name}.{step}", values, inner_type, picker)


def _dictionary_order(column: nw.Series[Any]) -> Sequence[Any]:
    """The values of an ordered Arrow dictionary, whether PyArrow or pandas holds it."""
    native = column.to_native()
    if not column.implementation.is_pyarrow():
        if not hasattr(native.dtype, "pyarrow_dtype"):
            return ()
        native = native.array.__arrow_array__()
    return list(native.combine_chunks().dictionary.to_pylist()) if native.type.ordered else ()


def _with_widened(frame: Any, role: str) -> Any:
    """Narrow floats as the numbers that they were written as, which is how engines print them."""
    column = nw.col(role)
    if not isinstance(frame, nw.DataFrame):
        return frame.with_columns(column.cast(nw.String).cast(nw.Float64))
    narrow = "float16" if frame.schema[role] == nw.Float16 else "float32"
    values = widened(frame[role].cast(nw.Float64).to_numpy().astype(narrow))
    wide = nw.new_series("wide", values, backend=frame.implementation)
    known = nw.when(~column.is_null()).then(nw.col("wide"))
    return frame.with_columns(wide).with_columns(known.alias(role)).drop("wide")
