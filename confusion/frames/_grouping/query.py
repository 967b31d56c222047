"""What both engines are asked, and the one form in which they answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from confusion._result.counted import Note
from confusion.frames._grouping.records import Records
from confusion.frames._sources.roles import (
    NUMBER_ROLES,
    flag_of,
    label_roles,
    model_roles,
)

_ALL = "all"


@dataclass(frozen=True)
class Query:
    """The distinct combinations of a table's labels, groups and scores, with their tallies."""

    names: Mapping[str, str]  # each role's column
    threshold: float | None
    takes_strays: bool = False  # whether predictions need not be classes, and so have no limit

    @cached_property
    def labels(self) -> list[str]:
        return label_roles(self.names)

    @property
    def models(self) -> list[str]:
        return model_roles(self.names)

    @cached_property
    def groups(self) -> list[str]:
        return [role for role in self.names if flag_of(role) == "--by"]

    @cached_property
    def filters(self) -> list[str]:
        return [role for role in self.names if flag_of(role) == "--where"]

    @property
    def splits(self) -> list[str]:
        """What rows are counted apart by."""
        return [*self.groups, "time"] if "time" in self.names else self.groups

    @property
    def roles(self) -> list[str]:
        """The columns whose values are tidied after the count."""
        return [*self.labels, *self.groups]

    @property
    def numbers(self) -> list[str]:
        return [role for role in NUMBER_ROLES if role in self.names]

    @property
    def keys(self) -> list[str]:
        others = [r for r in ("score", "baseline_score", "cluster", "time") if r in self.names]
        if not self.labels:
            others.append(_ALL)
        return [*self.roles, *self.filters, *others]

    def keyed(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        """Without a column of labels there might be nothing to group by, so it gets a constant."""
        return frame if self.labels else frame.with_columns(pl.lit(0).alias(_ALL))


@dataclass(frozen=True)
class Part:
    """One table's answer to its query."""

    name: str
    query: Query
    records: Records
    rows: int
    bits: int  # the grid that its scores lie on
    notes: Sequence[Note]
    # Where a role first has one of these values, with None for a missing one.
    locate: Callable[[str, Sequence[Any]], str]
    columns: Sequence[str]  # every name that the table has, used or not
    first_rows: Callable[[], Sequence[Sequence[object]]]  # with a value for each of those
    orders: Mapping[str, Sequence[Any]]  # for a group column whose type orders its values
    whole: Records | None = None  # of all periods, where `records` are those of one
