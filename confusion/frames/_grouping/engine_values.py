"""What an engine can count itself, and the probabilities of its rows as expressions."""

from collections.abc import Sequence
from functools import reduce
from operator import add, and_, or_
from typing import NamedTuple

import narwhals as nw

from confusion._arrays.distributions import ROUNDED_DIGITS, SUM_SLACK, rounding_slack
from confusion._base.numeric import np
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.engine_frames import EngineFrame, Frame, ibis_backend
from confusion.frames._grouping.engine_grid import row_count
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.roles import SIDES, Use, label_roles
from confusion.frames._steps.bins import binned_roles

MOST_CLASSES_IN_ENGINE = 20  # each takes some expressions for every other
# Options that look at single rows, with the words for them.
_OF_SINGLE_ROWS = {
    "multilabel": "several labels a row",
    "spans": "spans",
    "boxes": "boxes",
    "id": "examples by their ids",
    "explore": "a search for slices",
    "baseline_score": "two models' scores",
    "logits": "logits",
}


class EngineValues(NamedTuple):
    """A frame's probabilities, or its confidence."""

    values: Sequence[nw.Expr]  # as float64: for each column, or each item of one column's lists
    as_written: Sequence[nw.Expr]  # the same, with narrow floats as the decimals that they print as
    precision: float  # the machine epsilon of the type that the frame has
    has_wrong_length: nw.Expr | None = None


def why_rows_travel(source: EngineFrame, reading: EvaluationReading) -> str | None:
    """Words for what a GROUP BY cannot count here, or None if the engine can count it all."""
    picked = source.picked
    types = source.frame.collect_schema()
    for option, words in _OF_SINGLE_ROWS.items():
        if getattr(reading, option):
            return words
    if not label_roles(picked.names) or picked.roles(*SIDES.values()):
        return "scores with no truth" if reading.score else "this shape of table"
    if source.has_lists:
        return "lists of classes"
    has_values = picked.roles(Use.PROBABILITIES, Use.CONFIDENCE)
    if source.is_in_memory and (has_values or reading.bins or reading.time):
        return "what Polars does sooner"
    if not all(types[role].is_numeric() for role in binned_roles(reading)):
        return "bins of a column that is not numeric"
    return _why_values_travel(source, reading) if has_values else None


def _why_values_travel(source: EngineFrame, reading: EvaluationReading) -> str | None:
    what = "confidence" if reading.confidence else "probabilities"
    if reading.is_sampled:
        return f"{what} of a labelled sample"
    if reading.cluster or reading.null:
        return f"{what} with {'clusters' if reading.cluster else 'a mark for missing values'}"
    if ibis_backend(source.frame) not in (None, "duckdb"):
        # The queries are too deeply nested for SQLite's parser, and for PostgreSQL's planner.
        return f"{what} in this database"
    values = engine_values(source.frame, source.picked, reading)
    if values is None:
        return f"{what} of this type"
    if len(values.values) > MOST_CLASSES_IN_ENGINE:
        return f"probabilities of over {MOST_CLASSES_IN_ENGINE} classes"
    if row_count(source.frame.filter(_is_irregular(values)).head(1)):
        return f"{what} that are out of range, or that do not quite add up to 1"
    return None


def engine_values(frame: Frame, picked: Picked, reading: EvaluationReading) -> EngineValues | None:
    """None unless the columns hold numbers, or one holds lists of them for the declared classes."""
    roles = picked.roles(Use.PROBABILITIES, Use.CONFIDENCE)
    schema = frame.collect_schema()
    columns = [nw.col(role) for role in roles]
    types = [schema[role] for role in roles]
    has_wrong_length = None
    if len(roles) == 1 and isinstance(types[0], nw.List) and reading.probabilities:
        width = len(reading.labels or ())
        if width < 2 or reading.relabel:
            return None
        lists = columns[0]
        item_type = types[0].inner
        has_wrong_length = lists.list.len() != width
        columns = [nw.when(~has_wrong_length).then(lists.list.get(i)) for i in range(width)]
        types = [item_type() if isinstance(item_type, type) else item_type] * width
    if not all(dtype.is_numeric() for dtype in types):
        return None
    as_written = [
        (column.cast(nw.String) if dtype == nw.Float32 else column).cast(nw.Float64)
        for column, dtype in zip(columns, types, strict=True)
    ]
    if len(types) > 1 and all(dtype == nw.Float32 for dtype in types):
        values = [column.cast(nw.Float64) for column in columns]
        return EngineValues(values, as_written, float(np.finfo(np.float32).eps), has_wrong_length)
    return EngineValues(as_written, as_written, float(np.finfo(float).eps), has_wrong_length)


def _is_irregular(row: EngineValues) -> nw.Expr:
    """Whether a row is out of range or does not add up. Such rows are fetched and judged here."""
    faults = [~((value >= 0) & (value <= 1)) for value in row.values]
    if row.has_wrong_length is not None:
        faults.append(row.has_wrong_length)
    if len(row.values) > 1:
        off_by = (reduce(add, row.values) - 1).abs()
        adds_up = off_by <= SUM_SLACK
        for digits in ROUNDED_DIGITS:
            scaled = (value * 10.0**digits for value in row.values)
            are_whole = ((value - value.round()).abs() <= 10**digits / 1e7 for value in scaled)
            is_rounded = reduce(and_, are_whole)
            adds_up |= is_rounded & (off_by <= rounding_slack(len(row.values), digits))
        faults.append(~adds_up)
    # This is null, and so the row is not fetched, where a value is only missing.
    return reduce(or_, faults)
