"""What every format is turned into: batches of rows, and then their distinct combinations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from confusion._audit.sample import Note
from confusion._counts.cells import Tally
from confusion.frames._columns import Picked


class Batch(NamedTuple):
    """Some rows, with a column for each role. `numbers` are their lines in the file."""

    frame: pl.LazyFrame
    numbers: Sequence[int]


@dataclass(frozen=True)
class Table:
    """A file or a frame whose columns are known. Its `notes` grow as it is read."""

    name: str
    picked: Picked
    batches: Callable[[], Iterator[Batch]]
    unit: str = "row"
    as_text: bool = True
    dots_may_group: bool = False  # whether 1.234 could be a thousand and more
    notes: list[Note] = field(default_factory=list)
    # Looks at the distinct rows for damage that only they can show.
    check: Callable[[pl.DataFrame], None] = lambda _: None

    def locate(self, condition: pl.Expr) -> str:
        """Where the first such row is. It reads the table again, so it is for errors alone."""
        for frame, numbers in self.batches():
            found = frame.select(pl.arg_where(condition).first()).collect().item()
            if found is not None:
                return f"{self.name}, {self.unit} {numbers[found]:,}"
        return self.name


class Record(NamedTuple):
    """Rows that are alike, as they were read. `lacking` is the role of a missing number."""

    values: tuple[Any, ...]  # for each of the part's `roles`
    score: float | None
    lacking: str | None
    tally: Tally


@dataclass(frozen=True)
class Part:
    """One table, grouped."""

    name: str
    names: Mapping[str, str]
    roles: Sequence[str]  # the labels, then the groups
    records: Sequence[Record]
    rows: int
    bits: int
    notes: Sequence[Note]
    # Where a role first has one of these values, with None for a missing one.
    locate: Callable[[str, Sequence[Any]], str]
