"""A slice, for a reader."""

from collections.abc import Sequence

from confusion._base.text import exact, printable
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import columns, quote
from confusion._result.slices_and_shifts import Condition, WeakSlice


def in_words(where: Sequence[Condition]) -> str:
    """Such as: priors is 6 or more, and sex is “Male”."""
    return ", and ".join(
        f"{columns([condition.column])} is {_values_in_words(condition)}" for condition in where
    )


def _values_in_words(condition: Condition) -> str:
    if condition.values:
        return " or ".join(
            "missing" if value is None else quote(printable(value)) for value in condition.values
        )
    low = None if condition.low is None else exact(condition.low)
    high = None if condition.high is None else exact(condition.high)
    if low is None:
        return f"under {high}"
    if high is None:
        return f"{low} or more"
    return f"from {low} to under {high}"


def share_of_errors(weak: WeakSlice) -> float:
    """The share of all errors that lie in this slice."""
    inside = weak.support.part or 0
    outside = weak.rest_support.part or 0
    return inside / (inside + outside)


def share_of_rows(weak: WeakSlice) -> float:
    """The share of the rows that its metric is about that lie in this slice."""
    inside = weak.support.whole or 0
    return inside / (inside + (weak.rest_support.whole or 0))


def rows_of(ev: Evaluation, weak: WeakSlice) -> str:
    """The rows that a slice's metric is about."""
    if ev.positive is None or weak.metric == "error_rate":
        return "all rows"
    verb = "are" if weak.metric == "false_negative_rate" else "are not"
    return f"the rows that {verb} {ev.phrases.label(ev.positive)}"
