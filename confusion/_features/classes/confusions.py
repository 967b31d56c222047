"""Which classes are missed, and what they are taken for."""

from collections import defaultdict

from confusion._base.labels import Label
from confusion._counts.matrix import Matrix, Pair
from confusion._result.records import ClassResult


def confusions(matrix: Matrix) -> list[tuple[Pair, float]]:
    """The wrong cells, largest first."""
    wrong = (cell for cell in matrix.cells.items() if cell[0][0] != cell[0][1])
    return sorted(wrong, key=lambda cell: -cell[1])


def taken_for(matrix: Matrix) -> dict[Label, list[tuple[Label, float]]]:
    """For each class with errors, the classes that it is most often predicted as: ties and all."""
    found: defaultdict[Label, list[tuple[Label, float]]] = defaultdict(list)
    for (actual, predicted), count in confusions(matrix):
        if not found[actual] or found[actual][0][1] == count:
            found[actual].append((predicted, count))
    return dict(found)


def worst_first(classes: tuple[ClassResult, ...]) -> list[ClassResult]:
    """By the share missed, then by F1. Classes with no rows come last."""

    def order(each: ClassResult) -> tuple[float, ...]:
        missed, f1 = each.metrics["false_negative_rate"], each.metrics["f1"]
        return (0, -missed.value, f1.value) if missed.defined else (1, -each.counts.fp)

    return sorted(classes, key=order)
