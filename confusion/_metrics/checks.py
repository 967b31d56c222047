"""Checks on a metric that a user passes in, with errors that say what to pass instead."""

from confusion._base.errors import InputError, UsageError
from confusion._base.labels import Classes, Label
from confusion._metrics.types import Metric


def class_for(metric: Metric, classes: Classes, positive: Label | None) -> Label | None:
    """The class that a metric of one class stands for; None for any other metric."""
    if not metric.of_four_counts:
        return None
    label = classes.positive(positive)
    if label is None:
        raise InputError(f"{metric.name} describes one class. Name it with positive=.")
    return label


def direction(metric: Metric, purpose: str) -> int:
    """1 where higher is better, and -1 where lower is."""
    require_metric(metric, purpose)
    if metric.better is None:
        raise InputError(
            f"{purpose} needs a metric that is better one way, and {metric.name} is not."
        )
    return 1 if metric.better == "higher" else -1


def require_metric(metric: object, caller: str) -> None:
    if not isinstance(metric, Metric):
        raise UsageError(
            f"{caller} takes a metric such as confusion.f1, not a {type(metric).__name__}. Use "
            "lookup(name) for a name, or the decorator confusion.metric for your own function."
        )
