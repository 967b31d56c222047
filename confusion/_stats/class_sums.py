"""The jackknife of a sum over classes, in one pass: a row touches only two of them.

A plain mean needs more care, since each class is then a small sample of its own, and leaving out
one row can remove a class.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._metrics.arithmetic import ratio
from confusion._metrics.types import Metric
from confusion._stats.few_cells import counted_terms, finish, on_arrays
from confusion._stats.many_cells import ManyCells, Units, less

_SMALL = 4.5  # classes under this size lend their bias to those of one unit
_EVEN = 0.25  # sizes whose variance is under this share of their mean were not left to chance


class LeaveOneOut(NamedTuple):
    """A statistic, and what leaving out each unit does to it."""

    value: Floats  # by subject
    falls: Floats  # by unit
    bias: Floats  # by subject: what to add to the value
    lone: Floats  # by subject: the share of the classes that rest on one unit
    freedom: Floats | float = math.inf  # of the variance, which the smallest classes carry


class _Entries(NamedTuple):
    """What each unit takes from each class that it touches."""

    unit: Ints
    slot: Ints
    taken: Floats  # tp, fp, fn and tn


@dataclass(frozen=True)
class ClassSums:
    """One model's classes, and one kind of unit to leave out of them."""

    cells: ManyCells
    model: int
    units: Units

    @cached_property
    def _smooth(self) -> Floats:
        return self.cells.outcomes(self.model, self.cells.weights)

    @cached_property
    def _observed(self) -> Floats:
        return self.cells.outcomes(self.model, self.cells.weights * self.cells.real)

    @cached_property
    def _entries(self) -> _Entries:
        units, slots = self.units, len(self.cells.subject)
        actual, predicted = self.cells.slots[[0, self.model]][:, units.cell]
        wrong = actual != predicted
        places = np.concatenate(
            [units.unit * slots + actual, (units.unit * slots + predicted)[wrong]]
        )
        outcome = np.concatenate([2 * wrong, np.ones(wrong.sum(), int)])
        found, entry = np.unique(places, return_inverse=True)
        amounts = np.concatenate([units.taken, units.taken[wrong]])
        own = np.bincount(outcome * len(found) + entry, amounts, 3 * len(found)).reshape(3, -1)
        unit, slot = np.divmod(found, slots)
        return _Entries(unit, slot, np.array([*own, less(units.weight[unit], own.sum(axis=0))]))

    @cached_property
    def _smooth_left(self) -> Floats:
        return less(self._smooth[:, self._entries.slot], self._entries.taken)

    @cached_property
    def _observed_left(self) -> Floats:
        unit, slot, taken = self._entries
        return less(self._observed[:, slot], taken * self.units.real[unit])

    def leave_out(self, metric: Metric) -> LeaveOneOut:
        cells, units, (unit, slot, _) = self.cells, self.units, self._entries
        subjects = len(cells.bits)

        def terms(counts: Floats, counted: Mask) -> Floats:
            return np.where(counted, on_arrays(metric.term, counts, metric), 0)

        counted = counted_terms(metric, self._observed)
        counted &= cells.is_class | (not metric.classes_only)
        whole = terms(self._smooth, counted)
        sums = _totals(cells.subject, whole, subjects)
        value = finish(metric, sums)

        # To every class that it does not touch, a unit is so many true negatives.
        step = 1e-4 * self._smooth.sum(axis=0)
        as_negative = (terms(self._smooth + np.eye(4)[3:].T * step, counted) - whole) / step
        untouched = _totals(cells.subject, as_negative, subjects)[:, units.subject] * units.weight
        untouched -= _totals(unit, as_negative[:, slot], len(units.weight)) * units.weight

        stays = counted[:, slot]
        if metric.function is ratio or metric.plain_mean:
            stays = stays & counted_terms(metric, self._observed_left)
        own = whole[:, slot] - terms(self._smooth_left, stays)
        if metric.plain_mean:
            gone = counted[0, slot] & ~stays[0]
            return self._of_a_mean(metric, value, sums[1], own, untouched[0], gone, counted[0])
        left = sums[:, units.subject] - untouched - _totals(unit, own, len(units.weight))
        return jackknifed(units, value, value[units.subject] - finish(metric, left))

    def _of_a_mean(
        self,
        metric: Metric,
        value: Floats,
        classes: Floats,
        own: Floats,
        untouched: Floats,
        gone: Mask,
        counted: Mask,
    ) -> LeaveOneOut:
        """Each class is jackknifed by its own size. Lone ones stand for those unseen."""
        units, (unit, slot, _), owner = self.units, self._entries, self.cells.subject
        subject = owner[slot]

        def of_classes(values: Any) -> Floats:
            return np.bincount(owner, values * counted, len(value))

        behind = ~np.isnan(on_arrays(metric.term, np.eye(4), metric)[0])
        sizes = self._sizes(behind if behind.any() else np.arange(4) < 3)
        fall = own[0] - own[1] * value[subject]
        shrink = np.where(gone, 1, 1 - 1 / sizes[slot])
        falls = untouched + np.bincount(unit, fall * np.sqrt(shrink), len(untouched))

        # What each class reads low by goes as one over its size, which a lone class cannot show.
        times = units.times[unit]
        bias = np.bincount(slot, ~gone * times * shrink * fall, len(owner))
        lone = np.bincount(slot, gone, len(owner)) > 0
        small = ~lone & (sizes < _SMALL)
        borrowed = np.nan_to_num(of_classes(np.where(small, bias * sizes, 0)) / of_classes(small))
        ones, twos = of_classes(lone), of_classes(~lone & (sizes < 2.5))
        unseen = np.minimum(ones * (ones - 1) / (2 * (twos + 1)), 2 * ones)  # Chao's estimate
        deviation = np.nan_to_num(np.bincount(subject, gone * fall, len(value)) / ones)
        added = of_classes(bias * ~lone) + ones * borrowed + unseen * (deviation + borrowed)
        added += np.bincount(units.subject, units.times * untouched, len(value))
        fixed = self._if_sizes_were_fixed(metric)
        added += of_classes(fixed)
        # Curvature is only the first term of that. Where it wins, allow for the next.
        added += (added < 0) * of_classes(fixed * 4 / sizes**2)
        freedom = of_classes(1 / sizes) ** 2 / of_classes(sizes**-2.0 / np.maximum(sizes - 1, 1))
        return LeaveOneOut(
            value,
            falls / classes[units.subject],
            added / (classes + unseen),
            ones / classes,
            np.nan_to_num(freedom, nan=math.inf),
        )

    def _if_sizes_were_fixed(self, metric: Metric) -> Floats:
        """The part of each class's bias that comes from chance in its size, where there is none.

        A benchmark takes as many rows of every class, and the jackknife does not know.
        """
        owner, actual = self.cells.subject, np.array([True, False, True, False])
        sizes, occurs = (
            self._sizes(actual),
            self._observed[actual].any(axis=0) & self.cells.is_class,
        )
        classes, once, twice = (np.bincount(owner, occurs * sizes**k) for k in range(3))
        fixed = occurs & (twice / once - once / classes < _EVEN)[owner]
        if not fixed.any():
            return np.zeros(len(owner))
        step = actual[:, None] * self._smooth / np.sqrt(np.maximum(sizes, 2))
        fewer, same, more = (
            on_arrays(metric.term, self._smooth + k * step, metric)[0] for k in (-1, 0, 1)
        )
        return np.where(fixed, np.nan_to_num((fewer + more) / 2 - same), 0)

    def _sizes(self, behind: Mask) -> Floats:
        """The effective number of units in some of tp, fp, fn and tn, for each class."""
        if behind[3]:
            return np.full(len(self.cells.subject), np.inf)
        unit, slot, taken = self._entries
        amounts = taken[behind].sum(axis=0) * self.units.real[unit]
        once, twice = (
            np.bincount(slot, self.units.times[unit] * amounts**k, len(self.cells.subject))
            for k in (1, 2)
        )
        return np.fmax(once**2 / twice, 1)


def jackknifed(units: Units, value: Floats, falls: Floats) -> LeaveOneOut:
    number = np.bincount(units.subject, units.weight * units.times) ** 2 / np.bincount(
        units.subject, units.weight**2 * units.times
    )
    bias = np.bincount(units.subject, units.times * falls) * (1 - 1 / number)
    return LeaveOneOut(value, falls, bias, np.zeros(len(value)))


def _totals(places: Ints, values: Floats, size: int) -> Floats:
    return np.array([np.bincount(places, row, size) for row in values])
