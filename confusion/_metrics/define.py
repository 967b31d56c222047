"""The decorators that make a metric from a function."""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, NotRequired, TypedDict, TypeVar, Unpack

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.arithmetic import Term
from confusion._metrics.composite import SumMetric
from confusion._metrics.needs import Needs
from confusion._metrics.types import Better, CountsMetric, Form, MatrixMetric, Metric, ScoresMetric

M = TypeVar("M", bound=Metric)
UNIT, SIGNED, POSITIVE = (0.0, 1.0), (-1.0, 1.0), (0.0, math.inf)


class Facts(TypedDict):
    """What describes a metric. Its name and meaning come from the function and its docstring."""

    formula: str
    better: Better
    range: NotRequired[tuple[float, float]]
    title: NotRequired[str]
    aliases: NotRequired[tuple[str, ...]]
    undefined_when: NotRequired[str]
    percent: NotRequired[bool]


def metric(**facts: Unpack[Facts]) -> Callable[[Callable[[Counts], float]], CountsMetric]:
    """Make a metric from a function of one class's `Counts`.

    It then works wherever a built-in does. `range` is unbounded unless given.

    Args:
        facts: Its `formula`, and whether "higher" or "lower" is `better`; and perhaps its `range`.

    >>> from confusion import interval, proportion
    >>> @metric(formula="(tp + fp + fn) / n", better="lower", range=(0, 1))
    ... def workload(c):
    ...     '''The share of rows that someone has to look at.'''
    ...     return proportion(c.tp + c.fp + c.fn, c.total)
    >>> print(interval(workload, Counts(tp=10, fp=5, fn=5, tn=80)))
    0.200 (0.133 to 0.289)
    """
    return lambda function: _define(CountsMetric, function, facts)


def matrix_metric(**facts: Unpack[Facts]) -> Callable[[Callable[[Matrix], float]], MatrixMetric]:
    """Make a metric from a function of a whole `Matrix`, as `metric` does for one class.

    Args:
        facts: Its `formula`, and whether "higher" or "lower" is `better`; and perhaps its `range`.

    >>> from confusion import count
    >>> @matrix_metric(formula="classes that are predicted", better="higher")
    ... def classes_used(m):
    ...     '''How many classes the model ever predicts.'''
    ...     return sum(rows > 0 for rows in m.totals("predicted").values())
    >>> classes_used(count(actual=["cat", "dog"], predicted=["dog", "dog"]))
    1.0
    """
    return lambda function: _define(MatrixMetric, function, facts)


def scores_metric(**facts: Unpack[Facts]) -> Callable[[Callable[..., float]], ScoresMetric]:
    return lambda function: _define(ScoresMetric, function, facts)


def cells_metric(**facts: Unpack[Facts]) -> Callable[[Callable[[Matrix], float]], MatrixMetric]:
    """`matrix_metric` for a metric that is biased by every cell that the sample lacks."""
    return lambda function: _define(MatrixMetric, function, facts, of_each_cell=True)


def kind_metric(
    kind: type[M], needs: Needs, form: Form, **facts: Unpack[Facts]
) -> Callable[[Callable[..., Any]], M]:
    """Make a metric that is computed from other counts than is usual for its `kind`."""
    return lambda function: _define(kind, function, facts, needs=needs, form=form)


def sum_metric(
    term: Term, **facts: Unpack[Facts]
) -> Callable[[Callable[..., float]], MatrixMetric]:
    """Make a metric from a function whose arguments are `term` summed over the classes."""
    return lambda function: _define(SumMetric, function, facts, term=term)


def mean_metric(
    inner: Metric, **facts: Unpack[Facts]
) -> Callable[[Callable[..., float]], MatrixMetric]:
    """Make a plain mean of `inner` over the classes for which that is defined.

    The function is given the sum of their values, and their number.
    """
    fields = {"term": lambda c: (inner.function(c), 1), "undefined": "skip", "plain_mean": True}
    return lambda function: _define(SumMetric, function, facts, **fields)


def _undefined_on_zero(function: Callable[..., float]) -> Callable[..., float]:
    """Wrap a user's function, so that a division by zero gives `nan`, as `ratio` does."""

    @functools.wraps(function)
    def guarded(counts: object) -> float:
        try:
            return function(counts)
        except ZeroDivisionError:
            return math.nan

    return guarded


def _made_picklable(function: Any) -> Any:
    """Point pickle at `name.__wrapped__`, since a script's `name` now stands for the metric.

    A worker process may not have the script's names at all, so the metric is sent as a recipe that
    holds this function.
    """
    if not function.__qualname__.endswith(".__wrapped__"):
        function.__qualname__ += ".__wrapped__"
    return function


def _define(kind: type[M], function: Callable[..., float], facts: Facts, **fields: Any) -> M:
    if facts["better"] not in ("higher", "lower", None):
        raise InputError(f"better is 'higher', 'lower' or None, not {facts['better']!r}.")
    name = function.__name__
    doc = inspect.getdoc(function) or ""
    first_paragraph = doc.split("\n\n")[0]
    is_built_in = function.__module__.startswith("confusion.")
    defaults: dict[str, Any] = {
        "title": name.replace("_", " ").capitalize(),
        "range": (-math.inf, math.inf),
    }
    if function.__module__ == "__main__":
        fields["recipe"] = _define, (kind, _made_picklable(function), FrozenMap(facts))
    made = kind(
        name=name,
        meaning=" ".join(first_paragraph.split()),
        function=function if is_built_in else _undefined_on_zero(function),
        takes_arrays=is_built_in,
        **{**defaults, **facts, **fields},
    )
    # help(), doctest and pickle find a metric as they would the function.
    made.__dict__.update(__doc__=doc, __module__=function.__module__, __name__=name)
    made.__dict__.update(__wrapped__=function, __signature__=inspect.signature(made.__call__))  # type: ignore[operator]
    return made
