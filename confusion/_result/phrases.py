"""How classes, groups and figures are named in sentences."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from confusion._base.labels import Label, number_of, spelling_key
from confusion._base.text import (
    UNDEFINED,
    amount,
    as_percent,
    clipped,
    decimal,
    fixed,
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
    """A metric or its definition, of which only this matters: is it shown as a percentage?"""

    @property
    def percent(self) -> bool: ...


@dataclass(frozen=True)
class Phrases:
    """Words for one evaluation's classes and counts."""

    names: Mapping[Label, str]
    in_full: Mapping[Label, str]  # the names that had to be shortened
    weighted: bool
    level: float  # of the intervals
    unit: str  # what a row is called

    estimated: str = ""  # where counts are estimates from a labelled sample: their unit

    background: Label | None = None

    @staticmethod
    def of(
        labels: Sequence[Label],
        user_names: Mapping[Label, str],
        weighted: bool,
        level: float,
        unit: str,
    ) -> "Phrases":
        """Gives each class a name that is printable, short and unlike any other."""
        names = {label: printable(user_names.get(label, label)) for label in labels}
        uses = Counter(names.values())
        for label, name in names.items():
            if uses[name] > 1:  # ImageNet has two classes called crane
                names[label] = f"{name} ({printable(label)})"
        too_long = [label for label, name in names.items() if len(name) > _LONGEST]
        in_full = {}
        for number, label in enumerate(too_long, 1):
            # The number keeps long names apart, however they are cut.
            in_full[label] = f"[{number}] {names[label]}"
            names[label] = clipped(in_full[label], _LONGEST)
        return Phrases(names, in_full, weighted, level, unit)

    def name(self, label: Label | None) -> str:
        if label is None:
            return INVALID if self.background is None else f"({printable(self.background)})"
        return self.names.get(label) or printable(label)

    def label(self, label: Label | None) -> str:
        """A class in a sentence: “cat”, or class 1."""
        if label is None:
            return "no class at all" if self.background is None else "nothing"
        name = self.name(label)
        return quote(name) if number_of(name) is None else f"class {name}"

    def rows(self, count: float) -> str:
        if self.estimated:
            return f"{amount(count)} estimated {clipped(printable(self.estimated), _LONGEST)}"
        return f"{amount(count)} weighted rows" if self.weighted else plural(count, self.unit)

    def interval(self, estimate: Estimate, scale: Scale, *, corrected: bool = False) -> str:
        """The interval with its name, or why there is none; and any note on the value."""
        if not estimate.defined or estimate.reason:
            return explained(estimate, scale)
        return f"{self._interval_name(corrected)} {explained(estimate, scale)}"

    def with_interval(self, estimate: Estimate, scale: Scale) -> str:
        """Such as: 65.2% (95% interval 58.4% to 71.4%)."""
        value = figure(estimate.value, scale)
        return f"{value} ({self.interval(estimate, scale)})"

    def difference(
        self, estimate: Estimate, scale: Scale, *, signed: bool = False, corrected: bool = False
    ) -> str:
        """Such as: 19.9 points (95% interval 14.1 to 25.3).

        A `corrected` interval is wider, to allow for the number of comparisons that were made.
        """
        if not estimate.defined:
            return f"{UNDEFINED} ({estimate.reason})"
        value, low, high = (
            points(number, scale, signed=signed)
            for number in (estimate.value, estimate.low, estimate.high)
        )
        ends = f"{self._interval_name(corrected)} {low} to {high}"
        if estimate.reason:
            ends = f"{NO_INTERVAL}: {estimate.reason}"
        return f"{value}{' points' if scale.percent else ''} ({ends})"

    def _interval_name(self, corrected: bool) -> str:
        return "adjusted interval" if corrected else f"{as_percent(self.level)} interval"

    def where(self, where: Where) -> str:
        """A place in a sentence, such as: “cat” in site “north”."""
        parts = []
        if where.label is not None:
            parts.append(self.label(where.label))
        if where.key:
            parts.append(group(where.by, where.key))
        if parts:
            return " in ".join(parts)
        return columns(where.by) if where.by else "all rows"


def quote(text: str) -> str:
    """A user's text in quotation marks, for use in our sentences.

    Right-to-left text is closed with a direction mark, or it would reorder the numbers after it.
    """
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
    text = fixed(100 * value, 1) if scale.percent else decimal(value)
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


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def names_for(labels: Sequence[Label], user_names: Mapping[Label, str]) -> dict[Label, str]:
    """The user's names keyed by our own labels, since a file of names has every label as text."""
    by_spelling = {spelling_key(label): name for label, name in user_names.items()}
    names = {}
    for label in labels:
        if name := user_names.get(label) or by_spelling.get(spelling_key(label)):
            names[label] = name
    return names
