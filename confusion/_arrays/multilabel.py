"""Counting rows with several labels that are already in memory."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from confusion._arrays.columns import checked_columns
from confusion._arrays.marks import Marks, count_sets
from confusion._arrays.probabilities import in_label_order
from confusion._arrays.rows import RowDesign
from confusion._arrays.sequences import ListShape
from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label, as_label, classes_of
from confusion._base.numeric import Ints, np
from confusion._base.spelling import twin_key
from confusion._base.text import plural, quoted
from confusion._counts.bundles import Multilabel
from confusion._counts.guards import TAG_SEQUENCES, refuse_scores_as_predictions

BROKEN_MARKS = (
    "holds 0 or 1 more than once, as a mark for each label would. Such lists need one length, and "
    "only 0 and 1. If they are tags, one for each token, save them with one token a row."
)


class _Side(NamedTuple):
    """The actual or the predicted labels of `size` rows."""

    size: int
    entries: "tuple[Ints, Ints] | Any"  # each label's row and place in `names`, or a dense table
    names: Sequence[Label]
    is_table: bool  # whether it has a 0 or 1 for every label
    is_lists: bool = False  # whether its rows came as lists, and not as sets or in an array


def count_multilabel(
    *,
    actual: Any,
    predicted: Any,
    labels: Sequence[Label] | None = None,
    weights: Iterable[float] | None = None,
) -> Multilabel:
    """Count rows that each have a set of labels, paired by position.

    Each side is a sequence of sets or lists of labels, or a 0/1 array, dense or sparse, with a
    column for each of `labels`. The columns of a data frame are matched by name.

    Args:
        actual: Each row's true labels.
        predicted: Each row's predicted labels.
        labels: The labels, in order. Without it they are those that occur.
        weights: How much each row matters. Without it, all matter equally.

    >>> tags = count_multilabel(actual=[{"red", "big"}, {"red"}], predicted=[{"red"}, {"big"}])
    >>> tags.counts("red")
    Counts(tp=1, fp=0, fn=1, tn=0)
    """
    declared = None if labels is None else classes_of((), labels)
    truth = _read_side(actual, "actual", declared)
    model = _read_side(predicted, "predicted", declared)
    _refuse_unlike_sides(truth, model)
    if labels is None:
        refuse_scores_as_predictions(truth.names, model.names, "predicted")
    row_numbers = {"actual": np.arange(truth.size), "predicted": np.arange(model.size)}
    _, row_weights = checked_columns(row_numbers, weights)
    _refuse_sequences(truth, model)
    classes = classes_of([*truth.names, *model.names], labels)
    marks = _marks([truth, model], classes)
    size = truth.size
    if row_weights is not None:
        weighted_rows = np.flatnonzero(row_weights)
        marks = marks.of_rows(weighted_rows)
        size = len(weighted_rows)
        row_weights = row_weights[weighted_rows]
    return Multilabel(FrozenMap(count_sets(classes, marks, size, RowDesign(row_weights))))


def _refuse_unlike_sides(truth: _Side, model: _Side) -> None:
    if truth.is_table and model.is_table and set(truth.names) != set(model.names):
        raise InputError("actual and predicted need the same columns, one for each label.")
    if truth.is_lists and model.is_lists and truth.is_table != model.is_table:
        refuse_marks_beside_labels(model.names if truth.is_table else truth.names)


def _refuse_sequences(truth: _Side, model: _Side) -> None:
    """Raises if both sides are lists of labels that look like a tag for each token."""
    sides = truth, model
    if not all(side.is_lists and not side.is_table for side in sides):
        return
    lengths = [np.bincount(side.entries[0], minlength=side.size) for side in sides]
    rows, codes = truth.entries
    if ListShape().after(rows, codes, lengths).are_sequences(truth.names):
        raise InputError(f"actual holds {TAG_SEQUENCES}")


def _marks(sides: Sequence[_Side], classes: Classes) -> Marks:
    # For each side, the place among the classes of each of its names.
    positions = [np.array([classes.position[name] for name in side.names], int) for side in sides]
    are_dense = all(isinstance(side.entries, np.ndarray) for side in sides)
    if are_dense and all(np.array_equal(position, positions[0]) for position in positions):
        return Marks.of_tables([side.entries for side in sides], positions[0])
    entries = []
    for side, position in zip(sides, positions, strict=True):
        is_sparse = isinstance(side.entries, tuple)
        rows, places = side.entries if is_sparse else np.nonzero(side.entries)
        entries.append((rows, position.astype(np.int32).take(places)))
    return Marks.of(entries, len(classes.labels))


def _read_side(values: Any, name: str, declared: Classes | None) -> _Side:
    if len(getattr(values, "shape", ())) == 2:
        return _read_table(values, name, declared)
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise UsageError(
            f"{name}= takes a set of labels for each row, not a {type(values).__name__}."
        )
    rows = list(values.to_list() if hasattr(values, "to_list") else values)
    # A million rows have one or two types, so the types are checked in their place.
    row_types = set(map(type, rows))
    if unfit_types := set(filter(_holds_no_labels, row_types)):
        unfit = next(row for row in rows if type(row) in unfit_types)
        raise InputError(
            f"Each row of {name} needs a set or a list of labels, but one is {quoted(unfit)}. "
            "Split joined text first; for one label a row, use count."
        )
    places: defaultdict[Any, int] = defaultdict(itertools.count().__next__)  # numbers new values
    lengths = list(map(len, rows))
    flat = itertools.chain.from_iterable(rows)
    codes = np.fromiter(map(places.__getitem__, flat), np.int32, sum(lengths))
    names = {value: as_label(value, name) for value in places}
    are_lists = not any(issubclass(row_type, Set) for row_type in row_types)
    if are_lists and are_indicators(names, set(lengths)):
        table = np.array([row if len(row) else [0] * max(lengths) for row in rows])
        return _read_table(table, name, declared)._replace(is_lists=True)
    row_numbers = np.repeat(np.arange(len(rows)), lengths)
    if repeats_marks(row_numbers, codes, list(names)):
        raise InputError(f"A row of {name} {BROKEN_MARKS}")
    entries = row_numbers, codes
    return _Side(len(rows), entries, list(names.values()), is_table=False, is_lists=are_lists)


def _holds_no_labels(row_type: type) -> bool:
    return issubclass(row_type, str | Mapping) or not issubclass(row_type, Iterable)


def are_indicators(values: Iterable[Label], lengths: Set[int]) -> bool:
    """Whether lists with these values and lengths have a 0 or 1 for every label.

    Lists of one length that hold only 0 and 1 are read so, and not as the labels 0 and 1.
    """
    filled = lengths - {0}
    return len(filled) == 1 and min(filled) > 1 and all(map(is_zero_or_one, values))


def repeats_marks(rows: Ints, codes: Ints, values: Sequence[Any]) -> bool:
    """Whether, among hardly any other values, some row has 0 or 1 more than once."""
    if len(values) > 4:
        return False
    marks = (i for i, value in enumerate(values) if value is not None and is_zero_or_one(value))
    return any((np.diff(rows[codes == i]) == 0).any() for i in marks)


def refuse_marks_beside_labels(labels: Collection[Label]) -> None:
    """Raises if one side's `labels` are only 0 and 1. The other side is lists of indicators."""
    if labels and all(map(is_zero_or_one, labels)):
        raise InputError(
            "One side is lists of 0 and 1 that have one length, and the other's lengths differ. "
            "Give each a mark for every label, or give the labels as sets or by other names."
        )


