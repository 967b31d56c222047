"""Typed columns: Parquet, Arrow IPC, and Polars' own frames."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from confusion._base.errors import InputError
from confusion._base.text import printable, quoted
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.header import Row
from confusion.frames._sources.paths import Input
from confusion.frames._sources.roles import Use
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table, rows_at_once

_FEW_ROWS = 50_000  # in a batch
# Without them, Polars cannot open a file in which any column, used or not, has an offset such as
# +05:30 for its zone, or holds SQL intervals.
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


def grids(source: Input, kind: str) -> Iterator[Sequence[Row]]:
    with _reading(source, kind):
        frame = _scan(source, kind).select(pl.all().cast(pl.String).fill_null("")).collect()
    yield [Row(i, list(cells)) for i, cells in enumerate([frame.columns, *frame.rows()])]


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
    """`seeks` says that a slice of it costs no more than its own rows."""
    schema = frame.collect_schema()
    inner = {
        name: field
        for i, (outer, dtype) in enumerate(schema.items())
        for name, field in _fields(outer, pl.nth(i), dtype, picker)
        if name not in schema
    }
    picked = picker.pick([*schema, *inner])
    whole = frame.lazy().with_columns(**inner) if inner else frame.lazy()
    selected = picked.select(whole)
    types = selected.collect_schema()
    for role in picked.names:
        dtype = types[role]
        is_list = role.may_hold_lists and dtype in (pl.List, pl.Array)
        if not (_is_plain(dtype) or is_list or role.use is Use.EXPLORE):
            raise InputError(
                f"The column {quoted(picked.names[role])} of {picker.where} holds {dtype} values. "
                "Each row needs one plain value there: cast it to text, or name a field of a "
                "struct with a dot, as in output.label, or an item of a list, as in answers.0."
            )
        if is_list and not role.is_read_by_row:
            selected = selected.with_columns(printed_lists(role))

    def batches() -> Iterator[Batch]:
        start, size = 1, rows_at_once(picked, picker.reading)
        if isinstance(frame, pl.DataFrame):
            chunks = selected.collect().iter_slices(8 * size)
        elif seeks and size < _FEW_ROWS:  # Polars would read gigabytes of such wide rows ahead
            starts = range(0, selected.select(pl.len()).collect().item(), 2 * size)
            chunks = (selected.slice(at, 2 * size).collect() for at in starts)
        else:
            chunks = selected.collect_batches(chunk_size=size)
        for chunk in chunks:
            yield Batch(chunk.lazy(), range(start, start + chunk.height))
            start += chunk.height

    def first_rows() -> Sequence[Sequence[object]]:
        types = whole.collect_schema().dtypes()
        columns = (
            (pl.nth(i) if _is_plain(each) and each != pl.Binary else pl.lit(None)).alias(str(i))
            for i, each in enumerate(types)
        )
        return (
            whole.head(FIRST_ROWS).select(columns).cast({cs.temporal(): pl.Int64}).collect().rows()
        )

    return Table(picker.where, picked, batches, as_text=as_text, first_rows=first_rows)


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype == pl.Object or isinstance(dtype, pl.BaseExtension))


def printed_lists(role: str) -> pl.Expr:
    """Lists as JSON prints them, which is how they come from a file of text."""
    record = pl.struct(role).struct.json_encode()
    text = record.str.strip_prefix(f'{{"{role}":').str.strip_suffix("}")
    return pl.when(pl.col(role).is_not_null()).then(text).alias(role)


def _fields(
    name: str, column: pl.Expr, dtype: object, picker: Picker
) -> Iterator[tuple[str, pl.Expr]]:
    """What a struct holds at any depth, and the items of a list that are asked for."""
    inner: list[tuple[object, pl.Expr, object]] = []
    if isinstance(dtype, pl.Struct):
        inner = [(each.name, column.struct[i], each.dtype) for i, each in enumerate(dtype.fields)]
    elif isinstance(dtype, pl.List | pl.Array):
        lists = column.arr if isinstance(dtype, pl.Array) else column.list
        places = picker.places_asked(name)
        inner = [(i, lists.get(i, null_on_oob=True), dtype.inner) for i in places]
    for step, values, inner_type in inner:
        yield f"{name}.{step}", values
        yield from _fields(f"{name}.{step}", values, inner_type, picker)
