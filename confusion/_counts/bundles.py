"""The public values that hold several kinds of count of the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label
from confusion._base.text import amount, plural, printable
from confusion._counts import display
from confusion._counts.counts import NAMES, Counts
from confusion._counts.groups import collect
from confusion._counts.labelsets import LabelSets
from confusion._counts.matrix import Matrix
from confusion._counts.scores import Scores


@dataclass(frozen=True, repr=False)
class Bundle(display.Tabular):
    """Several kinds of count of the same rows. A sum keeps the kinds that all its parts have."""

    kinds: FrozenMap[str, Any]  # by the keys of `KINDS`

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in order."""
        return self.classes.labels

    def __add__(self, other: Self) -> Self:
        return self.merge([self, other]) if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return str(self)

    @property
    def classes(self) -> Classes:
        classes: Classes = next(iter(self.kinds.values())).classes
        return classes

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        shared = [key for key in parts[0].kinds if all(key in part.kinds for part in parts)]
        by_kind = {key: [part.kinds[key] for part in parts] for key in shared}
        return cls(FrozenMap((key, counts[0].merge(counts)) for key, counts in by_kind.items()))


PROBABILITY_KINDS = ("matrix", "losses", "confidence", "rankings")


@dataclass(frozen=True, repr=False)
class Probabilities(Bundle):
    """Counts of a model's probabilities. Make one with `count_probabilities`.

    >>> from confusion import brier, count_probabilities
    >>> rows = [[0.75, 0.25], [0.5, 0.5]]
    >>> p = count_probabilities(actual=["cat", "dog"], probabilities=rows, labels=["cat", "dog"])
    >>> brier(p), p.matrix.to_table()
    (0.15625, [[1, 0], [1, 0]])
    """

    # Of two classes: each one's probability as a score, for curves and thresholds.
    scores: tuple[Scores, ...] = field(default=(), compare=False)

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        by_positive = collect(
            ((scores.positive,), scores) for part in parts for scores in part.scores
        )
        scores = tuple(
            Scores.merge(alike) for alike in by_positive.values() if len(alike) == len(parts)
        )
        return replace(super().merge(parts), scores=scores)

    @property
    def matrix(self) -> Matrix:
        """The matrix of the likeliest classes. Of several as likely, that is the first label."""
        matrix: Matrix = self.kinds["matrix"]
        return matrix

    def as_text_table(self) -> display.TextTable:
        return self.matrix.as_text_table()


@dataclass(frozen=True, repr=False)
class Multilabel(Bundle):
    """Counts of rows that each have any number of labels. Make one with `count_multilabel`.

    >>> from confusion import count_multilabel
    >>> count_multilabel(actual=[{"red", "big"}, set()], predicted=[{"red"}, {"red"}])
    label  tp  fp  fn  tn
    big     0   0   1   1
    red     1   1   0   0
    """

    @property
    def total(self) -> float:
        """The number of rows, or the sum of their weights."""
        return self._sets.total

    def counts(self, label: Label, /) -> Counts:
        """The rows that have this label, against those that do not."""
        return self._sets.against_rest(self.classes.find(label))

    @property
    def _sets(self) -> LabelSets:
        sets: LabelSets = self.kinds["labelsets"]
        return sets

    def as_text_table(self) -> display.TextTable:
        shown = self.labels[: display.MOST_SHOWN]
        rows = [[printable(label), *map(amount, self.counts(label).as_tuple)] for label in shown]
        hidden = len(self.labels) - len(shown)
        caption = f"And {plural(hidden, 'more label')}." if hidden else ""
        return display.TextTable([["label", *NAMES], *rows], caption)
