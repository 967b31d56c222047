"""Truth that is missing more often for some predictions than for others, which biases the figures.

The correction takes the rows without truth to be like the labelled rows of the same prediction, as
the correction for verification bias does (Begg and Greenes 1983). The limits below are ours.
`missing_truth` in benchmarks/designs.py simulates how often evenly missing truth is called uneven.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confusion._base.labels import Label
from confusion._base.sums import summed
from confusion._counts.answers import invalid_as_wrong
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.accuracy import accuracy
from confusion._metrics.rates import recall
from confusion._metrics.types import Metric
from confusion._result.evaluation import Evaluation

# A figure is biased if it moves by a point, or by a large part of its way to an end of its range.
_MOVE = 0.01
_LARGE_PART = 0.25
_LEAST_MOVE = 0.001
# Uneven truth makes rules undetermined, so its test gets a fifth of the usual chance of error.
_CAUTION = 5


@dataclass(frozen=True)
class UnevenTruth:
    """The rows with and without truth, and the matrix corrected for those without.

    `answered` is `matrix` with invalid answers left as they were. `labelled` and `unlabelled` have
    the rows of each of its predictions. If `matrix` counts an invalid answer as the wrong one of
    two classes, `turned` is the positive class.
    """

    matrix: Matrix
    answered: Matrix
    turned: Label | None
    labelled: Mapping[Label, float]
    unlabelled: Mapping[Label, float]

    @property
    def shares(self) -> dict[Label, float]:
        """Of each prediction's rows, the share that lacks its truth."""
        totals = summed([*self.labelled.items(), *self.unlabelled.items()])
        return {label: self.unlabelled.get(label, 0) / total for label, total in totals.items()}

    @cached_property
    def corrected(self) -> Matrix | None:
        """The matrix with each prediction's rows scaled up to stand for its unlabelled ones too.

        None if many rows have a prediction for which no row has its truth.
        """
        unseen = sum(rows for label, rows in self.unlabelled.items() if label not in self.labelled)
        if unseen > _MOVE * (self.matrix.total + sum(self.unlabelled.values())):
            return None
        shares = self.shares
        cells = self.answered.tallies.weights
        weighted = Cells({pair: rows / (1 - shares[pair[1]]) for pair, rows in cells.items()})
        classes = self.matrix.classes
        return Matrix(classes, invalid_as_wrong(weighted, classes, self.turned))

    def values(self, metric: Metric, label: Label | None) -> tuple[float, float]:
        """The metric as counted, and corrected. The second is `nan` if there is no correction."""

        def value(matrix: Matrix) -> float:
            return float(metric.value_of(matrix if label is None else matrix.against_rest(label)))

        corrected = self.corrected
        return value(self.matrix), math.nan if corrected is None else value(corrected)

    def biases(self, metric: Metric, label: Label | None) -> bool:
        """Whether the missing truth may move this metric by enough to matter."""
        if "matrix" not in metric.reads:  # one of scores or probabilities, which has no correction
            return True
        if self.corrected is None:
            return not _stays_within_a_prediction(metric, label, self.matrix)
        counted, corrected = self.values(metric, label)
        room = min(abs(counted - end) for end in metric.range)
        return abs(corrected - counted) >= min(_MOVE, max(_LARGE_PART * room, _LEAST_MOVE))


def _stays_within_a_prediction(metric: Metric, label: Label | None, matrix: Matrix) -> bool:
    """Whether the metric depends only on the rows predicted as `label`, as precision does."""
    if label is None:
        return False
    counts = matrix.against_rest(label)
    with_more_negatives = Counts(tp=counts.tp, fp=counts.fp, fn=counts.fn + 1, tn=counts.tn + 2)
    return metric.value_of(counts) == metric.value_of(with_more_negatives)


def uneven_truth(ev: Evaluation) -> UnevenTruth | None:
    """None unless the unevenness is beyond chance, and moves accuracy or some class's recall."""
    unlabelled: Mapping[Any, float] = summed(
        pair for excluded in ev.rows.excluded for pair in excluded.by_predicted
    )
    if not (unlabelled and ev.rows.counted and ev.overall.has(["matrix"])):
        return None
    answered = ev.overall.as_answered
    labelled = answered.tallies.regroup(lambda pair: pair[1]).weights
    estimator = ev.settings.estimator
    p_value = estimator.homogeneity_p_value(labelled, unlabelled, ev.matrix)
    if not estimator.corrected_for(_CAUTION).rejects(p_value):
        return None
    turned = ev.positive if ev.overall.counts_invalid_answers else None
    uneven = UnevenTruth(ev.matrix, answered, turned, labelled, unlabelled)
    if uneven.corrected is None or _moves_accuracy_or_recall(ev.matrix, uneven.corrected):
        return uneven
    return None


def _moves_accuracy_or_recall(counted: Matrix, corrected: Matrix) -> bool:
    if abs(accuracy(corrected) - accuracy(counted)) >= _MOVE:
        return True
    recall_moves = (
        recall(corrected.against_rest(label)) - recall(counted.against_rest(label))
        for label in counted.labels
    )
    return any(abs(move) >= _MOVE for move in recall_moves)


def selection_shift(ev: Evaluation) -> float:
    """How far a selection rate is from that of all rows, if that is far enough to matter."""
    shift = max((excluded.selection_shift for excluded in ev.rows.excluded), default=0)
    return shift if shift >= _MOVE else 0


def is_biased(ev: Evaluation, metric: Metric, label: Label | None) -> bool:
    """Whether the rows that lack their truth leave this metric too far off to judge."""
    if "decisions" in metric.reads and selection_shift(ev):
        return True
    uneven = uneven_truth(ev)
    return uneven is not None and uneven.biases(metric, label)
