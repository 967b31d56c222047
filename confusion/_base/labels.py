"""What a label is, how labels are ordered, and how a user names one."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._base.numerals import NUMBER, without_decimals
from confusion._base.text import listing, quoted

Label: TypeAlias = str | int | float | bool

NO_CLASS: Any = None  # in a cell's key, for an answer that is none of the classes
# Among the answers as they were read, a label that is ignored. It is wrong, but not invalid.
IGNORED = ""

_DIGITS = re.compile(r"(\d{1,100})", re.ASCII)
_USUAL_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"))


def as_label(value: object, where: str) -> Label:
    """The plain Python value for a label, so that 1, 1.0 and NumPy's 1 are one class."""
    if type(value) in (int, bool):
        return value  # type: ignore[return-value]
    if isinstance(value, Enum):
        return as_label(value.value, where)
    if type(value).__module__ == "numpy" and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, str):
        return as_text(value, where)
    if isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    if is_missing(value):
        raise InputError(
            f"A label is missing in {where} ({value}). Drop those rows, or give them a class."
        )
    raise InputError(
        f"A label is text, a finite number or a boolean, but {where} holds the "
        f"{type(value).__name__} {quoted(value)}."
    )


def as_text(value: object, where: str) -> str:
    """The value as text. Raises if it holds bytes that were never decoded, which JSON cannot."""
    text = str(value)
    try:
        text.encode()
    except UnicodeError:
        raise InputError(f"{where} holds {quoted(text)}, which is not valid text.") from None
    return text


