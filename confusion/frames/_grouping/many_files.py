"""Many small files of labels, grouped as one table: each table costs some milliseconds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import polars as pl

from confusion._base.spelling import cleaned, twin_key
from confusion._base.threads import in_threads
from confusion.frames._grouping.in_batches import GroupBy
from confusion.frames._grouping.part import Part
from confusion.frames._grouping.query import Query
from confusion.frames._sources.table import Batch, Table

_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True, kw_only=True)
class _Joined(Table):
    tables: Sequence[Table]

    def locate(self, condition: pl.Expr) -> str:
        for table in self.tables:
            place = table.locate(condition)
            if place != table.name:
                return place
        return self.name


def grouped_together(tables: Sequence[Table], group_by: GroupBy) -> tuple[Part, list[int]] | None:
    """One part for all the tables, and the number of rows in each.

    It is None where grouping them apart could give another result: each file has its own way with
    decimals, and twin spellings are judged within a file.
    """
    query = Query(tables[0].picked.names, None)
    is_alike = all(table.picked.names == query.names and table.unit == "line" for table in tables)
    if (
        not is_alike
        or tables[0].rows_in_source
        or query.numbers
        or any(role.is_read_by_row for role in query.names)
    ):
        return None
    rows = [0] * len(tables)
    name = f"{tables[0].name} and later files"
    batches = partial(_batches, tables, query, rows)
    joined = _Joined(name, tables[0].picked, batches, tables=tables)
    part = group_by.run(joined)
    for role in query.roles:
        values = set(part.records.columns[role].values) - {None}
        if len({twin_key(cleaned(value)) for value in values}) < len(values):
            return None
    notes = [note for table in tables for note in (*table.picked.notes, *table.notes)]
    return replace(part, notes=notes), rows


def _batches(tables: Sequence[Table], query: Query, rows: list[int]) -> Iterator[Batch]:
    """The tables' rows in large batches. It writes each table's number of rows into `rows`."""

    def distinct(table: Table) -> pl.DataFrame:
        frames = (query.keyed(batch.frame).select(query.keys) for batch in table.batches())
        return pl.concat(frames).group_by(query.keys).len("lines").collect()

    frames, size = [], 0
    for i, (table, batches) in enumerate(zip(tables, in_threads(_started, tables), strict=True)):
        rows[i] = 0
        for frame, lines in batches:
            frames.append(frame.select(sorted(query.names)))
            rows[i] += len(lines)
            size += len(lines)
            if size >= _ROWS_AT_ONCE:
                yield Batch(pl.concat(frames), range(size))
                frames, size = [], 0
        if rows[i]:
            table.check(partial(distinct, table))
    if size:
        yield Batch(pl.concat(frames), range(size))


def _started(table: Table) -> Iterator[Batch]:
    """The table's batches, with the first read already. Of a small file, that is all of it."""
    batches = iter(table.batches())
    return chain(list(islice(batches, 1)), batches)
