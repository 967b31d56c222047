"""A finished matrix as input, as pandas' crosstab and R's table write it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import Label, number_of, spelling_key
from confusion._base.text import listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.header import Row
from confusion.frames._sources.headings import (
    OTHER,
    axis_title,
    rows_by_corner,
    rows_by_titles,
    without_role,
)
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Batch, Table
from confusion.frames._sources.totals import (
    TOTALS,
    check_totals,
    refuse_other_figures,
    refuse_unnamed_totals,
    up_to_totals,
)
from confusion.frames._sources.usual_names import role_named

_WHOLE = re.compile(r"\d+([.,]0{1,2})?|\d\.\d+e\+\d+", re.ASCII | re.IGNORECASE)


class _Block(NamedTuple):
    header: list[str]  # with a corner cell
    body: list[Row]
    claims: Sequence[tuple[str, str | None]] = ()  # headings, and what they say that the rows are


_NONE = _Block([], [])


def crosstab_table(name: str, grids: Iterable[Sequence[Row]], reading: EvaluationReading) -> Table:
    """The matrix as rows of (actual, predicted, count), to be tidied as any other file is."""
    assert reading.matrix_rows is not None
    roles = ("actual", "predicted", "weight", "count", "baseline", "score", "by")
    if given := [f"--{role}" for role in roles if getattr(reading, role)]:
        raise InputError(
            f"A finished matrix has no columns to name, so {listing(given)} cannot be used."
        )
    views = [[row for row in grid if not row.blank] for grid in grids]
    bare = [block for view in views if (block := _bare_block(view, reading.labels or ()))]
    header, body, claims = max(bare or map(_block, views), key=_fitness, default=_NONE)
    if not body:
        raise InputError(
            f"{quoted(name)} is not a finished matrix: expected a row of class names, and below it "
            "rows that each hold a name and its counts, as CSV or in a sheet."
        )
    across = OTHER[reading.matrix_rows]
    if number_of(header[0].strip()) is not None:
        raise InputError(
            f"The corner of {quoted(name)} is the number {header[0]}, so its rows seem to have no "
            "names. Save the matrix with the classes in its first row and its first column or, "
            "if it holds counts alone, give a --label for each row, in order."
        )
    declared = {spelling_key(label) for label in reading.labels or ()}
    header, body, extras = _with_totals_last(header, body, declared)
    columns, rows = header[1:], [row.cells[0] for row in body]
    counts = [_counts(name, row, len(header)) for row in body]
    refuse_unnamed_totals(name, rows, columns, counts, reading)
    notes = [Note(f"Named the rows of {quoted(name)} in the order of --label.")] if bare else []
    for _ in range(2):  # the last row, and then, transposed, the last column
        if spelling_key(rows[-1]) in TOTALS - declared and len(rows) > 1:
            check_totals(name, rows.pop(), columns, counts.pop(), counts)
            notes = [Note(f"The totals in {quoted(name)} add up, and are not counted.")]
        rows, columns, counts = columns, rows, [list(each) for each in zip(*counts, strict=True)]
    if extras:
        notes.append(Note(f"Left out what follows the totals: {listing(map(quoted, extras))}."))
    if set(rows).isdisjoint(columns):  # or else words such as "true" belong to the classes
        (down, plain_rows), (along, plain_columns) = without_role(rows), without_role(columns)
        claims = [*claims, (rows[0], down), (columns[0], along and OTHER[along])]
        rows, columns = plain_rows, plain_columns
    if contrary := [heading for heading, says in claims if says == across]:
        heading = contrary[0]
        raise InputError(
            f"In {quoted(name)}, the corner or heading {quoted(heading)} says that the rows are "
            f"{across}, but --matrix-rows says {reading.matrix_rows}. Correct the wrong one."
        )
    _check_names(name, rows, columns)
    if not declared:
        refuse_other_figures(name, rows, columns, counts)
    if len(rows) > 1 and (sums := {sum(line) for line in counts}) in ({1}, {100}):
        if any(not cell.strip().isdigit() for row in body for cell in row.cells[1:] if cell):
            raise InputError(
                f"Each row of {quoted(name)} adds up to {min(sums)}, so it seems to hold shares, "
                "which do not say how many rows they stand for. Export counts, as whole numbers."
            )
        text = (
            f"Each row of {quoted(name)} adds up to {min(sums)}. If those are shares and not "
            "counts, the intervals are wrong."
        )
        notes.append(Note(text, warning=True))
    cells = [
        (row, *cell)
        for row, line in zip(rows, counts, strict=True)
        for cell in zip(columns, line, strict=True)
    ]
    schema = {reading.matrix_rows: pl.String, across: pl.String, "count": pl.Int128}
    batch = Batch(
        pl.LazyFrame(cells, schema=schema, orient="row"),
        [row.number for row in body[: len(rows)] for _ in columns],
    )
    picked = Picked({Role(Use[name.upper()]): name for name in schema}, {}, {}, [])
    return Table(name, picked, lambda: iter([batch]), notes=notes)


def _with_totals_last(
    header: list[str], body: list[Row], declared: set[str]
) -> tuple[list[str], list[Row], list[str]]:
    """The matrix up to its totals, and the headings of what stood after them, such as an area."""
    if any(len(row.cells) != len(header) for row in body):
        return header, body, []
    columns, rows = header[1:], [row.cells[0] for row in body]
    across, down = up_to_totals(columns, rows, declared), up_to_totals(rows, columns, declared)
    extras = [name for i, name in enumerate(columns) if i not in across]
    extras += [name for i, name in enumerate(rows) if i not in down]

    def kept(cells: list[str]) -> list[str]:
        return [cells[0], *(cells[i + 1] for i in across)]

    return kept(header), [Row(body[i].number, kept(body[i].cells)) for i in down], extras


def _bare_block(rows: Sequence[Row], labels: Sequence[Label]) -> _Block | None:
    """A row and a column of counts for each declared class, and at most those classes on top."""
    names = list(map(str, labels))
    if len(rows) == len(names) + 1 and [cell.strip() for cell in rows[0].cells] == names:
        rows = rows[1:]
    filled = [[cell for cell in row.cells if cell.strip()] for row in rows]
    is_square = len(rows) == len(labels) > 1 and all(len(each) == len(labels) for each in filled)
    if not is_square or any(number_of(cell.strip()) is None for each in filled for cell in each):
        return None
    named = zip(rows, names, filled, strict=True)
    return _Block(["", *names], [Row(row.number, [name, *cells]) for row, name, cells in named])


def _block(rows: Sequence[Row]) -> _Block:
    if len(rows) < 2:
        return _NONE
    filled = [[i for i, cell in enumerate(row.cells) if cell.strip()] for row in rows]
    left, right = filled[-1][0], max(each[-1] for each in filled) + 1
    # A title fills one cell, and a header at least its last two or its only column of counts.
    top = next(
        (
            i
            for i, each in enumerate(filled)
            if each[-1] >= right - 2
            and (len(each) > 1 or each[0] > left)
            and not (axis_title(rows[i]) and right - left > 2)
        ),
        0,
    )
    header, *body = (Row(row.number, row.cells[left:right]) for row in rows[top:])
    if right - left < 2 or not body:
        return _NONE
    cells = header.cells
    if len(cells) == right - left - 1:  # R's write.table leaves the corner out
        cells = ["", *cells]
    elif role_named(body[0].cells[0]) and not "".join(body[0].cells[1:]).strip():
        cells = [body.pop(0).cells[0], *cells[1:]]  # pandas can put the rows' name on its own line
    titles = rows_by_titles(rows[:top], rows[top + 1 :], left)
    return _Block(cells, body, [(cells[0], rows_by_corner(cells[0])), *titles])


def _fitness(block: _Block) -> tuple[bool, bool, int]:
    """The right separator gives every row the header's width."""
    header, body, _ = block
    return bool(body), all(len(row.cells) == len(header) for row in body), len(header)


