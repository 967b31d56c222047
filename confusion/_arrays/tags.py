"""From sequences of tags, such as B-PER I-PER O, to the spans that they mark."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, Literal, NamedTuple, TypeAlias

from confusion._arrays.ignore import ignored_among
from confusion._arrays.matching import Codes, Namer, marked
from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label, number_of, spelling_key
from confusion._base.numeric import Ints, Mask, np
from confusion._base.text import listing, plural, quoted

Scheme: TypeAlias = Literal["conll", "iob2", "iobes"]
_PREFIXES: Mapping[Scheme, str] = {"conll": "BIESLU", "iob2": "BI", "iobes": "BIES"}
_OUTSIDE, _BEGIN, _INSIDE, _END, _SINGLE = range(5)
_POSITIONS = {"B": _BEGIN, "I": _INSIDE, "E": _END, "L": _END, "S": _SINGLE, "U": _SINGLE}
_UNTYPED = "entity"  # the label of a span whose tags have none


class Spans(NamedTuple):
    """In the order of their documents. `end` is the first position after the span."""

    document: Ints
    start: Ints
    end: Ints
    label: Ints


@dataclass(frozen=True)
class Tagging:
    """How tags are read. `names` has the tag that each number stands for."""

    scheme: Scheme = "conll"
    ignore: Sequence[Label] = ()
    names: Mapping[Any, str] = FrozenMap()


def spans_of_tags(
    actual: Sequence[Sequence[Any]],
    predicted: Sequence[Sequence[Any]],
    tagging: Tagging,
    labels: Codes,
    name: Namer,
) -> tuple[Spans, Spans]:
    """The true spans and the predicted ones. Positions whose actual tag is ignored are skipped."""
    lengths, predicted_lengths = (
        np.fromiter(map(len, side), np.int64, len(side)) for side in (actual, predicted)
    )
    unequal = np.flatnonzero(lengths != predicted_lengths)
    if len(unequal):
        first = int(unequal[0])
        raise InputError(
            f"{name(first)}: there are {plural(int(lengths[first]), 'actual tag')} and "
            f"{predicted_lengths[first]:,} predicted ones. Each token needs one of each."
        )
    documents = np.repeat(np.arange(len(lengths)), lengths)
    tags = Codes()
    try:
        sides = [tags.of(chain.from_iterable(side), len(documents)) for side in (actual, predicted)]
    except TypeError as error:
        raise InputError(
            f"A tag is text or a number, and not a collection ({error}). For logits, take the "
            "argmax."
        ) from error

    ignored = ignored_among(tags, tagging.ignore)
    if ignored:
        is_kept = ~np.array([tag in ignored for tag in tags])[sides[0]]
        documents, sides = documents[is_kept], [side[is_kept] for side in sides]
    positions, types = np.zeros((2, len(tags)), np.int64)
    names = {spelling_key(number): tag for number, tag in tagging.names.items()}
    is_used = marked(np.concatenate(sides), len(tags))
    for written, code in compress(tags.items(), is_used):
        tag = "O" if written in ignored else names.get(spelling_key(str(written)), written)
        parts = _parts_of(tag, tagging.scheme)
        if parts is None:
            first = int(((sides[0] == code) | (sides[1] == code)).argmax())
            raise InputError(f"{name(int(documents[first]))}: {_why_no_tag(tag, tagging.scheme)}")
        positions[code], label = parts
        types[code] = labels[label] if label else -1
    true, found = (
        _decoded(documents, positions[side], types[side], tagging.scheme) for side in sides
    )
    return true, found


def _parts_of(tag: object, scheme: Scheme) -> tuple[int, str] | None:
    """A tag's position in its span and the span's label, or None if the scheme has no such tag."""
    text = tag.strip() if isinstance(tag, str) else ""
    if text == "O":
        return _OUTSIDE, ""
    if not text or text[0] not in _PREFIXES[scheme] or text[1:2] not in ("", "-", "_"):
        return None
    return _POSITIONS[text[0]], text[2:] or _UNTYPED


def _why_no_tag(tag: Any, scheme: Scheme) -> str:
    if tag is None or tag == "":
        return "a tag is missing."
    if number_of(str(tag)) is not None:
        return (
            f"the tag {tag} is a number. Say which tag each number stands for with --names "
            "(names=), "
            "or skip its positions with --ignore (ignore=)."
        )
    prefixes = listing((f"{prefix}-" for prefix in _PREFIXES[scheme]), most=6)
    return (
        f"{quoted(tag)} is no tag of the scheme {scheme}, which has O and the prefixes {prefixes}."
    )


def _decoded(documents: Ints, positions: Ints, types: Ints, scheme: Scheme) -> Spans:
    """As conlleval reads tags: a span starts wherever a tag cannot continue the one before.

    A strict scheme then keeps only the spans that are well formed.
    """
    continues = np.zeros(len(positions) + 1, bool)
    continues[1:-1] = (
        ((positions[1:] == _INSIDE) | (positions[1:] == _END))
        & ((positions[:-1] == _BEGIN) | (positions[:-1] == _INSIDE))
        & (types[1:] == types[:-1])
        & (documents[1:] == documents[:-1])
    )
    in_a_span = positions != _OUTSIDE
    firsts, lasts = (
        np.flatnonzero(in_a_span & ~continues[:-1]),
        np.flatnonzero(in_a_span & ~continues[1:]),
    )
    is_kept: Mask = np.ones(len(firsts), bool)
    if scheme == "iob2":
        is_kept = positions[firsts] == _BEGIN
    elif scheme == "iobes":
        is_whole = (positions[firsts] == _BEGIN) & (positions[lasts] == _END)
        is_kept = is_whole | (positions[firsts] == _SINGLE)
    firsts, lasts = firsts[is_kept], lasts[is_kept]
    return Spans(documents[firsts], firsts, lasts + 1, types[firsts])
