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
    """The columns and weights without the rows whose actual label, in column 0, is ignored."""
    labels = ignored_labels(ignore)
    if not labels:
        return columns, weights
    is_counted = ~_is_among(columns[0], labels)
    if weights is not None:
        weights = weights[is_counted]
    return [_filtered(column, is_counted) for column in columns], weights


def ignored_among(labels: Iterable[Label], ignore: object) -> set[Label]:
    """Those of `labels` that the option `ignore` names."""
    if ignore is None:
        return set()
    listed = list(labels)
    return set(compress(listed, _is_among(listed, ignored_labels(ignore))))


def _is_among(actual: Column, labels: Sequence[Label]) -> Mask:
    """Which values of a column are among `labels`, where 255 and '255' are the same label."""
    numbers = [number for number in map(number_of, labels) if number is not None]
    if isinstance(actual, np.ndarray) and actual.dtype.kind in "biuf":
        return np.isin(actual, numbers)
    wanted = {*labels, *numbers, *map(str, labels)}
    values = (getattr(value, "value", value) for value in as_list(actual))  # of an Enum
    matches = (isinstance(value, Hashable) and value in wanted for value in values)
    return np.fromiter(matches, bool, len(actual))


def _filtered(column: Column, mask: Mask) -> Column:
    if isinstance(column, list | tuple):
        return list(compress(column, mask.tolist()))
    return column.filter(mask) if is_polars(column) else column[mask]
