"""Counting probabilities, some rows at a time."""

import math
import operator
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from confusion._arrays.clusters import counted_rows
from confusion._arrays.columns import Column
from confusion._arrays.distributions import (
    are_probabilities,
    as_probabilities,
    likeliest,
    log_losses,
)
from confusion._arrays.ignore import ignored_among
from confusion._arrays.probability_kinds import both_classes, count_kinds
from confusion._arrays.rows import RowDesign
from confusion._arrays.tally import distinct_rows
from confusion._arrays.tensors import are_batches, from_tensor, joined
from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Classes, Label, as_label, classes_of, spelling_key
from confusion._base.numeric import Floats, Ints, np
from confusion._base.text import listing, plural, quoted
from confusion._base.threads import in_threads
from confusion._counts.bundles import Probabilities
from confusion._counts.grid import finest_grid, snap
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores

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
    cluster: Iterable[object] | None = None,
    ignore: Label | Iterable[Label] | None = None,
) -> Probabilities:
    """Count a model's probabilities: a row for each of `actual`, and a column for each of `labels`.

    The columns of a data frame are matched by name. Of two classes, one value for each row is the
    probability of the second label.

    Args:
        actual: Each row's true class.
        probabilities: A table whose rows add up to 1, or one value for each row. It may have more
            axes, such as (batch, position, class), where `actual` has them too.
        labels: The class of each column.
        logits: Whether the values are logits, and not probabilities.
        weights: How much each row matters. Without it, all matter equally.
        cluster: An id for each row, or for each sequence. Rows that share one are not independent.
        ignore: An actual label, or several, whose rows are left out.

    >>> from confusion import brier
    >>> brier(count_probabilities(actual=[0, 1], probabilities=[0.5, 1.0], labels=[0, 1]))
    0.125
    """
    classes = classes_of((), labels)
    values = as_table(_with_a_row_a_position(probabilities, actual, len(classes.labels)), classes)
    # Row numbers stand in for the table while rows are checked and left out, so it is not copied.
    row_numbers = np.arange(len(values))
    shape = _shape_of(actual)
    named = {
        "actual": actual,
        "probabilities": row_numbers.reshape(shape)
        if math.prod(shape) == len(values)
        else row_numbers,
    }
    (actuals, positions), row_weights, blocks = counted_rows(named, weights, cluster, ignore)
    design = RowDesign(row_weights)
    if blocks:
        design = replace(design, blocks=blocks.numbers[blocks.places], bits=blocks.bits)
    actual_places = _places_of(actuals, classes)
    positions = np.asarray(positions, int)
    with_weight = np.arange(len(positions)) if row_weights is None else np.flatnonzero(row_weights)
    ignored = ignored_among(classes.labels, ignore)

    step = max(VALUES_AT_ONCE // len(labels), 1)
    first, *others = np.split(with_weight, range(step, len(with_weight), step))

    def chunk_of(rows: Ints) -> _Chunk:
        return _Chunk(
            values[positions[rows]], actual_places[rows], positions[rows], design.at(rows)
        )

    # The first chunk shows how fine a grid is worth keeping. The others are then independent.
    start = _count_chunk(chunk_of(first), classes, ignored, so_far=None, logits=logits)
    rest = in_threads(
        lambda rows: _count_chunk(chunk_of(rows), classes, ignored, so_far=start, logits=logits),
        others,
    )
    total = reduce(operator.add, rest, start)
    if clipped := total.kinds["losses"].clipped:
        warnings.warn(clipped_text(clipped), stacklevel=2)
    chunks = map(chunk_of, [first, *others])
    if logits and len(first) and all(are_probabilities(chunk.values) for chunk in chunks):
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
    # Of two classes, either may later be named as the positive one.
    places = (0, 1) if len(labels) == 2 and not ignored else ()
    scores = tuple(_as_scores(chunk, shares, classes, place) for place in places)
    return Probabilities(FrozenMap({"matrix": Matrix(classes, pairs), **kinds}), scores)


def _as_scores(chunk: _Chunk, shares: Floats, classes: Classes, place: int) -> Scores:
    """The probability of the class at this place, as a score."""
    values = shares[:, place].astype(float)
    bits = finest_grid(values, None)
    distinct, codes = np.unique(snap(values, bits, None), return_inverse=True)
    scores, labels = distinct.tolist(), classes.labels
    by_place = chunk.design.cells(codes, chunk.actual)
    cells = by_place.regroup(lambda key: (scores[key[0]], labels[key[1]]))
    counts = Scores(labels[place], None, classes, cells, bits)
    return counts.on_grids_of(counts)


def _shape_of(actual: Any) -> tuple[int, ...]:
    """Its shape as an array, or (-1,) for any other sequence."""
    return tuple(getattr(joined(actual) if are_batches(actual) else actual, "shape", (-1,)))


def _with_a_row_a_position(values: Any, actual: Any, class_count: int) -> Any:
    """Tensors and batches as one array. The classes may be its last axis or its second."""
    if are_batches(values) and (are_batches(actual) or values[0].ndim > 1):
        values = joined(
            values, value_axes=int(are_batches(actual) and values[0].ndim > actual[0].ndim)
        )
    values = from_tensor(values)
    if getattr(values, "ndim", 0) <= 2:
        return values
    shape = _shape_of(actual)
    is_last = values.shape == (*shape, class_count) or len(shape) < 2
    if not is_last and values.shape != (shape[0], class_count, *shape[1:]):
        raise InputError(
            f"probabilities has the shape {values.shape}, and actual {shape}. It needs one more "
            "axis, the "
            f"last or the second, for the {plural(class_count, 'label')}."
        )
    values = np.asarray(values) if is_last else np.moveaxis(np.asarray(values), 1, -1)
    return values.reshape(-1, values.shape[-1])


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
