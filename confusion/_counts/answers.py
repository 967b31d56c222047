"""Predictions that may be none of the classes."""

from typing import Any

from confusion._base.labels import IGNORED, NO_CLASS, Classes, Label
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix


class Answers(Matrix):
    """Every row with the answer that it got, whatever then became of the invalid ones."""

    def as_wrong(self, positive: Label | None) -> Matrix:
        """The matrix of all rows, with each invalid answer counted as a wrong one."""
        cells = invalid_as_wrong(self.tallies, self.classes, positive)
        return Matrix(self.classes, ignored_as_missed(cells))

    def valid(self) -> Matrix:
        """The matrix without the rows whose answer is invalid."""
        by_is_invalid = self.tallies.split(lambda pair: pair[1] is NO_CLASS)
        return Matrix(self.classes, ignored_as_missed(by_is_invalid.get(False, Cells({}))))


def ignored_as_missed(cells: Cells[Any]) -> Cells[Any]:
    """An ignored label is no class: predicting it is a miss, and no class's false alarm."""
    return cells.regroup(lambda key: tuple(NO_CLASS if part == IGNORED else part for part in key))


def invalid_as_wrong(
    cells: Cells[Any], classes: Classes, positive: Label | None, actual_at: int = 0
) -> Cells[Any]:
    """With two classes and a positive one, turn each invalid answer into the wrong class.

    On a negative row it is then a false positive, so giving no answer never raises specificity.
    `actual_at` is the place of the actual class in a cell's key.
    """
    if positive is None or len(classes.labels) != 2:
        return cells
    opposite = dict(zip(classes.labels, reversed(classes.labels), strict=True))
    return cells.regroup(
        lambda key: tuple(opposite[key[actual_at]] if part is NO_CLASS else part for part in key)
    )
