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
OUTCOME_OF_MARKS = (3, 2, 1, 0)  # its place among tp, fp, fn and tn
NO_CELLS: Cells[Any] = Cells({})


@dataclass(frozen=True)
class LabelSets:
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
            label: self._with_negatives(label, outcomes[label].regroup(lambda k: OUTCOMES[k[1]]))
            for label in sorted(outcomes, key=self.classes.position.__getitem__)
        }

    def _with_negatives(self, label: Label, outcomes: Cells[Any]) -> Counts:
        unknown = self._unknown_by_label.get(label)
        return counts_of(_among_known(outcomes, unknown, self._all, OUTCOMES[3]))

    @cached_property
    def _unknown_by_label(self) -> Mapping[Label, Cells[Any]]:
        return self.unknown.split(lambda key: key[0])

    @cached_property
    def _all(self) -> Cells[tuple[()]]:
        return self.tallies.regroup(lambda _: ())

    @property
    def mistakes(self) -> Matrix:
        return Matrix(self.classes, self.instead)

    @property
    def unlabelled(self) -> Tally:
        """The rows that really have no label."""
        return self.tallies.total(lambda sizes: not sizes[0] + sizes[2])

    @property
    def of_rows(self) -> Matrix:
        """By whether the whole set is right."""
        return Matrix(YES_OR_NO, self.tallies.regroup(lambda k: (True, not k[1] + k[2])))

    @property
    def as_matrix(self) -> Matrix:
        """Each label of each row as a row of its own, in which the absent side is `NO_CLASS`."""

        def pair(key: tuple[Label, int]) -> Pair:
            actual, predicted = (key[0] if has else NO_CLASS for has in OUTCOMES[key[1]])
            return actual, predicted

        return Matrix(self.classes, self.outcomes.regroup(pair))

    def row_counts(self, sizes: Sequence[int]) -> Counts:
        """The labels of one row, as that row's four counts.

        Which rows have unknown labels is not kept, so each has the mean number of them.
        """
        return unchecked(sizes[0], sizes[1], sizes[2], self._known_in_a_row - sum(sizes))

    @cached_property
    def _known_in_a_row(self) -> float:
        unknown = self.unknown.total().weight
        return len(self.labels) - (unknown / self.total if unknown else 0)


@dataclass(frozen=True)
class PairedSets:
    """Two models' sets of labels for the same rows. It answers as a `Paired` does."""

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
        return self._model(PREDICTED, 0)

    @cached_property
    def baseline(self) -> LabelSets:
        return self._model(BASELINE, 3)

    @property
    def baseline_kinds(self) -> dict[str, Any]:
        return {"labelsets": self.baseline}

    @cached_property
    def of_rows(self) -> Paired:
        """By whether each model has the whole set right."""
        exact = self.tallies.regroup(lambda k: (True, not k[1] + k[2], not k[4] + k[5]))
        return Paired(YES_OR_NO, exact)  # type: ignore[arg-type]

    @cached_property
    def by_class(self) -> Mapping[Label, Cells[Any]]:
        """For each label that occurs: whether it is actual, predicted, and so by the baseline."""
        rows = self.tallies.regroup(lambda _: ())
        unknown = self.unknown.split(lambda key: key[0])
        return {
            label: _among_known(
                own.regroup(lambda k: _has(k[1])), unknown.get(label), rows, _has(0)
            )
            for label, own in self.marks.split(lambda key: key[0]).items()
        }

    @property
    def as_paired(self) -> Paired:
        """Like `LabelSets.as_matrix`."""
        triples: Cells[Any] = self.marks.regroup(
            lambda k: tuple(k[0] if has else NO_CLASS for has in _has(k[1]))
        )
        return Paired(self.classes, triples)

    def _model(self, mark: int, start: int) -> LabelSets:
        own = self.marks.split(lambda key: bool(key[1] & (ACTUAL | mark))).get(True, Cells({}))
        return LabelSets(
            self.classes,
            self.tallies.regroup(lambda k: (k[start], k[start + 1], k[start + 2])),
            own.regroup(lambda k: (k[0], OUTCOMES.index((bool(k[1] & ACTUAL), bool(k[1] & mark))))),
            NO_CELLS,
            self.unknown,
        )


def _has(marks: int) -> tuple[bool, ...]:
    return tuple(bool(marks & mark) for mark in (ACTUAL, PREDICTED, BASELINE))


def _among_known(
    own: Cells[Any], unknown: Cells[Any] | None, rows: Cells[tuple[()]], key: Any
) -> Cells[Any]:
    """As `_with_the_rest`, without the rows in which the label is unknown."""
    if unknown is None:
        return _with_the_rest(own, rows, key)
    every = _with_the_rest(Cells.merge([own, unknown.regroup(lambda _: None)]), rows, key)
    return every.split(lambda cell: cell is None).get(False, NO_CELLS)


def _with_the_rest(own: Cells[Any], rows: Cells[tuple[()]], key: Any) -> Cells[Any]:
    """One label's cells, and under `key` the rows in which it does not occur."""

    def rest(whole: float, part: float) -> float:
        return whole - part if whole - part > 1e-12 * whole else 0

    left = Tally(*map(rest, rows.total(), own.total()))
    tallies = [(k, Tally(*(layer[k] for layer in own.layers))) for k in own.weights]
    if left.rows:
        tallies.append((key, left))
    cells = Cells.of(tallies, weighted=rows.weighted)
    if not rows.blocks:
        return cells
    split = own.blocks.weights.items() if own.blocks else ()
    weights = summed(((k, block % 2**rows.blocks.bits), n) for (k, block), n in split)
    taken = summed((block, n) for (_, block), n in weights.items())
    for (_, block), whole in rows.blocks.weights.items():
        if n := rest(whole, taken.get(block, 0)):
            weights[key, block] = n
    return replace(cells, blocks=Blocks(weights, rows.blocks.bits))
