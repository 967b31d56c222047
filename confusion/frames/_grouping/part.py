"""What the first pass knows of one table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from confusion._base.numeric import np
from confusion._result.counted import Note
from confusion.frames._grouping.label_lists import LabelLists
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import Role
from confusion.frames._sources.table import Batch, Table


@dataclass(frozen=True)
class Part:
    """One table's distinct rows, as the first pass grouped them."""

    table: Table
    query: Query
    records: Records
    rows: int
    bits: int  # the grid that its scores lie on
    notes: Sequence[Note]
    # Where a role first has one of these values, with None for a missing one.
    locate: Callable[[Role, Sequence[Any]], str]
    orders: Mapping[Role, Sequence[Any]]  # for a group column whose type orders its values
    # Where clusters are many, the records say only whether a row has one.
    has_cluster_ids: bool = True
    label_lists: LabelLists | None = None
    whole: Records | None = None  # of all periods, where `records` are those of one

    @property
    def name(self) -> str:
        return self.table.name


def within(start: str, part: Part, dates: Sequence[str | None]) -> Part:
    """Only the rows with these dates, which all become the `start` of their period."""

    def batches() -> Iterator[Batch]:
        for lazy, lines in part.table.batches():
            frame = lazy.collect()
            inside = frame["time"].is_in(dates).fill_null(False)
            rows = frame.filter(inside).with_columns(time=pl.lit(start))
            yield Batch(rows.lazy(), np.asarray(lines)[inside.to_numpy()].tolist())

    def of_the_period(records: Records) -> Records:
        records = records.only(records.columns["time"].where(set(dates).__contains__)).compact()
        return records.having(time=records.columns["time"].mapped(lambda _: start))

    lists = part.label_lists
    return replace(
        part,
        table=replace(part.table, batches=batches),
        records=of_the_period(part.records),
        label_lists=None if lists is None else lists.mapped(of_the_period),
        whole=part.records,
    )
