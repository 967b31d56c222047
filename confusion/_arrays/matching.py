"""What the matching of spans and of boxes share. A document is a sentence or an image."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple, TypeAlias

from confusion._arrays.clusters import blocks_of
from confusion._arrays.rows import RowDesign
from confusion._base.errors import InputError
from confusion._base.labels import NO_CLASS, Label, as_label, classes_of, match
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._base.text import plural, quoted
from confusion._counts.matches import MatchOutcome
from confusion._counts.matrix import Matrix

NOTHING = -1  # in place of an object, or of a label's code
OUTCOMES_OF_MATCHES = list(MatchOutcome)
CODE_OF = {outcome: code for code, outcome in enumerate(OUTCOMES_OF_MATCHES)}
_PAIRS_AT_ONCE = 1 << 18

# From a document's number to what an error message calls it.
Namer: TypeAlias = Callable[[int], str]


class Codes(dict[Any, int]):
    """Numbers the values that it is asked for, in the order in which they come."""

    def __missing__(self, value: Any) -> int:
        self[value] = len(self)
        return self[value]

    def of(self, values: Iterable[Any], count: int = -1) -> Ints:
        return np.fromiter(map(self.__getitem__, values), np.int64, count)


class Matched(NamedTuple):
    """A row for each matched pair, and for each object that is left. Labels are codes."""

    document: Ints
    actual: Ints
    predicted: Ints
    outcome: Ints
    size: Ints  # a place in `SIZES`, or `NOTHING`
    # Of a predicted box that has a score: that score, and whether it would find a box of its class.
    score: Floats
    is_hit: Mask

    @staticmethod
    def of(
        document: Ints,
        actual: Any,
        predicted: Any,
        outcome: Any,
        size: Any = NOTHING,
        score: Any = math.nan,
        is_hit: Any = False,
    ) -> "Matched":
        """A single value stands for that value in every row."""
        return Matched(
            *np.broadcast_arrays(document, actual, predicted, outcome, size, score, is_hit)
        )

    @staticmethod
    def joined(parts: Sequence["Matched"]) -> "Matched":
        return Matched(*map(np.concatenate, zip(*parts, strict=True)))

    def as_matrix(
        self, labels: Sequence[Any], background: Label, declared: Sequence[Label] | None
    ) -> Matrix:
        """With each document as a cluster."""
        is_counted = (self.actual != NOTHING) | (self.predicted != NOTHING)
        documents, places = np.unique(self.document[is_counted], return_inverse=True)
        blocks, bits = blocks_of(documents.tolist())
        design = RowDesign(blocks=blocks[places], bits=bits)
        cells = design.cells(self.actual[is_counted] + 1, self.predicted[is_counted] + 1)
        by_code = [NO_CLASS, *(as_label(label, "an object's label") for label in labels)]
        cells = cells.regroup(lambda pair: (by_code[pair[0]], by_code[pair[1]]))
        seen = {label for pair in cells.weights for label in pair} - {NO_CLASS}
        refuse_as_class(background, seen)
        return Matrix(classes_of(seen, declared, background), cells)


def refuse_as_class(background: Label, labels: Iterable[Label]) -> None:
    if match(background, labels) is not None:
        raise InputError(
            f"An object has the label {quoted(background)}, which stands for no object. Name "
            "another "
            "with --background (background=)."
        )


def refuse_unlike_lengths(actual: Sized, predicted: Sized, noun: str) -> None:
    if len(actual) != len(predicted):
        raise InputError(
            f"actual has {plural(len(actual), noun)}, and predicted has {len(predicted):,}."
        )


def pairs_within_documents(of_true: Ints, of_predicted: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every true and predicted object that share a document, some at a time, by their places.

    The arguments are each object's document. Those of the true objects must be in order.
    """
    firsts = np.searchsorted(of_true, of_predicted)
    counts = np.searchsorted(of_true, of_predicted, "right") - firsts
    cuts = np.flatnonzero(np.diff(counts.cumsum() // _PAIRS_AT_ONCE)) + 1
    for places in np.split(np.arange(len(of_predicted)), cuts):
        sizes = counts[places]
        offsets = np.repeat(firsts[places] - (sizes.cumsum() - sizes), sizes)
        yield np.arange(len(offsets)) + offsets, np.repeat(places, sizes)


def match_in_turn(true: Ints, predicted: Ints, match_of: Ints, is_found: Mask) -> None:
    """Goes through these pairs in order, and matches those of which both objects are still free.

    `match_of` has each prediction's true object, and `is_found` says which of those are taken.
    """
    is_free = (match_of[predicted] == NOTHING) & ~is_found[true]
    matches: dict[int, int] = {}
    taken = set()
    for true_place, place in zip(true[is_free].tolist(), predicted[is_free].tolist(), strict=True):
        if place not in matches and true_place not in taken:
            matches[place] = true_place
            taken.add(true_place)
    match_of[list(matches)] = list(matches.values())
    is_found[list(taken)] = True


def marked(places: Ints, size: int) -> Mask:
    return np.bincount(places, minlength=size) > 0
