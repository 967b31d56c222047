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
from confusion.frames._grouping.part import Part
from confusion.frames._sources.roles import Role, Use

# The date that a text is, by what is taken to come first: "day", "month" or "year".
_Readings = Mapping[str, datetime.date]

_TIME = Role(Use.TIME)
_UNKNOWN_CENTURY = 4  # a leap year that no data has
_REMEDY = "Write the dates like 2026-03-14."
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"\A(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]+([a-z]{3,})\.?[-/, ]+(\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"([a-z]{3,})\.?[-/ ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d)")


def periods_of(
    parts: Sequence[Part], reading: EvaluationReading
) -> list[dict[str | None, str | None]]:
    """For each table, the start of each value's period."""
    dates_by_table = [_dates(part, reading) for part in parts]
    column = parts[0].query.names[_TIME]
    all_dates = {text: readings for dates in dates_by_table for text, readings in dates.items()}
    _refuse_both_orders(all_dates, column)
    periods: list[dict[str | None, str | None]] = []
    for part, dates in zip(parts, dates_by_table, strict=True):
        # Files may come from different countries, so none settles the order for another.
        where = f"{part.name}: in the column {quoted(column)}"
        order = _day_or_month_first(dates, where)
        _refuse_doubtful_years(dates, order, where)
        starts = {text: str(period_start(dates[text][order], reading.every)) for text in dates}
        periods.append({text: starts.get(text) for text in part.records.columns["time"].present()})
    return periods


def _dates(part: Part, reading: EvaluationReading) -> dict[str, _Readings]:
    """The readings of each value that is not missing. It refuses a value that is no date."""
    missing = {"", "nat", *MISSING_WORDS, *map(str.casefold, (*NULL_WORDS, *reading.null))}
    dates: dict[str, _Readings] = {}
    for text in part.records.columns["time"].present():
        if not text or text.casefold() in missing:
            continue
        dates[text] = _readings(text.casefold())
        fault = _fault_in(dates[text])
        if fault:
            raise InputError(
                f"{part.locate(_TIME, [text])}: the column {quoted(part.query.names[_TIME])} holds "
                f"{quoted(text)}, {fault}. Write it like 2026-03-14; turn a count of seconds or "
                "days into a date first."
            )
    return dates


def _fault_in(readings: _Readings) -> str | None:
    # A two-digit year in front is only ever a ground for doubt, and is never the reading taken.
    usable = [date for order, date in readings.items() if order != "year"]
    if not usable:
        return "which is no date that we can read"
    if any(date.year == _UNKNOWN_CENTURY for date in usable):
        return "whose century could be this one or the last"
    return None


def _year(digits: str) -> int:
    """Two digits are of the 1900s from 69 on, as in POSIX. Excel starts those earlier."""
    year = int(digits)
    if len(digits) > 2:
        return year
    if year >= 69:
        return 1900 + year
    return 2000 + year if year < 50 else _UNKNOWN_CENTURY


def _readings(text: str) -> _Readings:
    """The readings of a lower-case text that are real dates."""
    dates = {}
    for order, (year, month, day) in _fields_by_order(_WEEKDAY.sub("", text)).items():
        with suppress(ValueError):
            dates[order] = datetime.date(_year(year), int(month), int(day))
    return dates


def _fields_by_order(text: str) -> dict[str, tuple[str, str, str]]:
    """The year, month and day, for each order that the text could be written in."""
    if match := _YEAR_LAST.fullmatch(text):
        first, second, last = match.groups()
        by_order = {"day": (last, second, first), "month": (last, first, second)}
        if len(first) == len(last):
            by_order["year"] = (first, second, last)
        return by_order
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, *rest = filter(None, match.groups())
        day = rest[0] if rest else "1"
    elif match := _DAY_THEN_NAME.fullmatch(text):
        day, name, year = match.groups()
        month = _month_number(name)
    elif match := _NAME_THEN_DAY.fullmatch(text):
        name, day, year = match.groups()
        month = _month_number(name)
    else:
        return {}
    return {"day": (year, month, day), "month": (year, month, day)}


def _month_number(name: str) -> str:
    """From a month's name or the start of it. Any other word gives 0, which makes no date."""
    for number, month in enumerate(_MONTHS.split(), 1):
        if month.startswith(name):
            return str(number)
    return "0"


def _counterexample(order: str, dates: Mapping[str, _Readings]) -> str | None:
    """A value that cannot be read in this order."""
    return min((text for text, readings in dates.items() if order not in readings), default=None)


def _refuse_both_orders(dates: Mapping[str, _Readings], column: str) -> None:
    month_first = _counterexample("day", dates)
    day_first = _counterexample("month", dates)
    if month_first and day_first:
        raise InputError(
            f"The column {quoted(column)} has the month first in {quoted(month_first)}, and the "
            f"day first in {quoted(day_first)}. {_REMEDY}"
        )


def _day_or_month_first(dates: Mapping[str, _Readings], where: str) -> str:
    """Gives "day" or "month". It refuses the dates if the order matters and none settles it."""
    if _counterexample("day", dates):
        return "month"
    doubtful = [text for text in dates if dates[text].get("day") != dates[text].get("month")]
    if doubtful and not _counterexample("month", dates):
        raise InputError(
            f"{where}, {quoted(min(doubtful))} could have the day or the month first, and no other "
            f"date there settles it. {_REMEDY}"
        )
    return "day"


def _refuse_doubtful_years(dates: Mapping[str, _Readings], order: str, where: str) -> None:
    """Refuses dates such as 26-03-14, if they lie at least as close with the year first."""
    if not dates or _counterexample("year", dates):
        return
    year_first = [readings["year"] for readings in dates.values()]
    year_last = [readings[order] for readings in dates.values()]
    is_as_close = max(year_first) - min(year_first) <= max(year_last) - min(year_last)
    if is_as_close and year_first != year_last:
        raise InputError(
            f"{where}, {quoted(min(dates))} could have the year first or last. {_REMEDY}"
        )
