"""The truth joined to the predictions by key, in Polars. It comes before every other step.

The columns that are used of both tables are held in memory, since any row may match any other.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import np
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.join_columns import (
    MATCH,
    MATCHED,
    NO_PREDICTION,
    NO_TRUTH,
    PredictionPicker,
    TruthPicker,
    asked_of_truth,
    joined_columns,
    key_names,
    taken_from_truth,
)
from confusion.frames._sources.roles import Use
from confusion.frames._sources.table import Batch, Table
from confusion.frames._steps.join_keys import KeyColumn, comparable, in_order
from confusion.frames._steps.matches import Matches, repeated_prediction, repeated_truth, unsettled

Tables = Callable[[Picker], Iterator[Table]]
_NO_ROW = 2**32 - 1
_MATCHES = pl.Enum([MATCHED, NO_TRUTH, NO_PREDICTION])


@dataclass(frozen=True)
class Joined:
    """A table for each table of predictions, and last any truth that has no prediction."""

    tables: Sequence[Table]
    rows_of_predictions: Sequence[int]  # in each of its tables
    rows_of_truth: Sequence[int]
    notes: Sequence[Note]


class _Side:
    """The tables of one side, read once. Their keys are kept apart from their other columns."""

    def __init__(self, tables: Iterator[Table], reading: EvaluationReading) -> None:
        self.tables = list(tables)
        self.picked = self.tables[0].picked
        roles = self.picked.roles(Use.JOIN_KEY)
        self.keys = {role: KeyColumn(self.picked.names[role], reading.null) for role in roles}
        self.batches = [list(map(self._without_keys, table.batches())) for table in self.tables]
        self.rows = [sum(len(batch.numbers) for batch in batches) for batches in self.batches]

    def _without_keys(self, batch: Batch) -> Batch:
        frame = batch.frame.collect()
        for role, column in self.keys.items():
            column.add(frame[role])
        return Batch(frame.drop(list(self.keys)).lazy(), batch.numbers)

    def as_one_frame(self) -> pl.DataFrame:
        frames = [batch.frame for batch in chain.from_iterable(self.batches)]
        schema = {str(role): pl.String for role in self.picked.names if role not in self.keys}
        return pl.concat(frames or [pl.LazyFrame(schema=schema)], how="diagonal_relaxed").collect()


def join(
    tables_of_predictions: Tables, tables_of_truth: Tables, reading: EvaluationReading
) -> Joined:
    unasked = next(tables_of_truth(TruthPicker("the truth", reading))).picked
    predictions = _Side(
        tables_of_predictions(PredictionPicker("the frame", reading, truth=unasked)), reading
    )
    _refuse_other_columns(predictions)
    asked = asked_of_truth(predictions.picked)
    truth = _Side(tables_of_truth(TruthPicker("the truth", reading, asked=asked)), reading)
    values = truth.as_one_frame()
    for table in truth.tables if "actual" in values else ():
        table.check(lambda: values.group_by("actual").len("lines"))

    truth_rows, unmatched, matches = _match(predictions, truth, values)
    taken = values.select(taken_from_truth(predictions.picked, truth.picked)).rechunk()
    as_text = any(table.as_text for table in (*predictions.tables, *truth.tables))
    tables = []
    start = 0
    for table, batches, rows in zip(
        predictions.tables, predictions.batches, predictions.rows, strict=True
    ):
        with_truth = partial(_with_truth, batches, taken, truth_rows.slice(start, rows))
        picked = joined_columns(table.picked, truth.picked)
        tables.append(replace(table, picked=picked, batches=with_truth, as_text=as_text))
        start += rows
    if len(unmatched):
        tables.append(_without_predictions(values[unmatched], tables[0], truth.tables[0].name))
    notes = [note for table in truth.tables for note in table.notes]
    notes.append(matches.note(key_names(truth.picked)))
    return Joined(tables, predictions.rows, truth.rows, notes)


def _refuse_other_columns(predictions: _Side) -> None:
    first = predictions.picked.only_in_truth
    for table in predictions.tables:
        for role in first.keys() ^ table.picked.only_in_truth.keys():
            name = {**first, **table.picked.only_in_truth}[role]
            raise InputError(f"Only some files of predictions have the column {quoted(name)}.")


def _match(
    predictions: _Side, truth: _Side, values: pl.DataFrame
) -> tuple[pl.Series, pl.Series, Matches]:
    """Each prediction's row of the truth or null, the current rows that have none, and a tally."""
    key = key_names(truth.picked)
    roles = list(truth.keys)
    pairs = {role: comparable(predictions.keys.pop(role), truth.keys.pop(role)) for role in roles}
    predicted_keys = pl.DataFrame({role: left for role, (left, _) in pairs.items()})
    actual_keys = pl.DataFrame({role: right for role, (_, right) in pairs.items()})

    current = actual_keys.with_row_index("row")
    superseded = corrected = 0
    if len(repeats := _repeats(actual_keys)):
        if "latest" not in values:
            raise repeated_truth(key, actual_keys.row(repeats[0]))
        earlier, corrected = _superseded(current[repeats].hstack(values[repeats]), truth)
        superseded = len(earlier)
        current = current.filter(~pl.col("row").is_in(earlier.implode()))

    truth_rows = _rows_of_truth(predicted_keys, current)
    is_matched = np.zeros(len(values), bool)
    is_matched[truth_rows.drop_nulls().to_numpy()] = True
    unmatched = current["row"].filter(~is_matched[current["row"].to_numpy()])
    lacking = truth_rows.null_count()
    shares_a_truth = len(truth_rows) - lacking > len(current) - len(unmatched)
    suspects = predicted_keys if shares_a_truth else predicted_keys.filter(truth_rows.is_null())
    if len(repeats := _repeats(suspects)):
        raise repeated_prediction(key, suspects.row(repeats[0]))
    matches = Matches(len(truth_rows) - lacking, lacking, len(unmatched), superseded, corrected)
    if matches.are_too_few:
        predicted = predicted_keys.filter(truth_rows.is_null()).row(0)
        raise matches.too_few(key, predicted, actual_keys.row(unmatched[0]))
    return truth_rows, unmatched, matches


