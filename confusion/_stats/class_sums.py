"""The jackknife of a function of sums over classes, in one pass: a row touches only two classes.

Arrays of terms and of sums have a row for each of the metric's sums.
"""

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._metrics.arithmetic import ratio
from confusion._metrics.types import Metric
from confusion._stats.class_counts import TN, ClassCounts
from confusion._stats.class_means import MeanOverClasses
from confusion._stats.few_cells import counted_terms, on_arrays, value_from_sums
from confusion._stats.leave_one_out import LeaveOneOut, with_jackknife_bias

_STEP = 1e-4  # of a finite difference, as a share of all the weight


def leave_out_of_sums(metric: Metric, counts: ClassCounts) -> LeaveOneOut:
    """The metric of each subject, and how far it falls without each of `counts.units`."""
    cells, units, touches = counts.cells, counts.units, counts.touches

    is_counted = counted_terms(metric, counts.observed)
    if metric.classes_only:
        is_counted &= cells.is_class
    terms = _terms(metric, counts.smoothed, is_counted)
    sums = _sum_by(cells.subject, terms, len(cells.bits))
    value = value_from_sums(metric, sums)

    stays_counted = is_counted[:, touches.slot]
    if metric.function is ratio or metric.plain_mean:  # an average can lose a class with a unit
        stays_counted = stays_counted & counted_terms(metric, counts.observed_without_unit)
    terms_without_unit = _terms(metric, counts.smoothed_without_unit, stays_counted)
    touched_falls = terms[:, touches.slot] - terms_without_unit
    untouched_falls = _untouched_falls(metric, counts, terms, is_counted)

    if metric.plain_mean:  # its two sums are of the classes' values, and of 1 for each class
        return MeanOverClasses(
            metric=metric,
            counts=counts,
            value=value,
            class_count=sums[1],
            is_counted=is_counted[0],
            touched_falls=touched_falls[0] - touched_falls[1] * value[cells.subject[touches.slot]],
            removes_class=is_counted[0, touches.slot] & ~stays_counted[0],
            untouched_falls=untouched_falls[0],
        ).leave_out()

    touched_by_unit = _sum_by(touches.unit, touched_falls, len(units.weight))
    sums_without_unit = sums[:, units.subject] - untouched_falls - touched_by_unit
    falls = value[units.subject] - value_from_sums(metric, sums_without_unit)
    return with_jackknife_bias(units, value, falls)


def _terms(metric: Metric, counts: Floats, is_counted: Mask) -> Floats:
    return np.where(is_counted, on_arrays(metric.term, counts, metric), 0)


def _untouched_falls(
    metric: Metric, counts: ClassCounts, terms: Floats, is_counted: Mask
) -> Floats:
    """By unit: how far the sums fall through the classes that it does not touch.

    To those classes a unit is only so many true negatives, so one slope a class serves all units.
    """
    cells, units, touches = counts.cells, counts.units, counts.touches
    step = _STEP * counts.smoothed.sum(axis=0)
    with_more_negatives = counts.smoothed.copy()
    with_more_negatives[TN] += step
    slopes = (_terms(metric, with_more_negatives, is_counted) - terms) / step

    of_all_classes = _sum_by(cells.subject, slopes, len(cells.bits))[:, units.subject]
    of_touched_classes = _sum_by(touches.unit, slopes[:, touches.slot], len(units.weight))
    falls: Floats = of_all_classes * units.weight - of_touched_classes * units.weight
    return falls


def _sum_by(groups: Ints, table: Floats, group_count: int) -> Floats:
    """Add up the columns of a table that are in the same group."""
    return np.array([np.bincount(groups, row, group_count) for row in table])
