"""What both engines are asked, and the one form in which they answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from confusion._counts.cells import Tally
from confusion._result.counted import Note
from confusion.frames._sources.columns import LABEL_ROLES, NUMBER_ROLES, flag_of


class Record(NamedTuple):
    """Rows that are alike, as they were read. `lacking` is the role of a missing number."""

    values: tuple[Any, ...]  # for each of the query's `roles`
    score: float | None
    lacking: str | None
    tally: Tally


@dataclass(frozen=True)
class Query:
    """The distinct combinations of a table's labels, groups and scores, with their tallies."""

    names: Mapping[str, str]  # each role's column
    threshold: float | None

    @cached_property
    def labels(self) -> list[str]:
        return [role for role in LABEL_ROLES if role in self.names]

    @cached_property
    def groups(self) -> list[str]:
        return [role for role in self.names if flag_of(role) == "--by"]

    @property
    def roles(self) -> list[str]:
        """The columns whose values are tidied after the count."""
        return [*self.labels, *self.groups]

    @property
    def numbers(self) -> list[str]:
        return [role for role in NUMBER_ROLES if role in self.names]

    @property
    def keys(self) -> list[str]:
        return [*self.roles, *["score"] * ("score" in self.names)]

    def records(self, column: Callable[[str], Sequence[Any]]) -> list[Record]:
        """From an engine's columns: the keys, "rows" and, with weights, "sum" and "squares".

        A missing score or weight is None, in "score" or in "sum".
        """
        rows = column("rows")
        weights, squares = map(column, ("sum", "squares")) if "weight" in self.names else [rows] * 2
        scores = column("score") if "score" in self.names else [0.0] * len(rows)
        lacking = (
            "score" if score is None else "weight" if weight is None else None
            for score, weight in zip(scores, weights, strict=True)
        )
        values = zip(*map(column, self.roles), strict=True)
        return list(map(Record, values, scores, lacking, map(Tally, weights, rows, squares)))


@dataclass(frozen=True)
class Part:
    """One table's answer to its query."""

    name: str
    query: Query
    records: Sequence[Record]
    rows: int
    bits: int  # the grid that its scores lie on
    notes: Sequence[Note]
    # Where a role first has one of these values, with None for a missing one.
    locate: Callable[[str, Sequence[Any]], str]
