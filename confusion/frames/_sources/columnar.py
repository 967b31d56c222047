"""Typed columns: Parquet, Arrow IPC, and Polars' own frames."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from confusion._base.errors import InputError
from confusion._base.text import printable, quoted
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.header import TextRow
from confusion.frames._sources.paths import Input
from confusion.frames._sources.roles import Use
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table, rows_at_once

_FEW_ROWS = 50_000  # a batch is smaller than this only when the rows are very wide
# Without these environment variables, Polars cannot open a file in which any column, used or not,
# has an offset such as +05:30 for its zone, or holds SQL intervals.
_LENIENCIES = ("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "POLARS_IMPORT_INTERVAL_AS_STRUCT")


@contextmanager
def _leniently() -> Iterator[None]:
    unset = [name for name in _LENIENCIES if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    pl.Config.reload_env_vars()
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)
        pl.Config.reload_env_vars()


@contextmanager
def _reading(source: Input, kind: str) -> Iterator[None]:
    """Runs its body with Polars set to be lenient, and turns Polars' errors into InputError."""
    try:
        with _leniently():
            yield
    except pl.exceptions.DuplicateError as error:
        raise InputError(
            f"{quoted(source.name)} cannot be opened, since two of its columns have one name "
            f"({printable(error)}). Export it again without one of them."
        ) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = printable(str(error).splitlines()[0])
        raise InputError(
            f"{quoted(source.name)} is cut off, damaged, or not {kind.title()} that Polars reads "
            f"({cause}). Copy it again, or export only the columns that are needed."
        ) from error


def _scan(source: Input, kind: str) -> pl.LazyFrame:
    if kind == "arrow stream":
        return pl.read_ipc_stream(source.path.read_bytes()).lazy()
    scan: Callable[..., pl.LazyFrame] = pl.scan_parquet if kind == "parquet" else pl.scan_ipc
    return scan(source.path.absolute(), glob=False, hive_partitioning=False)


def grids(source: Input, kind: str) -> Iterator[Sequence[TextRow]]:
    """The whole file as one grid of text, with the column names as its first row."""
    with _reading(source, kind):
        frame = _scan(source, kind).select(pl.all().cast(pl.String).fill_null("")).collect()
    yield [TextRow(i, list(cells)) for i, cells in enumerate([frame.columns, *frame.rows()])]


def columnar_table(source: Input, kind: str, picker: Picker) -> Table:
    with _reading(source, kind):
        table = polars_table(_scan(source, kind), picker, as_text=True, seeks=True)

    def batches() -> Iterator[Batch]:
        stream = table.batches()
        while True:
            with _reading(source, kind):  # left before each yield, since the caller may stop there
                batch = next(stream, None)
            if batch is None:
                return
            yield batch

    def first_rows() -> Sequence[Sequence[object]]:
        with _leniently():
            return table.first_rows()

    return replace(table, name=source.name, batches=batches, first_rows=first_rows)


def polars_table(
    frame: pl.DataFrame | pl.LazyFrame, picker: Picker, *, as_text: bool, seeks: bool = False
) -> Table:
    """The frame as a table, in which nested fields are columns with dotted names.

    `seeks` says that a slice can be read without reading the rows before it, as in Parquet.
    """
    schema = frame.collect_schema()
    nested = {
        dotted_name: values
        for i, (name, dtype) in enumerate(schema.items())
        for dotted_name, values in _nested_columns(name, pl.nth(i), dtype, picker)
        if dotted_name not in schema
    }
    picked = picker.pick([*schema, *nested])
    flattened = frame.lazy().with_columns(**nested) if nested else frame.lazy()
    selected = _select_readable(flattened, picked, picker.where)

    def batches() -> Iterator[Batch]:
        size = rows_at_once(picked, picker.reading)
        if isinstance(frame, pl.DataFrame):
            chunks = selected.collect().iter_slices(8 * size)
        elif seeks and size < _FEW_ROWS:  # Polars would read gigabytes of such wide rows ahead
            height = selected.select(pl.len()).collect().item()
            offsets = range(0, height, 2 * size)
            chunks = (selected.slice(offset, 2 * size).collect() for offset in offsets)
        else:
            chunks = selected.collect_batches(chunk_size=size)
        start = 1
        for chunk in chunks:
            yield Batch(chunk.lazy(), range(start, start + chunk.height))
            start += chunk.height

    return Table(
        picker.where, picked, batches, as_text=as_text, first_rows=lambda: _first_rows(flattened)
    )


def _select_readable(frame: pl.LazyFrame, picked: Picked, where: str) -> pl.LazyFrame:
    """The picked columns, with lists of classes as text. Raises for a type that cannot be read."""
    selected = picked.select(frame)
    types = selected.collect_schema()
    for role in picked.names:
        dtype = types[role]
        is_list = role.may_hold_lists and dtype in (pl.List, pl.Array)
        if not (_is_plain(dtype) or is_list or role.use is Use.EXPLORE):
            raise InputError(
                f"The column {quoted(picked.names[role])} of {where} holds {dtype} values. "
                "Each row needs one plain value there: cast it to text, or name a field of a "
                "struct with a dot, as in output.label, or an item of a list, as in answers.0."
            )
        if is_list and not role.is_read_by_row:
            selected = selected.with_columns(printed_lists(role))
    return selected


def _first_rows(frame: pl.LazyFrame) -> Sequence[Sequence[object]]:
    """The first rows of every column. Nested and binary values are null, and times are integers."""
    columns = []
    for i, dtype in enumerate(frame.collect_schema().dtypes()):
        values = pl.nth(i) if _is_plain(dtype) and dtype != pl.Binary else pl.lit(None)
        columns.append(values.alias(str(i)))
    return frame.head(FIRST_ROWS).select(columns).cast({cs.temporal(): pl.Int64}).collect().rows()


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype == pl.Object or isinstance(dtype, pl.BaseExtension))


def printed_lists(role: str) -> pl.Expr:
    """Lists as JSON prints them, which is how they come from a file of text."""
    record = pl.struct(role).struct.json_encode()
    text = record.str.strip_prefix(f'{{"{role}":').str.strip_suffix("}")
    return pl.when(pl.col(role).is_not_null()).then(text).alias(role)


def _nested_columns(
    name: str, column: pl.Expr, dtype: object, picker: Picker
) -> Iterator[tuple[str, pl.Expr]]:
    """The dotted name and values of a struct's fields at any depth, and of list items asked for."""
    children: list[tuple[object, pl.Expr, object]] = []
    if isinstance(dtype, pl.Struct):
        children = [
            (field.name, column.struct[i], field.dtype) for i, field in enumerate(dtype.fields)
        ]
    elif isinstance(dtype, pl.List | pl.Array):
        lists = column.arr if isinstance(dtype, pl.Array) else column.list
        places = picker.places_asked(name)
        children = [(i, lists.get(i, null_on_oob=True), dtype.inner) for i in places]
    for key, values, inner_type in children:
        yield f"{name}.{key}", values
        yield from _nested_columns(f"{name}.{key}", values, inner_type, picker)