def is_zero_or_one(value: Label) -> bool:
    return twin_key(value) in ("0", "1")


def _read_table(table: Any, name: str, declared: Classes | None) -> _Side:
    size, width = table.shape
    columns = list(getattr(table, "columns", ()))
    if declared and width != len(declared.labels):
        raise InputError(
            f"{name} has {plural(width, 'column')}, but there are "
            f"{plural(len(declared.labels), 'label')}."
        )
    if hasattr(table, "tocoo"):
        sparse = table.tocoo()
        values = sparse.data
        is_set = slice(None) if values.all() else values != 0  # a sparse array may store zeros
        entries: Any = sparse.row[is_set], sparse.col[is_set]
    else:
        dense = np.asarray(table)
        values = entries = in_label_order(dense, columns, declared) if declared else dense
    _refuse_other_values(values, name)
    names: Sequence[Label] = range(width)
    if declared:
        names = declared.labels
    elif columns:
        names = [as_label(column, name) for column in columns]
    return _Side(size, entries, names, is_table=True)


def _refuse_other_values(values: Any, name: str) -> None:
    if values.dtype.kind in "biu" and values.min(initial=0) >= 0 and values.max(initial=0) <= 1:
        return
    others = values[(values != 0) & (values != 1)]
    if len(others):
        value = others.item(0)
        raise InputError(
            f"{name} holds {quoted(value)}, where a table of labels has only 0 and 1. Cut "
            "probabilities first, as with `probabilities >= 0.5`; pass labels as sets."
        )
