"""The public ways to measure a gap between groups.

Equal opportunity and equalized odds are the criteria of Hardt, Price and Srebro (2016).
"""

from typing import TypedDict, Unpack

from confusion._base.errors import UsageError
from confusion._base.labels import Label
from confusion._counts.groups import Groups, Key
from confusion._features.groups.gaps import compare_groups
from confusion._features.groups.standards import Standards
from confusion._metrics.averages import for_class
from confusion._metrics.checks import class_for, require_metric
from confusion._metrics.rates import false_positive_rate, recall, selection_rate
from confusion._metrics.types import Metric
from confusion._options.settings import MIN_COUNT
from confusion._result.gaps import Disparity
from confusion._stats.estimate import check_level
from confusion._stats.estimator import Estimator


class GapOptions(TypedDict, total=False):
    """The keywords of `disparity`."""

    positive: Label | None
    reference: Key | Label | None
    min_count: float
    min_share: float
    level: float


def disparity(
    metric: Metric,
    groups: Groups,
    /,
    *,
    positive: Label | None = None,
    reference: Key | Label | None = None,
    min_count: float = MIN_COUNT,
    min_share: float = 0,
    level: float = 0.95,
) -> Disparity:
    """Each group's difference from, and ratio to, the `reference` or else the best group.

    A metric of one class means the `positive` class. A group is small if the metric's own
    denominator is under `min_count` rows, or the group is under `min_share` of all rows.

    Args:
        metric: What the groups are compared on.
        groups: A matrix for each group, as `frames.count_by` gives.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.
        reference: The group that the others are measured from.
        min_count: The fewest rows with which a group is compared.
        min_share: The least share of all rows with which a group is compared.
        level: The confidence level of the intervals.

    >>> from confusion import Groups, Matrix, recall
    >>> north = Matrix.from_table([[90, 10], [20, 80]], labels=[0, 1], rows="actual")
    >>> south = Matrix.from_table([[90, 10], [50, 50]], labels=[0, 1], rows="actual")
    >>> groups = Groups({("north",): north, ("south",): south}, by="site")
    >>> round(disparity(recall, groups).difference.value, 2)
    0.3
    """
    require_metric(metric, "disparity")
    if not isinstance(groups, Groups):
        raise UsageError(f"disparity takes Groups, not a {type(groups).__name__}.")
    if metric.of_four_counts:
        label = class_for(metric, groups.overall.classes, positive)
        metric = metric if label is None else for_class(metric, label)
    standards = Standards(min_count=min_count, min_share=min_share, estimator=Estimator(level))
    return compare_groups(metric, groups, groups.by, standards, reference)


def demographic_parity(groups: Groups, /, **options: Unpack[GapOptions]) -> Disparity:
    """The gap in how often groups are predicted positive.

    Args:
        groups: A matrix for each group, as `frames.count_by` gives.
        options: The keywords of `disparity`.

    >>> from confusion import Groups, Matrix
    >>> north = Matrix.from_table([[90, 10], [20, 80]], labels=[0, 1], rows="actual")
    >>> south = Matrix.from_table([[90, 10], [50, 50]], labels=[0, 1], rows="actual")
    >>> groups = Groups({("north",): north, ("south",): south}, by="site")
    >>> round(demographic_parity(groups).difference.value, 2)
    0.15
    """
    return disparity(selection_rate, groups, **options)


def equal_opportunity(groups: Groups, /, **options: Unpack[GapOptions]) -> Disparity:
    """The gap in recall.

    Args:
        groups: A matrix for each group, as `frames.count_by` gives.
        options: The keywords of `disparity`.

    >>> from confusion import Groups, Matrix
    >>> north = Matrix.from_table([[90, 10], [20, 80]], labels=[0, 1], rows="actual")
    >>> south = Matrix.from_table([[90, 10], [50, 50]], labels=[0, 1], rows="actual")
    >>> groups = Groups({("north",): north, ("south",): south}, by="site")
    >>> round(equal_opportunity(groups).difference.value, 2)
    0.3
    """
    return disparity(recall, groups, **options)


def equalized_odds(groups: Groups, /, **options: Unpack[GapOptions]) -> Disparity:
    """The wider of the gaps in recall and in false positive rate; undefined if either is.

    Each gap gets half of the chance of error.

    Args:
        groups: A matrix for each group, as `frames.count_by` gives.
        options: The keywords of `disparity`.

    >>> from confusion import Groups, Matrix
    >>> north = Matrix.from_table([[90, 10], [20, 80]], labels=[0, 1], rows="actual")
    >>> south = Matrix.from_table([[90, 10], [50, 50]], labels=[0, 1], rows="actual")
    >>> groups = Groups({("north",): north, ("south",): south}, by="site")
    >>> round(equalized_odds(groups).difference.value, 2)
    0.3
    """
    level = options.get("level", 0.95)
    check_level(level)
    options["level"] = (1 + level) / 2
    both = [disparity(metric, groups, **options) for metric in (recall, false_positive_rate)]
    return max(both, key=lambda gap: (not gap.difference.defined, gap.difference.value))
