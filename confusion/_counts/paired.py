"""Two models' predictions for the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from confusion._base.labels import Classes, Label, unite
from confusion._base.text import amount
from confusion._counts import display
from confusion._counts.cells import Cells, Tally
from confusion._counts.matrix import Matrix

Triple: TypeAlias = tuple[Label, Label, Label]


@dataclass(frozen=True, repr=False)
class Paired(display.Tabular):
    """Counts of each (actual, predicted, baseline) triple. Make one with `count_paired`.

    >>> from confusion import count_paired
    >>> count_paired(actual=[0, 1, 1], predicted=[0, 1, 1], baseline=[0, 1, 0])
    predicted ↓ baseline →  right  wrong
    right                       2      1
    wrong                       0      0
    """

    classes: Classes
    tallies: Cells[Triple]

    @cached_property
    def predicted(self) -> Matrix:
        """The matrix of the model under test."""
        return Matrix(self.classes, self.tallies.regroup(lambda key: (key[0], key[1])))

    @cached_property
    def baseline(self) -> Matrix:
        """The matrix of the model that it is compared with."""
        return Matrix(self.classes, self.tallies.regroup(lambda key: (key[0], key[2])))

    @property
    def only_predicted_right(self) -> float:
        """Rows that the model gets right and the baseline gets wrong."""
        return self.where(predicted=True, baseline=False).weight

    @property
    def only_baseline_right(self) -> float:
        """Rows that the baseline gets right and the model gets wrong."""
        return self.where(predicted=False, baseline=True).weight

    def __add__(self, other: "Paired") -> "Paired":
        return self.merge([self, other]) if isinstance(other, Paired) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.tallies)

    def __repr__(self) -> str:
        return str(self)

    @staticmethod
    def merge(parts: Sequence["Paired"]) -> "Paired":
        classes = unite(part.classes for part in parts)
        return Paired(classes, Cells.merge([part.tallies for part in parts]))

    def among(self, classes: Classes) -> "Paired":
        return Paired(classes, self.tallies)

    def relabelled(self, classes: Classes, new: Mapping[Label, Label]) -> "Paired":
        return Paired(
            classes, self.tallies.regroup(lambda key: (new[key[0]], new[key[1]], new[key[2]]))
        )

    @property
    def of_rows(self) -> "Paired":
        """The counts by whether each row is right as a whole. With one label a row, these."""
        return self

    @property
    def baseline_kinds(self) -> dict[str, Any]:
        return {"matrix": self.baseline}

    @cached_property
    def by_class(self) -> Mapping[Label, Cells[Triple]]:
        """The cells of each actual class."""
        return self.tallies.split(lambda key: key[0])

    def where(self, *, predicted: bool, baseline: bool) -> Tally:
        """The rows on which the model and the baseline are right (True) or wrong (False)."""

        def is_such(key: Triple) -> bool:
            actual, model_answer, baseline_answer = key
            return (model_answer == actual, baseline_answer == actual) == (predicted, baseline)

        return self.tallies.total(is_such)

    def as_text_table(self) -> display.TextTable:
        rows = [["predicted ↓ baseline →", "right", "wrong"]]
        for name, is_right in (("right", True), ("wrong", False)):
            baseline_right = self.where(predicted=is_right, baseline=True).weight
            baseline_wrong = self.where(predicted=is_right, baseline=False).weight
            rows.append([name, amount(baseline_right), amount(baseline_wrong)])
        return display.TextTable(rows)
