"""The non-zero cells of many subjects as flat arrays, and the ways to leave some of them out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.cells import Cells
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._stats.leave_one_out import Units, remainder

# With fewer rows, a cell's weight may differ from its class's by chance. This is ours, and
# benchmarks/designs.py simulates weights.
_FEWEST_FOR_A_WEIGHT = 3


@dataclass(frozen=True)
class ManyCells:
    """A slot is one class of one subject. A cell has one for each label in its key.

    Some cells are made up, as Price and Bonett (2004) do for a mean of proportions. Without them a
    class that happens to have no errors would add no uncertainty.
    """

    subject: Ints  # by slot
    label: Ints  # by slot: its place among the classes
    is_class: Mask  # by slot; or else it holds the invalid answers
    slots: Ints  # a row for the actual class and one for each model, and a column for each cell
    weights: Floats  # by cell
    squares: Floats  # by cell
    real: Mask  # by cell: false for a made-up one
    blocks: Units | None
    bits: Ints  # by subject

    @staticmethod
    def of(counts: Sequence[Matrix] | Sequence[Paired], made_up_rows: Floats) -> "ManyCells":
        """The cells of these subjects, with so many made-up rows for each subject."""
        tallies: list[Cells[Any]] = [count.tallies for count in counts]
        weights, squares = _weights_and_squares(tallies)
        most_labels = max(len(count.classes.answers) for count in counts)
        label_places = [
            count.classes.position[label]
            for count in counts
            for key in count.tallies.weights
            for label in key
        ]
        cell_subject = np.repeat(np.arange(len(tallies)), [len(cells.weights) for cells in tallies])
        slot_keys = cell_subject * most_labels + np.array(label_places).reshape(len(weights), -1).T

        order = np.lexsort(slot_keys[::-1])  # or rounding would follow the order of counting
        distinct_keys, slots = np.unique(slot_keys[:, order].ravel(), return_inverse=True)
        subject, label = np.divmod(distinct_keys, most_labels)
        class_counts = np.array([len(count.classes.labels) for count in counts])
        observed = ManyCells(
            subject=subject,
            label=label,
            is_class=label < class_counts[subject],
            slots=slots.reshape(slot_keys.shape),
            weights=weights[order],
            squares=squares[order],
            real=np.ones(len(order), bool),
            blocks=_block_units(tallies, np.argsort(order)),
            bits=np.array([cells.blocks.bits if cells.blocks else 0 for cells in tallies]),
        )
        return observed._with_made_up_rows(made_up_rows)

    def _with_made_up_rows(self, rows: Floats) -> "ManyCells":
        """Spread each subject's `rows` evenly over two new cells for each of its classes.

        One model is right in one cell and wrong in the other. Of two, each is wrong in one.
        """
        slot_counts = np.bincount(self.subject)
        actual, mistaken = self._slots_and_neighbours(slot_counts)
        usual_weight, heaviest_miss = self._made_up_row_weights()
        usual_weight, heaviest_miss = usual_weight[actual], heaviest_miss[actual]
        new_slots: list[Any]
        if len(self.models) == 1:
            new_slots = [(actual, actual), (actual, mistaken)]
            heaviest = np.concatenate([usual_weight, heaviest_miss])
        else:
            new_slots = [(actual, actual, mistaken), (actual, mistaken, actual)]
            heaviest = np.concatenate([heaviest_miss, heaviest_miss])

        row_weights = np.tile(usual_weight, 2)
        rows_a_cell = np.tile((rows / 2 / slot_counts)[self.subject], 2)
        weights = row_weights * rows_a_cell
        # The heavier weight adds to the variance alone, so that it does not move the centre.
        squares = weights * heaviest**2 / row_weights
        return replace(
            self,
            slots=np.concatenate([self.slots, *new_slots], axis=1),
            weights=np.concatenate([self.weights, weights]),
            squares=np.concatenate([self.squares, squares]),
            real=np.concatenate([self.real, np.zeros(len(weights), bool)]),
        )

    def _slots_and_neighbours(self, slot_counts: Ints) -> tuple[Ints, Ints]:
        """Each subject's slots in order, and the next of each. The last is followed by the first.

        The order is by counts and not by name, so that renaming the classes changes nothing.
        """
        tp, fp, fn, _ = np.asarray(sum(self.outcomes(model, self.weights) for model in self.models))
        in_order = np.lexsort([fn, fp, tp, self.subject])
        subject_start = (np.cumsum(slot_counts) - slot_counts)[self.subject]
        rank = np.arange(len(in_order)) - subject_start
        next_rank = (rank + 1) % slot_counts[self.subject]
        return in_order, in_order[subject_start + next_rank]

    def _made_up_row_weights(self) -> tuple[Floats, Floats]:
        """By slot: what an actual row of the class weighs, and the most that a miss of it could.

        If weights differ within a class, rows may have been drawn by their prediction.
        """
        actual = self.slots[0]
        cell_subject = self.subject[actual]
        slot_count, subject_count = len(self.subject), len(self.bits)

        class_weights = np.bincount(actual, self.weights, slot_count)
        class_squares = np.bincount(actual, self.squares, slot_count)
        overall = self.by_subject(self.squares) / self.by_subject(self.weights)
        usual = np.where(class_weights > 0, class_squares / class_weights, overall[self.subject])

        row_weights = self.squares / self.weights
        has_enough_rows = self.weights >= _FEWEST_FOR_A_WEIGHT * row_weights
        lightest = np.full(slot_count, np.inf)
        np.minimum.at(lightest, actual[has_enough_rows], row_weights[has_enough_rows])
        ratios_within_class = np.where(has_enough_rows, row_weights / lightest[actual], 1)
        largest_ratio = np.ones(subject_count)
        np.maximum.at(largest_ratio, cell_subject, ratios_within_class)
        heaviest = np.zeros(subject_count)
        np.maximum.at(heaviest, cell_subject, row_weights)
        return usual, np.minimum(usual * largest_ratio[self.subject], heaviest[self.subject])

    @property
    def models(self) -> range:
        """The rows of `slots` that hold predictions."""
        return range(1, len(self.slots))

    def by_subject(self, values: Floats) -> Floats:
        """From values by cell, their sum for each subject."""
        return np.bincount(self.subject[self.slots[0]], values)

    def outcomes(self, model: int, weights: Floats) -> Floats:
        """Each slot's tp, fp, fn and tn, if the cells had these weights."""
        actual, predicted = self.slots[0], self.slots[model]
        slot_count = len(self.subject)
        right = weights * (actual == predicted)
        wrong = weights - right
        tp = np.bincount(actual, right, slot_count)
        fp = np.bincount(predicted, wrong, slot_count)
        fn = np.bincount(actual, wrong, slot_count)
        tn = remainder(self.by_subject(weights)[self.subject], tp + fp + fn)
        return np.array([tp, fp, fn, tn])

    @cached_property
    def rows(self) -> Units:
        """A row of each cell; or half of the cell, if it holds less than one."""
        row_weights = self.squares / self.weights
        holds_a_row = self.weights >= row_weights * (1 - 1e-9)
        taken = np.where(holds_a_row, row_weights, self.weights / 2)
        cell = np.arange(len(taken))
        return Units(
            subject=self.subject[self.slots[0]],
            weight=taken,
            times=self.weights / taken,
            real=self.real,
            unit=cell,
            cell=cell,
            taken=taken,
        )


