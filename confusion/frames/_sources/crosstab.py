"""A finished matrix as input, as pandas' crosstab and R's table write it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of, spelling_key
from confusion._base.text import listing, quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.crosstab_layout import find_block, with_totals_last
from confusion.frames._sources.header import TextRow
from confusion.frames._sources.headings import OPPOSITE_SIDE, Claim, without_role
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Batch, Table
from confusion.frames._sources.totals import (
    TOTALS,
    check_totals,
    refuse_other_figures,
    refuse_unnamed_totals,
)

# 12, 12.00 or 1.2e+01. Three decimals, as in 12.000, could be thousands.
_WHOLE = re.compile(r"\d+([.,]0{1,2})?|\d\.\d+e\+\d+", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class _NamedCounts:
    rows: list[str]
    columns: list[str]
    counts: list[list[int]]  # a list for each row

    def transposed(self) -> "_NamedCounts":
        by_column = [list(column) for column in zip(*self.counts, strict=True)]
        return _NamedCounts(self.columns, self.rows, by_column)


def crosstab_table(
    name: str, grids: Iterable[Sequence[TextRow]], reading: EvaluationReading
) -> Table:
    """The matrix as rows of (actual, predicted, count), to be tidied as any other file is."""
    assert reading.matrix_rows is not None
    _refuse_column_options(reading)
    declared = {spelling_key(label) for label in reading.labels or ()}
    block = find_block(name, grids, reading.labels or ())
    block, left_out = with_totals_last(block, declared)
    matrix = _NamedCounts(
        rows=block.row_names,
        columns=block.column_names,
        counts=[_parse_counts(name, row, len(block.header)) for row in block.body],
    )
    refuse_unnamed_totals(name, matrix.rows, matrix.columns, matrix.counts, reading)
    without_totals = _without_totals(name, matrix, declared)

    notes = []
    if without_totals != matrix:
        notes.append(Note(f"The totals in {quoted(name)} add up, and are not counted."))
    elif block.is_named_by_labels:
        notes.append(Note(f"Named the rows of {quoted(name)} in the order of --label."))
    if left_out:
        notes.append(Note(f"Left out what follows the totals: {listing(map(quoted, left_out))}."))

    matrix, claims = _without_role_words(without_totals)
    _refuse_other_orientation(name, [*block.claims, *claims], reading.matrix_rows)
    _check_names(name, matrix.rows, matrix.columns)
    if not declared:
        refuse_other_figures(name, matrix.rows, matrix.columns, matrix.counts)
    notes += _check_for_shares(name, matrix, block.body)
    return _as_table(name, matrix, block.body, reading.matrix_rows, notes)


def _refuse_column_options(reading: EvaluationReading) -> None:
    options = ("actual", "predicted", "weight", "count", "baseline", "score", "by")
    if flags := [f"--{option}" for option in options if getattr(reading, option)]:
        raise InputError(
            f"A finished matrix has no columns to name, so {listing(flags)} cannot be used."
        )


def _without_totals(name: str, matrix: _NamedCounts, declared: set[str]) -> _NamedCounts:
    """The matrix without a last row or column of totals. Raises if they do not add up."""
    matrix = _without_total_row(name, matrix, declared)
    return _without_total_row(name, matrix.transposed(), declared).transposed()


def _without_total_row(name: str, matrix: _NamedCounts, declared: set[str]) -> _NamedCounts:
    *rows, last_row = matrix.rows
    if not rows or spelling_key(last_row) not in TOTALS - declared:
        return matrix
    *counts, totals = matrix.counts
    check_totals(name, last_row, matrix.columns, totals, counts)
    return _NamedCounts(rows, matrix.columns, counts)


def _without_role_words(matrix: _NamedCounts) -> tuple[_NamedCounts, list[Claim]]:
    """The matrix with "ill" for "Actual ill", and what such headings say that the rows are."""
    if not set(matrix.rows).isdisjoint(matrix.columns):
        return matrix, []  # words such as "true" belong to the classes
    row_role, rows = without_role(matrix.rows)
    column_role, columns = without_role(matrix.columns)
    claims = [Claim(matrix.rows[0], row_role)]
    if column_role:
        claims.append(Claim(matrix.columns[0], OPPOSITE_SIDE[column_role]))
    return _NamedCounts(rows, columns, matrix.counts), claims


def _refuse_other_orientation(name: str, claims: Sequence[Claim], rows_are: str) -> None:
    opposite = OPPOSITE_SIDE[rows_are]
    if contrary := [claim.heading for claim in claims if claim.rows_are == opposite]:
        raise InputError(
            f"In {quoted(name)}, the corner or heading {quoted(contrary[0])} says that the rows "
            f"are {opposite}, but --matrix-rows says {rows_are}. Correct the wrong one."
        )


def _check_for_shares(name: str, matrix: _NamedCounts, body: Sequence[TextRow]) -> list[Note]:
    """Warns if every row adds up to 1, or to 100. Raises if such rows have decimals too."""
    row_sums = {sum(counts) for counts in matrix.counts}
    if len(matrix.rows) < 2 or row_sums not in ({1}, {100}):
        return []
    [row_sum] = row_sums
    if any(not cell.strip().isdigit() for row in body for cell in row.cells[1:] if cell):
        raise InputError(
            f"Each row of {quoted(name)} adds up to {row_sum}, so it seems to hold shares, "
            "which do not say how many rows they stand for. Export counts, as whole numbers."
        )
    text = (
        f"Each row of {quoted(name)} adds up to {row_sum}. If those are shares and not "
        "counts, the intervals are wrong."
    )
    return [Note(text, warning=True)]


def _as_table(
    name: str, matrix: _NamedCounts, body: Sequence[TextRow], rows_are: str, notes: list[Note]
) -> Table:
    """A table with a row for each cell. `body` gives their line numbers."""
    cells = [
        (row, column, count)
        for row, counts in zip(matrix.rows, matrix.counts, strict=True)
        for column, count in zip(matrix.columns, counts, strict=True)
    ]
    line_numbers = [row.number for row in body[: len(matrix.rows)] for _ in matrix.columns]
    schema = {rows_are: pl.String, OPPOSITE_SIDE[rows_are]: pl.String, "count": pl.Int128}
    batch = Batch(pl.LazyFrame(cells, schema=schema, orient="row"), line_numbers)
    names = {Role(Use[column.upper()]): column for column in schema}
    picked = Picked(names, positions={}, constants={}, notes=[])
    return Table(name, picked, lambda: iter([batch]), notes=notes)


def _parse_counts(name: str, row: TextRow, width: int) -> list[int]:
    where = f"{name}, row {row.number:,}"
    if len(row.cells) != width:
        raise InputError(
            f"{where}: found {len(row.cells)} cells, but expected {width}. Is it cut off?"
        )
    counts = []
    for cell in (cell.strip() or "0" for cell in row.cells[1:]):  # a pivot table leaves zeros empty
        with_dot = cell.replace(",", ".")
        if _WHOLE.fullmatch(cell) and float(with_dot).is_integer():
            counts.append(int(cell) if cell.isdigit() else int(float(with_dot)))
        elif (number_of(with_dot.rstrip("% ")) or 0) > 0:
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
        if len({heading.strip() for heading in names} - {""}) < len(names):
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
