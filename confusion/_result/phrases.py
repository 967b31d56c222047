"""How classes, groups and figures are named in sentences."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from confusion._base.labels import NO_CLASS, Label, number_of, spelling_key
from confusion._base.text import (
    UNDEFINED,
    amount,
    clipped,
    decimal,
    listing,
    percent,
    plural,
    printable,
)
from confusion._counts.display import INVALID
from confusion._counts.groups import Key, key_text
from confusion._result.records import Where
from confusion._stats.estimate import Estimate

NO_INTERVAL = "no interval"
_LONGEST = 40


class Scale(Protocol):
    @property
    def percent(self) -> bool: ...


@dataclass(frozen=True)
class Phrases:
    """Words for one evaluation's classes and counts."""

    names: Mapping[Label, str]
    in_full: Mapping[Label, str]  # the names that had to be shortened
    weighted: bool

    @staticmethod
    def of(labels: Sequence[Label], given: Mapping[Label, str], weighted: bool) -> "Phrases":
        names = {label: printable(given.get(label, label)) for label in labels}
        uses = Counter(names.values())  # ImageNet has two classes called crane
        unique = {k: f"{v} ({printable(k)})" if uses[v] > 1 else v for k, v in names.items()}
        # A number keeps long names apart, however they are cut.
        long = {k: name for k, name in unique.items() if len(name) > _LONGEST}
        short = {
            k: clipped(f"[{i}] {name}", _LONGEST) for i, (k, name) in enumerate(long.items(), 1)
        }
        return Phrases(
            unique | short, {k: f"{short[k].split()[0]} {long[k]}" for k in long}, weighted
        )

    def name(self, label: Label) -> str:
        return INVALID if label is NO_CLASS else self.names.get(label) or printable(label)

    def label(self, label: Label) -> str:
        """A class in a sentence: “cat”, or class 1."""
        if label is NO_CLASS:
            return "no class at all"
        name = self.name(label)
        return quote(name) if number_of(name) is None else f"class {name}"

    def rows(self, count: float) -> str:
        return f"{amount(count)} weighted rows" if self.weighted else plural(count, "row")

    def where(self, where: Where) -> str:
        """A place in a sentence, such as: “cat” in site “north”."""
        label = [] if where.label is None else [self.label(where.label)]
        place = [group(where.by, where.key)] if where.key else []
        return " in ".join(label + place) or (columns(where.by) if where.by else "all rows")


def quote(text: str) -> str:
    """A user's words in ours. A mark closes right-to-left text, or it would reorder the numbers."""
    text = clipped(printable(text), _LONGEST)
    if any(unicodedata.bidirectional(char) in ("R", "AL") for char in text):
        return f"“{text}\N{LEFT-TO-RIGHT MARK}”"
    return f"“{text}”"


def columns(by: Sequence[str]) -> str:
    return listing(clipped(printable(name), _LONGEST) for name in by)


def group(by: Sequence[str], key: Key) -> str:
    return f"{columns(by)} {quote(key_text(key))}"


def figure(value: float, scale: Scale) -> str:
    return percent(value) if scale.percent else decimal(value)


def rate(value: float, rows: float) -> str:
    """A group's rate, with a second decimal where the evaluation has rows enough to use it."""
    return percent(value, 2 if rows >= 1000 else 1)


def points(value: float, scale: Scale, *, signed: bool = False) -> str:
    """A difference: in percentage points where the metric is a percentage."""
    text = decimal(100 * value, 1) if scale.percent else decimal(value)
    return f"+{text}" if signed and value > 0 and text[0].isdigit() else text


def span(estimate: Estimate, scale: Scale) -> str:
    if estimate.reason:
        return NO_INTERVAL
    return f"{figure(estimate.low, scale)} to {figure(estimate.high, scale)}"


def explained(estimate: Estimate, scale: Scale) -> str:
    """The interval, or why there is none; and any note on the value."""
    if not estimate.defined:
        return estimate.reason or ""
    if estimate.note:
        return f"{span(estimate, scale)}; {estimate.note}"
    ends = span(estimate, scale)
    return f"{ends}: {estimate.reason}" if estimate.reason else ends


def with_interval(estimate: Estimate, scale: Scale) -> str:
    if not estimate.defined:
        return f"{UNDEFINED} ({estimate.reason})"
    return f"{figure(estimate.value, scale)} ({explained(estimate, scale)})"


def gap_with_interval(estimate: Estimate, scale: Scale, *, signed: bool = False) -> str:
    if not estimate.defined:
        return f"{UNDEFINED} ({estimate.reason})"
    value, low, high = (
        points(each, scale, signed=signed) for each in (estimate.value, estimate.low, estimate.high)
    )
    ends = f"{NO_INTERVAL}: {estimate.reason}" if estimate.reason else f"{low} to {high}"
    unit = " points" if scale.percent else ""
    return f"{value}{unit} ({ends})"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def names_for(labels: Sequence[Label], given: Mapping[Label, str]) -> dict[Label, str]:
    """The given names under our own labels, since a file of names spells every label as text."""
    by_spelling = {spelling_key(label): name for label, name in given.items()}
    found = ((label, given.get(label) or by_spelling.get(spelling_key(label))) for label in labels)
    return {label: name for label, name in found if name}
