"""The public ways to count labels that are already in memory."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from confusion._arrays.clusters import counted_rows, tally_in_blocks
from confusion._arrays.columns import as_numbers
from confusion._arrays.ignore import ignored_among
from confusion._base.errors import InputError
from confusion._base.floats import as_written
from confusion._base.labels import NO_CLASS, Classes, Label, as_label, classes_of, match
from confusion._counts.cells import Cells
from confusion._counts.grid import finest_grid, snap
from confusion._counts.guards import refuse_scores_as_predictions
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores, scores_of


def count(
    *,
    actual: Iterable[object],
    predicted: Iterable[object],
    labels: Sequence[Label] | None = None,
    weights: Iterable[float] | None = None,
    cluster: Iterable[object] | None = None,
    ignore: Label | Iterable[Label] | None = None,
    background: Label | None = None,
) -> Matrix:
    """Count two sequences or arrays of labels, paired by position.

    `labels` declares the classes and their order; any other label is then an error. Rows whose
    actual label is `ignore`, or among them, are left out, and predicting it is a miss. Arrays of
    one shape, such as masks, are paired value by value.

    Args:
        actual: Each row's true class.
        predicted: Each row's predicted class.
        labels: The classes, in order. Without it they are those that occur.
        weights: How much each row matters. Without it, all matter equally.
        cluster: An id for each row, or for each mask. Rows that share one are not independent.
        ignore: An actual label, or several, whose rows are left out.
        background: For objects that are already matched: the label that means "nothing here".

    >>> count(actual=["cat", "dog", "dog"], predicted=["dog", "dog", "dog"]).to_table()
    [[0, 1], [0, 2]]
    """
    columns = {"actual": actual, "predicted": predicted}
    if background is None:
        return Matrix(*_count_labels(columns, labels, weights, cluster, ignore))
    return _with_background(
        *_count_labels(columns, None, weights, cluster, ignore),
        labels,
        as_label(background, "background"),
    )


def count_paired(
    *,
    actual: Iterable[object],
    predicted: Iterable[object],
    baseline: Iterable[object],
    labels: Sequence[Label] | None = None,
    weights: Iterable[float] | None = None,
    cluster: Iterable[object] | None = None,
    ignore: Label | Iterable[Label] | None = None,
) -> Paired:
    """Count two models' predictions for the same rows, for `mcnemar` and `difference`.

    Args:
        actual: Each row's true class.
        predicted: The model's prediction for each row.
        baseline: The other model's prediction for each row.
        labels: The classes, in order. Without it they are those that occur.
        weights: How much each row matters. Without it, all matter equally.
        cluster: An id for each row, or for each mask. Rows that share one are not independent.
        ignore: An actual label, or several, whose rows are left out.

    >>> both = count_paired(actual=[0, 1, 1], predicted=[0, 1, 1], baseline=[0, 0, 1])
    >>> both.only_predicted_right, both.only_baseline_right
    (1, 0)
    """
    columns = {"actual": actual, "predicted": predicted, "baseline": baseline}
    return Paired(*_count_labels(columns, labels, weights, cluster, ignore))


def count_scores(
    *,
    actual: Iterable[object],
    score: Iterable[float],
    positive: Label | None = None,
    threshold: float | None = None,
    labels: Sequence[Label] | None = None,
    weights: Iterable[float] | None = None,
    cluster: Iterable[object] | None = None,
    ignore: Label | Iterable[Label] | None = None,
) -> Scores:
    """Count a two-class model's scores, for curves and for choosing a threshold.

    A high score stands for `positive`. The counts at `threshold` stay exact however many distinct
    scores there are.

    Args:
        actual: Each row's true class.
        score: Each row's score, on any scale.
        positive: The class that a high score stands for. Of 0 and 1, it is 1.
        threshold: The lowest score that is predicted positive. Without it, 0.5.
        labels: The classes, in order. Without it they are those that occur.
        weights: How much each row matters. Without it, all matter equally.
        cluster: An id for each row, or for each mask. Rows that share one are not independent.
        ignore: An actual label, or several, whose rows are left out.

    >>> from confusion import roc_auc
    >>> roc_auc(count_scores(actual=[0, 1, 0, 1], score=[0.1, 0.3, 0.4, 0.9]))
    0.75
    """
    if threshold is not None and not math.isfinite(threshold):
        raise InputError(f"A threshold is a finite number, not {threshold}.")
    threshold = as_written(threshold)
    (actuals, scores), row_weights, blocks = counted_rows(
        {"actual": actual, "score": score}, weights, cluster, ignore
    )
    numbers = as_numbers(scores, "score")
    bits = finest_grid(numbers, threshold)
    cells, keys = tally_in_blocks([snap(numbers, bits, threshold), actuals], row_weights, blocks)
    classes = classes_of((as_label(value, "actual") for _, value in keys), labels)
    plain = cells.regroup(lambda key: (float(key[0]), as_label(key[1], "actual")))
    counts = scores_of(classes, plain, positive, threshold, bits)
    return counts.on_grids_of(counts)


def _with_background(
    seen: Classes, cells: Cells[Any], declared: Sequence[Label] | None, background: Label
) -> Matrix:
    """Pairs that are the background on both sides are left out: there are no true negatives."""
    spelled = match(background, seen.labels)
    cells = cells.regroup(
        lambda pair: tuple(NO_CLASS if label == spelled else label for label in pair)
    )
    objects = cells.split(lambda pair: pair != (NO_CLASS, NO_CLASS)).get(True, Cells({}))
    return Matrix(classes_of(seen.labels, declared, background), objects)


def _count_labels(
    named: dict[str, Iterable[object]],
    labels: Sequence[Label] | None,
    weights: Iterable[float] | None,
    cluster: Iterable[object] | None,
    ignore: object,
) -> tuple[Classes, Cells[Any]]:
    """The classes, and cells keyed by a label from each column. "actual" is the first column."""
    cells, keys = tally_in_blocks(*counted_rows(named, weights, cluster, ignore))
    # For each column, the label of each distinct value.
    label_maps = [
        {value: as_label(value, name) for value in {key[i] for key in keys}}
        for i, name in enumerate(named)
    ]
    all_labels = {label for label_of in label_maps for label in label_of.values()}
    ignored = ignored_among(all_labels, ignore)
    occurring = {
        name: [label for label in label_of.values() if label not in ignored]
        for name, label_of in zip(named, label_maps, strict=True)
    }
    if labels is None:
        for name in named:
            if name != "actual":
                refuse_scores_as_predictions(occurring["actual"], occurring[name], name)
    classes = classes_of(chain.from_iterable(occurring.values()), labels)
    return classes, _keyed_by_labels(cells, label_maps, ignored)


def _keyed_by_labels(
    cells: Cells[Any], label_maps: Sequence[dict[Any, Label]], ignored: set[Label]
) -> Cells[Any]:
    """The cells with a label in place of each raw value, and `NO_CLASS` for an ignored one."""
    changes = [
        {value: NO_CLASS if label in ignored else label for value, label in label_of.items()}
        for label_of in label_maps
    ]
    if all(value is label for change in changes for value, label in change.items()):
        return cells
    return cells.regroup(lambda key: tuple(map(dict.__getitem__, changes, key)))
