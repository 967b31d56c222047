"""What the queries of an engine's second pass share: their batches, and two expressions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import narwhals as nw
import polars as pl

from confusion._base.numeric import Ints, np
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._counting.batch import SourceRows, TidyBatch
from confusion.frames._grouping.engine_frames import Frame
from confusion.frames._grouping.in_engine import EngineRows
from confusion.frames._grouping.records import Records


def raw_batches(
    engine: EngineRows,
    cleaned: Cleaned,
    frame: Frame,
    keys: Sequence[str],
    aggregates: Mapping[str, nw.Expr],
    numeric_keys: Sequence[str] = (),
) -> Iterator[tuple[Cleaner, Records, SourceRows]]:
    """The records of a GROUP BY of the `keys` and `numeric_keys`, in batches.

    The records hold the `keys`. Each batch's source holds the `numeric_keys` and the `aggregates`,
    as floats.
    """
    named = (expression.alias(name) for name, expression in aggregates.items())
    for records, columns in engine.stream(frame, [*keys, *numeric_keys], *named):
        numbers = {name: np.array(columns[name], float) for name in (*numeric_keys, *aggregates)}
        frame_of_batch = pl.DataFrame({"row": np.arange(len(records)), **numbers})
        source = SourceRows(engine.table, frame_of_batch, lines=None)
        yield cleaned.cleaners[0], records.keeping(keys), source


def first_of(cases: Sequence[tuple[nw.Expr, nw.Expr]]) -> nw.Expr:
    """The value of the first case whose condition holds, or else that of the last."""
    *earlier, (_, result) = cases
    for condition, value in reversed(earlier):
        result = nw.when(condition).then(value).otherwise(result)
    return result


def how_many(conditions: Iterable[nw.Expr]) -> nw.Expr:
    """For each row, the number of conditions that hold."""
    return nw.sum_horizontal(condition.cast(nw.Int32) for condition in conditions)


def whole_numbers(batch: TidyBatch, name: str) -> Ints:
    """A numeric key of a batch from `raw_batches`, as integers."""
    return batch.rows.frame[name].to_numpy().astype(int)
