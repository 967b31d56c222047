"""What every format is turned into: batches of rows."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from confusion._arrays.probabilities import VALUES_AT_ONCE
from confusion._options.reading import Reading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.roles import Use

FIRST_ROWS = 5_000


DOCUMENTS_AT_ONCE = 5_000  # sentences or images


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
    unit: str = "row"  # what messages call the place of a row
    as_text: bool = True  # whether labels are read as text, or keep the types of a frame
    dots_may_group: bool = False  # whether 1.234 could be a thousand and more
    rows_per_line: int = 1  # how many rows of a batch each line of the file became
    # Where that varies: the rows that the file itself has, once it has been read.
    rows_in_source: Callable[[], int] | None = None
    number: int = 0  # its place among the files of one input
    document_ids: Sequence[str] = ()  # for each row, where the format gives its images ids
    negated: Collection[str] = ()  # roles whose numbers a step has already parsed, and negated
    notes: list[Note] = field(default_factory=list)
    # Raises for damage that only the distinct rows show. It is given a function that returns them.
    check: Callable[[Callable[[], pl.DataFrame]], None] = lambda _: None
    # Up to `FIRST_ROWS` rows, with a value for each of `picked.columns`.
    first_rows: Callable[[], Sequence[Sequence[object]]] = tuple

    def locate(self, condition: pl.Expr) -> str:
        """The first row that meets the condition, as "a.csv, line 7".

        It reads the table again, so it is for errors alone.
        """
        for frame, numbers in self.batches():
            row = frame.select(pl.arg_where(condition).first()).collect().item()
            if row is not None:
                return f"{self.name}, {self.unit} {numbers[row]:,}"
        return self.name


def rows_at_once(picked: Picked, reading: Reading) -> int:
    """The rows in a batch: fewer where a row has a value for each of many classes."""
    if picked.holds_objects and not picked.roles(Use.SEQUENCE):
        return DOCUMENTS_AT_ONCE
    columns_read_by_row = sum(role.is_read_by_row for role in picked.names)
    width = max(columns_read_by_row, len(reading.labels or ())) if columns_read_by_row else 0
    return min(1 << 20, VALUES_AT_ONCE // (width + 1) + 1)


def counting_rows(table: Table) -> Table:
    """The table with `rows_in_source`, for a step that is about to change the number of rows."""
    if table.rows_in_source:
        return table
    rows = 0

    def batches() -> Iterator[Batch]:
        nonlocal rows
        rows = 0
        for batch in table.batches():
            rows += len(batch.numbers)
            yield batch

    return replace(table, batches=batches, rows_in_source=lambda: rows)
