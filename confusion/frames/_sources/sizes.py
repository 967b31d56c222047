"""The table of `--sizes`: how large each stratum is, where the input holds only the sample."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from confusion._base.errors import InputError
from confusion._base.spelling import cleaned
from confusion._base.sums import add_up
from confusion._base.text import listing, quoted
from confusion._counts.cells import as_count
from confusion._counts.groups import key_text
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sampling import IN_ROWS
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.numbers import Numbers
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Table
from confusion.frames._sources.totals import TOTALS
from confusion.frames._sources.usual_names import folded

_MOST_STRATA = 10_000
# Under any other heading a size may be an area, of which no sample is a known share.
_OF_ROWS = re.compile(
    r"n|size|count|total|population"
    r"|((n|num|number of|total)[ _]?)?(rows|cases|items|records|people|pixels)"
)
_OF_TRUE_CLASSES = ("actual", "reference", "truth", "true")


@dataclass(frozen=True)
class Sizes:
    """Each stratum's size, by its value in each of `columns` as that is written."""

    name: str
    columns: tuple[str, ...]
    unit: str
    by_key: Mapping[tuple[str, ...], float]

    @property
    def matrix_axis(self) -> str:
        """Which classes of a finished matrix these are the sizes of."""
        return "actual" if folded(self.columns[0]) in _OF_TRUE_CLASSES else "predicted"


def sizes_picker(reading: EvaluationReading) -> Picker:
    """Picks every column, since only their values can tell which one has the sizes."""
    every_column = EvaluationReading(explore=["*"], encoding=reading.encoding)
    return Picker("the sizes", every_column, skipped=(Use.ACTUAL, Use.PREDICTED), fewest_columns=2)


def read_sizes(table: Table, strata: Sequence[str]) -> Sizes:
    """`strata` are the columns of --sampled-by. Without any, they are all but the last column."""
    key_roles, size_role = _columns(table, strata)
    parser = Numbers(table, size_role, [])
    by_key: dict[tuple[str, ...], float] = {}
    for lazy, lines in table.batches():
        frame = lazy.collect()
        keys = frame.select(pl.col(key_roles).cast(pl.String).fill_null("")).rows()
        for written, size, line in zip(keys, parser.parse(frame[size_role]), lines, strict=True):
            key = tuple(map(cleaned, written))
            where = f"{table.name}, {table.unit} {line:,}: the stratum {quoted(key_text(key))}"
            if key in by_key:
                raise InputError(f"{where} already has a size.")
            if size is None:
                raise InputError(f"{where} has no size.")
            if not 0 <= size < math.inf:
                raise InputError(f"{where} has the size {size:g}, and a size is zero or more.")
            if len(by_key) == _MOST_STRATA:
                raise InputError(f"{table.name} has over {_MOST_STRATA:,} strata, the limit.")
            by_key[key] = as_count(size, "a size")
    parser.finish()

    names = table.picked.names
    unit = IN_ROWS if _OF_ROWS.fullmatch(folded(names[size_role])) else names[size_role]
    return Sizes(table.name, tuple(names[role] for role in key_roles), unit, _without_total(by_key))


def _without_total(by_key: dict[tuple[str, ...], float]) -> dict[tuple[str, ...], float]:
    """A row that is called a total, and is the sum of the others, is no stratum."""
    whole = add_up(by_key.values())
    return {
        key: size
        for key, size in by_key.items()
        if not (key[0].casefold() in TOTALS and math.isclose(2 * size, whole))
    }


def _columns(table: Table, strata: Sequence[str]) -> tuple[list[Role], Role]:
    """The columns of the strata's keys, and the one of their sizes."""
    picked = table.picked
    in_order = sorted(picked.positions, key=picked.positions.__getitem__)
    by_name = {folded(picked.names[role]): role for role in in_order if picked.names[role]}
    roles = list(by_name.values())
    keys = [by_name[name] for name in map(folded, strata) if name in by_name]
    if not strata:
        sizes = [role for name, role in by_name.items() if _OF_ROWS.fullmatch(name)]
        sizes = sizes or _holding_numbers(table, roles)[-1:] or roles[-1:]
        keys = [role for role in roles if role not in sizes]
    elif len(strata) == 1 and not keys:  # a lone column of strata may go by another name there
        keys = roles[:1]
    sizes = [role for role in roles if role not in keys]
    if len(sizes) != 1 or not keys or len(keys) < len(strata):
        wanted = listing(map(quoted, strata)) or "the strata's columns"
        raise InputError(
            f"For --sizes, {quoted(table.name)} needs {wanted} and one more column, of sizes. It "
            f"has {listing(quoted(picked.names[role]) for role in roles)}."
        )
    return keys, sizes[0]


def _holding_numbers(table: Table, roles: Sequence[Role]) -> list[Role]:
    """The columns in which some value is written as a number."""
    rows = table.first_rows()
    positions = table.picked.positions
    return [
        role
        for role in roles
        if any(re.fullmatch(r"[\d\s.,eE+-]*\d\s*", str(row[positions[role]])) for row in rows)
    ]
