"""Checks on the columns that a caller hands over, before any is counted."""

import math
from array import array
from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias

from confusion._arrays.tensors import are_batches, from_tensor, joined
from confusion._base.errors import InputError, UsageError
from confusion._base.floats import as_written, is_narrow, widened
from confusion._base.numeric import Floats, np
from confusion._base.text import listing, quoted
from confusion._counts.guards import WEIGHT_RULE, is_weight

Column: TypeAlias = Any  # a list, a NumPy array or a Polars Series

_ARGMAX = "For one-hot rows or probabilities, take the argmax over the classes."


def is_polars(column: object) -> bool:
    return type(column).__module__.startswith("polars.")


def checked_columns(
    named: Mapping[str, Iterable[object]], weights: Iterable[float] | None
) -> tuple[list[Column], "Floats | None"]:
    """Flat columns of one length, and their weights. The first column is the actual one."""
    lists: list[Any] = list(named.values())
    are_lists = set(map(type, lists)) == {list}
    has_tensors = are_lists and any(
        hasattr(item, "shape") and not isinstance(item, np.generic)
        for values in lists
        for item in values[:1]
    )
    if weights is None and are_lists and len(set(map(len, lists))) == 1 and not has_tensors:
        return lists, None  # as the checks below would, in a tenth of the time
    inputs = named if weights is None else {**named, "weights": weights}
    columns = {name: _as_column(values, name) for name, values in inputs.items()}
    _refuse_unlike_shapes(columns)
    _refuse_rows_of_classes(columns["actual"])
    flat = {name: _flat(column) for name, column in columns.items()}
    row_weights = None if weights is None else _checked_weights(flat.pop("weights"))
    return list(flat.values()), row_weights


def _as_column(values: Any, name: str) -> Column:
    if are_batches(values):
        return _from_batches(values, name)
    if isinstance(values, list | tuple):
        return (
            [value.item() for value in values]
            if values and hasattr(values[0], "detach")
            else values
        )
    values = from_tensor(values)
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise UsageError(
            f"{name}= takes a sequence with a value for each row, not a {type(values).__name__}. "
            "To count columns by name, use confusion.frames."
        )
    if isinstance(values, array) and values.typecode == "f":
        return np.asarray(values)  # as a list, its floats would no longer be known as narrow
    return _from_library(values.to_native() if hasattr(values, "to_native") else values, name)


def _from_batches(batches: Any, name: str) -> Column:
    if name == "actual" and len({batch.shape for batch in batches}) == 1 and batches[0].ndim == 1:
        _refuse_rows_of_classes(joined(batches).reshape(len(batches), -1))  # as they could be rows
    return joined(batches)


def _from_library(values: Any, name: str) -> Column:
    """A column from an array, series, tensor or one-column table of any library."""
    shape: tuple[int, ...] = getattr(values, "shape", (0,))
    is_table = hasattr(values, "columns") and len(shape) == 2
    if not len(shape) or (is_table and shape[1] != 1):
        raise InputError(
            f"{name} has the shape {tuple(shape)}, but needs one value for each row. "
            f"Pick one column. {_ARGMAX}"
        )
    if type(values).__module__.startswith("pyarrow"):
        return _from_arrow(values)
    if is_polars(values):
        series = values.to_series() if is_table else values
        return series.to_numpy() if series.dtype.is_float() else series
    if not (hasattr(values, "__array__") and hasattr(values, "__len__")):
        return list(values)
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():  # asarray would unmask them
        plain = _flat(np.asarray(values)).astype(object).reshape(shape)
        return np.where(np.ma.getmaskarray(values), np.array(None), plain)
    try:
        plain = np.asarray(values)
    except (TypeError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array ({error}).") from error
    # pandas turns whole numbers into floats if one is missing, which can merge long ones.
    is_whole = getattr(getattr(values, "dtype", None), "kind", None) in ("i", "u")
    return np.asarray(values, object) if is_whole and plain.dtype.kind == "f" else plain


def _from_arrow(values: Any) -> Column:
    if hasattr(values.type, "index_type"):  # as a NumPy array, a dictionary's null gets a class
        values = values.cast(values.type.value_type)
    has_gaps = values.null_count and "int" in str(values.type)  # as in pandas
    return values.to_pylist() if has_gaps else np.asarray(values)


def _shape(column: Column) -> tuple[int, ...]:
    return tuple(getattr(column, "shape", (len(column),)))


def _refuse_unlike_shapes(columns: Mapping[str, Column]) -> None:
    """An axis of length one does not matter, so (N, 1) goes with (N,)."""
    shapes = {name: _shape(column) for name, column in columns.items()}
    squeezed = {tuple(length for length in shape if length != 1) for shape in shapes.values()}
    if len(squeezed) == 1:
        return
    if all(len(shape) < 2 for shape in squeezed):
        lengths = listing(f"{name} has {math.prod(shape):,}" for name, shape in shapes.items())
        raise InputError(f"Each row needs one value from each column, but {lengths}.")
    described = listing(f"{name} has the shape {shape}" for name, shape in shapes.items())
    raise InputError(f"Arrays are paired value by value, but {described}. {_ARGMAX}")


def _refuse_rows_of_classes(actual: Column) -> None:
    """Raises if `actual` looks like one-hot rows or probabilities, and not like a mask.

    Flattened like a mask, each row would count once for every class, and mostly as right.
    """
    shape = _shape(actual)
    if sum(length > 1 for length in shape) < 2 or actual.dtype.kind not in "biuf":
        return
    if actual.dtype.kind == "f" and ((actual > 0) & (actual < 1)).any():
        raise InputError(f"actual has the shape {shape} and holds fractions. {_ARGMAX}")
    ones = np.count_nonzero(actual)
    for axis in (-1, 1):  # where frameworks put the classes
        has_one_each = ones * shape[axis] == actual.size and shape[axis] > 1
        if has_one_each and (actual.sum(axis) == 1).all():
            raise InputError(
                f"actual has the shape {shape} with a single 1 along axis {axis}, so it looks "
                f"one-hot. Pass .argmax({axis}) of each array or, if they are masks, .ravel()."
            )


def _flat(column: Column) -> Column:
    """The column in one dimension. Narrow floats with fractions are widened as written."""
    if isinstance(column, list | tuple) or is_polars(column):
        return column
    flat = column.reshape(-1)
    return widened(flat) if is_narrow(flat) and (flat != np.floor(flat)).any() else flat


def as_numbers(column: Column, name: str) -> Floats:
    """A column of finite floats."""
    is_untyped = isinstance(column, list | tuple) or (
        not is_polars(column) and column.dtype == object
    )
    if is_untyped and not set(map(type, column)) <= {float, int}:
        column = list(map(as_written, column))
    try:
        values = np.asarray(column)
        numbers = widened(values) if is_narrow(values) and values.ndim == 1 else values
        numbers = numbers.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
    if numbers.ndim != 1:
        raise InputError(f"{name} needs one number for each row.")
    bad = np.flatnonzero(~np.isfinite(numbers))
    if len(bad):
        raise InputError(
            f"{name} holds {quoted(values[bad[0]])} at position {bad[0]}, not a finite number."
        )
    return numbers


def _checked_weights(column: Column) -> Floats:
    weights = as_numbers(column, "weights")
    bad = np.flatnonzero(~is_weight(weights))
    if len(bad):
        raise InputError(f"weights holds {weights[bad[0]]} at position {bad[0]}. {WEIGHT_RULE}")
    return weights