def is_missing(value: object) -> bool:
    """None, NaN, and pandas' own words for them; but not the text "nan"."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>"))


def number_of(label: Label) -> float | None:
    """The number that a label is or spells."""
    if isinstance(label, str):
        return float(label) if NUMBER.fullmatch(label) else None
    return label


def natural_key(label: Label | None) -> tuple[object, ...]:
    """Sorts numbers by value, then words with 2 before 10, then what is missing."""
    if label is None:
        return (2,)
    number = number_of(label)
    if number is not None:
        return (0, number, str(label))
    parts = _DIGITS.split(str(label).casefold())
    # Splitting on a captured group puts the runs of digits at the odd places.
    return (1, [int(part) if i % 2 else part for i, part in enumerate(parts)], label)


def spelling_key(label: Label) -> str:
    """What two spellings of one label share: Cat and cat, True and 1, 1 and '1'."""
    key = " ".join(str(label).casefold().split())
    return {"true": "1", "false": "0", "+1": "1"}.get(key, key)


def usual_pair(labels: Collection[Label]) -> tuple[Label, Label] | None:
    """The negative and positive class, if the labels are one or both of 0/1, false/true, no/yes.

    >>> usual_pair(["No"]), usual_pair([1, 0]), usual_pair(["cat", "dog"])
    (('No', 'Yes'), (0, 1), None)
    """
    if len(labels) not in (1, 2):
        return None
    known = {str(label).casefold(): label for label in labels}
    example = next(iter(labels))
    for no, yes in _USUAL_PAIRS:
        if len(known) == len(labels) and known.keys() <= {no, yes}:
            negative = known.get(no, _in_style_of(example, no))
            positive = known.get(yes, _in_style_of(example, yes))
            return negative, positive
    return None


def _in_style_of(example: Label, word: str) -> Label:
    """A word of a usual pair, with the type and the letter case of `example`."""
    if not isinstance(example, str):
        return type(example)(word in ("1", "true"))
    if example.isupper():
        return word.upper()
    return word.title() if example.istitle() else word


def match(wanted: Label, labels: Iterable[Label]) -> Label | None:
    """The label that a user means. Flags and files give text, so 1, '1' and '1.0' are one class."""
    labels = list(labels)
    key = spelling_key(wanted)
    matches = [label for label in labels if label == wanted or spelling_key(label) == key]
    if not matches:
        key = without_decimals(key)
        matches = [label for label in labels if without_decimals(spelling_key(label)) == key]
    if len(matches) > 1:
        matches = [label for label in matches if label == wanted]
    return matches[0] if matches else None


@dataclass(frozen=True)
class Classes:
    """The labels of a matrix, in order. One instance serves all groups, however many there are."""

    labels: tuple[Label, ...]
    declared: bool = field(default=False, compare=False)

    # Where objects were matched: the label that means "nothing here". It is none of `labels`, and
    # in a cell's key it is `NO_CLASS`, on either side.
    background: Label | None = None

    @cached_property
    def position(self) -> dict[Label, int]:
        return {label: i for i, label in enumerate(self.answers)}

    @cached_property
    def answers(self) -> tuple[Label, ...]:
        """Every value that a prediction can have: the labels, then `NO_CLASS` and `IGNORED`."""
        if IGNORED in self.labels:  # only arrays can have an empty label
            return (*self.labels, NO_CLASS)
        return (*self.labels, NO_CLASS, IGNORED)

    def find(self, wanted: Label) -> Label:
        """The label that `wanted` names. The other half of 0/1 is known though it did not occur."""
        place = self.position.get(wanted)
        if place is not None and place < len(self.labels):  # later places are not classes
            return self.labels[place]
        label = match(wanted, usual_pair(self.labels) or self.labels)
        if label is None:
            raise InputError(
                f"There is no class {quoted(wanted)}. {suggestion(wanted, self.labels)} "
                "To use a class that does not occur, declare the classes with --label (labels=)."
            )
        return label

    def completed(self) -> "Classes":
        """These classes or, if only one half of a usual pair such as 0/1 occurred, that pair."""
        pair = (
            usual_pair(self.labels) if len(self.labels) == 1 and self.background is None else None
        )
        return Classes(pair) if pair else self

    def positive(self, named: Label | None) -> Label | None:
        """The positive class: the one named, else the second of a usual pair."""
        if named is not None:
            return self.find(named)
        pair = usual_pair(self.labels)
        return pair[1] if pair and self.background is None else None


def classes_of(
    seen: Iterable[Label], declared: Sequence[object] | None = None, background: Label | None = None
) -> Classes:
    """Order the labels that occur: as declared, else naturally. The `background` is left out."""
    seen = list(seen)
    if background is not None:
        if declared is not None and not isinstance(declared, str):
            declared = [
                label
                for label in declared
                if match(background, [as_label(label, "labels")]) is None
            ]
        seen = [label for label in seen if match(background, [label]) is None]
        return replace(classes_of(seen, declared), background=background)
    if declared is None:
        _refuse_text_with_numbers(seen)
        if any(type(label) is not bool for label in seen):
            seen = [int(label) if type(label) is bool else label for label in seen]
        return Classes(tuple(sorted(set(seen), key=natural_key)))
    if isinstance(declared, str):
        raise InputError(f"Give the labels as a list, not as the text {quoted(declared)}.")
    return _declared_classes(declared, seen)


def _declared_classes(declared: Sequence[object], seen: Sequence[Label]) -> Classes:
    """The declared classes, which must be distinct and must cover every label in `seen`."""
    labels = tuple(as_label(label, "the declared labels") for label in declared)
    if twice := [label for label, times in Counter(labels).items() if times > 1]:
        raise InputError(f"The class {quoted(twice[0])} is declared twice.")
    _refuse_text_with_numbers([*labels, *seen])
    if outside := sorted(set(seen) - set(labels), key=natural_key):
        raise InputError(
            f"The data holds {listing(map(quoted, outside))}, outside the declared classes "
            f"({listing(map(quoted, labels))}). If it is a class, declare it too. If it is "
            "another name for one, use --relabel; if it means missing, --null; and if such rows "
            "are not to be judged, --ignore. For answers that are no class, use --invalid wrong."
        )
    return Classes(labels, declared=True)


def _refuse_text_with_numbers(labels: Sequence[Label]) -> None:
    example_by_is_text = {isinstance(label, str): label for label in labels}
    if len(example_by_is_text) == 2:
        text, number = example_by_is_text[True], example_by_is_text[False]
        raise InputError(
            f"The labels mix text ({quoted(text)}) with numbers ({number}), "
            "which never match. Convert one side, so that all are of one type."
        )


def unite(parts: Iterable[Classes]) -> Classes:
    """All the labels. A declared order survives if it covers them and no other contradicts it."""
    distinct = list({id(part): part for part in parts}.values())
    if len(distinct) == 1:
        return distinct[0]
    backgrounds = {
        part.background for part in distinct if part.labels or part.background is not None
    }
    if len(backgrounds) > 1:
        raise InputError("Counts with a background add only to others with the same background.")
    labels = (label for part in distinct for label in part.labels)
    united = replace(classes_of(labels), background=next(iter(backgrounds), None))
    orders = {part for part in distinct if part.declared and len(part.labels) == len(united.labels)}
    return orders.pop() if len(orders) == 1 else united
