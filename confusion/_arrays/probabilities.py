"""Counting probabilities, some rows at a time."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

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
    given = {"actual": actual, "probabilities": np.arange(len(values))}
    (actuals, rows), amounts = without_ignored(*checked_columns(given, weights), ignore)
    places, rows = places_of(actuals, classes), np.asarray(rows, int)
    kept = np.arange(len(rows)) if amounts is None else np.flatnonzero(amounts)
    step, total = max(VALUES_AT_ONCE // len(labels), 1), None
    ignored = ignored_among(classes.labels, ignore)
    said = [NO_CLASS if label in ignored else label for label in classes.labels]
    could_be_shares = logits and len(kept) > 0
    for part in np.split(kept, range(step, len(kept), step)):
        chunk, own = values[rows[part]], places[part]

        def locate(row: int, part: Ints = part) -> str:
            return f"probabilities, at position {rows[part[row]]:,}"

        could_be_shares = could_be_shares and are_probabilities(chunk)
        shares = as_probabilities(chunk, logits, locate)
        columns = range(len(labels)) if chunk.ndim == 2 else [1]
        if chunk.ndim == 1:
            shares = both_classes(shares, 1)
        answers = likeliest(shares, _place_of_positive(classes, chunk))
        design = RowDesign(amounts).at(part)
        pairs = design.cells(own, answers).regroup(lambda k: (classes.labels[k[0]], said[k[1]]))
        kinds = count_kinds(
            classes,
            own,
            answers,
            shares,
            design,
            total.kinds if total else None,
            log_losses=log_losses(chunk, columns, own) if logits else None,
            ignored=ignored,
        )
        more = Probabilities(FrozenMap({"matrix": Matrix(classes, pairs), **kinds}))
        total = total + more if total else more
    assert total is not None
    if clipped := total.kinds["losses"].clipped:
        warnings.warn(clipped_text(clipped), stacklevel=2)
    if could_be_shares:
        warnings.warn(MAY_BE_NO_LOGITS, stacklevel=2)
    return total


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
    for text in texts[:1]:
        for start in range(len(text)):
            bare = {each[start:]: i for i, each in enumerate(texts) if each[:start] == text[:start]}
            if bare.keys() == set(wanted):
                return table[:, [bare[key] for key in wanted]]
    if names and names != list(range(len(names))):
        raise InputError(
            f"The columns {listing(map(quoted, names))} are not called after the labels. Rename "
            "them, or pass an array whose columns are in the order of labels=."
        )
    return table


def places_of(actuals: Column, classes: Classes) -> Ints:
    keys, codes = distinct_rows([actuals])
    seen = [as_label(value, "actual") for (value,) in keys]
    classes_of(seen, classes.labels)
    return np.asarray(np.array([classes.position[label] for label in seen], int)[codes])


def clipped_text(rows: int) -> str:
    return (
        f"In {plural(rows, 'row')} the actual class has a probability of 0, or next to it. Log "
        "loss takes that as the precision of the numbers (2e-16, or 1e-7 for float32), as "
        "scikit-learn does."
    )
