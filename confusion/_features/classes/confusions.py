"""Which classes are missed, and what they are taken for."""

import heapq
from collections import defaultdict
from collections.abc import Collection

from confusion._base.labels import Label
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix, Pair
from confusion._result.records import ClassResult

MOST_CONFUSIONS = 8  # that a report lists


def confusions(matrix: Matrix, most: int | None = None) -> list[tuple[Pair, float]]:
    """The cells of one class taken for another, largest first."""
    cells = wrong = matrix.wrong_cells
    if most:
        least = min(heapq.nlargest(most, wrong.values()), default=0)
        cells = {pair: n for pair, n in wrong.items() if n >= least}
    at, spelled = matrix.classes.position, matrix.classes.labels
    order = sorted((-n, at[a], at[p]) for (a, p), n in cells.items())
    return [((spelled[a], spelled[p]), -n) for n, a, p in order[:most]]


def taken_for(matrix: Matrix, labels: Collection[Label]) -> dict[Label, list[tuple[Label, float]]]:
    """For each of these classes that has errors, what it is most often taken for: ties and all."""
    own = {pair: n for pair, n in matrix.tallies.weights.items() if pair[0] in labels}
    found: defaultdict[Label, list[tuple[Label, float]]] = defaultdict(list)
    for (actual, predicted), count in confusions(Matrix(matrix.classes, Cells(own))):
        if not found[actual] or found[actual][0][1] == count:
            found[actual].append((predicted, count))
    return dict(found)


def worst_first(classes: tuple[ClassResult, ...]) -> list[ClassResult]:
    """By the share missed, then by F1. Classes with no rows come last."""

    def order(each: ClassResult) -> tuple[float, ...]:
        missed, f1 = each.metrics["false_negative_rate"], each.metrics["f1"]
        return (0, -missed.value, f1.value) if missed.defined else (1, -each.counts.fp)

    return sorted(classes, key=order)
