"""How sure the model was of its answer, and whether it was right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from confusion._base.labels import Classes, Label, natural_key, unite
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, counts_of
from confusion._counts.mean import STEPS_IN_ONE

BINS = 15  # of equal width, as in Guo, Pleiss, Sun and Weinberger (2017)
# Confidence is rounded down to these: the edges of the bins, and round thresholds between them.
LEVELS = sorted(
    {k / BINS for k in range(BINS)}
    | {k / 50 for k in range(50)}
    | {round(1 - digit / 10**place, place) for place in range(2, 8) for digit in (5, 2, 1)}
)
# The confidence, as one of `LEVELS`; with two classes, the answer's place in their natural order;
# and 1 if the answer was right.
ConfidenceKey: TypeAlias = tuple[float, int, int]


def bin_of(level: float) -> int:
    return int(level * BINS + 1e-9)


class Bin(NamedTuple):
    """Rows that were given about the same probability. Those that came true are tp, the rest fn."""

    number: int
    counts: Counts
    mean_probability: float

    @property
    def gap(self) -> float:
        """The share that came true, less the mean probability."""
        return self.counts.tp / self.counts.total - self.mean_probability


@dataclass(frozen=True)
class Confidence:
    """Counts of right and wrong answers at each level of confidence."""

    classes: Classes
    tallies: Cells[ConfidenceKey]
    sums: Cells[tuple[int, int]]  # of the exact confidence, by bin and answer

    @staticmethod
    def merge(parts: Sequence["Confidence"]) -> "Confidence":
        return Confidence(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.sums for part in parts]),
        )

    def among(self, classes: Classes) -> "Confidence":
        return replace(self, classes=classes)

    @property
    def binned(self) -> Label | None:
        """Of two classes, the one whose probability is binned. Either gives the same error.

        Bins of the confidence would join 30% with 70%, whose errors can cancel.
        """
        labels = self.classes.labels
        return max(labels, key=natural_key) if len(labels) == 2 else None

    def seen_from(self, label: Label | None) -> Cells[tuple[int, bool]]:
        """The rows keyed by the bin of a probability, and by whether its event came true.

        The event is that the answer is right or, given one of two classes, that the row is `label`.
        """
        opposite = self._place_of_opposite(label)

        def bin_and_outcome(key: ConfidenceKey) -> tuple[int, bool]:
            level, answer, is_right = key
            if answer == opposite:  # then the probability of `label` is 1 - confidence
                return BINS - 1 - bin_of(level), not is_right
            return bin_of(level), bool(is_right)

        return self.tallies.regroup(bin_and_outcome)

    def bins(self, label: Label | None = None) -> list[Bin]:
        """The bins of `seen_from(label)` that have rows, lowest first."""
        probability_sums = self._probability_sums(label)
        cells_by_bin = self.seen_from(label).split(lambda key: key[0])
        bins = []
        for number in sorted(cells_by_bin):
            counts = counts_of(cells_by_bin[number].regroup(lambda key: (True, key[1])))
            bins.append(Bin(number, counts, probability_sums[number] / counts.total))
        return bins

    def _probability_sums(self, label: Label | None) -> list[float]:
        """For each bin of `seen_from(label)`, the weighted sum of its rows' probabilities."""
        opposite = self._place_of_opposite(label)
        sums = [0.0] * BINS
        weights = self.tallies.regroup(lambda key: (bin_of(key[0]), key[1])).weights
        for (number, answer), weight in sorted(weights.items()):
            confidence_sum = self.sums.weights.get((number, answer), 0) / STEPS_IN_ONE
            if answer == opposite:
                sums[BINS - 1 - number] += weight - confidence_sum
            else:
                sums[number] += confidence_sum
        return sums

    def at_least(self, level: float) -> Counts:
        """Right answers as tp and wrong ones as fn. Rows under the level are the negatives."""
        return counts_of(self.tallies.regroup(lambda key: (key[0] >= level, bool(key[2]))))

    def _place_of_opposite(self, label: Label | None) -> int | None:
        """Of two classes in natural order, the place of the one that is not `label`."""
        if label is None:
            return None
        return 1 - sorted(self.classes.labels, key=natural_key).index(label)
