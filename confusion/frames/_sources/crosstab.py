"""A finished matrix as input, as pandas' crosstab and R's table write it."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of, spelling_key
from confusion._base.text import amount, listing, quoted
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked, role_named
from confusion.frames._sources.header import Row
from confusion.frames._sources.table import Batch, Table

TOTALS = {"all", "sum", "total", "totals", "grand total", "row total", "column total"}
_WHOLE = re.compile(r"\d+([.,]0{1,2})?|\d\.\d+e\+\d+", re.ASCII | re.IGNORECASE)


def crosstab_table(name: str, grids: Iterable[Sequence[Row]], reading: EvaluationReading) -> Table:
    """The matrix as rows of (actual, predicted, count), to be tidied as any other file is."""
    assert reading.matrix_rows is not None
    roles = ("actual", "predicted", "weight", "count", "baseline", "score", "by")
    if given := [f"--{role}" for role in roles if getattr(reading, role)]:
        raise InputError(
            f"A finished matrix has no columns to name, so {listing(given)} cannot be used."
        )
    header, body = max(map(_block, grids), key=_fitness, default=([], []))
    if not body:
        raise InputError(
            f"{quoted(name)} is not a finished matrix: expected a row of class names, and below it "
            "rows that each hold a name and its counts."
        )
    across = "predicted" if reading.matrix_rows == "actual" else "actual"
    if number_of(header[0].strip()) is not None:
        raise InputError(
            f"The corner of {quoted(name)} is the number {header[0]}, so its rows seem to have no "
            "names. Save the matrix with the classes in its first row and its first column."
        )
    if role_named(header[0]) == across:
        raise InputError(
            f"The corner of {quoted(name)} calls its rows {quoted(header[0])}, but --matrix-rows "
            f"says {reading.matrix_rows}. Correct the one that is wrong."
        )
    columns, rows = header[1:], [row.cells[0] for row in body]
    counts = [_counts(name, row, len(header)) for row in body]
    _refuse_unnamed_totals(name, rows, columns, counts, reading)
    notes = []
    declared = {spelling_key(label) for label in reading.labels or ()}
    for _ in range(2):  # the last row, and then, transposed, the last column
        if spelling_key(rows[-1]) in TOTALS - declared and len(rows) > 1:
            _check_totals(name, rows.pop(), columns, counts.pop(), counts)
            notes = [Note(f"The totals in {quoted(name)} add up, and are not counted.")]
        rows, columns, counts = columns, rows, [list(each) for each in zip(*counts, strict=True)]
    _check_names(name, rows, columns)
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
    picked = Picked({role: role for role in schema}, {}, {}, [])
    return Table(name, picked, lambda: iter([batch]), notes=notes)


def _block(grid: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """The header, with a corner cell, and the rows below it."""
    rows = [row for row in grid if not row.blank]
    if len(rows) < 2:
        return [], []
    filled = [[i for i, cell in enumerate(row.cells) if cell.strip()] for row in rows]
    left, right = filled[-1][0], max(each[-1] for each in filled) + 1
    # A title fills one cell, and a header at least its last two or its only column of counts.
    top = next(
        (
            i
            for i, each in enumerate(filled)
            if each[-1] >= right - 2 and (len(each) > 1 or each[0] > left)
        ),
        0,
    )
    header, *body = (Row(row.number, row.cells[left:right]) for row in rows[top:])
    if right - left < 2 or not body:
        return [], []
    cells = header.cells
    if len(cells) == right - left - 1:  # R's write.table leaves the corner out
        cells = ["", *cells]
    elif role_named(body[0].cells[0]) and not "".join(body[0].cells[1:]).strip():
        cells = [body.pop(0).cells[0], *cells[1:]]  # pandas can put the rows' name on its own line
    return cells, body


def _fitness(block: tuple[list[str], list[Row]]) -> tuple[bool, bool, int]:
    """The right separator gives every row the header's width."""
    header, body = block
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


def _refuse_unnamed_totals(
    name: str,
    rows: Sequence[str],
    columns: Sequence[str],
    counts: Sequence[Sequence[int]],
    reading: EvaluationReading,
) -> None:
    """Totals go by many names, but they always add up."""
    sides = ((rows, columns, zip(*counts, strict=True)), (columns, rows, counts))
    adds_up = [
        len(own) > 2 and all(sum(line[:-1]) == line[-1] for line in lines)
        for own, _, lines in sides
    ]
    for (own, other, _), found in zip(sides, adds_up, strict=True):
        unknown = spelling_key(own[-1]) not in TOTALS and reading.labels is None
        if found and unknown and (all(adds_up) or own[-1] not in other):
            raise InputError(
                f"In {quoted(name)}, {quoted(own[-1])} is the sum of the others. If it is a total, "
                "call it Total; if it is a class, declare the classes with --label."
            )


def _check_totals(
    name: str,
    heading: str,
    columns: Sequence[str],
    totals: Sequence[int],
    counts: Sequence[Sequence[int]],
) -> None:
    for column, total, cells in zip(columns, totals, zip(*counts, strict=True), strict=True):
        if total != sum(cells):
            raise InputError(
                f"In {quoted(name)}, {quoted(heading)} gives {amount(total)} for {quoted(column)}, "
                f"but the cells add up to {amount(sum(cells))}. Correct the total or, if "
                f"{quoted(heading)} is a class, declare the classes with --label."
            )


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
            f"({listing(map(quoted, columns), most=3)}) have no name in common. Name both by class."
        )
