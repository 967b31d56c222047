"""An interval for any metric, from counts alone."""

import math
from functools import lru_cache
from typing import Literal, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._counts.counts import OUTCOMES, Counts
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import Proportion
from confusion._metrics.overlap import f1, jaccard
from confusion._metrics.ranking import roc_auc
from confusion._metrics.types import Metric, Subject, SumMetric, narrowed, require_metric
from confusion._stats import dirichlet, jackknife
from confusion._stats.binomial import clopper_pearson, wilson
from confusion._stats.estimate import Estimate, bounded, check_level, z_for
from confusion._stats.ranking import ranking_ends
from confusion._stats.support import effective_size

Method: TypeAlias = Literal["wilson", "clopper-pearson"]
_PROPORTION_METHODS = {"wilson": wilson, "clopper-pearson": clopper_pearson}


def interval(
    metric: Metric, counts: Subject, /, *, level: float = 0.95, method: Method = "wilson"
) -> Estimate:
    """The metric's value with a confidence interval, assuming that rows are independent.

    `method` applies to proportions and F1. Other metrics have one method each, which the result
    names.

    >>> from confusion import recall
    >>> print(interval(recall, Counts(tp=2, fp=0, fn=0, tn=0)))
    1.000 (0.342 to 1.000)
    """
    require_metric(metric, "interval")
    check_level(level)
    if method not in _PROPORTION_METHODS:
        raise InputError(
            f"There is no method {method!r}. {suggestion(method, _PROPORTION_METHODS)}"
        )
    metric, subject = narrowed(metric, counts)
    value = metric._value(subject)
    if math.isnan(value):
        return Estimate(reason=metric._why_undefined(subject))
    refuse_fractions(subject)
    if isinstance(value, Proportion):
        size = effective_size(metric, subject, value)
        part = value.part if size == value.whole else value * size
        return bounded(value, _PROPORTION_METHODS[method](part, size, level), (0, 1), method)
    if metric == f1:  # F1 = 2J / (1 + J), and J is a proportion
        j = interval(jaccard, subject, level=level, method=method)
        ends = 2 * j.low / (1 + j.low), 2 * j.high / (1 + j.high)
        return bounded(value, ends, metric.range, f"{method}-jaccard")
    if isinstance(subject, Scores):
        name = "delong" if metric == roc_auc else "influence"
        return bounded(value, ranking_ends(metric, subject, value, level), metric.range, name)
    if isinstance(subject, Counts) or len(subject._by_class) <= 2:
        return bounded(value, _two_class_ends(metric, subject, level), metric.range, "dirichlet")
    return bounded(value, _many_class_ends(metric, subject, level), metric.range, "jackknife")


def refuse_fractions(subject: Subject) -> None:
    if isinstance(subject, Counts):
        unknown = subject._weighting is None and any(n % 1 for n in subject._values)
    else:
        cells = subject._cells
        unknown = not cells.weighted and any(n % 1 for n in cells.weights.values())
    if unknown:
        raise InputError(
            "These counts are not whole, and do not say how many rows lie behind them, so they "
            "have no interval. Count the rows with weights= instead."
        )


def _two_class_ends(metric: Metric, subject: Counts | Matrix, level: float) -> tuple[float, float]:
    matrix = Matrix._of(subject) if isinstance(subject, Counts) else subject
    if not matrix.total:
        return metric.range
    occurring = matrix.labels if isinstance(subject, Counts) else list(matrix._by_class)
    sides = dirichlet.two_sides(matrix, occurring)
    cells = dirichlet.draw(matrix._counts(sides[2])._cells, OUTCOMES)
    return dirichlet.ends(dirichlet.simulate(metric, matrix, sides, cells), level)


@lru_cache(maxsize=1)  # the metrics of one matrix share it
def _smoothed(matrix: Matrix, level: float) -> Matrix:
    pairs = jackknife.neighbours(matrix, list(matrix._by_class))
    keys = [*pairs, *((label, label) for label, _ in pairs)]
    return Matrix(matrix._classes, jackknife.smoothed(matrix._cells, keys, z_for(level) ** 2))


def _many_class_ends(metric: Metric, matrix: Matrix, level: float) -> tuple[float, float]:
    smooth = _smoothed(matrix, level)
    if isinstance(metric, SumMetric):
        result = jackknife.by_slopes(smooth._cells, *jackknife.sum_slopes(metric, matrix, smooth))
    else:
        result = jackknife.by_recomputing(
            smooth._cells, lambda cells: metric._value(Matrix(matrix._classes, cells))
        )
    reach = z_for(level) * math.sqrt(result.variance)
    return result.centre - reach, result.centre + reach
