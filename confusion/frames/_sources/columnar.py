"""Typed columns: Parquet, Arrow IPC, and Polars' own frames."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.header import Row
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import Batch, Table

_ROWS_AT_ONCE = 1 << 20


@contextmanager
def _reading(source: Input, kind: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            f"{quoted(source.name)} is cut off, damaged or not a {kind.title()} file ({cause}). "
            "Copy or export it again."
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
        table = polars_table(_scan(source, kind), picker, as_text=True)

    def batches() -> Iterator[Batch]:
        with _reading(source, kind):
            yield from table.batches()

    return Table(source.name, table.picked, batches)


def polars_table(frame: pl.DataFrame | pl.LazyFrame, picker: Picker, *, as_text: bool) -> Table:
    picked = picker.pick(frame.collect_schema().names())
    selected = picked.select(frame.lazy())
    for role, dtype in selected.collect_schema().items():
        if dtype.is_nested() or dtype == pl.Object or isinstance(dtype, pl.BaseExtension):
            raise InputError(
                f"The column {quoted(picked.names[role])} of {picker.where} holds {dtype} values. "
                "Each row needs one plain value there: cast it to text."
            )

    def batches() -> Iterator[Batch]:
        start = 1
        if isinstance(frame, pl.DataFrame):
            chunks = selected.collect().iter_slices(8 * _ROWS_AT_ONCE)
        else:
            chunks = selected.collect_batches(chunk_size=_ROWS_AT_ONCE)
        for chunk in chunks:
            yield Batch(chunk.lazy(), range(start, start + chunk.height))
            start += chunk.height

    return Table(picker.where, picked, batches, as_text=as_text)
