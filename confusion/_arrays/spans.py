"""Matching predicted spans, such as named entities, to the true ones."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, get_args

from confusion._arrays.ignore import ignored_among, ignored_labels
from confusion._arrays.matching import (
    CODE_OF,
    NOTHING,
    Codes,
    Matched,
    Namer,
    marked,
    match_in_turn,
    pairs_within_documents,
    refuse_unlike_lengths,
)
from confusion._arrays.tags import Scheme, Spans, Tagging, spans_of_tags
from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import Label, as_label, natural_key
from confusion._base.numeric import Ints, np
from confusion._base.text import clipped, printable, quoted
from confusion._counts.matches import MatchOutcome
from confusion._counts.matrix import Matrix

OUTSIDE = "O"  # the background of spans


def count_spans(
    *,
    actual: Iterable[Iterable[Any]],
    predicted: Iterable[Iterable[Any]],
    scheme: Scheme = "conll",
    labels: Sequence[Label] | None = None,
    ignore: Label | Iterable[Label] | None = None,
    names: Mapping[Any, str] | Sequence[str] = (),
) -> Matrix:
    """Count whole entities. One is right only if its label and both its ends are.

    The matrix has the background "O", and each sentence is a cluster.

    Args:
        actual: For each sentence, its tags; or its spans, each a mapping of label, start and end.
        predicted: The model's, in the same form.
        scheme: "conll" reads tags as conlleval does. "iob2" and "iobes" drop ill-formed spans.
        labels: The classes, in order. Without it they are those that occur.
        ignore: An actual tag, or several, whose positions are skipped, such as -100.
        names: Where tags are numbers, the tag that each stands for.

    >>> m = count_spans(actual=[["B-PER", "I-PER", "B-LOC"]], predicted=[["B-PER", "O", "B-LOC"]])
    >>> m.counts("PER")
    Counts(tp=0, fp=1, fn=1, tn=0)
    """
    if scheme not in get_args(Scheme):
        raise InputError(
            f"There is no scheme {quoted(scheme)}. {suggestion(scheme, get_args(Scheme))}"
        )
    true, found = as_documents(actual, "actual"), as_documents(predicted, "predicted")
    refuse_unlike_lengths(true, found, "sentence")
    tagging = Tagging(
        scheme,
        ignored_labels(ignore),
        names if isinstance(names, Mapping) else dict(enumerate(names)),
    )
    codes = Codes()
    matched = match_spans(true, found, tagging, codes, lambda i: f"The sentence at position {i}")
    return matched.as_matrix(list(codes), OUTSIDE, labels)


def as_documents(values: Any, name: str) -> list[Sequence[Any]]:
    """A list for each sentence or image, from lists, arrays, tensors or series."""
    documents = _as_list(values, name)
    if set(map(type, documents)) <= {list, tuple}:
        return documents
    return [_as_list(document, name) for document in documents]


def _as_list(values: Any, name: str) -> list[Any]:
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            values = getattr(values, method)()
            break
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise UsageError(
            f"{name}= takes a list for each sentence or image, and not a {type(values).__name__}."
        )
    return values if isinstance(values, list) else list(values)


def match_spans(
    actual: Sequence[Sequence[Any]],
    predicted: Sequence[Sequence[Any]],
    tagging: Tagging,
    labels: Codes,
    name: Namer,
) -> Matched:
    """Spans with the same ends are matched: first within a class, and then across classes."""
    first_item = next(chain.from_iterable(chain(actual, predicted)), None)
    if isinstance(first_item, Mapping):
        true, found = (
            _spans_of_records(side, tagging, labels, name) for side in (actual, predicted)
        )
    else:
        true, found = spans_of_tags(actual, predicted, tagging, labels, name)

    ours, theirs = _overlapping(true, found)
    has_same_ends = (true.start[ours] == found.start[theirs]) & (
        true.end[ours] == found.end[theirs]
    )
    has_same_label = true.label[ours] == found.label[theirs]
    match_of = np.full(len(found.label), NOTHING)
    is_found = np.zeros(len(true.label), bool)
    for may_match in (has_same_ends & has_same_label, has_same_ends):
        match_in_turn(ours[may_match], theirs[may_match], match_of, is_found)

    # A span that is left has a wrong boundary if it overlaps one that is left on the other side.
    are_left = ~is_found[ours] & (match_of[theirs] == NOTHING)
    actual_labels = np.append(true.label, NOTHING)[match_of]
    outcomes = np.select(
        [
            actual_labels == found.label,
            match_of != NOTHING,
            marked(theirs[are_left], len(match_of)),
        ],
        [
            CODE_OF[MatchOutcome.RIGHT],
            CODE_OF[MatchOutcome.WRONG_TYPE],
            CODE_OF[MatchOutcome.WRONG_BOUNDARY],
        ],
        CODE_OF[MatchOutcome.SPURIOUS],
    )
    of_misses = np.where(
        marked(ours[are_left], len(is_found)),
        CODE_OF[MatchOutcome.WRONG_BOUNDARY],
        CODE_OF[MatchOutcome.MISSED],
    )
    return Matched.joined(
        [
            Matched.of(found.document, actual_labels, found.label, outcomes),
            Matched.of(
                true.document[~is_found], true.label[~is_found], NOTHING, of_misses[~is_found]
            ),
        ]
    )


def _overlapping(true: Spans, found: Spans) -> tuple[Ints, Ints]:
    """The places of each true and predicted span that share a position."""
    pairs = []
    for ours, theirs in pairs_within_documents(true.document, found.document):
        overlap = (true.start[ours] < found.end[theirs]) & (found.start[theirs] < true.end[ours])
        pairs.append((ours[overlap], theirs[overlap]))
    all_ours, all_theirs = map(np.concatenate, zip(*pairs, strict=True))
    return all_ours, all_theirs


def _spans_of_records(
    documents: Sequence[Sequence[Any]], tagging: Tagging, labels: Codes, name: Namer
) -> Spans:
    """They are sorted, so that the order in which they were listed changes nothing."""
    spans = []
    for number, document in enumerate(documents):
        for span in document:
            try:
                start, end = float(span["start"]), float(span["end"])
                label = as_label(span["label"], "a span")
            except (KeyError, TypeError, ValueError):
                raise InputError(
                    f"{name(number)}: a span needs a label, a start and an end, and one is "
                    f"{clipped(printable(span), 80)}."
                ) from None
            if not (0 <= start <= end and start.is_integer() and end.is_integer()):
                raise InputError(f"{name(number)}: a span cannot run from {start:g} to {end:g}.")
            spans.append((number, int(start), int(end), label))
    ignored = ignored_among({label for *_, label in spans}, tagging.ignore)
    kept = sorted(
        (span for span in spans if span[3] not in ignored),
        key=lambda span: (span[:3], natural_key(span[3])),
    )
    table = np.array([(*span[:3], labels[span[3]]) for span in kept], np.int64).reshape(-1, 4)
    numbers, starts, ends, codes = table.T
    # In half positions, a span that ends where it starts still has a length, and can overlap.
    return Spans(numbers, 2 * starts, np.maximum(2 * ends, 2 * starts + 1), codes)
