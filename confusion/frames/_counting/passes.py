"""The batches of a pass: the first pass's own records, or the rows read again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, starmap

import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, Ints, np
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import valid_answers
from confusion.frames._counting.background import are_objects
from confusion.frames._counting.batch import Predictor, SourceRows, TidyBatch
from confusion.frames._grouping.cluster_ids import ColumnHashes, stand_in_ids
from confusion.frames._grouping.in_batches import coded_keys
from confusion.frames._grouping.query import Query
from confusion.frames._grouping.records import NO_RECORDS, Coded, Records
from confusion.frames._sources.numbers import Numbers
from confusion.frames._sources.table import Table, rows_at_once

# Each record of a batch as it was read, with its source and the cleaner of its table.
RawBatches = Callable[[], Iterator[tuple[Cleaner, Records, SourceRows]]]
_FEW_ROWS = 250_000
UNLABELLED = "the actual class is missing"


@dataclass(frozen=True)
class Passes:
    """The ways to go through the input as tidy batches, each with its predictions."""

    predictor: Predictor
    raw_batches: RawBatches
    # Batches that give the same rows again in another form, as an engine's query of rankings does.
    further: Callable[[], Iterator[TidyBatch]] = lambda: iter(())

    @property
    def counts_from_rows(self) -> bool:
        """Whether the records of the first pass are too coarse for even the matrix."""
        cleaned = self.predictor.cleaned
        has_ids = all(cleaner.part.has_cluster_ids for cleaner in cleaned.cleaners)
        return self.predictor.needs_rows or ("cluster" in cleaned.query.names and not has_ids)

    def of_records(self, excluded: Exclusions) -> Iterator[TidyBatch]:
        """The first pass's records as one batch. `excluded` gains what is left out only now."""
        records = self.predictor.cleaned.records
        if len(records):
            yield self._completed(TidyBatch(records), excluded)

    def of_rows(self, excluded: Exclusions) -> Iterator[TidyBatch]:
        """Reads every table again, and tidies its rows as its records were."""
        # Without a loop's variables, no batch is still held while the next is made.
        yield from chain.from_iterable(starmap(partial(self._tidied, excluded), self.raw_batches()))
        yield from self.further()

    def _tidied(
        self, excluded: Exclusions, cleaner: Cleaner, records: Records, source: SourceRows
    ) -> Iterator[TidyBatch]:
        records = records.having(row=Coded(range(len(records)), np.arange(len(records))))
        some_are_unlabelled = self.predictor.cleaned.excluded.rows(UNLABELLED)
        if some_are_unlabelled and unlabelled_need_rows(self.predictor):
            unlabelled = _with_source(cleaner.unlabelled(records), source)
            if len(unlabelled.records):
                yield TidyBatch(
                    NO_RECORDS, unlabelled=predict_unlabelled(self.predictor, unlabelled)
                )
        records = cleaner.tidy(records, excluded)
        if len(records):
            yield self._completed(_with_source(records, source), excluded)

    def _completed(self, batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
        """With its predictions and, where some are not counted, with which records are."""
        cleaned = self.predictor.cleaned
        batch = self.predictor.predict(batch, excluded)
        if cleaned.classes.background is not None:
            return replace(batch, is_valid=are_objects(batch.records, excluded))
        if cleaned.reading.invalid != "drop":
            return batch
        return replace(batch, is_valid=valid_answers(batch.records, cleaned.query, excluded))


def unlabelled_need_rows(predictor: Predictor) -> bool:
    """Whether the predictions for rows that lack their truth follow from their probabilities."""
    return predictor.needs_rows and "predicted" not in predictor.cleaned.query.names


def predict_unlabelled(predictor: Predictor, batch: TidyBatch) -> Records:
    """The records of rows that lack their truth, with their predictions."""
    if "predicted" in batch.records.columns:
        return batch.records
    # No prediction depends on the truth, so any class can stand in for it.
    stand_in = Coded(predictor.classes.labels, np.zeros(len(batch.records), int))
    try:
        return predictor.predict(batch.having(actual=stand_in), Exclusions()).records
    except InputError as error:
        raise InputError(f"Among the rows that lack their actual class: {error}") from error


def _with_source(records: Records, source: SourceRows) -> TidyBatch:
    """A batch of these records, and of the source's rows that their column "row" names."""
    if len(records) < len(source):
        row = records.columns["row"]
        is_renumbered = not isinstance(row.values, range)
        source = source.only(np.asarray(row.values, int)[row.codes] if is_renumbered else row.codes)
    return TidyBatch(records, source)


def rows_of_tables(predictor: Predictor) -> Iterator[tuple[Cleaner, Records, SourceRows]]:
    """Reads every table again. Each row is a record of its own, not yet tidied."""
    cleaned = predictor.cleaned
    for cleaner in cleaned.cleaners:
        table = cleaner.part.table
        query = cleaner.part.query
        parsers = [Numbers(table, role, list(cleaned.reading.null)) for role in query.numbers]
        size = rows_at_once(table.picked, cleaned.reading)
        hashes = ColumnHashes(table.as_text, cleaned.reading.null)
        if not predictor.needs_rows:  # no kernel is then run for each group of each batch
            size = min(size, _FEW_ROWS)
        for frame, lines in _resized(table, size):
            frame = query.keyed(frame.lazy()).collect()
            frame = frame.with_columns(parser.parse(frame[parser.role]) for parser in parsers)
            if "cluster" in frame:  # whose ids are too many to tidy one by one
                hash_of_row = hashes.of(frame["cluster"])
                stand_ins = stand_in_ids(hash_of_row.is_not_null())
                frame = frame.with_columns(cluster=stand_ins, cluster_hash=hash_of_row)
            yield cleaner, _as_records(frame, query, table.as_text), SourceRows(table, frame, lines)


def _resized(table: Table, size: int) -> Iterator[tuple[pl.DataFrame, Ints]]:
    """Small batches joined and large ones cut, since each costs some time for every group."""
    frames: list[pl.DataFrame] = []
    lines: list[Ints] = []

    def flushed() -> Iterator[tuple[pl.DataFrame, Ints]]:
        frame = pl.concat(frames, how="vertical_relaxed")
        numbers = np.concatenate(lines)
        frames.clear()
        lines.clear()
        for start in range(0, len(frame), 2 * size):
            yield frame.slice(start, 2 * size), numbers[start : start + 2 * size]

    for batch in table.batches():
        frames.append(batch.frame.collect())
        lines.append(_as_array(batch.numbers))
        if 2 * sum(map(len, lines)) > size:
            yield from flushed()
    if frames:
        yield from flushed()


def _as_array(numbers: Sequence[int]) -> Ints:
    if isinstance(numbers, range):  # which NumPy would go through one by one
        return np.arange(numbers.start, numbers.stop, numbers.step)
    return np.asarray(numbers, int)


def _as_records(frame: pl.DataFrame, query: Query, as_text: bool) -> Records:
    times = np.ones(len(frame), int)
    if "count" in frame:
        times = frame["count"].cast(pl.Int64).to_numpy()
    weighting: tuple[Floats, ...] = ()
    if "weight" in frame:
        weights = frame["weight"].to_numpy()
        weighting = weights * times, weights**2 * times
    return Records(coded_keys(frame, query, as_text), times.astype(object), weighting)
