"""From a metric of one class to all the classes of a matrix."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias, get_args

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import Label, as_label
from confusion._base.text import printable
from confusion._counts.bundles import Bundle
from confusion._counts.counts import Counts, unchecked
from confusion._counts.matrix import Matrix
from confusion._counts.ranked_rows import Ranking
from confusion._metrics.arithmetic import actual_positives, ratio
from confusion._metrics.checks import require_metric
from confusion._metrics.composite import ClassMetric, RowsMetric, SumMetric, in_sentence
from confusion._metrics.needs import (
    EACH_CLASS_RANKING,
    EACH_LABELS_COUNTS,
    EACH_LABELS_PREDICTIONS,
    PREDICTIONS,
    STANDINGS,
    Needs,
)
from confusion._metrics.types import (
    CountsMetric,
    MatrixMetric,
    Metric,
    ScoresMetric,
    Undefined,
)

OfCounts: TypeAlias = CountsMetric | MatrixMetric
OfOneClass: TypeAlias = OfCounts | ScoresMetric
_TITLE_ENDINGS = {"undefined": "", "skip": ", where defined", "zero": ", undefined as 0"}


def per_class(metric: OfOneClass, matrix: Matrix | Bundle, /) -> dict[Label, float]:
    """The metric of each class against the rest, in label order.

    Args:
        metric: A metric of one class, such as `f1`.
        matrix: A matrix, or the counts of probabilities or of several labels a row.

    >>> from confusion import count, recall
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> per_class(recall, m)
    {'cat': 0.0, 'dog': 1.0}
    """
    require_metric(metric, "per_class")
    if not isinstance(matrix, Matrix | Bundle):
        raise UsageError(f"per_class takes a Matrix, not a {type(matrix).__name__}.")
    return {label: for_class(metric, label)(matrix) for label in matrix.labels}


def for_class(metric: Metric, label: Label, /) -> MatrixMetric:
    """The metric of one class, as a metric of the whole matrix.

    Args:
        metric: A metric of one class, such as `f1`.
        label: The class.

    >>> from confusion import count, recall
    >>> for_class(recall, "dog")(count(actual=["dog", "dog"], predicted=["dog", "cat"]))
    0.5
    """
    _require_one_class(metric, "for_class")
    label = as_label(label, "for_class")
    return ClassMetric(
        name=f"for_class({metric.name}, {label!r})",
        title=f"{metric.title} of {printable(label)}",
        meaning=metric.meaning,
        formula=metric.formula,
        **_inherited_facts(metric),
        function=metric.function,
        recipe=(for_class, (metric, label)),
        inner=metric,
        label=label,
        needs=_needs_of_a_class(metric),
    )


def _needs_of_a_class(metric: Metric) -> Needs:
    """What `for_class` takes one class from."""
    if metric.form == "ranking":
        return EACH_CLASS_RANKING
    return EACH_LABELS_PREDICTIONS if metric.needs is PREDICTIONS else EACH_LABELS_COUNTS


def macro(metric: OfOneClass, /, undefined: Undefined = "undefined") -> MatrixMetric:
    """The plain mean over the classes: a rare class counts as much as a common one.

    A class that is in neither column is ignored. Any other class whose value is undefined makes
    the mean undefined, unless `undefined` is "skip" (leave it out) or "zero" (count it as 0).

    Args:
        metric: A metric of one class, such as `f1`.
        undefined: What an undefined term does: "undefined", "skip" or "zero".

    >>> from confusion import count, recall
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> macro(recall)(m)
    0.5
    """
    _require_one_class(metric, "macro")
    return _average(macro, metric, undefined)


def weighted(metric: OfOneClass, /, undefined: Undefined = "undefined") -> MatrixMetric:
    """The mean over the classes, each weighted by its support. `undefined` is as for `macro`.

    Args:
        metric: A metric of one class, such as `f1`.
        undefined: What an undefined term does: "undefined", "skip" or "zero".

    >>> from confusion import count, precision
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> weighted(precision, "zero")(m)
    0.5625
    """
    _require_one_class(metric, "weighted")
    return _average(weighted, metric, undefined)


def micro(metric: OfCounts, /) -> MatrixMetric:
    """The metric of all the classes' counts added together.

    Args:
        metric: A metric of one class, such as `f1`.

    >>> from confusion import count, recall
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> micro(recall)(m)
    0.75
    """
    _require_one_class(metric, "micro")
    if metric.form == "ranking":
        raise InputError(f"{metric.name} has a macro and a weighted average, and no micro one.")
    return SumMetric(
        name=f"micro({metric.name})",
        title=f"Micro {in_sentence(metric.title)}",
        meaning=f"{metric.title} of all the classes' counts added together.",
        formula=f"{metric.formula}, of the summed counts",
        **_inherited_facts(metric),
        # A row is in the sums once for each class, so the result is no proportion of rows.
        # Adding 0.0 turns a `Proportion` into a plain float.
        function=lambda *sums: metric.value_of(unchecked(*sums)) + 0.0,
        term=lambda c: c.as_tuple,
        takes_arrays=_runs_on_arrays(metric),
        recipe=(micro, (metric,)),
        pooled=metric,
        needs=EACH_LABELS_COUNTS,
        classes_only=True,
    )


def samples(metric: CountsMetric, /, undefined: Undefined = "undefined") -> RowsMetric:
    """For several labels a row: the mean over the rows, of the metric of each row's labels.

    A row with no label, actual or predicted, has no F1. `undefined` is as for `macro`.

    Args:
        metric: A metric of one class, such as `f1`.
        undefined: What an undefined term does: "undefined", "skip" or "zero".

    >>> from confusion import count_multilabel, recall
    >>> samples(recall)(count_multilabel(actual=[{"a", "b"}, {"a"}], predicted=[{"a"}, {"a"}]))
    0.75
    """
    require_metric(metric, "samples")
    if not metric.of_four_counts:
        raise InputError(f"samples takes a metric of one class, such as f1, and not {metric.name}.")
    return RowsMetric(
        name=_average_name("samples", metric, undefined),
        title=f"{metric.title} of a row{_TITLE_ENDINGS[undefined]}",
        meaning=f"The mean over the rows of {in_sentence(metric.title)}, among each row's labels.",
        formula=f"mean of {metric.formula}",
        **_inherited_facts(metric),
        function=metric.value_of,
        undefined=undefined,
        takes_arrays=True,
        recipe=(samples, (metric, undefined)),
        inner=metric,
    )


def _average_name(kind: str, metric: Metric, undefined: Undefined) -> str:
    if undefined not in get_args(Undefined):
        raise InputError(
            f"undefined cannot be {undefined!r}. {suggestion(undefined, _TITLE_ENDINGS)}"
        )
    option = "" if undefined == "undefined" else f", undefined={undefined!r}"
    return f"{kind}({metric.name}{option})"


def _require_one_class(metric: Metric, caller: str) -> None:
    require_metric(metric, caller)
    if metric.needs is STANDINGS:
        raise InputError(f"{metric.name} has no classes, so {caller} cannot take it.")
    if not (metric.of_one_class or "matrix" in metric.reads):
        raise InputError(f"{metric.name} is of all classes together, so {caller} cannot take it.")


def _support(counts: Counts | Ranking) -> float:
    """The weight of a class's actual rows."""
    if isinstance(counts, Ranking):
        return float(counts.weights[0].sum())
    return actual_positives(counts)


