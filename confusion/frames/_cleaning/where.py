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
from confusion.frames._cleaning.spelling import spellings_of
from confusion.frames._grouping.part import Part

_MIDNIGHT = re.compile(r"[T ]00:00:00(\.0+)?Z?\Z")  # which is how many formats keep a date


def filters(part: Part, reading: EvaluationReading) -> list[Unwanted]:
    found = []
    for role, (name, keeps, given) in zip(part.query.filters, reading.filters, strict=True):
        values = part.records.columns[role].values
        named = {value for text in given for value in _named(text, values, reading)}
        choices = " or ".join(quoted(text) if text else "empty" for text in given)
        if keeps:
            found.append(Unwanted(f"{quoted(name)} is not {choices}", role, set(values) - named))
        else:
            found.append(Unwanted(f"{quoted(name)} is {choices}", role, named))
    return found


def unknown_values(parts: Sequence[Part], reading: EvaluationReading) -> Iterator[Note]:
    for role, (name, _, given) in zip(parts[0].query.filters, reading.filters, strict=True):
        values = [value for part in parts for value in part.records.columns[role].values]
        for text in given:
            if text and not _named(text, values, reading):
                # Sorted, since a group-by gives its values in no fixed order.
                choices = nsmallest(1000, (v for v in values if v is not None), key=str)
                near = suggestion(text, choices)
                yield Note(f"No row has {quoted(text)} in {quoted(name)}. {near}", warning=True)


def _named(text: str, values: Sequence[Any], reading: EvaluationReading) -> set[Any]:
    """The values that make one group. No text names the missing ones.

    Near-twins are named too, unless they are kept apart.
    """
    if not text:
        return {v for v in values if v is None or str(v).strip() in ("", *reading.null)}
    texts = {value: str(value).strip() for value in values if value is not None}
    exact = {value for value in texts if _MIDNIGHT.sub("", texts[value]) == text}
    if exact and reading.spellings == "keep" and not all(map(as_whole, texts.values())):
        return exact  # among fractions, 2 and 2.0 are two groups
    twins = spellings_of(text, values, replace(reading, spellings=reading.spellings or "merge"))
    return exact | twins or _same_number(text, texts)


def _same_number(text: str, texts: dict[Any, str]) -> set[Any]:
    """2.5 names 2,5, and 2.50 where all have two decimals. Version 1.1 is not version 1.10."""
    text = text.replace(",", ".")
    if (number := number_of(text)) is None:
        return set()
    dotted = {value: each.replace(",", ".") for value, each in texts.items()}
    numbers = {value: each for value, each in dotted.items() if number_of(each) is not None}
    if spelled_alike := {value for value in numbers if numbers[value] == text}:
        return spelled_alike
    is_fixed = len({len(each.partition(".")[2]) for each in numbers.values()}) == 1
    return {
        value
        for value in numbers
        if number_of(numbers[value]) == number and (is_fixed or not isinstance(value, str))
    }
