"""The rows that count, tidied as their records were, some at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from confusion._arrays.rows import RowDesign
from confusion._base.labels import Classes
from confusion._base.numeric import Ints, Mask
from confusion._counts.blocks import MOST_BITS
from confusion._counts.groups import Key
from confusion.frames._cleaning.cleaner import Cleaner, with_weight
from confusion.frames._cleaning.clusters import in_blocks
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.samples import groups_of
from confusion.frames._grouping.in_batches import coded
from confusion.frames._grouping.numbers import Numbers
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import NUMBER_ROLES
from confusion.frames._sources.table import Table, rows_at_once


@dataclass(frozen=True)
class Rows:
    """A record for each row, and the rows as they were read."""

    table: Table
    records: Records
    frame: pl.DataFrame
    lines: Ints

    def only(self, kept: Mask) -> "Rows":
        return Rows(self.table, self.records.only(kept), self.frame.filter(kept), self.lines[kept])

    @property
    def times(self) -> Ints:
        """How many rows each stands for."""
        if "count" in self.frame:
            return self.frame["count"].cast(pl.Int64).to_numpy()
        return np.ones(len(self.lines), int)

    def locate(self, row: int) -> str:
        return f"{self.table.name}, {self.table.unit} {self.lines[row]:,}"

    def places(self, role: str, classes: Classes) -> Ints:
        column = self.records.columns[role]
        return np.array([classes.position.get(v, 0) for v in column.values], int)[column.codes]

    def by_group(self, roles: Sequence[str]) -> Iterator[tuple[Key, Any, RowDesign]]:
        """Each group's key, which of the rows it has, and what those weigh."""
        groups, times = groups_of(self.records, roles), self.times.astype(float)
        weights = self.records.weighting[0] / times if self.records.weighting else None
        blocks, bits = None, [MOST_BITS] * len(groups.values)
        if "cluster" in self.records.columns:
            records, bits = in_blocks(self.records.having(group=groups))
            blocks = records.columns["block"].codes
        design = RowDesign(weights, times if "count" in self.frame else None, blocks)
        order = np.argsort(groups.codes, kind="stable")
        own = np.split(order, np.bincount(groups.codes).cumsum()[:-1]) if roles else [slice(None)]
        for key, rows, kept in zip(groups.values, own, bits, strict=False):
            yield key, rows, replace(design.at(rows), bits=kept)


def tidy_rows(table: Table, cleaner: Cleaner, excluded: Exclusions) -> Iterator[Rows]:
    query, reading = cleaner.part.query, cleaner.reading
    numbers = [Numbers(table, role, list(reading.null)) for role in query.numbers]
    for frame, lines in _resized(table, rows_at_once(table.picked, reading)):
        frame = query.keyed(frame.lazy()).collect()
        frame = frame.with_columns(each.parse(frame[each.role]) for each in numbers)
        records = cleaner.wanted(_records(frame, query, table.as_text), excluded)
        records = with_weight(cleaner.complete(records, excluded), excluded)
        row = records.columns["row"]
        kept = np.asarray(row.values)[row.codes] if isinstance(row.values, list) else row.codes
        if len(kept):
            yield Rows(
                table, records, frame if len(kept) == len(frame) else frame[kept], lines[kept]
            )


def _resized(table: Table, size: int) -> Iterator[tuple[pl.DataFrame, Ints]]:
    """Small batches joined and large ones cut, since each costs some time for every group."""
    frames: list[pl.DataFrame] = []
    lines: list[Ints] = []
    for batch in chain(table.batches(), [None]):
        if batch:
            frames.append(batch.frame.collect())
            lines.append(np.asarray(batch.numbers, int))
        if frames and (not batch or 2 * sum(map(len, lines)) > size):
            frame, numbers = pl.concat(frames, how="vertical_relaxed"), np.concatenate(lines)
            frames, lines = [], []
            for start in range(0, len(frame), 2 * size):
                yield frame.slice(start, 2 * size), numbers[start : start + 2 * size]


def _records(frame: pl.DataFrame, query: Query, as_text: bool) -> Records:
    columns = {
        role: coded(frame[role], as_text and role not in NUMBER_ROLES) for role in query.keys
    }
    columns["row"] = Coded(range(len(frame)), np.arange(len(frame)))
    times = np.ones(len(frame), int)
    if "count" in frame:
        times = frame["count"].cast(pl.Int64).to_numpy()
    weights = frame["weight"].to_numpy() if "weight" in frame else None
    weighting = () if weights is None else (weights * times, weights**2 * times)
    return Records(columns, times.astype(object), weighting)
