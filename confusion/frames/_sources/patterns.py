"""Names with a *, which stands for a class: one column for each."""

import re
from collections.abc import Collection, Sequence

from confusion._base.errors import InputError
from confusion._base.text import listing, quoted


def class_in(column: str, pattern: str) -> str | None:
    """What the * stands for in this column's name, if it fits the pattern."""
    before, star, after = map(re.escape, pattern.strip().partition("*"))
    found = re.fullmatch(f"{before}(.+){after}", column.strip(), re.IGNORECASE | re.DOTALL)
    return found[1] if found and star else None


def expanded(
    given: Sequence[str], known: Sequence[str], taken: Collection[str], flag: str, where: str
) -> list[str]:
    """The columns that some names and patterns stand for. A pattern passes over `taken` ones."""
    columns = []
    for name in given:
        if "*" not in name or name in known:
            columns.append(name)
            continue
        found = [each for each in known if class_in(each, name) and each not in taken]
        if not found:
            raise InputError(
                f"No column of {where} fits {quoted(name)} for {flag}. One * stands for the class. "
                f"The columns are {listing(map(quoted, filter(None, known)), most=12) or 'none'}."
            )
        columns += found
    return columns


def class_names(columns: Sequence[str], given: Sequence[str]) -> list[str]:
    """The class of each column: what its pattern's * stands for, or else its name."""
    patterns = [name for name in given if name.strip() not in columns]
    return [
        next(filter(None, (class_in(column, each) for each in patterns)), column)
        for column in columns
    ]
