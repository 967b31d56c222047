"""Whether a metric moved only because the mix of classes did.

Accuracy and precision depend on how common each class is. If a hard class becomes commoner they
fall, though the model treats every class as before. The test is direct standardisation: apply the
earlier error rates of each class to today's classes, and see how much of the move that gives.
"""

import math
from dataclasses import dataclass

from confusion._base.labels import Label, unite
from confusion._base.text import percent
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._metrics.types import Metric
from confusion._result.phrases import Phrases, Scale, figure
from confusion._result.sample import Sample

# The mix explains a move if it leaves less than this share of it unexplained. The limit is ours.
_MOST_UNEXPLAINED = 0.25


@dataclass(frozen=True)
class ClassMix:
    """The class whose share of the rows grew most, and the value `expected` from the new mix."""

    label: Label
    share_before: float
    share_after: float
    expected: float


def class_mix(
    metric: Metric, label: Label | None, before: Sample, after: Sample
) -> ClassMix | None:
    """What happened to the mix, if that explains the move. `label` is the metric's class."""
    if not ("matrix" in metric.reads and before.has(["matrix"]) and after.has(["matrix"])):
        return None
    classes = unite([before.matrix.classes, after.matrix.classes])
    if classes.background is not None:  # spurious objects are no class's errors, so have no rate
        return None
    old, new = before.matrix.among(classes), after.matrix.among(classes)

    def value(matrix: Matrix) -> float:
        return metric.value_of(Sample({"matrix": matrix}).subject(metric, label))

    was, now = value(old), value(new)
    expected = value(_standardised(old, new))
    if math.isnan(expected) or not abs(now - expected) < _MOST_UNEXPLAINED * abs(now - was):
        return None
    old_shares, new_shares = _class_shares(old), _class_shares(new)
    grown = max(classes.labels, key=lambda actual: new_shares[actual] - old_shares[actual])
    return ClassMix(grown, old_shares[grown], new_shares[grown], float(expected))


def _standardised(old: Matrix, new: Matrix) -> Matrix:
    """The matrix that the classes of `new` would give with the error rates of `old`."""
    old_totals, new_totals = old.totals("actual"), new.totals("actual")
    # A class that is new has no earlier error rates, so it keeps its own.
    cells = {
        (actual, predicted): count
        for (actual, predicted), count in new.cells.items()
        if not old_totals[actual]
    }
    for (actual, predicted), count in old.cells.items():
        if new_totals[actual]:
            cells[actual, predicted] = count * new_totals[actual] / old_totals[actual]
    return Matrix(new.classes, Cells(cells))


def _class_shares(matrix: Matrix) -> dict[Label, float]:
    return {label: total / matrix.total for label, total in matrix.totals("actual").items()}


def mix_sentence(mix: ClassMix | None, scale: Scale, phrases: Phrases) -> str:
    if mix is None:
        return ""
    return (
        f"The mix of classes explains this: {phrases.label(mix.label)} went from "
        f"{percent(mix.share_before)} to {percent(mix.share_after)} of the rows. With each class's "
        f"error rate unchanged, that alone would give {figure(mix.expected, scale)}."
    )
