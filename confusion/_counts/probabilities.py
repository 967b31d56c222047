"""What is kept of a probability for each class of each row."""

from dataclasses import dataclass

from confusion._counts import display
from confusion._counts.bundle import Bundle
from confusion._counts.matrix import Matrix

PROBABILITY_KINDS = ("matrix", "losses", "confidence", "rankings")


@dataclass(frozen=True, repr=False)
class Probabilities(Bundle):
    """Counts of a model's probabilities. Make one with `count_probabilities`.

    >>> from confusion import brier, count_probabilities
    >>> rows = [[0.75, 0.25], [0.5, 0.5]]
    >>> p = count_probabilities(actual=["cat", "dog"], probabilities=rows, labels=["cat", "dog"])
    >>> brier(p), p.matrix.to_table()
    (0.15625, [[1, 0], [1, 0]])
    """

    @property
    def matrix(self) -> Matrix:
        """The matrix of the likeliest classes. Of several as likely, that is the first label."""
        matrix: Matrix = self._kinds["matrix"]
        return matrix

    def _grid(self) -> display.Grid:
        return self.matrix._grid()
