"""The confusion matrix: sparse, labelled, weighted or not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, cast, get_args

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Classes, Label, classes_of, unite
from confusion._base.naming import renamed_classes
from confusion._base.numeric import np
from confusion._base.sums import add_up
from confusion._base.text import amount, clipped, plural, printable, quoted
from confusion._counts import display
from confusion._counts.cells import Cells, as_count
from confusion._counts.counts import Counts, unchecked

Axis: TypeAlias = Literal["actual", "predicted"]
Pair: TypeAlias = tuple[Label, Label]


@dataclass(frozen=True, repr=False)
class Matrix(display.Tabular):
    """Counts of each (actual, predicted) pair. Make one with `count` or `Matrix.from_table`.

    >>> m = Matrix.from_table([[15, 35], [40, 10]], labels=["cat", "dog"], rows="actual")
    >>> m
    actual ↓ predicted →  cat  dog  total
    cat                    15   35     50
    dog                    40   10     50
    total                  55   45    100
    >>> m.counts("dog")
    Counts(tp=10, fp=35, fn=40, tn=15)
    """

    classes: Classes
    tallies: Cells[Pair]

    @staticmethod
    def from_table(
        table: Iterable[Iterable[float]], *, labels: Sequence[Label], rows: Axis
    ) -> "Matrix":
        """A matrix from a finished square table. `rows` says which way it lies."""
        _check_choice("rows", rows, get_args(Axis))
        classes = classes_of((), labels)
        lines = [list(line) for line in table]
        if {len(lines), *map(len, lines)} != {len(classes.labels)}:
            raise InputError(
                f"With {plural(len(classes.labels), 'label')}, the table needs as many rows, each "
                "of as many counts. Leave out any totals and headings."
            )
        cells = {}
        for row, line in zip(classes.labels, lines, strict=True):
            for column, value in zip(classes.labels, line, strict=True):
                if count := as_count(value, "a cell of the table"):
                    cells[(row, column) if rows == "actual" else (column, row)] = count
        return Matrix(classes, Cells(cells))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in order."""
        return self.classes.labels

    @property
    def has_negatives(self) -> bool:
        """False where objects were matched, and so there is a background."""
        return self.classes.background is None

    @property
    def axis(self) -> tuple[Label, ...]:
        """What its table's rows and columns stand for: the classes, then any background."""
        background = self.classes.background
        return self.labels if background is None else (*self.labels, background)

    @property
    def _axis_keys(self) -> tuple[Label, ...]:
        return self.labels if self.has_negatives else (*self.labels, NO_CLASS)

    @property
    def as_plain(self) -> "Matrix":
        """With any background as an answer that is no class, so that it has an accuracy."""
        return (
            self
            if self.has_negatives
            else Matrix(replace(self.classes, background=None), self.tallies)
        )

    @cached_property
    def total(self) -> float:
        """The number of rows, or the sum of their weights."""
        return add_up(self.tallies.weights.values())

    @property
    def cells(self) -> Mapping[Pair, float]:
        """The non-zero counts by (actual, predicted), in label order. An invalid answer is None."""
        place = self.classes.position
        answers = (*self.axis, *self.classes.answers[len(self.axis) :])  # True may stand for 1
        weights = self.tallies.weights
        pairs = sorted(weights, key=lambda pair: (place[pair[0]], place[pair[1]]))
        return FrozenMap(
            ((answers[place[actual]], answers[place[predicted]]), weights[actual, predicted])
            for actual, predicted in pairs
        )

    def cell(self, *, actual: Label, predicted: Label) -> float:
        """The count of one pair."""
        keys = (
            NO_CLASS if label == self.classes.background else self.classes.find(label)
            for label in (actual, predicted)
        )
        return self.tallies.weights.get(cast(Pair, tuple(keys)), 0)

    def counts(self, label: Label, /) -> Counts:
        """One class against the rest."""
        return self.against_rest(self.classes.find(label))

    def totals(self, axis: Axis, /) -> dict[Label, float]:
        """How often each class is the actual one, or the predicted one."""
        _check_choice("axis", axis, get_args(Axis))
        totals = {}
        for label in self.labels:
            counts = self.by_class.get(label) or self._absent
            totals[label] = counts.tp + (counts.fn if axis == "actual" else counts.fp)
        return totals

    def to_table(self, *, rows: Axis = "actual") -> list[list[float]]:
        """Every count, zeros included, in the order of `axis`. Invalid answers are left out."""
        _check_choice("rows", rows, get_args(Axis))
        count_of = self.tallies.weights.get
        labels = self._axis_keys
        if rows == "actual":
            return [[count_of((row, column), 0) for column in labels] for row in labels]
        return [[count_of((column, row), 0) for column in labels] for row in labels]

    def shares(
        self, *, of: Literal["actual", "predicted", "total"], rows: Axis = "actual"
    ) -> list[list[float]]:
        """Each count as a share of its actual class, its predicted class or the total.

        A share of nothing is `nan`.
        """
        _check_choice("of", of, (*get_args(Axis), "total"))
        totals = [self.total] * len(self.axis) if of == "total" else list(self.totals(of).values())
        if len(totals) < len(self.axis):  # the background has the rest
            totals.append(self.total - add_up(totals))
        wholes = [total or math.nan for total in totals]
        table = self.to_table(rows=rows)
        if of == rows:  # each count is a share of its row; otherwise, of its column's whole
            return [[count / wholes[i] for count in line] for i, line in enumerate(table)]
        return [[count / wholes[j] for j, count in enumerate(line)] for line in table]

    def relabel(self, changes: Mapping[Any, Label], /) -> "Matrix":
        """With some classes renamed. Those that get the same name are merged.

        >>> from confusion import count
        >>> m = count(actual=["pug", "cat"], predicted=["lab", "cat"])
        >>> m.relabel({"pug": "dog", "lab": "dog"}).to_table()
        [[1, 0], [0, 1]]
        """
        return self.relabelled(*renamed_classes(self.classes, changes))

    def relabelled(self, classes: Classes, new: Mapping[Label, Label]) -> Self:
        return type(self)(classes, self.tallies.regroup(lambda pair: (new[pair[0]], new[pair[1]])))

    @property
    def mistakes(self) -> "Matrix":
        """A matrix of what each missed class was taken for. With one label a row, it is this."""
        return self

    def __add__(self, other: "Matrix") -> "Matrix":
        return self.merge([self, other]) if isinstance(other, Matrix) else NotImplemented

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """The actual classes are its rows. Any invalid answers are a last column, as in print."""
        if copy is False:
            raise UsageError("A matrix holds only its non-zero cells, so an array is a copy.")
        return np.array(self.table_with_invalid(), dtype, ndmin=2)[: len(self.axis)]

    def table_with_invalid(self) -> list[list[float]]:
        """As `to_table`, with a last column for invalid answers if there are any."""
        if not self.has_negatives:
            return self.to_table()
        answers = (*self.labels, NO_CLASS) if NO_CLASS in self.by_class else self.labels
        weights = self.tallies.weights
        return [[weights.get((actual, answer), 0) for answer in answers] for actual in self.labels]

    def __hash__(self) -> int:
        return hash(self.tallies)  # not the labels, which may be far more than the cells

    def __repr__(self) -> str:
        return str(self)

    @staticmethod
    def merge(parts: Sequence["Matrix"]) -> "Matrix":
        classes = unite(part.classes for part in parts)
        return type(parts[0])(classes, Cells.merge([part.tallies for part in parts]))

    def among(self, classes: Classes) -> "Matrix":
        return type(self)(classes, self.tallies)

    @staticmethod
    def of(counts: Counts) -> "Matrix":
        """The two-class matrix behind some counts."""
        return Matrix(YES_OR_NO, counts.tallies)  # type: ignore[arg-type]

    @cached_property
    def by_class(self) -> Mapping[Label, Counts]:
        """Each class that occurs, and `NO_CLASS`, against the rest. It takes one pass."""
        cells = self.tallies
        by_class = _one_against_rest(cells.weights)
        if cells.rows and cells.squares:
            rows, squares = _one_against_rest(cells.rows), _one_against_rest(cells.squares)
            by_class = {
                label: unchecked(*counts.as_tuple, (rows[label], squares[label]))
                for label, counts in by_class.items()
            }
        if not self.has_negatives:
            by_class = {label: counts.without_negatives() for label, counts in by_class.items()}
        place = self.classes.position
        return {
            self.classes.answers[place[label]]: by_class[label]
            for label in sorted(by_class, key=place.__getitem__)
        }

    @cached_property
    def wrong_cells(self) -> Mapping[Pair, float]:
        """The cells in which one class was taken for another, or for the background, or back.

        Invalid answers are left out.
        """
        return {
            (actual, predicted): count
            for (actual, predicted), count in self.tallies.weights.items()
            if predicted != actual and not (predicted is NO_CLASS and self.has_negatives)
        }

    @cached_property
    def _absent(self) -> Counts:
        """The counts of any class that does not occur."""
        if not self.has_negatives:
            return unchecked(0, 0, 0, 0).without_negatives()
        weight, rows, squares = self.tallies.total()
        weighting = unchecked(0, 0, 0, rows), unchecked(0, 0, 0, squares)
        return unchecked(0, 0, 0, weight, weighting if self.tallies.weighted else None)

    def against_rest(self, label: Label) -> Counts:
        return (self.by_class.get(label) or self._absent).within(self.tallies, label)

    def as_text_table(self) -> display.TextTable:
        if len(self.labels) <= display.MOST_SHOWN:
            names = [clipped(printable(label), 24) for label in self.axis]
            return display.grid(names, self.table_with_invalid())
        largest = sorted(self.cells.items(), key=lambda cell: -cell[1])[: display.MOST_SHOWN]
        rows = [
            [printable(actual), printable(predicted), amount(count)]
            for (actual, predicted), count in largest
        ]
        return display.TextTable(
            [["actual", "predicted", "count"], *rows],
            f"The largest of {plural(len(self.tallies.weights), 'non-zero cell')}; "
            f"{plural(len(self.labels), 'class')}, total {amount(self.total)}.",
        )


