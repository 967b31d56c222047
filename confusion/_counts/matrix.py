"""The confusion matrix: sparse, labelled, weighted or not."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, get_args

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

    @cached_property
    def total(self) -> float:
        """The number of rows, or the sum of their weights."""
        return add_up(self.tallies.weights.values())

    @property
    def cells(self) -> Mapping[Pair, float]:
        """The non-zero counts by (actual, predicted), in label order. An invalid answer is None."""
        at, spelled = self.classes.position, self.classes.answers
        weights = self.tallies.weights
        order = sorted(weights, key=lambda pair: (at[pair[0]], at[pair[1]]))
        return FrozenMap(((spelled[at[a]], spelled[at[p]]), weights[a, p]) for a, p in order)

    def cell(self, *, actual: Label, predicted: Label) -> float:
        """The count of one pair."""
        find = self.classes.find
        return self.tallies.weights.get((find(actual), find(predicted)), 0)

    def counts(self, label: Label, /) -> Counts:
        """One class against the rest."""
        return self.against_rest(self.classes.find(label))

    def totals(self, axis: Axis, /) -> dict[Label, float]:
        """How often each class is the actual one, or the predicted one."""
        _check_choice("axis", axis, get_args(Axis))
        each = ((label, self.by_class.get(label) or self._absent) for label in self.labels)
        return {label: c.tp + (c.fn if axis == "actual" else c.fp) for label, c in each}

    def to_table(self, *, rows: Axis = "actual") -> list[list[float]]:
        """Every count, zeros included, in label order. Invalid answers have no column here."""
        _check_choice("rows", rows, get_args(Axis))
        get = self.tallies.weights.get
        if rows == "actual":
            return [[get((a, p), 0) for p in self.labels] for a in self.labels]
        return [[get((a, p), 0) for a in self.labels] for p in self.labels]

    def shares(
        self, *, of: Literal["actual", "predicted", "total"], rows: Axis = "actual"
    ) -> list[list[float]]:
        """Each count as a share of its actual class, its predicted class or the total.

        A share of nothing is `nan`.
        """
        _check_choice("of", of, (*get_args(Axis), "total"))
        wholes = [self.total] * len(self.labels) if of == "total" else [*self.totals(of).values()]
        return [
            [count / (wholes[i if of == rows else j] or math.nan) for j, count in enumerate(line)]
            for i, line in enumerate(self.to_table(rows=rows))
        ]

    def relabel(self, changes: Mapping[Any, Label], /) -> "Matrix":
        """With some classes renamed. Those that get the same name are merged.

        >>> from confusion import count
        >>> m = count(actual=["pug", "cat"], predicted=["lab", "cat"])
        >>> m.relabel({"pug": "dog", "lab": "dog"}).to_table()
        [[1, 0], [0, 1]]
        """
        return self.relabelled(*renamed_classes(self.classes, changes))

    def relabelled(self, classes: Classes, new: Mapping[Label, Label]) -> Self:
        return type(self)(classes, self.tallies.regroup(lambda k: (new[k[0]], new[k[1]])))

    @property
    def mistakes(self) -> "Matrix":
        """What each class that is missed is taken for."""
        return self

    def __add__(self, other: "Matrix") -> "Matrix":
        return self.merge([self, other]) if isinstance(other, Matrix) else NotImplemented

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """The actual classes are its rows. Any invalid answers are a last column, as in print."""
        if copy is False:
            raise UsageError("A matrix holds only its non-zero cells, so an array is a copy.")
        return np.array(self.table_with_invalid(), dtype, ndmin=2)[: len(self.labels)]

    def table_with_invalid(self) -> list[list[float]]:
        answers = self.classes.answers[: len(self.labels) + (NO_CLASS in self.by_class)]
        return [[self.tallies.weights.get((a, p), 0) for p in answers] for a in self.labels]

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
        cells, at = self.tallies, self.classes.position
        counts = _one_against_rest(cells.weights)
        if cells.rows and cells.squares:
            rows, squares = _one_against_rest(cells.rows), _one_against_rest(cells.squares)
            counts = {k: unchecked(*c.as_tuple, (rows[k], squares[k])) for k, c in counts.items()}
        return {
            self.classes.answers[at[label]]: counts[label]
            for label in sorted(counts, key=at.__getitem__)
        }

    @cached_property
    def wrong_cells(self) -> Mapping[Pair, float]:
        """Those of one class taken for another."""
        return {k: n for k, n in self.tallies.weights.items() if NO_CLASS is not k[1] != k[0]}

    @cached_property
    def _absent(self) -> Counts:
        """The counts of any class that does not occur."""
        weight, rows, squares = self.tallies.total()
        weighting = unchecked(0, 0, 0, rows), unchecked(0, 0, 0, squares)
        return unchecked(0, 0, 0, weight, weighting if self.tallies.weighted else None)

    def against_rest(self, label: Label) -> Counts:
        return (self.by_class.get(label) or self._absent).within(self.tallies.blocks, label)

    def as_text_table(self) -> display.TextTable:
        if len(self.labels) <= display.MOST_SHOWN:
            names = [clipped(printable(k), 24) for k in self.labels]
            return display.grid(names, self.table_with_invalid())
        largest = sorted(self.cells.items(), key=lambda cell: -cell[1])[: display.MOST_SHOWN]
        rows = [[printable(a), printable(p), amount(count)] for (a, p), count in largest]
        return display.TextTable(
            [["actual", "predicted", "count"], *rows],
            f"The largest of {plural(len(self.tallies.weights), 'non-zero cell')}; "
            f"{plural(len(self.labels), 'class')}, total {amount(self.total)}.",
        )


YES_OR_NO = Classes((False, True), declared=True)


def _one_against_rest(cells: Mapping[Pair, float]) -> dict[Label, Counts]:
    parts: defaultdict[Label, tuple[list[float], ...]] = defaultdict(lambda: ([], [], []))
    for (actual, predicted), count in cells.items():
        if actual == predicted:
            parts[actual][0].append(count)
        else:
            parts[predicted][1].append(count)
            parts[actual][2].append(count)
    total = add_up(cells.values())
    by_class, add = {}, sum if isinstance(total, int) else add_up
    for label, lists in parts.items():
        tp, fp, fn = map(add, lists)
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
