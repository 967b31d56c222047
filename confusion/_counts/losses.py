"""Where the actual class ranked among the probabilities, and what they cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from confusion._base.labels import Classes, unite
from confusion._counts.cells import Cells
from confusion._counts.mean import STEPS_IN_ONE, Mean

CLIPPED = ("clipped", 0)  # the key of the number of rows whose loss had to be capped


@dataclass(frozen=True)
class Losses:
    """Counts of the actual class's rank, and the sums of each row's losses."""

    classes: Classes
    tallies: Cells[tuple[int, int]]  # how many classes were likelier, and how many as likely
    sums: Cells[tuple[str, int]]  # as `Mean.of_sums` takes them

    @staticmethod
    def merge(parts: Sequence["Losses"]) -> "Losses":
        return Losses(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.sums for part in parts]),
        )

    def among(self, classes: Classes) -> "Losses":
        return replace(self, classes=classes)

    def mean(self, name: str) -> Mean:
        """The mean of the loss with this name, such as "log_loss"."""
        mean = Mean.of_sums(self.tallies, self.sums, name)
        if_wrong = self.sums.weights.get((f"{name}_if_wrong", 0), 0) / STEPS_IN_ONE
        return mean._replace(large=if_wrong / mean.weight) if if_wrong else mean

    @property
    def clipped(self) -> int:
        return round(self.sums.weights.get(CLIPPED, 0) / STEPS_IN_ONE)
