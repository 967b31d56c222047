"""Which classes are missed, and what they are taken for."""

import heapq
from collections.abc import Collection

from confusion._base.labels import Label
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix, Pair
from confusion._result.records import ClassResult

MOST_CONFUSIONS = 10  # that a report lists


def confusions(matrix: Matrix, most: int | None = None) -> list[tuple[Pair, float]]:
    """Each wrong (actual, predicted) pair with its count, largest first; or the `most` largest."""
    cells = matrix.wrong_cells
    if most:  # so that a large matrix is not sorted whole
        least = min(heapq.nlargest(most, cells.values()), default=0)
        cells = {pair: count for pair, count in cells.items() if count >= least}
    position = matrix.classes.position
    labels = matrix.classes.answers
    ranked = sorted(
        (-count, position[actual], position[predicted])
        for (actual, predicted), count in cells.items()
    )
    return [((labels[row], labels[column]), -negated) for negated, row, column in ranked[:most]]


def taken_for(matrix: Matrix, labels: Collection[Label]) -> dict[Label, list[tuple[Label, float]]]:
    """For each of these classes that has errors, its commonest wrong prediction, with the count.

    A class has several where they tie.
    """
    cells = {pair: count for pair, count in matrix.tallies.weights.items() if pair[0] in labels}
    commonest: dict[Label, list[tuple[Label, float]]] = {}
    largest_count: dict[Label, float] = {}
    for (actual, predicted), count in confusions(Matrix(matrix.classes, Cells(cells))):
        if largest_count.setdefault(actual, count) == count:
            commonest.setdefault(actual, []).append((predicted, count))
    return commonest


def rests_on_one_row(matrix: Matrix, actual: Label, predicted: Label) -> bool:
    _, rows, _ = matrix.tallies.layers
    return rows[actual, predicted] <= 1


def worst_first(classes: tuple[ClassResult, ...]) -> list[ClassResult]:
    """The classes sorted by the share missed, then by F1. Those with no rows come last."""

    def order(result: ClassResult) -> tuple[float, ...]:
        missed = result.metrics["false_negative_rate"]
        if not missed.defined:
            return 1, -result.counts.fp
        return 0, -missed.value, result.metrics["f1"].value

    return sorted(classes, key=order)