YES_OR_NO = Classes((False, True), declared=True)


def _one_against_rest(cells: Mapping[Pair, float]) -> dict[Label, Counts]:
    """The four counts of each class that occurs in these cells."""
    true_positives: defaultdict[Label, list[float]] = defaultdict(list)
    false_positives: defaultdict[Label, list[float]] = defaultdict(list)
    false_negatives: defaultdict[Label, list[float]] = defaultdict(list)
    for (actual, predicted), count in cells.items():
        if actual == predicted:
            true_positives[actual].append(count)
        else:
            false_positives[predicted].append(count)
            false_negatives[actual].append(count)
    total = add_up(cells.values())
    add = sum if isinstance(total, int) else add_up  # `sum` is quicker, and exact for integers
    by_class = {}
    for label in {**true_positives, **false_positives, **false_negatives}:
        tp = add(true_positives.get(label, ()))
        fp = add(false_positives.get(label, ()))
        fn = add(false_negatives.get(label, ()))
        tn = total - tp - fp - fn
        if isinstance(tn, float) and tn < total / 1000:
            # Subtraction would leave rounding error where there should be a zero. No more than
            # two classes can each touch nearly all the weight, so this stays one pass.
            tn = add_up([count for pair, count in cells.items() if label not in pair])
        by_class[label] = unchecked(tp, fp, fn, tn)
    return by_class


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} cannot be {quoted(value)}. {suggestion(value, choices)}")
