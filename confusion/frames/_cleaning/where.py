"""Which values of a column a `where` names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from typing import Any

from confusion._base.errors import suggestion
from confusion._base.labels import number_of
from confusion._base.numerals import as_whole
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._cleaning.cleaner import Unwanted
from confusion.frames._cleaning.ranges import out_of_range
from confusion.frames._cleaning.spelling import spellings_of
from confusion.frames._grouping.part import Part

_MIDNIGHT = re.compile(r"[T ]00:00:00(\.0+)?Z?\Z")  # which is how many formats keep a date


def filters(part: Part, reading: EvaluationReading) -> list[Unwanted]:
    """For each condition of `where`, the values whose rows it leaves out."""
    unwanted = []
    for role, condition in zip(part.query.filters, reading.filters, strict=True):
        name, operator, texts = condition
        values = part.records.columns[role].values
        if condition.is_range:
            unwanted.append(out_of_range(condition, role, values, reading.null))
            continue
        named = {value for text in texts for value in _values_named(text, values, reading)}
        choices = " or ".join(quoted(text) if text else "empty" for text in texts)
        if operator == "=":
            unwanted.append(Unwanted(f"{quoted(name)} is not {choices}", role, set(values) - named))
        else:
            unwanted.append(Unwanted(f"{quoted(name)} is {choices}", role, named))
    return unwanted


def unknown_values(parts: Sequence[Part], reading: EvaluationReading) -> Iterator[Note]:
    """A warning for each value that `where` names and no row has."""
    for role, condition in zip(parts[0].query.filters, reading.filters, strict=True):
        if condition.is_range:
            continue
        name, _, texts = condition
        values = [value for part in parts for value in part.records.columns[role].values]
        for text in texts:
            if text and not _values_named(text, values, reading):
                # Sorted, since a group-by gives its values in no fixed order.
                present = (value for value in values if value is not None)
                near = suggestion(text, nsmallest(1000, present, key=str))
                yield Note(f"No row has {quoted(text)} in {quoted(name)}. {near}", warning=True)


def _values_named(text: str, values: Sequence[Any], reading: EvaluationReading) -> set[Any]:
    """The values, as they were read, that this text names. An empty text names the missing ones.

    Other spellings are named too, unless `spellings` keeps them apart.
    """
    if not text:
        blanks = ("", *reading.null)
        return {value for value in values if value is None or str(value).strip() in blanks}
    texts = {value: str(value).strip() for value in values if value is not None}
    exact = {value for value in texts if _MIDNIGHT.sub("", texts[value]) == text}
    if exact and reading.spellings == "keep" and not all(map(as_whole, texts.values())):
        return exact  # among fractions, 2 and 2.0 are two groups
    twins = spellings_of(text, values, replace(reading, spellings=reading.spellings or "merge"))
    return (exact | twins) or _same_number(text, texts)


def _same_number(text: str, texts: dict[Any, str]) -> set[Any]:
    """The values that are the same number as the text. `texts` has each value as text.

    2.5 names 2,5, and 2.50 where all have two decimals. Version 1.1 is not version 1.10.
    """
    text = text.replace(",", ".")
    number = number_of(text)
    if number is None:
        return set()
    dotted = {value: written.replace(",", ".") for value, written in texts.items()}
    numbers = {
        value: written for value, written in dotted.items() if number_of(written) is not None
    }
    if spelled_alike := {value for value in numbers if numbers[value] == text}:
        return spelled_alike
    decimal_places = {len(written.partition(".")[2]) for written in numbers.values()}
    is_fixed = len(decimal_places) == 1
    return {
        value
        for value in numbers
        if number_of(numbers[value]) == number and (is_fixed or not isinstance(value, str))
    }
