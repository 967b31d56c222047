"""Which values of a column lie outside a `where` with <, <=, > or >=."""

import datetime
import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import is_missing
from confusion._base.text import quoted
from confusion._options.evaluation_reading import Filter
from confusion.frames._cleaning.cleaner import Unwanted

_TESTS: dict[str, tuple[Callable[[Any, Any], bool], str, str]] = {
    # The test, and its words for numbers and for dates.
    "<": (operator.lt, "under", "before"),
    "<=": (operator.le, "at most", "on or before"),
    ">": (operator.gt, "over", "after"),
    ">=": (operator.ge, "at least", "on or after"),
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")  # 1,000 could be a thousand


def out_of_range(
    condition: Filter, role: str, values: Sequence[Any], null: Sequence[str]
) -> Unwanted:
    """A missing value is in no range. A time is on the day that it shows."""
    name, sign, (limit_text,) = condition
    test, of_numbers, of_dates = _TESTS[sign]
    is_date = bool(_DATE.match(limit_text))
    parse: Callable[[str], Any] = _as_number
    if is_date:
        parse = _as_day if _DATE.fullmatch(limit_text) else _as_time
    limit = parse(limit_text)
    if limit is None:
        raise InputError(
            f"--where compares {quoted(name)} with {quoted(limit_text)}, which is neither a number "
            "nor a date written like 2026-03-14."
        )

    def is_within(value: object) -> bool:
        text = str(value).strip()
        if is_missing(value) or text in ("", *null):
            return False
        parsed = parse(text)
        if parsed is None:
            kind = "a date written like 2026-03-14" if is_date else "a plain number"
            raise InputError(
                f"--where compares {quoted(name)} with {limit_text}, but the column holds "
                f"{quoted(text)}, which is not {kind}. If it means missing, say so with --null."
            )
        return _compared(test, parsed, limit, name)

    reason = f"{quoted(name)} is not {of_dates if is_date else of_numbers} {limit_text}"
    return Unwanted(reason, role, {value for value in values if not is_within(value)})


def _compared(test: Callable[[Any, Any], bool], value: Any, limit: Any, name: str) -> bool:
    if isinstance(limit, datetime.datetime):
        if limit.tzinfo is None:
            value = value.replace(tzinfo=None)
        elif value.tzinfo is None:
            raise InputError(f"The times of {quoted(name)} have no zone, so give --where none.")
    return test(value, limit)


def _as_number(text: str) -> Decimal | None:
    with suppress(InvalidOperation):
        number = Decimal(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)
        return None if number.is_nan() else number
    return None


def _as_time(text: str) -> datetime.datetime | None:
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text) if _DATE.match(text) else None
    return None


def _as_day(text: str) -> datetime.date | None:
    time = _as_time(text)
    return time and time.date()
