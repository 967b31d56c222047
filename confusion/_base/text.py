"""Words and numbers as people read them, for messages, findings and reports alike."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

UNDEFINED = "undefined"
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_UNPRINTABLE = frozenset({"Cc", "Cs", "Zl", "Zp"})


def printable(value: object) -> str:
    r"""A user's text with its control characters spelled out, so that they cannot act.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    text = str(value)
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode() if _needs_escaping(char) else char for char in text
    )


def _needs_escaping(char: str) -> bool:
    return (
        unicodedata.category(char) in _UNPRINTABLE
        or char in _DIRECTION_OVERRIDES
        or char in "\ufffe\uffff"
    )


def clipped(text: str, width: int) -> str:
    """The text in at most `width` characters. The middle is cut, as names differ at their ends.

    >>> clipped("American Indian or Alaska Native, Female", 30)
    'American Indian or…Female'
    """
    if len(text) <= width:
        return text
    tail_length = (width - 1) // 3
    head_length = width - 1 - tail_length
    # One more character on each side shows whether the cut falls between two words.
    head = text[: head_length + 1].rpartition(" ")[0]
    tail = text[len(text) - tail_length - 1 :].partition(" ")[2]
    if 2 * len(head) < head_length:  # too little is left of it without its last word
        head = text[:head_length]
    if 2 * len(tail) < tail_length:
        tail = text[len(text) - tail_length :]
    return f"{head.rstrip()}…{tail.lstrip()}"


def quoted(value: object) -> str:
    """A value for a message: text in quotes, so that '1' is told from 1."""
    text = clipped(printable(value), 120)
    return f"'{text}'" if isinstance(value, str) else text


def listing(items: Iterable[str], *, most: int = 5) -> str:
    """Items as a phrase.

    >>> listing("abc"), listing("abcde", most=2)
    ('a, b and c', 'a, b and 3 more')
    """
    parts = list(items)
    if len(parts) > most + 1:
        parts[most:] = [f"{len(parts) - most:,} more"]
    if not parts:
        return ""
    all_but_last = ", ".join(parts[:-1])
    return " and ".join(filter(None, [all_but_last, parts[-1]]))


def amount(count: float) -> str:
    """A count or a sum of weights, with separators and never an exponent.

    >>> amount(1620), amount(123.456), amount(0.00123)
    ('1,620', '123.5', '0.00123')
    """
    if count == int(count) or count >= 1000:
        return f"{round(count):,}"
    decimals_for_three_digits = 2 - math.floor(math.log10(abs(count)))
    return f"{count:,.{max(1, decimals_for_three_digits)}f}"


def plural(count: float, noun: str) -> str:
    """A count with its noun.

    >>> plural(1, "row"), plural(1000, "class")
    ('1 row', '1,000 classes')
    """
    if count == 1:
        return f"{amount(count)} {noun}"
    if noun == "person":
        return f"{amount(count)} people"
    ending = "es" if noun.endswith(("s", "x")) else "s"
    return f"{amount(count)} {noun}{ending}"


def percent(share: float, digits: int = 1) -> str:
    """A share that reads 0% or 100% only when it is.

    >>> percent(0.4485, 2), percent(0.99999), percent(0.001, 0), percent(1)
    ('44.85%', '>99.9%', '<1%', '100%')
    """
    if share in (0, 1):
        return f"{share:.0%}"
    return UNDEFINED if math.isnan(share) else f"{_rounded(100 * share, digits, 100)}%"


def decimal(value: float, digits: int = 3) -> str:
    """A number that reads 0 or 1 only when it is."""
    if math.isnan(value):
        return UNDEFINED
    return "∞" if value == math.inf else _rounded(value, digits, 1)


def fixed(value: float, digits: int) -> str:
    """A quantity for which 1 is nothing special. It reads 0 only when it is.

    >>> fixed(0.96, 1), fixed(0.01, 1)
    ('1.0', '<0.1')
    """
    return _rounded(value, digits, 0) if math.isfinite(value) else decimal(value)


def _rounded(value: float, digits: int, whole: int) -> str:
    """The value to so many decimals. One that would round to 0 or `whole` gets a < or a >."""
    step = 10**-digits
    if step <= value <= whole - step:
        return f"{value:.{digits}f}"
    if 0 < value < whole and round(value, digits) == whole:
        return f">{whole - step:.{digits}f}"
    if value > 0 and round(value, digits) == 0:
        return f"<{step:.{digits}f}"
    if value < -1e-12 and round(value, digits) == 0:
        return f">\N{MINUS SIGN}{step:.{digits}f}"
    return f"{value:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def exact(value: float) -> str:
    """A setting or threshold with every digit that it has, and no exponent."""
    from decimal import Decimal

    return f"{Decimal(repr(value)).normalize():f}"


def as_percent(share: float) -> str:
    """A setting such as a level or a limit, with every digit that it has."""
    return f"{exact(round(100 * share, 10))}%"


def p_value(p: float) -> str:
    """A p-value as a statement."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def width_of(text: str) -> int:
    """Columns that the text takes in a terminal."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    combining = sum(bool(unicodedata.combining(char)) for char in text)
    return len(text) + wide - combining


def aligned(rows: Sequence[Sequence[str]], *, left: Sequence[int] = (0,)) -> str:
    """Rows as a plain table. Columns are flush right, but for those in `left`."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, text: str) -> str:
        space = " " * (widths[column] - width_of(text))
        return text + space if column in left else space + text

    lines = ("  ".join(padded(column, text) for column, text in enumerate(row)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)
