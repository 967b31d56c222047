"""The jackknife of a plain mean over classes, such as macro F1 or balanced accuracy.

Each class is a small sample of its own, so it is jackknifed by its own size. A lone class rests on
one unit, and goes when that is left out. Lone classes stand for those that the sample missed.

The method and its constants are ours. benchmarks/rare_classes.py simulates them.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from confusion._base.numeric import Floats, Mask, np
from confusion._metrics.types import Metric
from confusion._stats.class_counts import ClassCounts
from confusion._stats.few_cells import on_arrays
from confusion._stats.leave_one_out import LeaveOneOut

_SMALL = 4.5  # classes under this size lend their bias to the lone ones
_ABOUT_TWO = 2.5  # sizes need not be whole, so classes under this one count as having two units
_EVEN = 0.25  # sizes whose variance is under this share of their mean were not left to chance


@dataclass(frozen=True)
class MeanOverClasses:
    """A mean, and what each unit does to its classes. Falls are not yet divided by their number."""

    metric: Metric
    counts: ClassCounts
    value: Floats  # by subject
    class_count: Floats  # by subject
    is_counted: Mask  # by slot: whether the class is in the mean
    touched_falls: Floats  # by touch: of the class's distance from the mean
    removes_class: Mask  # by touch: whether the class has no value without the unit
    untouched_falls: Floats  # by unit: of the values of all the classes that it does not touch

    def leave_out(self) -> LeaveOneOut:
        units, touches = self.counts.units, self.counts.touches
        scaled_falls = self.touched_falls * np.sqrt(self._jackknife_factors)
        falls = self.untouched_falls + np.bincount(touches.unit, scaled_falls, len(units.weight))
        return LeaveOneOut(
            value=self.value,
            falls=falls / self.class_count[units.subject],
            bias=self._bias(),
            lone_share=self._sum_over_classes(self._is_lone) / self.class_count,
            freedom=self._degrees_of_freedom(),
        )

    def _sum_over_classes(self, values: Any) -> Floats:
        """From values by slot, their sum over the classes in each subject's mean."""
        return np.bincount(self.counts.cells.subject, values * self.is_counted, len(self.value))

    @cached_property
    def _sizes(self) -> Floats:
        """By slot: the effective number of units in the denominator of the class's value."""
        # An outcome is in the denominator if one row of it alone gives the metric a value.
        of_one_row = on_arrays(self.metric.term, np.eye(4), self.metric)[0]
        in_denominator = ~np.isnan(of_one_row)
        if not in_denominator.any():
            in_denominator = np.array([True, True, True, False])  # all but tn
        return self.counts.sizes(in_denominator)

    @cached_property
    def _jackknife_factors(self) -> Floats:
        """By touch: the jackknife's (n - 1) / n, where n is the size of the class."""
        return np.where(self.removes_class, 1, 1 - 1 / self._sizes[self.counts.touches.slot])

    @cached_property
    def _is_lone(self) -> Mask:
        """By slot."""
        return np.bincount(self.counts.touches.slot, self.removes_class, len(self.is_counted)) > 0

    def _bias(self) -> Floats:
        """By subject: what to add to the mean."""
        units, is_lone, sizes = self.counts.units, self._is_lone, self._sizes
        class_biases = self._class_biases()

        # A class's bias goes as one over its size. A lone class cannot show its own.
        is_small = ~is_lone & (sizes < _SMALL)
        at_size_one = self._sum_over_classes(np.where(is_small, class_biases * sizes, 0))
        lone_bias = np.nan_to_num(at_size_one / self._sum_over_classes(is_small))

        lone_count = self._sum_over_classes(is_lone)
        twos_count = self._sum_over_classes(~is_lone & (sizes < _ABOUT_TWO))
        unseen_count = _unseen_classes(lone_count, twos_count)
        lone_distance = np.nan_to_num(self._summed_distance_of_lone_classes() / lone_count)

        total = self._sum_over_classes(class_biases * ~is_lone)
        total = total + lone_count * lone_bias + unseen_count * (lone_distance + lone_bias)
        total += np.bincount(units.subject, units.times * self.untouched_falls, len(self.value))

        correction = _correction_for_fixed_sizes(self.metric, self.counts)
        total += self._sum_over_classes(correction)
        # That correction is only the first term of a series. Where it wins, allow for the next.
        reads_high = total < 0
        total += reads_high * self._sum_over_classes(correction * 4 / sizes**2)
        bias: Floats = total / (self.class_count + unseen_count)
        return bias

    def _class_biases(self) -> Floats:
        """By slot: the jackknife's estimate of what to add to the class's value."""
        touches = self.counts.touches
        times = self.counts.units.times[touches.unit]
        by_touch = ~self.removes_class * times * self._jackknife_factors * self.touched_falls
        return np.bincount(touches.slot, by_touch, len(self.is_counted))

    def _summed_distance_of_lone_classes(self) -> Floats:
        """By subject: how far above the mean its lone classes lie, added up."""
        subject = self.counts.cells.subject[self.counts.touches.slot]
        return np.bincount(subject, self.removes_class * self.touched_falls, len(self.value))

    def _degrees_of_freedom(self) -> Floats:
        """As Satterthwaite (1946) gives them, if a class's variance goes as one over its size."""
        sizes = self._sizes
        variance = self._sum_over_classes(1 / sizes)
        its_uncertainty = self._sum_over_classes(sizes**-2.0 / np.maximum(sizes - 1, 1))
        freedom: Floats = np.nan_to_num(variance**2 / its_uncertainty, nan=math.inf)
        return freedom


def _unseen_classes(lone_count: Floats, twos_count: Floats) -> Floats:
    """How many classes the sample missed, from how many it has once and twice.

    It is the bias-corrected form of the estimate of Chao (1984), held to twice the lone classes.
    """
    unseen: Floats = np.minimum(
        lone_count * (lone_count - 1) / (2 * (twos_count + 1)), 2 * lone_count
    )
    return unseen


def _correction_for_fixed_sizes(metric: Metric, counts: ClassCounts) -> Floats:
    """By slot: what cancels the bias from chance in a class's size, where sizes were fixed.

    A test set may take equally many rows of every class, and the jackknife does not know that.
    """
    subject = counts.cells.subject
    is_actual = np.array([True, False, True, False])  # tp and fn
    sizes = counts.sizes(is_actual)
    occurs = counts.observed[is_actual].any(axis=0) & counts.cells.is_class

    class_count = np.bincount(subject, occurs)
    sum_of_sizes = np.bincount(subject, occurs * sizes)
    sum_of_squares = np.bincount(subject, occurs * sizes**2)
    variance_over_mean = sum_of_squares / sum_of_sizes - sum_of_sizes / class_count
    is_fixed = occurs & (variance_over_mean < _EVEN)[subject]
    if not is_fixed.any():
        return np.zeros(len(subject))

    # The curvature of the class's value, over one standard deviation of its size either way.
    step = is_actual[:, None] * counts.smoothed / np.sqrt(np.maximum(sizes, 2))
    if_smaller = on_arrays(metric.term, counts.smoothed - step, metric)[0]
    as_it_is = on_arrays(metric.term, counts.smoothed, metric)[0]
    if_larger = on_arrays(metric.term, counts.smoothed + step, metric)[0]
    return np.where(is_fixed, np.nan_to_num((if_smaller + if_larger) / 2 - as_it_is), 0)
