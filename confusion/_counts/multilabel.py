"""What is kept of rows with several labels."""

from dataclasses import dataclass

from confusion._base.labels import Label
from confusion._base.text import amount, plural, printable
from confusion._counts import display
from confusion._counts.bundle import Bundle
from confusion._counts.counts import NAMES, Counts
from confusion._counts.labelsets import LabelSets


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
        return self._sets._counts(self._classes.find(label))

    @property
    def _sets(self) -> LabelSets:
        sets: LabelSets = self._kinds["labelsets"]
        return sets

    def _grid(self) -> display.Grid:
        shown = self.labels[: display.MOST_SHOWN]
        rows = [[printable(k), *map(amount, self.counts(k)._values)] for k in shown]
        more = len(self.labels) - len(shown)
        return display.Grid(
            [["label", *NAMES], *rows], f"And {plural(more, 'more label')}." if more else ""
        )
