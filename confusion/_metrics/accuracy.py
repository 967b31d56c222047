"""How often the model is right, and how often it would be without trying."""

import math

from confusion._base.labels import NO_CLASS, Label
from confusion._counts.answers import Answers
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.arithmetic import actual_positives, proportion, ratio
from confusion._metrics.define import UNIT, kind_metric, matrix_metric, mean_metric, sum_metric
from confusion._metrics.needs import INVALID_ANSWERS
from confusion._metrics.rates import recall
from confusion._metrics.types import MatrixMetric


def right_and_wrong(c: Counts) -> tuple[float, float]:
    return c.tp, c.fn


@sum_metric(right_and_wrong, formula="right / n", better="higher", range=UNIT, percent=True,
            aliases=("overall_accuracy",))  # fmt: skip
def accuracy(right: float, wrong: float) -> float:
    """The share of rows predicted correctly."""
    return proportion(right, right + wrong)


@sum_metric(right_and_wrong, formula="wrong / n", better="lower", range=UNIT, percent=True,
            aliases=("misclassification_rate", "zero_one_loss"))  # fmt: skip
def error_rate(right: float, wrong: float) -> float:
    """The share of rows predicted wrongly."""
    return proportion(wrong, right + wrong)


@kind_metric(MatrixMetric, INVALID_ANSWERS, "formula",
             formula="invalid answers / n", better="lower", range=UNIT,
             undefined_when="there are no rows, or they were counted without --invalid",
             percent=True)  # fmt: skip
def invalid_rate(m: Matrix, /) -> float:
    """The share of rows whose prediction is missing, or is none of the classes."""
    invalid = m.by_class.get(NO_CLASS)
    if invalid:
        return proportion(invalid.fp, m.total)
    # Only `Answers` would have kept an invalid answer, so only there does none mean 0.
    return proportion(0, m.total) if isinstance(m, Answers) else math.nan


@mean_metric(recall, formula="mean of recall over the actual classes", better="higher", range=UNIT,
             percent=True)  # fmt: skip
def balanced_accuracy(recalls: float, classes: float) -> float:
    """The accuracy that the model would have if every class were as common as the others."""
    return ratio(recalls, classes)


@matrix_metric(formula="rows of the commonest class / n", better=None, range=UNIT, percent=True,
               title="No-information rate", aliases=("nir", "majority_rate"))  # fmt: skip
def no_information_rate(m: Matrix, /) -> float:
    """The accuracy of always guessing the commonest class."""
    return ratio(max(map(actual_positives, m.by_class.values()), default=0), m.total)


def commonest(m: Matrix) -> Label:
    """The class with the most rows. The matrix must have some."""
    return max(m.by_class, key=lambda label: actual_positives(m.by_class[label]))
