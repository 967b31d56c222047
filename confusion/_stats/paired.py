"""Two models on the same rows: McNemar's test, and the difference in any metric."""

import math
from itertools import product
from typing import Literal, TypeAlias, get_args

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import Classes, Label
from confusion._counts.cells import Cells, Tally
from confusion._counts.paired import Paired, Triple
from confusion._metrics.types import ClassMetric, CountsMetric, Metric, SumMetric, require_metric
from confusion._stats import dirichlet, jackknife
from confusion._stats.binomial import at_least
from confusion._stats.estimate import Estimate, bounded, check_level, z_for

McNemarMethod: TypeAlias = Literal["exact", "chi-squared", "corrected"]


def mcnemar(paired: Paired, /, *, method: McNemarMethod = "exact") -> float:
    """The two-sided p-value for "the two models are right equally often".

    "chi-squared" is the approximation that many papers print, and "corrected" the same with a
    continuity correction. Where the models are never right on different rows, it is 1.
    """
    _require_paired(paired, "mcnemar")
    if method not in get_args(McNemarMethod):
        near = suggestion(method, get_args(McNemarMethod))
        raise InputError(f"There is no method {method!r}. {near}")
    won = paired._where(predicted=True, baseline=False)
    return sign_test(won, paired._where(predicted=False, baseline=True), method)


def sign_test(won: Tally, lost: Tally, method: McNemarMethod = "exact") -> float:
    both = Tally(*map(sum, zip(won, lost, strict=True)))
    if not both.weight:
        return 1.0
    size, larger = both.size, max(won.weight, lost.weight) / both.unit
    if method == "exact":
        return min(2 * at_least(larger, size, 0.5), 1.0)
    excess = max(2 * larger - size - (method == "corrected"), 0)
    return math.erfc(excess / math.sqrt(2 * size))


def difference(
    metric: Metric, paired: Paired, /, *, positive: Label | None = None, level: float = 0.95
) -> Estimate:
    """The model's metric less the baseline's, with an interval that uses the pairing.

    A metric of one class means the `positive` class.
    """
    require_metric(metric, "difference")
    _require_paired(paired, "difference")
    check_level(level)
    if isinstance(metric, ClassMetric):
        return class_difference(metric._metric, paired, paired._classes.find(metric._label), level)
    if isinstance(metric, CountsMetric):
        label = paired._classes.positive(positive)
        if label is None:
            raise InputError(f"{metric.name} describes one class. Name it with positive=.")
        return class_difference(metric, paired, label, level)
    return _difference(metric, paired, level)


def class_difference(metric: Metric, paired: Paired, label: Label, level: float) -> Estimate:
    cells: Cells[Triple] = paired._cells.regroup(
        lambda key: (key[0] == label, key[1] == label, key[2] == label)
    )
    return _difference(metric, Paired(Classes((False, True), declared=True), cells), level)


def _difference(metric: Metric, paired: Paired, level: float) -> Estimate:
    of_class = isinstance(metric, CountsMetric)
    values = []
    for name, matrix in (("model", paired.predicted), ("baseline", paired.baseline)):
        subject = matrix._counts(True) if of_class else matrix
        values.append(metric._value(subject))
        if math.isnan(values[-1]):
            return Estimate(reason=f"for the {name}, {metric._why_undefined(subject)}")
    either = {*paired.predicted._by_class, *paired.baseline._by_class}
    occurring = (
        paired._classes.labels
        if of_class
        else sorted(either, key=paired._classes.position.__getitem__)
    )
    if len(occurring) <= 2:
        ends, method = _two_class_ends(metric, paired, list(occurring), level), "paired-dirichlet"
    else:
        ends, method = _many_class_ends(metric, paired, list(occurring), level), "paired-jackknife"
    span = metric.range[1] - metric.range[0]
    return bounded(values[0] - values[1], ends, (-span, span), method)


def _two_class_ends(
    metric: Metric, paired: Paired, occurring: list[Label], level: float
) -> tuple[float, float]:
    sides = dirichlet.two_sides(paired.predicted, occurring)
    _, negative, positive = sides
    keys = [(a, p, b) for a, p, b in product((positive, negative), repeat=3)]
    drawn = dirichlet.draw(paired._cells, keys)
    outcomes = [
        (positive, positive),
        (negative, positive),
        (positive, negative),
        (negative, negative),
    ]
    values = []
    for column, matrix in ((1, paired.predicted), (2, paired.baseline)):
        parts = [
            [
                cell
                for key, cell in zip(keys, drawn, strict=True)
                if (key[0], key[column]) == outcome
            ]
            for outcome in outcomes
        ]
        values.append(dirichlet.simulate(metric, matrix, sides, [a + b for a, b in parts]))
    return dirichlet.ends(values[0] - values[1], level)


def _many_class_ends(
    metric: Metric, paired: Paired, occurring: list[Label], level: float
) -> tuple[float, float]:
    classes, z = paired._classes, z_for(level)
    pairs = jackknife.neighbours(paired.predicted + paired.baseline, occurring)
    keys = [key for own, other in pairs for key in ((own, own, other), (own, other, own))]
    smooth = Paired(classes, jackknife.smoothed(paired._cells, keys, z * z / 2))
    if isinstance(metric, SumMetric):
        new, new_slopes = jackknife.sum_slopes(metric, paired.predicted, smooth.predicted)
        old, old_slopes = jackknife.sum_slopes(metric, paired.baseline, smooth.baseline)
        result = jackknife.by_slopes(
            smooth._cells,
            new - old,
            lambda keys, steps: (
                new_slopes([(a, p) for a, p, _ in keys], steps)
                - old_slopes([(a, b) for a, _, b in keys], steps)
            ),
        )
    else:

        def statistic(cells: Cells[Triple]) -> float:
            each = Paired(classes, cells)
            return metric._value(each.predicted) - metric._value(each.baseline)

        result = jackknife.by_recomputing(smooth._cells, statistic)
    reach = z * math.sqrt(result.variance)
    return result.centre - reach, result.centre + reach


def _require_paired(value: object, caller: str) -> None:
    if not isinstance(value, Paired):
        raise UsageError(
            f"{caller} needs both models' predictions row by row, which a {type(value).__name__} "
            "does not hold. Use count_paired."
        )
