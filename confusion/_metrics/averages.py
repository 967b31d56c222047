"""From a metric of one class to all the classes of a matrix."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias, get_args

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import Label, as_label
from confusion._base.text import listing, printable, quoted
from confusion._counts.bundle import Bundle
from confusion._counts.counts import Counts, unchecked
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.ranking import Ranking
from confusion._metrics.arithmetic import actual_positives, ratio
from confusion._metrics.checks import require_metric
from confusion._metrics.more_types import ClassRankingMetric, OfRankings, RowsMetric
from confusion._metrics.over_classes import ClassMetric, ClassSelectionMetric, OverClasses
from confusion._metrics.types import (
    CountsMetric,
    MatrixMetric,
    Metric,
    ScoresMetric,
    ScoringMetric,
    SelectionMetric,
    Subject,
    Undefined,
)

OfCounts: TypeAlias = CountsMetric | MatrixMetric
OfOneClass: TypeAlias = OfCounts | ScoresMetric
_TREATMENT = {"undefined": "", "skip": ", where defined", "zero": ", undefined as 0"}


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


def for_class(metric: OfOneClass, label: Label, /) -> MatrixMetric:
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
    kinds = {ScoresMetric: ClassRankingMetric, SelectionMetric: ClassSelectionMetric}
    made: type[ClassMetric] = kinds.get(type(metric), ClassMetric)
    return made(
        name=f"for_class({metric.name}, {label!r})",
        title=f"{metric.title} of {printable(label)}",
        meaning=metric.meaning,
        formula=metric.formula,
        **_inherited(metric),
        _function=metric._function,
        _recipe=(for_class, (metric, label)),
        _metric=metric,
        _label=label,
    )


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
    if isinstance(metric, ScoresMetric):
        raise InputError(f"{metric.name} has a macro and a weighted average, and no micro one.")
    return OverClasses(
        name=f"micro({metric.name})",
        title=f"Micro {in_sentence(metric.title)}",
        meaning=f"{metric.title} of all the classes' counts added together.",
        formula=f"{metric.formula}, of the summed counts",
        **_inherited(metric),
        # A row is in the sums once for each class, so the result is no proportion of rows.
        _function=lambda *sums: metric._value(unchecked(*sums)) + 0.0,
        _term=lambda c: c._values,
        _takes_arrays=_on_arrays(metric),
        _recipe=(micro, (metric,)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Average(OverClasses):
    """A mean over the classes, which can say which of them leave it undefined."""

    _metric: Metric

    def _undefined_classes(self, subject: Subject) -> list[Label]:
        classes = self._classes(subject).items()
        return [label for label, c in classes if math.isnan(self._metric._value(c))]

    def _why_undefined(self, subject: Subject) -> str:
        if not (labels := self._undefined_classes(subject)):
            return (
                "there are no rows with a label"
                if isinstance(self._part(subject), LabelSets)
                else "there are no rows"
            )
        return (
            f"{in_sentence(self._metric.title)} is undefined for {listing(map(quoted, labels))} "
            f"({self._metric.undefined_when})"
        )

    def _over_the_rest(self) -> Metric:
        assert self._recipe is not None
        return self._recipe[0](self._metric, "skip")


class RankingAverage(OfRankings, Average): ...


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowAverage(RowsMetric):
    _metric: CountsMetric

    def _why_undefined(self, subject: Subject) -> str:
        if not self._checked(subject).total:
            return "there are no rows"
        return f"some rows have no {in_sentence(self._metric.title)}, as when they have no label"

    def _over_the_rest(self) -> Metric:
        return samples(self._metric, "skip")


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
    if not isinstance(metric, CountsMetric):
        raise InputError(f"samples takes a metric of one class, such as f1, and not {metric.name}.")
    return RowAverage(
        name=_name("samples", metric, undefined),
        title=f"{metric.title} of a row{_TREATMENT[undefined]}",
        meaning=f"The mean over the rows of {in_sentence(metric.title)}, among each row's labels.",
        formula=f"mean of {metric.formula}",
        **_inherited(metric),
        _function=metric._value,
        _undefined=undefined,
        _takes_arrays=True,
        _recipe=(samples, (metric, undefined)),
        _metric=metric,
    )


def _name(kind: str, metric: Metric, undefined: Undefined) -> str:
    if undefined not in get_args(Undefined):
        raise InputError(f"undefined cannot be {undefined!r}. {suggestion(undefined, _TREATMENT)}")
    option = "" if undefined == "undefined" else f", undefined={undefined!r}"
    return f"{kind}({metric.name}{option})"


def _require_one_class(metric: Metric, caller: str) -> None:
    require_metric(metric, caller)
    if isinstance(metric, ScoringMetric):
        raise InputError(f"{metric.name} has no classes, so {caller} cannot take it.")
    if not (metric._of_one_class or "matrix" in metric._reads):
        raise InputError(f"{metric.name} is of all classes together, so {caller} cannot take it.")


def _support(of: Counts | Ranking) -> float:
    return float(of.weights[0].sum()) if isinstance(of, Ranking) else actual_positives(of)


@lru_cache(maxsize=128)  # since loops ask for the same one, and it takes as long as a small count
def _average(
    maker: Callable[..., MatrixMetric], metric: Metric, undefined: Undefined
) -> MatrixMetric:
    kind = maker.__name__
    weight: Callable[[Counts], float] = (lambda _: 1) if maker is macro else _support
    how = "with every class counting equally" if maker is macro else "weighted by their support"
    return (RankingAverage if isinstance(metric, ScoresMetric) else Average)(
        name=_name(kind, metric, undefined),
        title=f"{kind.title()} {in_sentence(metric.title)}{_TREATMENT[undefined]}",
        meaning=f"The mean of {in_sentence(metric.title)} over the classes, {how}.",
        formula=f"mean of {metric.formula}",
        **_inherited(metric),
        _function=ratio,
        _term=lambda c: (weight(c) * metric._value(c), weight(c)),
        _undefined=undefined,
        _every_class=undefined == "undefined",
        _plain_mean=maker is macro,
        _takes_arrays=_on_arrays(metric),
        _recipe=(maker, (metric, undefined)),
        _metric=metric,
    )


def in_sentence(title: str) -> str:
    """A title in the middle of a sentence: recall, but F1 and Scott's pi."""
    first = title.split()[0]
    keeps_capital = not first[1:].islower() or "'" in first or "-" in first
    return title if keeps_capital else title[0].lower() + title[1:]


def _on_arrays(metric: Metric) -> bool:
    return metric._takes_arrays and metric._of_one_class


def _inherited(metric: Metric) -> dict[str, Any]:
    return {
        name: getattr(metric, name) for name in ("better", "range", "undefined_when", "percent")
    }
