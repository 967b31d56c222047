"""Rows that each have a set of labels: none, one or several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from confusion._base.labels import NO_CLASS, Classes, Label, unite
from confusion._base.sums import add_up, summed
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells, Tally
from confusion._counts.counts import OUTCOMES, Counts, counts_of, unchecked
from confusion._counts.matrix import YES_OR_NO, Matrix, Pair
from confusion._counts.paired import Paired

Sizes: TypeAlias = tuple[int, int, int]  # how many of a row's labels are tp, fp and fn
ACTUAL, PREDICTED, BASELINE = 1, 2, 4  # a label's marks in a row are a sum of these
TP, FP, FN, TN = range(4)  # the places of the outcomes in `OUTCOMES`
NO_CELLS: Cells[Any] = Cells({})


@dataclass(frozen=True)
class LabelSets:
    """Counts of rows by their numbers of right, wrong and missed labels, and of each label."""

    classes: Classes
    tallies: Cells[Sizes]
    outcomes: Cells[tuple[Label, int]]  # each label's tp, fp and fn, by their places
    instead: Cells[Pair]  # a missed label, and each wrong one in the same row
    unknown: Cells[tuple[Label]] = NO_CELLS  # the rows that are left out for one label alone

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.classes.labels

    @cached_property
    def total(self) -> float:
        return add_up(self.tallies.weights.values())

    @staticmethod
    def merge(parts: Sequence["LabelSets"]) -> "LabelSets":
        return LabelSets(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.outcomes for part in parts]),
            Cells.merge([part.instead for part in parts]),
            Cells.merge([part.unknown for part in parts]),
        )

    def among(self, classes: Classes) -> "LabelSets":
        return replace(self, classes=classes)

    def against_rest(self, label: Label) -> Counts:
        return self.by_class.get(label) or self._with_negatives(label, NO_CELLS)

    @cached_property
    def by_class(self) -> Mapping[Label, Counts]:
        """Each label that occurs."""
        outcomes = self.outcomes.split(lambda key: key[0])
        return {
            label: self._with_negatives(
                label, outcomes[label].regroup(lambda key: OUTCOMES[key[1]])
            )
            for label in sorted(outcomes, key=self.classes.position.__getitem__)
        }

    def _with_negatives(self, label: Label, outcomes: Cells[Any]) -> Counts:
        """A label's four counts, from the cells of its tp, fp and fn."""
        unknown = self._unknown_by_label.get(label)
        return counts_of(_with_known_rest(outcomes, unknown, self._all_rows, OUTCOMES[TN]))

    @cached_property
    def _unknown_by_label(self) -> Mapping[Label, Cells[Any]]:
        return self.unknown.split(lambda key: key[0])

    @cached_property
    def _all_rows(self) -> Cells[tuple[()]]:
        return self.tallies.regroup(lambda _: ())

    @property
    def mistakes(self) -> Matrix:
        return Matrix(self.classes, self.instead)

    @property
    def unlabelled(self) -> Tally:
        """The rows that really have no label."""
        return self.tallies.total(lambda sizes: sizes[TP] + sizes[FN] == 0)

    @property
    def of_rows(self) -> Matrix:
        """A matrix in which a row is a tp if its whole set of labels is right, and else a fn."""
        return Matrix(YES_OR_NO, self.tallies.regroup(lambda sizes: (True, _is_exact(sizes))))

    @property
    def as_matrix(self) -> Matrix:
        """Each label of each row as a row of its own, in which the absent side is `NO_CLASS`."""

        def pair(key: tuple[Label, int]) -> Pair:
            label, outcome = key
            is_actual, is_predicted = OUTCOMES[outcome]
            return (label if is_actual else NO_CLASS, label if is_predicted else NO_CLASS)

        return Matrix(self.classes, self.outcomes.regroup(pair))

    def row_counts(self, sizes: Sequence[int]) -> Counts:
        """The labels of one row, as that row's four counts.

        Which rows have unknown labels is not kept, so each has the mean number of them.
        """
        return unchecked(sizes[TP], sizes[FP], sizes[FN], self._known_in_a_row - sum(sizes))

    @cached_property
    def _known_in_a_row(self) -> float:
        unknown = self.unknown.total().weight
        return len(self.labels) - (unknown / self.total if unknown else 0)


