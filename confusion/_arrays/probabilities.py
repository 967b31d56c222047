"""Counting probabilities, some rows at a time."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from confusion._arrays.columns import Column, checked_columns
from confusion._arrays.distributions import (
    are_probabilities,
    as_probabilities,
    likeliest,
    log_losses,
)
from confusion._arrays.ignore import ignored_among, without_ignored
from confusion._arrays.probability_kinds import both_classes, count_kinds
from confusion._arrays.rows import RowDesign
from confusion._arrays.tally import distinct_rows
from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Classes, Label, as_label, classes_of, spelling_key
from confusion._base.numeric import Floats, Ints, np
from confusion._base.text import listing, plural, quoted
from confusion._counts.bundles import Probabilities
from confusion._counts.matrix import Matrix

VALUES_AT_ONCE = 1 << 22
MAY_BE_NO_LOGITS = (
    "The logits lie from 0 to 1, and could all be probabilities. If they are, leave out --logits "
    "(logits=True)."
)


class _Chunk(NamedTuple):
    """The rows that are counted at once."""

    values: Floats  # probabilities or logits
    actual: Ints  # each row's actual class, as its place among the classes
    positions: Ints  # each row's position in the caller's input
    design: RowDesign

    def locate(self, row: int) -> str:
        return f"probabilities, at position {self.positions[row]:,}"


def count_probabilities(
    *,
    actual: Iterable[object],
    probabilities: Any,
    labels: Sequence[Label],
    logits: bool = False,
    weights: Iterable[float] | None = None,
    ignore: Label | Iterable[Label] | None = None,
) -> Probabilities:
    """Count a model's probabilities: a row for each of `actual`, and a column for each of `labels`.

    The columns of a data frame are matched by name. Of two classes, one value for each row is the
    probability of the second label.

    Args:
        actual: Each row's true class.
        probabilities: A table whose rows add up to 1, or one value for each row.
        labels: The class of each column.
        logits: Whether the values are logits, and not probabilities.
        weights: How much each row matters. Without it, all matter equally.
        ignore: An actual label, or several, whose rows are left out.

    >>> from confusion import brier
    >>> brier(count_probabilities(actual=[0, 1], probabilities=[0.5, 1.0], labels=[0, 1]))
    0.125
    """
    classes = classes_of((), labels)
    values = as_table(probabilities, classes)
    # Row numbers stand in for the table while rows are checked and left out, so it is not copied.
    named = {"actual": actual, "probabilities": np.arange(len(values))}
    columns, row_weights = checked_columns(named, weights)
    (actuals, positions), row_weights = without_ignored(columns, row_weights, ignore)
    actual_places = _places_of(actuals, classes)
    positions = np.asarray(positions, int)
    counted_rows = np.arange(len(positions)) if row_weights is None else np.flatnonzero(row_weights)
    ignored = ignored_among(classes.labels, ignore)

    step = max(VALUES_AT_ONCE // len(labels), 1)
    total = None
    could_be_shares = logits and len(counted_rows) > 0
    for rows in np.split(counted_rows, range(step, len(counted_rows), step)):
        chunk = _Chunk(
            values=values[positions[rows]],
            actual=actual_places[rows],
            positions=positions[rows],
            design=RowDesign(row_weights).at(rows),
        )
        could_be_shares = could_be_shares and are_probabilities(chunk.values)
        counts = _count_chunk(chunk, classes, ignored, so_far=total, logits=logits)
        total = total + counts if total else counts
    assert total is not None
    if clipped := total.kinds["losses"].clipped:
        warnings.warn(clipped_text(clipped), stacklevel=2)
    if could_be_shares:
        warnings.warn(MAY_BE_NO_LOGITS, stacklevel=2)
    return total


def _count_chunk(
    chunk: _Chunk,
    classes: Classes,
    ignored: set[Label],
    *,
    so_far: Probabilities | None,
    logits: bool,
) -> Probabilities:
    """The counts of one chunk alone. `so_far` only says which grid earlier chunks needed."""
    labels = classes.labels
    shares = as_probabilities(chunk.values, logits, chunk.locate)
    column_classes: Sequence[int] = range(len(labels))
    if chunk.values.ndim == 1:  # the one value is of the second class
        column_classes = [1]
        shares = both_classes(shares, 1)
    answers = likeliest(shares, _place_of_positive(classes, chunk.values))
    answer_labels = [NO_CLASS if label in ignored else label for label in labels]
    by_place = chunk.design.cells(chunk.actual, answers)
    pairs = by_place.regroup(lambda key: (labels[key[0]], answer_labels[key[1]]))
    kinds = count_kinds(
        classes,
        chunk.actual,
        answers,
        shares,
        chunk.design,
        so_far.kinds if so_far else None,
        log_losses=log_losses(chunk.values, column_classes, chunk.actual) if logits else None,
        ignored=ignored,
    )
    return Probabilities(FrozenMap({"matrix": Matrix(classes, pairs), **kinds}))


def _place_of_positive(classes: Classes, values: Floats) -> int | None:
    positive = classes.positive(None)
    if positive is not None:
        return classes.position[positive]
    return 1 if values.ndim == 1 else None


def as_table(values: Any, classes: Classes) -> Floats:
    """A column for each class, in order; or one value for each row, if there are two classes."""
    names = list(getattr(values, "columns", ()))
    try:
        table = np.asarray(values)
        table = table if table.dtype in (np.float32, np.float64) else table.astype(float)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"probabilities must be a table of numbers ({error}).") from error
    count = len(classes.labels)
    if not table.size:
        return table.reshape(0, count)
    if count == 2 and table.shape[1:] in ((), (1,)):
        return table.reshape(-1)
    if count < 2 or table.shape[1:] != (count,):
        raise InputError(
            f"probabilities has the shape {table.shape}, but needs a column for each of the "
            f"{plural(count, 'label')}, and there must be two or more."
        )
    ordered: Floats = in_label_order(table, names, classes)
    return ordered


def in_label_order(table: Any, names: Sequence[Any], classes: Classes) -> Any:
    """A frame's columns by name, where they are called after the classes: cat, or p_cat."""
    texts = [spelling_key(name) for name in names]
    wanted = [spelling_key(label) for label in classes.labels]
    first_name = texts[0] if texts else ""
    for length in range(len(first_name)):
        prefix = first_name[:length]
        column_of = {text[length:]: i for i, text in enumerate(texts) if text.startswith(prefix)}
        if column_of.keys() == set(wanted):
            return table[:, [column_of[key] for key in wanted]]
    if names and names != list(range(len(names))):
        raise InputError(
            f"The columns {listing(map(quoted, names))} are not called after the labels. Rename "
            "them, or pass an array whose columns are in the order of labels=."
        )
    return table


def _places_of(actuals: Column, classes: Classes) -> Ints:
    """Each row's actual class, as its place among the classes."""
    keys, codes = distinct_rows([actuals])
    seen = [as_label(value, "actual") for (value,) in keys]
    classes_of(seen, classes.labels)  # raises for a label that is not declared
    return np.asarray(np.array([classes.position[label] for label in seen], int)[codes])


def clipped_text(rows: int) -> str:
    return (
        f"In {plural(rows, 'row')} the actual class has a probability of 0, or next to it. Log "
        "loss takes that as the precision of the numbers (2e-16, or 1e-7 for float32), as "
        "scikit-learn does."
    )
