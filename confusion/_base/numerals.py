"""Numbers that are written as text, and when two of them are the same label."""

import re
from decimal import Decimal
from typing import TypeVar

T = TypeVar("T")

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_DECIMAL_COMMA_ZERO = re.compile(r"([+-]?\d+),00?", re.ASCII)


def with_dot(text: str) -> str:
    """A whole number with a decimal comma, such as 2,0 or 2,00, as 2.0. Other text is unchanged."""
    return _DECIMAL_COMMA_ZERO.sub(r"\1.0", text) if _DECIMAL_COMMA_ZERO.fullmatch(text) else text


def as_whole(text: str) -> str | None:
    """The whole number that a text spells, if any: 1.0 and 1.000e+00 are 1, but 01 stays 01."""
    if text.isascii() and text.isdigit():
        return text
    number = with_dot(text)
    if not NUMBER.fullmatch(number) or Decimal(number) != Decimal(number).to_integral_value():
        return None
    if "." not in number and not re.search("[eE][+-]", number):
        return text  # 12E3 is as likely a code as a number
    whole = str(int(Decimal(number)))
    has_leading_zero = re.match(r"0\d", number)
    return number.partition(".")[0] if has_leading_zero else whole


def without_decimals(value: T) -> T | str:
    """The text 2.0 as 2. Any other value stays as it is.

    >>> without_decimals("2.0"), without_decimals("2.10"), without_decimals(None)
    ('2', '2.10', None)
    """
    if isinstance(value, str):
        return as_whole(value) or value
    return value
