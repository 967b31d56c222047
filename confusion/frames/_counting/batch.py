"""What the fold hands round: some tidy rows, with what the model predicted for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from confusion._arrays.marks import Marks
from confusion._arrays.probability_kinds import RowLosses
from confusion._arrays.rows import RowDesign
from confusion._base.errors import InputError
from confusion._base.labels import Classes
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.grid import FINEST
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import FILL_OR_DROP
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import refuse_dropping_wrong_answers
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.table import Table


@dataclass(frozen=True)
class SourceRows:
    """Rows as they were read, for the columns that no record holds."""

    table: Table
    frame: pl.DataFrame
    lines: Ints | None  # None for the records of an engine's GROUP BY, which are no single rows

    def __len__(self) -> int:
        return len(self.frame)

    def only(self, chosen: Ints) -> "SourceRows":
        lines = None if self.lines is None else self.lines[chosen]
        return SourceRows(self.table, self.frame[chosen], lines)

    def locate(self, row: int) -> str:
        if self.lines is None:
            return self.table.name
        return f"{self.table.name}, {self.table.unit} {self.lines[row]:,}"


@dataclass(frozen=True, kw_only=True)
class ModelOutput:
    """What the model gave each row besides a class. Classes go by their places."""

    actual: Ints | None = None
    answers: Ints | None = None  # the likeliest class, or the one that the confidence is in
    confidence: Floats | None = None
    knows_every_class: bool = False  # or only the confidence in the answer
    losses: RowLosses | None = None
    probabilities: Floats | None = None  # with a column for each class
    probability_bits: int = FINEST  # the grid that they lie on
    marks: Marks | None = None  # which labels each row has, and for which it has no probability


@dataclass(frozen=True)
class TidyBatch:
    """Records that lack nothing. With a `source`, each is one of its rows.

    A record of the first pass stands for all the rows that are alike, and has no source.
    """

    records: Records
    source: SourceRows | None = None
    output: ModelOutput = ModelOutput()
    # The records that count, where `--invalid drop` or a background leaves out the others.
    is_valid: Mask | None = None
    unlabelled: Records | None = None  # those that lack their truth alone, with their predictions

    @property
    def rows(self) -> SourceRows:
        assert self.source is not None, "This needs a pass over the rows."
        return self.source

    def only(self, chosen: Mask) -> "TidyBatch":
        """Some of the records and their rows, without the model's output."""
        source = None if self.source is None else self.source.only(np.flatnonzero(chosen))
        return TidyBatch(self.records.only(chosen), source)

    @property
    def valid(self) -> "TidyBatch":
        return self if self.is_valid is None else self.only(self.is_valid)

    @property
    def cluster_hashes(self) -> Ints | None:
        """The hash of each record's cluster, if there are clusters."""
        if self.source is not None and "cluster_hash" in self.source.frame:
            return self.source.frame["cluster_hash"].to_numpy()
        clusters = self.records.columns.get("cluster")
        if clusters is None:
            return None
        hashes = [value or 0 for value in clusters.values]  # it may list a None that no record has
        return np.asarray(np.array(hashes, np.int64)[clusters.codes])

    def having(self, **columns: Coded) -> "TidyBatch":
        return replace(self, records=self.records.having(**columns))

    def design(self, blocks: Ints | None = None) -> RowDesign:
        """What each of the source's rows weighs."""
        records = self.records
        are_single_rows = self.rows.lines is not None
        times = None
        if "count" in self.rows.frame or not are_single_rows:
            times = records.rows.astype(float)
        if not records.weighting:
            return RowDesign(None, times, blocks)
        weights, squares = records.weighting
        if times is not None:
            weights, squares = weights / times, squares / times
        return RowDesign(weights, times, blocks, squares=None if are_single_rows else squares)


class Collector(Protocol):
    """Something that is gathered from all the batches, such as the counts or a few ids."""

    @property
    def needs_rows(self) -> bool:
        """False if the records of the first pass would do."""

    def add(self, batch: TidyBatch) -> None: ...

    def finish(self, counted: Counted) -> Counted:
        """`counted`, with what was gathered. It holds what the earlier collectors gathered."""


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """How one type of row gets its prediction. It may leave out rows that lack what it needs."""

    cleaned: Cleaned
    classes: Classes
    predict: Callable[[TidyBatch, Exclusions], TidyBatch]
    needs_rows: bool = False
    checks: Sequence[Collector] = ()  # of the input as a whole
    median: float | None = None  # where scores are cut there


def places_in(column: Coded, classes: Classes) -> Ints:
    """Each record's class by its place. The column may list values that no record has."""
    places = np.array([classes.position.get(label, 0) for label in column.values], int)
    return np.asarray(places[column.codes])


def without_missing(
    batch: TidyBatch, lacks: Mask, what: str, reading: EvaluationReading, excluded: Exclusions
) -> TidyBatch:
    """Leaves out the rows that lack a `what`, if that is allowed."""
    if not lacks.any():
        return batch
    refuse_dropping_wrong_answers(batch.records, lacks, what, reading)
    if reading.missing == "error":
        where = batch.rows.locate(int(lacks.argmax()))
        raise InputError(f"{where}: a {what} is missing. {FILL_OR_DROP}")
    excluded.remove(batch.records, lacks, f"a {what} is missing")
    return batch.only(~lacks)