def _counts(name: str, row: Row, width: int) -> list[int]:
    where = f"{name}, row {row.number:,}"
    if len(row.cells) != width:
        raise InputError(
            f"{where}: found {len(row.cells)} cells, but expected {width}. Is it cut off?"
        )
    counts = []
    for cell in (cell.strip() or "0" for cell in row.cells[1:]):  # a pivot table leaves zeros empty
        if _WHOLE.fullmatch(cell) and not float(cell.replace(",", ".")) % 1:
            counts.append(int(cell) if cell.isdigit() else int(float(cell.replace(",", "."))))
        elif (number_of(cell.replace(",", ".").rstrip("% ")) or 0) > 0:
            raise InputError(
                f"{where}: {quoted(cell)} is not a plain whole number. A matrix of shares does not "
                "say how many rows it stands for: export counts, without thousands separators."
            )
        else:
            raise InputError(
                f"{where}: {quoted(cell)} is not a count. If the file has a row for each "
                "prediction, leave out --matrix-rows."
            )
    return counts


def _check_names(name: str, rows: Sequence[str], columns: Sequence[str]) -> None:
    def key(label: str) -> object:
        number = number_of(spelling_key(label))
        return spelling_key(label) if number is None else number

    for names in (rows, columns):
        if len({each.strip() for each in names} - {""}) < len(names):
            raise InputError(
                f"Each row and each column of {quoted(name)} needs a name of its own, but they "
                f"include {listing(map(quoted, names), most=8)}."
            )
    if set(map(key, rows)).isdisjoint(map(key, columns)):
        raise InputError(
            f"The rows of {quoted(name)} ({listing(map(quoted, rows), most=3)}) and its columns "
            f"({listing(map(quoted, columns), most=3)}) have no name in common. Name both by class "
            "or, if the rows have no names, give a --label for each row, in order."
        )
