"""A number for each class of each row: from as many columns, or from one of lists."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import Floats
from confusion._base.text import plural, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import SourceRows, TidyBatch, without_missing
from confusion.frames._sources.numbers import Numbers, as_float64
from confusion.frames._sources.roles import Role

_NUMBER_IN_A_LIST = r"""[^\s,;\[\](){}"']+"""


def holds_lists(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_nested()
    return bool(column.str.contains(r"^\s*[\[({]").any())


def numbers_of(rows: SourceRows, roles: Sequence[Role], reading: EvaluationReading) -> Floats:
    """A column for each role, or for each item of one role's lists; `nan` where it is missing."""
    if len(roles) == 1 and holds_lists(rows.frame[roles[0]]):
        return _of_lists(rows, roles[0], reading)
    return _of_columns(rows, roles, reading)


def complete_numbers(
    batch: TidyBatch, values: Floats, what: str, reading: EvaluationReading, excluded: Exclusions
) -> tuple[TidyBatch, Floats]:
    """The rows that lack none of their `values`, and those values."""
    lacks = np.asarray(np.isnan(values).any(axis=1))
    batch = without_missing(batch, lacks, what, reading, excluded)
    return batch, values[~lacks] if lacks.any() else values


def _of_columns(rows: SourceRows, roles: Sequence[Role], reading: EvaluationReading) -> Floats:
    """Only columns that are not plainly numbers need the careful way, with its messages."""
    frame = rows.frame.select(roles)
    if len(roles) == 1 or set(frame.dtypes) != {pl.Float32}:
        frame = pl.DataFrame(list(map(as_float64, frame))).cast(pl.Float64, strict=False)
    values = np.array(frame.to_numpy(order="c"))
    is_plain = (values < np.inf).all(axis=0) if reading.logits else np.isfinite(values).all(axis=0)
    to_parse = range(len(roles)) if reading.null else np.flatnonzero(~is_plain).tolist()
    for i in to_parse:
        numbers = Numbers(rows.table, roles[i], list(reading.null))
        values[:, i] = numbers.parse(rows.frame[roles[i]]).to_numpy()
        numbers.finish()
    return values


def _of_lists(rows: SourceRows, role: Role, reading: EvaluationReading) -> Floats:
    column = rows.frame[role]
    name = quoted(rows.table.picked.names[role])
    if reading.labels is None:
        raise InputError(
            f"The column {name} holds lists, which do not say whose each value is. Give the "
            "classes in that order, with a --label for each (labels=)."
        )
    if reading.relabel:
        raise InputError("--relabel needs a column for each class's probability, and not lists.")
    if column.dtype == pl.String:
        column = column.str.extract_all(_NUMBER_IN_A_LIST)
    lists = column.arr.to_list() if column.dtype == pl.Array else column
    lengths = lists.list.len().fill_null(0).to_numpy()
    width = len(reading.labels)
    has_wrong_length = (lengths != width) & (lengths > 0)
    if has_wrong_length.any():
        row = int(has_wrong_length.argmax())
        raise InputError(
            f"{rows.locate(row)}: the column {name} holds {plural(int(lengths[row]), 'value')}, "
            f"but there are {plural(width, 'label')}."
        )
    flat = lists.filter(lengths > 0).explode(empty_as_null=False)
    numbers = flat if flat.dtype == pl.Float32 else flat.cast(pl.Float64, strict=False)
    unread = (numbers.is_null() & flat.is_not_null()) | numbers.is_nan().fill_null(False)
    if unread.any():
        item = unread.arg_true()[0]
        row = np.flatnonzero(lengths)[item // width]
        raise InputError(
            f"{rows.locate(row)}: the column {name} holds {quoted(flat[item])}, no number."
        )
    filled = numbers.to_numpy().reshape(-1, width)
    values = np.full((len(lists), width), np.nan, filled.dtype)
    values[lengths > 0] = filled
    return values
