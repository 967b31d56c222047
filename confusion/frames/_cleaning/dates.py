"""Dates as people and spreadsheets write them, and the periods that they fall in."""

import datetime
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from confusion._base.calendar import period_start
from confusion._base.errors import InputError
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.query import Part

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"\A(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]+([a-z]{3,})\.?[-/, ]+(\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"([a-z]{3,})\.?[-/ ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)")


def periods_of(
    parts: Sequence[Part], reading: EvaluationReading
) -> list[dict[str | None, str | None]]:
    """For each table, the start of each value's period. One order of day and month serves all."""
    lacking = {"", "nat", *MISSING_WORDS, *map(str.casefold, (*NULL_WORDS, *reading.null))}
    values = [part.records.columns["time"].present() for part in parts]
    found: dict[str, Mapping[str, datetime.date]] = {}
    for part, own in zip(parts, values, strict=True):
        for text in (each for each in own if each and each.casefold() not in lacking):
            found[text] = _readings(text.casefold())
            if not found[text].keys() - {"year"}:
                raise InputError(
                    f"{part.locate('time', [text])}: the column {quoted(part.query.names['time'])} "
                    f"holds {quoted(text)}, which is no date that we can read. Write it like "
                    "2026-03-14; turn a count of seconds or days into a date first."
                )
    order = _order(found, parts[0].query.names["time"])
    starts = {text: str(period_start(ways[order], reading.every)) for text, ways in found.items()}
    return [{text: starts.get(text) for text in own} for own in values]


def _readings(text: str) -> dict[str, datetime.date]:
    """The date, if the day comes before the month, and if it comes after."""
    text = _WEEKDAY.sub("", text)
    ways: dict[str, tuple[str, ...]] = {}
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = found.groups()
        ways = {"day": (year, second, first), "month": (year, first, second)}
        ways |= {"year": (first, second, year)} if len(first) == len(year) else {}
    elif found := _YEAR_FIRST.fullmatch(text):
        ways = dict.fromkeys(("day", "month"), (*filter(None, found.groups()), "1")[:3])
    elif found := _DAY_THEN_NAME.fullmatch(text) or _NAME_THEN_DAY.fullmatch(text):
        day, name = sorted(found.groups()[:2], key=str.isalpha)
        month = next((i for i, m in enumerate(_MONTHS.split(), 1) if m.startswith(name)), 0)
        ways = dict.fromkeys(("day", "month"), (found[3], str(month), day))
    dates = {}
    for order, (year, *rest) in ways.items():
        with suppress(ValueError):
            dates[order] = datetime.date(int(year) + 2000 * (len(year) == 2), *map(int, rest))
    return dates


def _order(found: Mapping[str, Mapping[str, datetime.date]], column: str) -> str:
    against = {
        o: min((t for t in found if o not in found[t]), default=None) for o in ("day", "month")
    }
    doubtful = min(
        (t for t, ways in found.items() if ways.get("day") != ways.get("month")), default=None
    )
    remedy = "Write the dates like 2026-03-14."
    if all(against.values()):
        raise InputError(
            f"The column {quoted(column)} has the month first in {quoted(against['day'])}, and the "
            f"day first in {quoted(against['month'])}. {remedy}"
        )
    if doubtful and not any(against.values()):
        raise InputError(
            f"In the column {quoted(column)}, {quoted(doubtful)} could have the day or the month "
            f"first, and no other date settles it. {remedy}"
        )
    order = "month" if against["day"] else "day"
    if found and all("year" in ways for ways in found.values()):
        years, usual = ([ways[o] for ways in found.values()] for o in ("year", order))
        if max(years) - min(years) < max(usual) - min(usual):
            raise InputError(
                f"In the column {quoted(column)}, {quoted(min(found))} could have the year first "
                f"or last. {remedy}"
            )
    return order