def _weights_and_squares(tallies: Sequence[Cells[Any]]) -> tuple[Floats, Floats]:
    """Those of all the subjects' cells, in the order in which they were counted."""
    weights = np.array([weight for cells in tallies for weight in cells.weights.values()], float)
    if not any(cells.weighted for cells in tallies):
        return weights, weights
    squares: list[float] = []
    for cells in tallies:
        _, _, squares_by_key = cells.layers
        squares += [squares_by_key[key] for key in cells.weights]
    return weights, np.array(squares, float)


def _block_units(tallies: Sequence[Cells[Any]], sorted_place: Ints) -> Units | None:
    """A unit for each block of each subject, or None if there are no clusters.

    `sorted_place` leads from a cell's place in the order of counting to its place in `ManyCells`.
    """
    unit_subjects: list[int] = []
    entries: list[tuple[int, int, float]] = []  # unit, cell and weight
    first_cell = 0
    for subject, cells in enumerate(tallies):
        if blocks := cells.blocks:
            first_unit = len(unit_subjects)
            cell_of = {key: place for place, key in enumerate(cells.weights, first_cell)}
            entries += (
                (first_unit + blocks.places[block], cell_of[key], weight)
                for (key, block), weight in blocks.weights.items()
            )
            unit_subjects += [subject] * len(blocks.places)
        first_cell += len(cells.weights)
    if not entries:
        return None

    table = np.array(entries, dtype=[("unit", int), ("cell", int), ("taken", float)])
    cell = sorted_place[table["cell"]]
    order = np.lexsort([cell, table["unit"]])
    unit, taken = table["unit"][order], table["taken"][order]
    return Units(
        subject=np.array(unit_subjects),
        weight=np.bincount(unit, taken),
        times=np.ones(len(unit_subjects)),
        real=np.ones(len(unit_subjects), bool),
        unit=unit,
        cell=cell[order],
        taken=taken,
    )
