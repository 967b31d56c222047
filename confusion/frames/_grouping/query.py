"""What the first pass asks of a table, whichever engine answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from confusion.frames._sources.roles import (
    MADE_KEYS,
    NUMBER_USES,
    PLAIN_KEYS,
    Role,
    Use,
    label_roles,
    roles_for,
)

ALL_ROWS = "all"


@dataclass(frozen=True)
class Query:
    """The distinct combinations of a table's labels, groups and scores, with their tallies."""

    names: Mapping[Role, str]  # each role's column
    threshold: float | None
    has_free_answers: bool = False  # answers need not be classes, and so have no limit

    @cached_property
    def labels(self) -> list[Role]:
        return label_roles(self.names)

    @property
    def answers(self) -> list[Role]:
        """The columns of classes that models gave."""
        return [role for role in self.labels if role.use is not Use.ACTUAL]

    @property
    def models(self) -> list[Role]:
        return roles_for(self.names, Use.MODEL)

    @cached_property
    def groups(self) -> list[Role]:
        return roles_for(self.names, Use.GROUP)

    @cached_property
    def strata(self) -> list[Role]:
        """The columns that the strata of a labelled sample are made from."""
        return roles_for(self.names, Use.STRATUM, Use.JUDGE)

    @cached_property
    def filters(self) -> list[Role]:
        return roles_for(self.names, Use.FILTER)

    @property
    def splits(self) -> list[Role]:
        """What rows are counted apart by."""
        return roles_for(self.names, Use.GROUP, Use.TIME)

    @property
    def roles(self) -> list[Role]:
        """The columns whose spellings are tidied."""
        return [*self.labels, *self.groups, *self.strata]

    @property
    def numbers(self) -> list[Role]:
        return roles_for(self.names, *NUMBER_USES)

    @property
    def key_roles(self) -> list[Role]:
        """The table's columns that rows are grouped by."""
        others = Use.FILTER, Use.SCORE, Use.BASELINE_SCORE, *PLAIN_KEYS, *MADE_KEYS, Use.TIME
        return [*self.roles, *roles_for(self.names, *others)]

    @property
    def keys(self) -> list[str]:
        """The columns of the group-by. Without labels there may be none, so a constant is one."""
        return [*self.key_roles] if self.labels else [*self.key_roles, ALL_ROWS]

    def keyed(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        """With a column for each of `keys`."""
        return frame if self.labels else frame.with_columns(pl.lit(0).alias(ALL_ROWS))
