"""Names with a *, which stands for a class: one column for each."""

import re
from collections.abc import Collection, Sequence

from confusion._base.errors import InputError
from confusion._base.text import listing, quoted


def class_in(column: str, pattern: str) -> str | None:
    """What the * stands for in this column's name, if it fits the pattern."""
    before, star, after = map(re.escape, pattern.strip().partition("*"))
    match = re.fullmatch(f"{before}(.+){after}", column.strip(), re.IGNORECASE | re.DOTALL)
    return match[1] if match and star else None


def expanded(
    names: Sequence[str], known: Sequence[str], taken: Collection[str], flag: str, where: str
) -> list[str]:
    """The columns that some names and patterns stand for. A pattern passes over `taken` ones."""
    columns = []
    for name in names:
        if "*" not in name or name in known:
            columns.append(name)
            continue
        matches = [column for column in known if class_in(column, name) and column not in taken]
        if not matches:
            raise InputError(
                f"No column of {where} fits {quoted(name)} for {flag}. One * stands for the class. "
                f"The columns are {listing(map(quoted, filter(None, known)), most=12) or 'none'}."
            )
        columns += matches
    return columns


def class_names(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The class of each column: what the * of a pattern in `names` stands for, or else its name."""
    patterns = [name for name in names if name.strip() not in columns]
    classes = []
    for column in columns:
        matches = (class_in(column, pattern) for pattern in patterns)
        classes.append(next(filter(None, matches), column))
    return classes
