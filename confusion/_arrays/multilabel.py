"""Counting rows with several labels that are already in memory."""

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
    """The actual or the predicted labels: each entry's row, and its place among the `names`."""

    size: int
    entries: "tuple[Ints, Ints] | Any"  # each label's row and place in `names`, or a dense table
    names: Sequence[Label]
    is_table: bool
    is_lists: bool = False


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
    sides = [_side(actual, "actual", declared), _side(predicted, "predicted", declared)]
    if all(side.is_table for side in sides) and set(sides[0].names) != set(sides[1].names):
        raise InputError("actual and predicted need the same columns, one for each label.")
    if all(s.is_lists for s in sides) and sides[0].is_table != sides[1].is_table:
        refuse_marks_beside_labels(next(s.names for s in sides if not s.is_table))
    if labels is None:
        refuse_scores_as_predictions(sides[0].names, sides[1].names, "predicted")
    rows = {"actual": np.arange(sides[0].size), "predicted": np.arange(sides[1].size)}
    _, amounts = checked_columns(rows, weights)
    if all(side.is_lists and not side.is_table for side in sides):
        _refuse_sequences(sides)
    classes = classes_of((name for side in sides for name in side.names), labels)
    marks, size = _marks(sides, classes), sides[0].size
    if amounts is not None:
        kept = np.flatnonzero(amounts)
        marks, size, amounts = marks.of_rows(kept), len(kept), amounts[kept]
    return Multilabel(FrozenMap(count_sets(classes, marks, size, RowDesign(amounts))))


def _refuse_sequences(sides: Sequence[_Side]) -> None:
    lengths = [np.bincount(side.entries[0], minlength=side.size) for side in sides]
    rows, codes = sides[0].entries
    if ListShape().after(rows, codes, lengths).are_sequences(sides[0].names):
        raise InputError(f"actual holds {TAG_SEQUENCES}")


def _marks(sides: Sequence[_Side], classes: Classes) -> Marks:
    positions = [np.array([classes.position[n] for n in side.names], int) for side in sides]
    given = [side.entries for side in sides]
    are_alike = all(np.array_equal(own, positions[0]) for own in positions)
    if are_alike and all(isinstance(each, np.ndarray) for each in given):
        return Marks.of_tables(given, positions[0])
    found = (each if isinstance(each, tuple) else np.nonzero(each) for each in given)
    entries = [(rows, own[places]) for (rows, places), own in zip(found, positions, strict=True)]
    return Marks.of(entries, len(classes.labels))


def _side(values: Any, name: str, declared: Classes | None) -> _Side:
    if len(getattr(values, "shape", ())) == 2:
        return _of_table(values, name, declared)
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise UsageError(
            f"{name}= takes a set of labels for each row, not a {type(values).__name__}."
        )
    rows = list(values.to_list() if hasattr(values, "to_list") else values)
    unfit = [row for row in rows if isinstance(row, str | Mapping) or not isinstance(row, Iterable)]
    if unfit:
        raise InputError(
            f"Each row of {name} needs a set or a list of labels, but one is {quoted(unfit[0])}. "
            "Split joined text first; for one label a row, use count."
        )
    flat = [label for row in rows for label in row]
    lengths = list(map(len, rows))
    names = {value: as_label(value, name) for value in dict.fromkeys(flat)}
    are_lists = not any(isinstance(row, Set) for row in rows)
    if are_lists and are_indicators(names, set(lengths)):
        table = np.array([row if len(row) else [0] * max(lengths) for row in rows])
        return _of_table(table, name, declared)._replace(is_lists=True)
    places = {value: i for i, value in enumerate(names)}
    own = np.fromiter(map(places.__getitem__, flat), int, len(flat))
    entries = np.repeat(np.arange(len(rows)), lengths)
    if repeats_marks(entries, own, list(names)):
        raise InputError(f"A row of {name} {BROKEN_MARKS}")
    return _Side(len(rows), (entries, own), [*names.values()], False, are_lists)


def are_indicators(values: Iterable[Label], lengths: Set[int]) -> bool:
    """Lists of one length that hold only 0 and 1 are not the labels 0 and 1."""
    filled = lengths - {0}
    return len(filled) == 1 and min(filled) > 1 and all(map(is_zero_or_one, values))


def repeats_marks(rows: Ints, codes: Ints, values: Sequence[Any]) -> bool:
    """Whether, among hardly any other values, some row has 0 or 1 more than once."""
    if len(values) > 4:
        return False
    marks = (i for i, value in enumerate(values) if value is not None and is_zero_or_one(value))
    return any((np.diff(rows[codes == i]) == 0).any() for i in marks)


def refuse_marks_beside_labels(labels: Collection[Label]) -> None:
    """For the labels of one side, where the other is lists of 0 and 1."""
    if labels and all(map(is_zero_or_one, labels)):
        raise InputError(
            "One side is lists of 0 and 1 that have one length, and the other's lengths differ. "
            "Give each a mark for every label, or give the labels as sets or by other names."
        )


def is_zero_or_one(value: Label) -> bool:
    return twin_key(value) in ("0", "1")


def _of_table(table: Any, name: str, declared: Classes | None) -> _Side:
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
        entries: Any = tuple(x[values != 0].astype(int) for x in (sparse.row, sparse.col))
    else:
        dense = np.asarray(table)
        values = entries = in_label_order(dense, columns, declared) if declared else dense
    _refuse_other_values(values, name)
    names = declared.labels if declared else [as_label(c, name) for c in columns] or range(width)
    return _Side(size, entries, names, True)


def _refuse_other_values(values: Any, name: str) -> None:
    if values.dtype.kind in "biu" and values.min(initial=0) >= 0 and values.max(initial=0) <= 1:
        return
    others = values[(values != 0) & (values != 1)]
    if len(others):
        value = others[:1].tolist()[0]
        raise InputError(
            f"{name} holds {quoted(value)}, where a table of labels has only 0 and 1. Cut "
            "probabilities first, as with `probabilities >= 0.5`; pass labels as sets."
        )