def _rows_of_truth(keys: pl.DataFrame, truth: pl.DataFrame) -> pl.Series:
    """For each of the keys, the "row" of the truth that has it, or null."""
    # A join that keeps the order of its rows takes more than twice as long.
    pairs = keys.lazy().with_row_index("position").join(truth.lazy(), on=keys.columns)
    rows = np.full(len(keys), _NO_ROW, np.uint32)
    for batch in pairs.select("position", "row").collect_batches(maintain_order=False):
        rows[batch["position"].to_numpy()] = batch["row"].to_numpy()
    return pl.Series(rows).scatter(np.flatnonzero(rows == _NO_ROW), None)


def _repeats(keys: pl.DataFrame) -> pl.Series:
    """The rows whose key another has too. A key with an empty part matches none."""
    complete = keys.drop_nulls()
    if complete.n_unique() == len(complete):  # which is quicker to know than which rows repeat
        return pl.Series(dtype=pl.UInt32)
    is_complete = keys.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    return (keys.is_duplicated() & is_complete).arg_true()


def _superseded(repeats: pl.DataFrame, truth: _Side) -> tuple[pl.Series, int]:
    """Of rows that share their keys: all but each key's latest, and how many keys changed class."""
    picked = truth.picked
    keys = picked.roles(Use.JOIN_KEY)
    actual = picked.roles(Use.ACTUAL, Use.ACTUAL_LABELS)
    (name,) = (picked.names[role] for role in picked.roles(Use.LATEST))
    repeats = repeats.with_columns(latest=in_order(repeats["latest"], name))
    latest = repeats.filter(pl.col("latest") == pl.col("latest").max().over(keys))
    latest = latest.unique(
        [column for column in latest.columns if column != "row"], keep="first", maintain_order=True
    )
    tied = latest.filter(pl.len().over(keys) > 1)
    doubts = pl.concat([repeats.filter(pl.col("latest").is_null()), tied])
    if len(doubts):
        raise unsettled(name, doubts.select(keys).row(0))
    labels = repeats.unique([*keys, *actual])
    corrected = labels.filter(pl.len().over(keys) > 1).n_unique(keys)
    return repeats.join(latest, on="row", how="anti")["row"], corrected


def _with_truth(
    batches: Sequence[Batch], truth: pl.DataFrame, truth_rows: pl.Series
) -> Iterator[Batch]:
    start = 0
    for frame, numbers in batches:
        rows = truth_rows.slice(start, len(numbers))
        match = pl.Series(MATCH, [MATCHED, NO_TRUTH], _MATCHES).gather(
            rows.is_null().cast(pl.UInt8)
        )
        taken = [column.gather(rows) for column in truth]
        yield Batch(frame.with_columns(*taken, match), numbers)
        start += len(numbers)


def _without_predictions(truth: pl.DataFrame, like: Table, name: str) -> Table:
    """Rows of the truth as a table `like` the joined ones, so that they are accounted for."""
    first = next(like.batches(), None)
    types = first.frame.collect_schema() if first else {}
    lacking = [
        pl.lit(1 if role.use is Use.COUNT else None).cast(types.get(role, pl.String)).alias(role)
        for role in like.picked.names
        if role not in truth
    ]
    frame = truth.with_columns(lacking).with_columns(pl.lit(NO_PREDICTION, _MATCHES).alias(MATCH))
    batch = Batch(frame.select(list(like.picked.names)).lazy(), range(1, len(frame) + 1))
    return Table(name, like.picked, lambda: iter([batch]), "unmatched row", as_text=like.as_text)
