"""The public intervals and tests. Each checks what it is given, and asks an `Estimator`."""

from typing import get_args

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import Label
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._metrics.accuracy import accuracy
from confusion._metrics.checks import class_for, require_metric
from confusion._metrics.types import Metric, Subject
from confusion._stats.estimate import Estimate
from confusion._stats.estimator import Estimator, Method
from confusion._stats.paired import McNemarMethod


def interval(
    metric: Metric, counts: Subject, /, *, level: float = 0.95, method: Method = "wilson"
) -> Estimate:
    """The metric's value with a confidence interval.

    Rows are taken to be independent, unless they were counted with `cluster=`. `method` applies to
    proportions and F1. Other metrics have one method each, which the result names.

    Args:
        metric: Any metric.
        counts: What that metric takes.
        level: The confidence level of the intervals.
        method: "wilson" or "clopper-pearson".

    >>> from confusion import recall
    >>> print(interval(recall, Counts(tp=2, fp=0, fn=0, tn=0)))
    1.000 (0.342 to 1.000)
    """
    require_metric(metric, "interval")
    return Estimator(level, method).estimate(metric, counts)


def majority_test(matrix: Matrix | Counts, /) -> float:
    """The p-value for "accuracy is no more than the no-information rate".

    It is the one-sided exact binomial test, and `nan` where there are no rows.

    Args:
        matrix: The counts of one model.

    >>> round(majority_test(Counts(tp=231, fp=32, fn=27, tn=54)), 7)
    0.0003097
    """
    return Estimator().majority_test(accuracy.taken_from(matrix))


def mcnemar(paired: Paired, /, *, method: McNemarMethod = "exact") -> float:
    """The two-sided p-value for "the two models are right equally often".

    "chi-squared" is the approximation that many papers print, and "corrected" the same with a
    continuity correction. Where the models are never right on different rows, it is 1.

    Args:
        paired: Both models' counts, from `count_paired`.
        method: "exact", "chi-squared" or "corrected".

    >>> from confusion import count_paired
    >>> both = count_paired(actual=[1] * 8, predicted=[1] * 8, baseline=[0] * 6 + [1] * 2)
    >>> round(mcnemar(both), 5)  # six differing rows, all one way: 2 / 2**6
    0.03125
    """
    _require_paired(paired, "mcnemar")
    if method not in get_args(McNemarMethod):
        near = suggestion(method, get_args(McNemarMethod))
        raise InputError(f"There is no method {method!r}. {near}")
    return Estimator().mcnemar(paired.tallies, method)


def difference(
    metric: Metric, paired: Paired, /, *, positive: Label | None = None, level: float = 0.95
) -> Estimate:
    """The model's metric less the baseline's, with an interval that uses the pairing.

    A metric of one class means the `positive` class.

    Args:
        metric: What the models are compared on.
        paired: Both models' counts, from `count_paired`.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.
        level: The confidence level of the intervals.

    >>> from confusion import accuracy, count_paired
    >>> both = count_paired(actual=[1] * 8, predicted=[1] * 8, baseline=[0] * 6 + [1] * 2)
    >>> difference(accuracy, both).value
    0.75
    """
    require_metric(metric, "difference")
    _require_paired(paired, "difference")
    label = class_for(metric, paired.classes, positive)
    return Estimator(level).difference(metric, paired, label)


def _require_paired(value: object, caller: str) -> None:
    if not isinstance(value, Paired):
        raise UsageError(
            f"{caller} needs both models' predictions row by row, which a {type(value).__name__} "
            "does not hold. Use count_paired."
        )
