"""Leaving out the rows whose actual label stands for "no label", as -100 and 255 often do."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any

from confusion._arrays.columns import Column, is_polars
from confusion._arrays.tally import as_list
from confusion._base.labels import Label, as_label, number_of
from confusion._base.numeric import Floats, Mask, np


def ignored_labels(ignore: Any) -> tuple[Label, ...]:
    """One label, several or None, as a tuple."""
    if ignore is None:
        return ()
    ignore = ignore.tolist() if hasattr(ignore, "tolist") else ignore
    several = isinstance(ignore, Iterable) and not isinstance(ignore, str)
    return tuple(as_label(label, "ignore") for label in (ignore if several else [ignore]))


def without_ignored(
    columns: list[Column], weights: "Floats | None", ignore: object
) -> tuple[list[Column], "Floats | None"]:
    """The first column is the actual one. What the others hold in such a row does not matter."""
    labels = ignored_labels(ignore)
    if not labels:
        return columns, weights
    kept = ~_is_among(columns[0], labels)
    return [_only(column, kept) for column in columns], None if weights is None else weights[kept]


def ignored_among(labels: Iterable[Label], ignore: object) -> set[Label]:
    listed = list(labels)
    return set(compress(listed, _is_among(listed, ignored_labels(ignore))))


def _is_among(actual: Column, labels: Sequence[Label]) -> Mask:
    """As for `positive`, 255 and '255' name one label."""
    numbers = [number for number in map(number_of, labels) if number is not None]
    if isinstance(actual, np.ndarray) and actual.dtype.kind in "biuf":
        return np.isin(actual, numbers)
    wanted = {*labels, *numbers, *map(str, labels)}
    values = (getattr(value, "value", value) for value in as_list(actual))  # of an Enum
    return np.fromiter((isinstance(v, Hashable) and v in wanted for v in values), bool, len(actual))


def _only(column: Column, kept: Mask) -> Column:
    if isinstance(column, list | tuple):
        return list(compress(column, kept.tolist()))
    return column.filter(kept) if is_polars(column) else column[kept]
