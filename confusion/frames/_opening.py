"""Files, a Polars frame, another library's frame or a query, opened to give tables."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from confusion._arrays.tensors import are_batches, from_tensor, joined
from confusion._base.errors import InputError, UsageError
from confusion._base.text import clipped, listing, printable, quoted
from confusion._result.counted import Note, Source
from confusion.frames._sources.coco import coco_frame
from confusion.frames._sources.columnar import polars_table
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.database import DatabaseQuery, queried
from confusion.frames._sources.formats import open_table
from confusion.frames._sources.paths import Hasher, find_inputs, unchanged
from confusion.frames._sources.table import Table, rows_at_once


class Opened:
    """Rows that can be read again and again. `native` is the frame, if another library has them."""

    native: Any = None

    def tables(self, picker: Picker) -> Iterator[Table]:
        raise NotImplementedError

    def sources(self, rows: Sequence[int]) -> tuple[list[Source], list[Note]]:
        """What the result records of it, given the number of `rows` in each of its tables."""
        return [], []

    def refuse_changed(self) -> None:
        """Raises if the rows are known to be no longer as they were."""


class _Files(Opened):
    def __init__(
        self, paths: Sequence[str | os.PathLike[str]], base: Path, stack: ExitStack
    ) -> None:
        self.inputs, self._notes = find_inputs(paths, stack, base)
        self._check = stack.enter_context(unchanged(self.inputs))
        self._hasher = stack.enter_context(Hasher(self.inputs))

    def tables(self, picker: Picker) -> Iterator[Table]:
        for number, file in enumerate(self.inputs):
            yield replace(open_table(file, picker), number=number)

    def sources(self, rows: Sequence[int]) -> tuple[list[Source], list[Note]]:
        sources, notes = self._hasher.sources(rows)
        return sources, [*self._notes, *notes]

    def refuse_changed(self) -> None:
        self._check()


class _PolarsFrame(Opened):
    def __init__(self, frame: pl.DataFrame | pl.LazyFrame) -> None:
        self._frame = frame

    def tables(self, picker: Picker) -> Iterator[Table]:
        yield polars_table(self._frame, picker, as_text=False)


class _OtherFrame(Opened):
    def __init__(self, native: object) -> None:
        self.native = native

    def tables(self, picker: Picker) -> Iterator[Table]:
        # Narwhals takes a while to import, and files do not need it.
        from confusion.frames._grouping.engine_columns import select

        frame = select(self.native, picker)
        yield frame.as_table(picker.where, rows_at_once(frame.picked, picker.reading))


class _Query(_OtherFrame):
    def __init__(self, query: DatabaseQuery, base: Path, stack: ExitStack) -> None:
        super().__init__(stack.enter_context(queried(query, base)))
        self._query = query

    def sources(self, rows: Sequence[int]) -> tuple[list[Source], list[Note]]:
        return [Source(self._query.name, "", sum(rows), query=self._query.sql.strip())], []


def coco_table(results: Opened, instances: Opened, picker: Picker) -> Table:
    """One table from COCO's two files, with a row for each image."""
    if not (
        isinstance(results, _Files) and isinstance(instances, _Files) and len(instances.inputs) == 1
    ):
        raise InputError(
            "For COCO, give its results and one file of instances as --truth. For tables, name "
            "their key with --on."
        )
    frame = coco_frame(results.inputs, instances.inputs[0], picker.reading.encoding)
    where = f"the images of {quoted(instances.inputs[0].name)}"
    table = polars_table(frame, replace(picker, where=where), as_text=True)
    ids = [clipped(printable(value), 40) for value in frame["id"]] if len(frame) else []
    return replace(table, name=results.inputs[0].name, unit="image", document_ids=ids)


def file_count(source: Opened) -> int:
    return len(source.inputs) if isinstance(source, _Files) else 1


def as_paths(source: object) -> Sequence[str | os.PathLike[str]] | None:
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(paths, list | tuple) and all(isinstance(p, str | os.PathLike) for p in paths):
        return paths
    return None


def opened(source: object, base: Path, stack: ExitStack) -> Opened:
    """It stays open as long as `stack`. Relative paths start from `base`."""
    if (paths := as_paths(source)) is not None:
        return _Files(paths, base, stack)
    if isinstance(source, DatabaseQuery):
        return _Query(source, base, stack)
    if isinstance(source, Mapping):
        return _PolarsFrame(_frame_of(source))
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return _PolarsFrame(source)
    return _OtherFrame(source)


def _frame_of(columns: Mapping[Any, Any]) -> pl.DataFrame:
    series = []
    for name, values in columns.items():
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise UsageError(
                f"The column {quoted(name)} needs a value for each row, and is a "
                f"{type(values).__name__}."
            )
        try:
            is_batched = (
                isinstance(values, list) and are_batches(values) and hasattr(values[0], "detach")
            )
            plain = joined(values) if is_batched else from_tensor(values)
            series.append(pl.Series(str(name), plain))
        except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"The column {quoted(name)} must hold values of one type ({cause})."
            ) from error
    if len({len(column) for column in series}) > 1:
        lengths = listing(f"{quoted(column.name)} has {len(column):,}" for column in series)
        raise InputError(f"Each row needs one value from each column, but {lengths}.")
    return pl.DataFrame(series)
