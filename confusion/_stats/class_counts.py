"""Each class's tp, fp, fn and tn, with and without each unit that a jackknife leaves out."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._stats.leave_one_out import Units, remainder
from confusion._stats.many_cells import ManyCells

TP, FP, FN, TN = range(4)  # the rows of an array of counts


class Touches(NamedTuple):
    """A touch is a unit and a class that some of the unit's rows are, or are predicted to be."""

    unit: Ints
    slot: Ints
    taken: Floats  # the unit's part of the class's tp, fp, fn and tn


@dataclass(frozen=True)
class ClassCounts:
    """One model's classes, and one kind of unit to leave out of them.

    Counts have a row each for tp, fp, fn and tn. The smoothed ones include the made-up rows.
    """

    cells: ManyCells
    model: int
    units: Units

    @cached_property
    def smoothed(self) -> Floats:
        """By slot."""
        return self.cells.outcomes(self.model, self.cells.weights)

    @cached_property
    def observed(self) -> Floats:
        """By slot."""
        return self.cells.outcomes(self.model, self.cells.weights * self.cells.real)

    @cached_property
    def smoothed_without_unit(self) -> Floats:
        """By touch: the counts of its class, once its unit is left out."""
        return remainder(self.smoothed[:, self.touches.slot], self.touches.taken)

    @cached_property
    def observed_without_unit(self) -> Floats:
        """By touch: the counts of its class, once its unit is left out."""
        touches = self.touches
        really_taken = touches.taken * self.units.real[touches.unit]
        return remainder(self.observed[:, touches.slot], really_taken)

    @cached_property
    def touches(self) -> Touches:
        units = self.units
        slot_count = len(self.cells.subject)
        actual = self.cells.slots[0][units.cell]
        predicted = self.cells.slots[self.model][units.cell]
        is_wrong = actual != predicted

        # Every row is a tp or a fn of its actual class. A wrong one is also a fp of another class.
        actual_keys = units.unit * slot_count + actual
        predicted_keys = units.unit * slot_count + predicted
        keys = np.concatenate([actual_keys, predicted_keys[is_wrong]])
        outcomes = np.concatenate([np.where(is_wrong, FN, TP), np.full(is_wrong.sum(), FP)])
        weights = np.concatenate([units.taken, units.taken[is_wrong]])

        distinct_keys, touch = np.unique(keys, return_inverse=True)
        touch_count = len(distinct_keys)
        tp_fp_fn = np.bincount(outcomes * touch_count + touch, weights, 3 * touch_count)
        tp_fp_fn = tp_fp_fn.reshape(3, -1)
        unit, slot = np.divmod(distinct_keys, slot_count)
        tn = remainder(units.weight[unit], tp_fp_fn.sum(axis=0))
        return Touches(unit, slot, np.array([*tp_fp_fn, tn]))

    def sizes(self, outcomes: Mask) -> Floats:
        """By slot: the effective number of real units in the chosen ones of tp, fp, fn and tn.

        With tn it is taken as infinite, since the rows of all other classes are then among them.
        """
        slot_count = len(self.cells.subject)
        if outcomes[TN]:
            return np.full(slot_count, np.inf)
        touches = self.touches
        times = self.units.times[touches.unit]
        taken = touches.taken[outcomes].sum(axis=0) * self.units.real[touches.unit]
        weights = np.bincount(touches.slot, times * taken, slot_count)
        squares = np.bincount(touches.slot, times * taken**2, slot_count)
        return np.fmax(weights**2 / squares, 1)
