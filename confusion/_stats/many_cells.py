"""The non-zero cells of many subjects as flat arrays, and the ways to leave some of them out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired

_FEWEST_FOR_A_WEIGHT = 3  # rows in a cell; with fewer, its weight may differ by chance


@dataclass(frozen=True)
class Units:
    """What a jackknife leaves out, one at a time: a row of each cell, or a block of clusters."""

    subject: Ints
    weight: Floats
    times: Floats  # how many such units there are
    real: Mask
    # What each takes from each cell.
    unit: Ints
    cell: Ints
    taken: Floats


@dataclass(frozen=True)
class ManyCells:
    """A slot is one class of one subject. A cell has one for each label in its key.

    Some cells are made up, as Price and Bonett do for a mean of proportions. Without them a class
    that happens to have no errors would add no uncertainty.
    """

    subject: Ints  # by slot
    label: Ints  # by slot: its place among the classes
    is_class: Mask  # by slot; or else it holds the invalid answers
    slots: Ints  # by column, then by cell
    weights: Floats
    squares: Floats
    real: Mask
    blocks: Units | None
    bits: Ints  # by subject

    @staticmethod
    def of(counts: Sequence[Matrix] | Sequence[Paired], made_up_rows: Floats) -> "ManyCells":
        cells: list[Cells[Any]] = [count.tallies for count in counts]
        width = max(len(count.classes.answers) for count in counts)
        keys = [
            count.classes.position[label]
            for count in counts
            for key in count.tallies.weights
            for label in key
        ]
        owner = np.repeat(np.arange(len(cells)), [len(each.weights) for each in cells])
        places = owner * width + np.array(keys).reshape(len(owner), -1).T
        weights = squares = np.array([n for each in cells for n in each.weights.values()], float)
        if any(each.weighted for each in cells):
            squares = np.array([each.layers[2][k] for each in cells for k in each.weights], float)
        order = np.lexsort(places[::-1])  # so that rounding does not follow the order of counting
        found, slots = np.unique(places[:, order].ravel(), return_inverse=True)
        subject, label = np.divmod(found, width)
        plain = ManyCells(
            subject,
            label,
            label < np.array([len(count.classes.labels) for count in counts])[subject],
            slots.reshape(places.shape),
            weights[order],
            squares[order],
            np.ones(len(order), bool),
            _block_units(cells, np.argsort(order)),
            np.array([each.blocks.bits if each.blocks else 0 for each in cells]),
        )
        return plain._smoothed(made_up_rows)

    def _smoothed(self, rows: Floats) -> "ManyCells":
        """Each class is taken for a neighbour, which is chosen by counts and not by name."""
        counts = sum(self.outcomes(model, self.weights) for model in self.models)
        own = np.lexsort([*np.asarray(counts)[2::-1], self.subject])
        sizes = np.bincount(self.subject)
        firsts = (np.cumsum(sizes) - sizes)[self.subject]
        other = own[firsts + (np.arange(len(own)) - firsts + 1) % sizes[self.subject]]
        patterns: list[Any] = [(own, own), (own, other)]
        if len(self.models) > 1:
            patterns = [(own, own, other), (own, other, own)]

        of_class, of_a_miss = (each[own] for each in self._made_up_units())
        units = np.tile(of_class, 2)
        largest = np.concatenate([of_class if len(self.models) == 1 else of_a_miss, of_a_miss])
        made_up = units * np.tile((rows / 2 / sizes)[self.subject], 2)
        return replace(
            self,
            slots=np.concatenate([self.slots, *patterns], axis=1),
            weights=np.concatenate([self.weights, made_up]),
            squares=np.concatenate([self.squares, made_up * largest**2 / units]),
            real=np.concatenate([self.real, np.zeros(len(units), bool)]),
        )

    def _made_up_units(self) -> tuple[Floats, Floats]:
        """What each slot's actual rows weigh, and the most that a miss among them could.

        If weights differ within a class, rows may have been drawn by their prediction. The larger
        weight adds to the variance alone, so that it does not move the interval's centre.
        """
        actual, slots = self.slots[0], len(self.subject)
        weight, squares = (np.bincount(actual, x, slots) for x in (self.weights, self.squares))
        overall = self.by_subject(self.squares) / self.by_subject(self.weights)
        of_class = np.where(weight > 0, squares / weight, overall[self.subject])
        units, lightest = self.squares / self.weights, np.full(slots, np.inf)
        is_sure = self.weights >= _FEWEST_FOR_A_WEIGHT * units
        np.minimum.at(lightest, actual[is_sure], units[is_sure])
        spread, heaviest = np.ones(len(self.bits)), np.zeros(len(self.bits))
        np.maximum.at(spread, self.subject[actual], np.where(is_sure, units / lightest[actual], 1))
        np.maximum.at(heaviest, self.subject[actual], units)
        return of_class, np.minimum(of_class * spread[self.subject], heaviest[self.subject])

    @property
    def models(self) -> range:
        return range(1, len(self.slots))

    def by_subject(self, values: Floats) -> Floats:
        return np.bincount(self.subject[self.slots[0]], values)

    def outcomes(self, model: int, weights: Floats) -> Floats:
        """Each slot's tp, fp, fn and tn."""
        actual, predicted = self.slots[0], self.slots[model]
        right = weights * (actual == predicted)
        sides = (actual, right), (predicted, weights - right), (actual, weights - right)
        own = [np.bincount(slots, each, len(self.subject)) for slots, each in sides]
        return np.array([*own, less(self.by_subject(weights)[self.subject], np.sum(own, axis=0))])

    @cached_property
    def rows(self) -> Units:
        """A row of each cell; or half of the cell, if it holds less than one."""
        units = self.squares / self.weights
        steps = np.where(self.weights >= units * (1 - 1e-9), units, self.weights / 2)
        each = np.arange(len(steps))
        return Units(
            self.subject[self.slots[0]], steps, self.weights / steps, self.real, each, each, steps
        )


def less(whole: Floats, part: Floats) -> Floats:
    """A difference in which what rounding leaves of nothing is nothing."""
    rest = whole - part
    return np.where(rest > 1e-13 * whole, rest, 0)


def _block_units(cells: Sequence[Cells[Any]], sorted_place: Ints) -> Units | None:
    subjects: list[int] = []
    entries: list[tuple[int, int, float]] = []
    start = 0
    for subject, each in enumerate(cells):
        if blocks := each.blocks:
            at = {key: i for i, key in enumerate(each.weights, start)}
            entries += (
                (len(subjects) + blocks.places[b], at[key], n)
                for (key, b), n in blocks.weights.items()
            )
            subjects += [subject] * len(blocks.places)
        start += len(each.weights)
    if not entries:
        return None
    unit, cell, taken = map(np.array, zip(*entries, strict=True))
    cell = sorted_place[cell]
    order = np.lexsort([cell, unit])
    unit, cell, taken = unit[order], cell[order], taken[order].astype(float)
    once = np.ones(len(subjects))
    return Units(np.array(subjects), np.bincount(unit, taken), once, once > 0, unit, cell, taken)
