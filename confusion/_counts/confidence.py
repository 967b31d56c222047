"""How sure the model was of its answer, and whether it was right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from confusion._base.labels import Classes, Label, natural_key, unite
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts, counts_of
from confusion._counts.mean import STEPS_IN_ONE

BINS = 15
# Confidence is rounded down to these: the edges of the bins, and round thresholds between them.
LEVELS = sorted(
    {k / BINS for k in range(BINS)}
    | {k / 50 for k in range(50)}
    | {round(1 - digit / 10**place, place) for place in range(2, 8) for digit in (5, 2, 1)}
)
# The level; of two classes, which was the answer, in natural order; and 1 if it was right.
ConfidenceKey: TypeAlias = tuple[float, int, int]


def bin_of(level: float) -> int:
    return int(level * BINS + 1e-9)


class Bin(NamedTuple):
    """Rows that were given about the same probability. Those that came true are tp, the rest fn."""

    number: int
    counts: Counts
    said: float  # their mean probability

    @property
    def gap(self) -> float:
        return self.counts.tp / self.counts.total - self.said


@dataclass(frozen=True)
class Confidence:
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
        """By bin, and whether it came true: the answer or, of two classes, this `label`."""
        other = self._other_than(label)
        return self.tallies.regroup(
            lambda k: (
                (BINS - 1 - bin_of(k[0]), not k[2]) if k[1] == other else (bin_of(k[0]), bool(k[2]))
            )
        )

    def bins(self, label: Label | None = None) -> list[Bin]:
        other, said = self._other_than(label), [0.0] * BINS
        weights = self.tallies.regroup(lambda k: (bin_of(k[0]), k[1])).weights
        for (number, answer), weight in sorted(weights.items()):
            own = self.sums.weights.get((number, answer), 0) / STEPS_IN_ONE
            said[BINS - 1 - number if answer == other else number] += (
                weight - own if answer == other else own
            )
        parts = self.seen_from(label).split(lambda k: k[0])
        counts = {n: counts_of(parts[n].regroup(lambda k: (True, k[1]))) for n in sorted(parts)}
        return [Bin(n, each, said[n] / each.total) for n, each in counts.items()]

    def at_least(self, level: float) -> Counts:
        """Right answers as tp and wrong ones as fn. Rows under the level are the negatives."""
        return counts_of(self.tallies.regroup(lambda k: (k[0] >= level, bool(k[2]))))

    def _other_than(self, label: Label | None) -> int | None:
        if label is None:
            return None
        return 1 - sorted(self.classes.labels, key=natural_key).index(label)
