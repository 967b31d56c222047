"""Checks on the columns that a caller hands over, before any is counted."""

from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any, TypeAlias

from confusion._base.errors import InputError, UsageError
from confusion._base.numeric import Floats, np
from confusion._base.text import listing, quoted
from confusion._counts.guards import WEIGHT_RULE, is_weight

Column: TypeAlias = Any  # a list, a NumPy array or a Polars Series


def is_polars(column: object) -> bool:
    return type(column).__module__.startswith("polars.")


def checked_columns(
    named: Mapping[str, Iterable[object]], weights: Iterable[float] | None
) -> tuple[list[Column], "Floats | None"]:
    """Flat columns of one length, and their weights."""
    columns = {name: _column(values, name) for name, values in named.items()}
    amounts = None if weights is None else _weights(weights)
    lengths = {name: len(column) for name, column in columns.items()}
    if amounts is not None:
        lengths["weights"] = len(amounts)
    if len(set(lengths.values())) > 1:
        each = listing(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"Each row needs one value from each column, but {each}.")
    return list(columns.values()), amounts


def _column(values: Any, name: str) -> Column:
    if isinstance(values, list | tuple):
        return values
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise UsageError(
            f"{name}= takes a sequence with a value for each row, not a {type(values).__name__}. "
            "To count columns by name, use confusion.frames."
        )
    if len(shape := getattr(values, "shape", (0,))) != 1:
        raise InputError(
            f"{name} has the shape {tuple(shape)}, but needs one value for each row. "
            "Pick one column, or take the argmax of one-hot rows and probabilities."
        )
    if is_polars(values):
        return values
    if hasattr(values, "__array__") and isinstance(values, Sized):
        if isinstance(values, np.ma.MaskedArray):
            return values.tolist()  # masked values become None, where asarray would unmask them
        return np.asarray(values)
    return list(values)


def as_numbers(column: Column, name: str) -> Floats:
    """A column of finite floats."""
    values = np.asarray(column)
    if values.dtype == np.float32:
        import polars as pl

        # By way of its digits, or a float32 0.7 would fall below a threshold of 0.7.
        values = pl.Series(values).cast(pl.String).cast(pl.Float64).to_numpy()
    try:
        numbers = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from error
    if numbers.ndim != 1:
        raise InputError(f"{name} needs one number for each row.")
    if len(bad := np.flatnonzero(~np.isfinite(numbers))):
        raise InputError(
            f"{name} holds {quoted(values[bad[0]])} at position {bad[0]}, not a finite number."
        )
    return numbers


def _weights(values: Iterable[float]) -> Floats:
    weights = as_numbers(_column(values, "weights"), "weights")
    if len(bad := (~is_weight(weights)).nonzero()[0]):
        raise InputError(f"weights holds {weights[bad[0]]} at position {bad[0]}. {WEIGHT_RULE}")
    return weights