@lru_cache(maxsize=128)  # loops ask for the same average, which is as slow as a small count
def _average(
    maker: Callable[..., MatrixMetric], metric: Metric, undefined: Undefined
) -> MatrixMetric:
    kind = maker.__name__
    weight: Callable[[Counts], float] = (lambda _: 1) if maker is macro else _support
    how = "with every class counting equally" if maker is macro else "weighted by their support"
    of_scores = metric.form == "ranking"
    return SumMetric(
        name=_average_name(kind, metric, undefined),
        title=f"{kind.title()} {in_sentence(metric.title)}{_TITLE_ENDINGS[undefined]}",
        meaning=f"The mean of {in_sentence(metric.title)} over the classes, {how}.",
        formula=f"mean of {metric.formula}",
        **_inherited_facts(metric),
        needs=EACH_CLASS_RANKING if of_scores else EACH_LABELS_COUNTS,
        form="ranking average" if of_scores else "class sums",
        classes_only=True,
        function=ratio,
        term=lambda c: (weight(c) * metric.value_of(c), weight(c)),
        undefined=undefined,
        every_class=undefined == "undefined",
        plain_mean=maker is macro,
        takes_arrays=_runs_on_arrays(metric),
        recipe=(maker, (metric, undefined)),
        inner=metric,
    )


def _runs_on_arrays(metric: Metric) -> bool:
    return metric.takes_arrays and metric.of_one_class


def _inherited_facts(metric: Metric) -> dict[str, Any]:
    return {
        name: getattr(metric, name) for name in ("better", "range", "undefined_when", "percent")
    }
