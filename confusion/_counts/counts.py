"""The four counts of one class against the rest."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from confusion._base.labels import Label
from confusion._base.sums import add_up
from confusion._counts import display
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells, Tally, as_count
from confusion._counts.strata import Strata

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
        # If the rows have weights: the numbers of rows, and the sums of their squared weights.
        weighting: "tuple[Counts, Counts] | None" = field(init=False)
        # The blocks of the matrix that these are one class of, and that class.
        clustered: tuple[Blocks[Any], Label] | None = field(init=False)
        # Likewise the strata of that matrix, if only a sample of its rows has truth.
        sampled: tuple[Strata[Any], Label] | None = field(init=False)
        # False where objects were matched, since "nothing, and rightly so" cannot be counted.
        has_negatives: bool = field(init=False)
    weighting = None
    clustered = None

    sampled = None

    has_negatives = True

    def __post_init__(self) -> None:
        for name in NAMES:
            object.__setattr__(self, name, as_count(getattr(self, name), name))

    @property
    def total(self) -> float:
        """All four counts together."""
        return add_up(self.as_tuple)

    def __add__(self, other: "Counts") -> "Counts":
        return self.merge([self, other]) if isinstance(other, Counts) else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Counts):
            return NotImplemented
        if self.clustered or other.clustered or self.sampled or other.sampled:
            return self.tallies == other.tallies
        return (self.as_tuple, self.weighting) == (other.as_tuple, other.weighting)

    def __hash__(self) -> int:
        return hash(self.as_tuple)

    @staticmethod
    def merge(parts: Sequence["Counts"]) -> "Counts":
        merged = counts_of(Cells.merge([part.tallies for part in parts]))
        return merged if all(part.has_negatives for part in parts) else merged.without_negatives()

    @property
    def as_tuple(self) -> tuple[float, float, float, float]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def unweighted(self) -> "Counts":
        return self.weighting[0] if self.weighting else self

    @property
    def squares(self) -> "Counts":
        return self.weighting[1] if self.weighting else self

    @property
    def tallies(self) -> Cells[tuple[bool, bool]]:
        tallies = map(Tally, self.as_tuple, self.unweighted.as_tuple, self.squares.as_tuple)
        cells = Cells.of(zip(OUTCOMES, tallies, strict=True), weighted=bool(self.weighting))
        if self.sampled:
            strata, label = self.sampled
            return replace(cells, strata=strata.against_rest(label))
        if not self.clustered:
            return cells
        blocks, label = self.clustered
        by_outcome = blocks.regroup(lambda pair: (pair[0] == label, pair[1] == label))
        if not self.has_negatives:
            weights = {key: n for key, n in by_outcome.weights.items() if any(key[0])}
            return replace(cells, blocks=Blocks(weights, blocks.bits) if weights else None)
        return replace(cells, blocks=by_outcome)

    def within(self, matrix: Cells[Any], label: Label) -> "Counts":
        """These counts, marked as those of class `label`, with the design of a matrix's cells."""
        if not (matrix.blocks or matrix.strata):
            return self
        counts = copy(self)
        if matrix.blocks:
            counts.__dict__["clustered"] = matrix.blocks, label
        else:
            counts.__dict__["sampled"] = matrix.strata, label
        return counts

    def without_negatives(self) -> "Counts":
        weighting = self.weighting and (
            self.unweighted.without_negatives(),
            self.squares.without_negatives(),
        )
        counts = copy(self)
        counts.__dict__.update(tn=0, weighting=weighting, has_negatives=False)
        return counts

    @property
    def flipped(self) -> "Counts":
        """The same rows, seen from the negative class."""
        weighting = self.weighting and (self.unweighted.flipped, self.squares.flipped)
        return unchecked(self.tn, self.fn, self.fp, self.tp, weighting)

    def as_text_table(self) -> display.TextTable:
        return display.grid(["negative", "positive"], [[self.tn, self.fp], [self.fn, self.tp]])


def unchecked(
    tp: Any, fp: Any, fn: Any, tn: Any, weighting: tuple[Counts, Counts] | None = None
) -> Counts:
    """Counts that we derived, so need no checks. Each may be an array of simulated counts."""
    counts = object.__new__(Counts)
    counts.__dict__.update(tp=tp, fp=fp, fn=fn, tn=tn, weighting=weighting)
    return counts


def counts_of(cells: Cells[tuple[bool, bool]]) -> Counts:
    """Counts from cells keyed by whether the actual and the predicted class are positive."""
    weighting = None
    if cells.weighted:
        weighting = _counts_in(cells.rows or {}), _counts_in(cells.squares or {})
    return _counts_in(cells.weights, weighting).within(cells, True)


def _counts_in(
    layer: Mapping[tuple[bool, bool], float], weighting: tuple[Counts, Counts] | None = None
) -> Counts:
    tp, fp, fn, tn = [layer.get(outcome, 0) for outcome in OUTCOMES]
    return unchecked(tp, fp, fn, tn, weighting)