@dataclass(frozen=True)
class PairedSets:
    """Two models' sets of labels for the same rows. It has the methods of `Paired`."""

    classes: Classes
    tallies: Cells[tuple[int, ...]]  # the model's `Sizes`, and then the baseline's
    marks: Cells[tuple[Label, int]]
    unknown: Cells[tuple[Label]] = NO_CELLS

    @staticmethod
    def merge(parts: Sequence["PairedSets"]) -> "PairedSets":
        return PairedSets(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.marks for part in parts]),
            Cells.merge([part.unknown for part in parts]),
        )

    def among(self, classes: Classes) -> "PairedSets":
        return replace(self, classes=classes)

    @cached_property
    def predicted(self) -> LabelSets:
        return self._of_model(PREDICTED, sizes_start=0)

    @cached_property
    def baseline(self) -> LabelSets:
        return self._of_model(BASELINE, sizes_start=3)

    @property
    def baseline_kinds(self) -> dict[str, Any]:
        return {"labelsets": self.baseline}

    @cached_property
    def of_rows(self) -> Paired:
        """By whether each model has the whole set right."""
        exact = self.tallies.regroup(
            lambda sizes: (True, _is_exact(sizes[:3]), _is_exact(sizes[3:]))
        )
        return Paired(YES_OR_NO, exact)  # type: ignore[arg-type]

    @cached_property
    def by_class(self) -> Mapping[Label, Cells[Any]]:
        """For each label that occurs, the rows by whether the truth and each model have it."""
        all_rows = self.tallies.regroup(lambda _: ())
        unknown = self.unknown.split(lambda key: key[0])
        by_class = {}
        for label, marks in self.marks.split(lambda key: key[0]).items():
            cells = marks.regroup(lambda key: _as_flags(key[1]))
            by_class[label] = _with_known_rest(cells, unknown.get(label), all_rows, _as_flags(0))
        return by_class

    @property
    def as_paired(self) -> Paired:
        """Each label of each row as a row of its own, in which an absent side is `NO_CLASS`."""

        def triple(key: tuple[Label, int]) -> Any:
            label, marks = key
            return tuple(label if has_label else NO_CLASS for has_label in _as_flags(marks))

        return Paired(self.classes, self.marks.regroup(triple))

    def _of_model(self, mark: int, sizes_start: int) -> LabelSets:
        """The counts of the model with this mark, whose `Sizes` start there in a cell's key."""

        def model_sizes(key: tuple[int, ...]) -> Sizes:
            return key[sizes_start + TP], key[sizes_start + FP], key[sizes_start + FN]

        def label_and_outcome(key: tuple[Label, int]) -> tuple[Label, int]:
            label, marks = key
            return label, outcome_of(marks, mark)

        by_is_involved = self.marks.split(lambda key: bool(key[1] & (ACTUAL | mark)))
        return LabelSets(
            self.classes,
            self.tallies.regroup(model_sizes),
            by_is_involved.get(True, NO_CELLS).regroup(label_and_outcome),
            NO_CELLS,
            self.unknown,
        )


def outcome_of(marks: int, model: int) -> int:
    """Whether a label with these marks is a TP, FP, FN or TN of `PREDICTED` or `BASELINE`."""
    return OUTCOMES.index((bool(marks & ACTUAL), bool(marks & model)))


def _is_exact(sizes: Sequence[int]) -> bool:
    """Whether a row with these `Sizes` has its whole set of labels right."""
    return sizes[FP] + sizes[FN] == 0


def _as_flags(marks: int) -> tuple[bool, ...]:
    """Whether the truth, the model and the baseline have a label with these marks."""
    return tuple(bool(marks & mark) for mark in (ACTUAL, PREDICTED, BASELINE))


def _with_known_rest(
    label_cells: Cells[Any], unknown: Cells[Any] | None, all_rows: Cells[tuple[()]], rest_key: Any
) -> Cells[Any]:
    """As `_with_rest`, but the rows in which the label is unknown are left out of the rest."""
    if unknown is None:
        return _with_rest(label_cells, all_rows, rest_key)
    # The unknown rows get a cell of their own, keyed None, which is dropped afterwards.
    with_unknown = Cells.merge([label_cells, unknown.regroup(lambda _: None)])
    by_is_unknown = _with_rest(with_unknown, all_rows, rest_key).split(lambda key: key is None)
    return by_is_unknown.get(False, NO_CELLS)


def _with_rest(label_cells: Cells[Any], all_rows: Cells[tuple[()]], rest_key: Any) -> Cells[Any]:
    """One label's cells, and under `rest_key` the rows in which it does not occur."""
    weights, rows, squares = label_cells.layers
    tallies = [(key, Tally(weights[key], rows[key], squares[key])) for key in weights]
    rest = Tally(*map(_remainder, all_rows.total(), label_cells.total()))
    if rest.rows:
        tallies.append((rest_key, rest))
    cells = Cells.of(tallies, weighted=all_rows.weighted)
    if not all_rows.blocks:
        return cells
    return replace(cells, blocks=_blocks_with_rest(label_cells.blocks, all_rows.blocks, rest_key))


def _blocks_with_rest(
    label_blocks: Blocks[Any] | None, all_rows: Blocks[tuple[()]], rest_key: Any
) -> Blocks[Any]:
    """As `_with_rest`, within each of the blocks of `all_rows`."""
    items = label_blocks.weights.items() if label_blocks else ()
    weights = summed(((key, block % 2**all_rows.bits), weight) for (key, block), weight in items)
    with_label = summed((block, weight) for (_, block), weight in weights.items())
    for (_, block), whole in all_rows.weights.items():
        if rest := _remainder(whole, with_label.get(block, 0)):
            weights[rest_key, block] = rest
    return Blocks(weights, all_rows.bits)


def _remainder(whole: float, part: float) -> float:
    """`whole - part`, or 0 where that is only rounding error."""
    return whole - part if whole - part > 1e-12 * whole else 0
