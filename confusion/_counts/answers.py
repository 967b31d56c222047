"""Predictions that may be none of the classes."""

from typing import Any

from confusion._base.labels import IGNORED, NO_CLASS, Classes, Label
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix


class Answers(Matrix):
    """Every row with the answer that it got, whatever then became of the invalid ones."""

    def as_wrong(self, positive: Label | None) -> Matrix:
        cells = invalid_as_wrong(self.tallies, self.classes, positive)
        return Matrix(self.classes, ignored_as_missed(cells))

    def valid(self) -> Matrix:
        parts = self.tallies.split(lambda pair: pair[1] is NO_CLASS)
        return Matrix(self.classes, ignored_as_missed(parts.get(False, Cells({}))))


def ignored_as_missed(cells: Cells[Any]) -> Cells[Any]:
    """An ignored label is no class: predicting it is a miss, and no class's false alarm."""
    return cells.regroup(lambda key: tuple(NO_CLASS if part == IGNORED else part for part in key))


def invalid_as_wrong(
    cells: Cells[Any], classes: Classes, positive: Label | None, actual_at: int = 0
) -> Cells[Any]:
    """Where one of two classes is positive, an invalid answer is the other class than the actual.

    So on a negative it is a false positive, and silence never raises specificity.
    """
    if positive is None or len(classes.labels) != 2:
        return cells
    other = dict(zip(classes.labels, reversed(classes.labels), strict=True))
    return cells.regroup(
        lambda key: tuple(other[key[actual_at]] if k is NO_CLASS else k for k in key)
    )
