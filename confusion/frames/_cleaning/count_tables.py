"""Noticing a table of counts that is being read as if each row were one case.

The name of a column proves nothing, since `n` or `count` may be anything. What gives such a table
away is its shape: no two rows agree in all the other columns, yet none of those is an id.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from polars.exceptions import PanicException

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.spelling import MISSING_WORDS
from confusion._base.text import quoted
from confusion._result.counted import Note
from confusion.frames._grouping.part import Part
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import FIRST_ROWS

Columns: TypeAlias = Mapping[str, Sequence[str]]  # the first rows, as text, by column name

# As R, Polars, pandas and SQL engines name it. The last three stand for no name at all.
_COUNT = re.compile(
    r"n+|len|size|cnt|freq(uency)?|(row_?|total_?)?counts?(_?star)?(\(.*\))?|total|num(ber)?"
    r"|((n|num|number_of)_?)?(rows|cases|samples|records)|count_of_.+|0|f0_|_c(ol)?\d"
)
_INDEX_OR_SHARE = re.compile(r"|x|index|unnamed: 0|.*(prop(ortion)?|share|pct|percent(age)?|%)")
_WHOLE = re.compile(r"\d+([.,]0*)?|\d{1,3}([,. ]\d{3})+|\d(\.\d+)?[eE]\+\d+")
_FILE = "\0file"  # a column of our own, which no header can hold
MOST_FILES = 50
_MOST_COLUMNS = 100
# These limits are our own rules of thumb.
_FEWEST_ROWS = 3  # to suspect a column whatever its name
_FEWEST_CELLS_A_GROUP = 1.5  # on average
_LEAST_FILLED = 0.75  # the share of all the cells that joined tables have, on average


def check_for_counts(parts: Sequence[Part]) -> Iterator[Note]:
    """Refuses what is plainly a table of counts, and notes what may be one."""
    used = parts[0].query.names
    header = parts[0].table.picked.columns
    if "count" in used or len(header) > _MOST_COLUMNS:
        return
    unused = [name for name in header if name.strip() not in used.values()]
    named = [name for name in unused if _COUNT.fullmatch(_in_snake_case(name))]
    is_small = _FEWEST_ROWS <= sum(part.rows for part in parts) <= FIRST_ROWS
    if not (named or (unused and is_small)):
        return
    columns = _first_rows(parts)
    named_counts = [name for name in named if _may_be_counts(name, columns[name])]
    if named_counts:
        yield from _judge_shape(parts[0], columns, named_counts, is_named=True, is_small=is_small)
        return
    possible = [name for name in unused if _may_be_counts(name, columns[name])]
    if possible:
        # Under a name that we do not know, such as "patients", the counts come last.
        yield from _judge_shape(
            parts[0], columns, [possible[-1]], is_named=False, is_small=is_small
        )


def _judge_shape(
    part: Part, columns: Columns, suspects: Sequence[str], *, is_named: bool, is_small: bool
) -> Iterator[Note]:
    """`suspects` are columns of whole numbers. Only if they are named as counts does it refuse."""
    name = suspects[0]
    used = part.query.names
    label_names = {used[role] for role in part.query.labels}
    labels = [column for column in columns if column.strip() in label_names]
    score_name = used.get(Role(Use.SCORE))
    others = [
        column
        for column, values in columns.items()
        if column not in (*labels, *suspects, _FILE)
        and (column.strip() == score_name or _may_be_groups(column, values))
    ]
    has_the_shape = any(_is_grouped(columns, labels, by) for by in (others, [*others, _FILE]))
    remedy = f"add --count {quoted(name.strip())} (count=)"
    if is_named and has_the_shape and len(columns[_FILE]) > 1:
        raise InputError(
            f"{part.name}: no two rows are alike, and the column {quoted(name)} holds whole "
            f"numbers, so this looks like a table of counts. If it is, {remedy}. If each row is "
            "one case, rename or remove that column."
        )
    if is_named and not others and _is_repeated(columns, labels):
        raise InputError(
            f"{part.name}: the same few rows come again and again in turn, and the column "
            f"{quoted(name)} holds whole numbers, so this looks like tables of counts that were "
            f"joined. If it is, {remedy}. If each row is one case, rename or remove that column."
        )
    if is_named or (has_the_shape and is_small):
        yield Note(
            f"Each row counts once. If {quoted(name)} says how many it stands for, {remedy}.",
            warning=has_the_shape or _distinct(columns, labels) == len(columns[_FILE]),
        )


def _in_snake_case(name: str) -> str:
    return "_".join(name.casefold().split())


def _first_rows(parts: Sequence[Part]) -> Columns:
    """The first rows of all the columns, used or not.

    They may span files, since an engine may write each row of a small table to its own.
    """
    names = [*parts[0].table.picked.columns, _FILE]
    rows: list[Sequence[object]] = []
    for part in parts[:MOST_FILES]:
        if len(rows) < FIRST_ROWS and part.table.picked.columns == parts[0].table.picked.columns:
            # Each library fails in its own way on a value that Python has no type for, such as
            # the date 'infinity'. A column that is not used must not stop the run.
            with suppress(Exception, PanicException):
                rows += ([*row, part.name] for row in part.table.first_rows())
    return {
        name: ["" if row[i] is None else str(row[i]).strip() for row in rows]
        for i, name in enumerate(names)
    }


def _may_be_counts(name: str, values: Sequence[str]) -> bool:
    """Whether a column holds whole numbers that are neither all 1 nor the numbers of the rows."""
    filled = [value for value in values if value and value.casefold() not in MISSING_WORDS]
    is_index = any(filled == [str(i + start) for i in range(len(filled))] for start in (0, 1))
    if is_index and not _COUNT.fullmatch(_in_snake_case(name)):
        return False
    return all(map(_WHOLE.fullmatch, filled)) and any(number_of(value) != 1 for value in filled)


def _may_be_groups(name: str, values: Sequence[str]) -> bool:
    """False for row numbers and shares, which say nothing of the shape of a table of counts."""
    has_fractions = any((number_of(value.replace(",", ".")) or 0) % 1 for value in values)
    return not (has_fractions or _INDEX_OR_SHARE.fullmatch(name.strip().casefold()))


def _distinct(columns: Columns, names: Sequence[str]) -> int:
    """The number of distinct rows in these columns."""
    return len(set(zip(*(columns[name] for name in names), strict=True)))


def _is_grouped(columns: Columns, labels: Sequence[str], by: Sequence[str]) -> bool:
    """Whether each cell comes once in each group, and the groups have several cells."""
    rows = len(columns[_FILE])
    return (
        _distinct(columns, [*labels, *by]) == rows
        and _FEWEST_CELLS_A_GROUP * _distinct(columns, by) <= rows
    )


def _is_repeated(columns: Columns, labels: Sequence[str]) -> bool:
    """Whether the rows are several tables, one after another or sorted, each with most cells."""
    cells = list(zip(*(columns[name] for name in labels), strict=True))
    times = Counter(cells)
    if len(times) < _FEWEST_ROWS:
        return False
    tables = 1
    seen: set[tuple[str, ...]] = set()
    for cell in cells:
        if cell in seen:
            tables, seen = tables + 1, set()
        seen.add(cell)
    return len(set(times.values())) == 1 or len(cells) >= _LEAST_FILLED * tables * len(times)
