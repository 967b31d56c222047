"""Files, a Polars frame, another library's frame or a query, opened to give tables."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from confusion._result.counted import Note, Source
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
        self._inputs, self._notes = find_inputs(paths, stack, base)
        self._check = stack.enter_context(unchanged(self._inputs))
        self._hasher = stack.enter_context(Hasher(self._inputs))

    def tables(self, picker: Picker) -> Iterator[Table]:
        return (open_table(file, picker) for file in self._inputs)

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
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return _PolarsFrame(source)
    return _OtherFrame(source)
