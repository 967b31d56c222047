"""The four counts of one class against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from confusion._counts import display
from confusion._counts.cells import Cells, Tally, add_up, as_count

NAMES = ("tp", "fp", "fn", "tn")
# The (actual, predicted) pair behind each count, in the same order.
OUTCOMES = ((True, True), (False, True), (True, False), (False, False))


@dataclass(frozen=True, kw_only=True)
class Counts(display.Tabular):
    """True and false positives and negatives.

    >>> c = Counts(tp=10, fp=35, fn=40, tn=15)
    >>> print(c + c)
    actual ↓ predicted →  negative  positive  total
    negative                    30        70    100
    positive                    80        20    100
    total                      110        90    200
    """

    tp: float
    fp: float
    fn: float
    tn: float

    if TYPE_CHECKING:  # not fields, so `asdict` and `replace` see the four counts alone
        _weighting: "tuple[Counts, Counts] | None" = field(init=False)
    _weighting = None

    def __post_init__(self) -> None:
        for name in NAMES:
            object.__setattr__(self, name, as_count(getattr(self, name), name))

    @property
    def total(self) -> float:
        """All four counts together."""
        return add_up(self._values)

    def __add__(self, other: "Counts") -> "Counts":
        return self._merge([self, other]) if isinstance(other, Counts) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Counts):
            return NotImplemented
        return (self._values, self._weighting) == (other._values, other._weighting)

    def __hash__(self) -> int:
        return hash(self._values)

    @staticmethod
    def _merge(parts: Sequence["Counts"]) -> "Counts":
        return counts_of(Cells.merge([part._cells for part in parts]))

    @property
    def _values(self) -> tuple[float, float, float, float]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def _rows(self) -> "Counts":
        return self._weighting[0] if self._weighting else self

    @property
    def _squares(self) -> "Counts":
        return self._weighting[1] if self._weighting else self

    @property
    def _tallies(self) -> list[Tally]:
        return list(map(Tally, self._values, self._rows._values, self._squares._values))

    @property
    def _cells(self) -> Cells[tuple[bool, bool]]:
        return Cells.of(zip(OUTCOMES, self._tallies, strict=True), weighted=bool(self._weighting))

    @property
    def _flipped(self) -> "Counts":
        """The same rows, seen from the negative class."""
        weighting = self._weighting and (self._rows._flipped, self._squares._flipped)
        return unchecked(self.tn, self.fn, self.fp, self.tp, weighting)

    def _grid(self) -> display.Grid:
        return display.grid(["negative", "positive"], [[self.tn, self.fp], [self.fn, self.tp]])


def unchecked(
    tp: Any, fp: Any, fn: Any, tn: Any, weighting: tuple[Counts, Counts] | None = None
) -> Counts:
    """Counts that we derived, so need no checks. Each may be an array of simulated counts."""
    counts = object.__new__(Counts)
    counts.__dict__.update(tp=tp, fp=fp, fn=fn, tn=tn, _weighting=weighting)
    return counts


def counts_of(cells: Cells[tuple[bool, bool]]) -> Counts:
    """Counts from cells keyed by whether the actual and the predicted class are positive."""
    layers = (cells.weights, cells.rows or {}, cells.squares or {})
    (tp, fp, fn, tn), rows, squares = ([each.get(key, 0) for key in OUTCOMES] for each in layers)
    weighting = (unchecked(*rows), unchecked(*squares)) if cells.weighted else None  # type: ignore[arg-type]
    return unchecked(tp, fp, fn, tn, weighting)
