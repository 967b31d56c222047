"""CSV and its kin: the separator, the header, and what stands around it."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile

import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.text import plural, quoted
from confusion._options.reading import Reading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.csv_layout import (
    LONGEST_LINE,
    MOST_COLUMNS,
    TOO_WIDE,
    Layout,
    csv_reader,
    is_too_wide,
)
from confusion.frames._sources.csv_rows import batches
from confusion.frames._sources.header import MOST_TITLE_ROWS, Row, find_header
from confusion.frames._sources.paths import Input
from confusion.frames._sources.quotes import swallows_rows
from confusion.frames._sources.table import FIRST_ROWS, Table
from confusion.frames._sources.text import blocks, head

_SEPARATORS = ",;\t|"
_NUMBERS_ALONE = re.compile(r"[\d.eE+\s]+")


def _rows(lines: Sequence[str], separator: str, quotes: str | None) -> list[Row]:
    if max(map(len, lines), default=0) >= MOST_COLUMNS:
        lines = list(takewhile(lambda line: not is_too_wide(line, separator), lines))
    reader = csv_reader([f"{line}\n" for line in lines], separator, quotes, strict=False)
    rows = []
    try:
        for cells in reader:
            rows.append(Row(reader.line_num, cells))
    except csv.Error:
        pass  # another separator may suit; if not, reading the rows in earnest names the line
    return rows


def _refuse_too_wide(source: Input, lines: Sequence[str]) -> None:
    if any(is_too_wide(line, separator) for line in lines for separator in _SEPARATORS):
        raise InputError(f"{quoted(source.name)} {TOO_WIDE}")


def grids(source: Input, reading: Reading) -> Iterator[Sequence[Row]]:
    text = b"".join(blocks(source, reading.encoding, longest_line=LONGEST_LINE)).decode()
    lines = text.split("\n")
    _refuse_too_wide(source, lines)
    yield from (_rows(lines, separator, reading.quotes) for separator in _SEPARATORS)
    if _NUMBERS_ALONE.fullmatch(text):  # as numpy.savetxt writes them
        yield [Row(number, line.split()) for number, line in enumerate(lines, 1)]


def _header(top: Sequence[str], picker: Picker) -> tuple[str, Row, Picked]:
    """The first line nearly always is it, and then the others need no look by each separator."""

    def among(lines: Sequence[str], separators: str) -> tuple[str, Row, Picked]:
        views = [(mark, _rows(lines, mark, picker.reading.quotes)) for mark in separators]
        return find_header(views, picker)

    if top[0].count('"') % 2 == 0:
        with suppress(InputError):
            return among(top[:1], _SEPARATORS)
    try:
        return among(top, _SEPARATORS)
    except InputError:
        with suppress(InputError):  # R's write.table separates with spaces
            if not set(top[0]) & set(_SEPARATORS):
                return among(top[:1], " ")
        raise


def delimited_table(source: Input, picker: Picker) -> Table:
    encoding, quotes = picker.reading.encoding, picker.reading.quotes
    top = head(source, encoding, LONGEST_LINE).split("\n", 2 * MOST_TITLE_ROWS)[
        : 2 * MOST_TITLE_ROWS
    ]
    _refuse_too_wide(source, top[:1])
    separator, header, picked = _header(top, picker)
    rows = [row for row in _rows(top, separator, quotes) if not row.blank]
    above = [row for row in rows if row.number < header.number]
    below = [row for row in rows if row.number > header.number]
    notes = []
    if titles := [row for row in above if not row.cells[0].casefold().startswith("sep=")]:
        notes.append(
            Note(f"Skipped {plural(len(titles), 'line')} above the header of {picker.where}.")
        )

    has_rows = bool(below)
    if below and "\n" in "".join(below[-1].cells):
        below.pop()  # it may run on past these lines, or be made of stray quotes
    named, shift = len(header.cells), 0
    extra = {len(row.cells) - named for row in below}
    if extra == {1} and _starts_with_row_names(below, top):
        shift = 1
        notes.append(Note(f"Took the unnamed first column of {picker.where} for row names."))
    elif extra == {-1} and not header.cells[-1].strip():
        named -= 1  # only the header ends with a separator
    padded = extra == {1} and not shift and not any(row.cells[-1].strip() for row in below)
    # A quote that is still open where these lines end has no end that we know of.
    if header.cells[-1].endswith("\n") and header.number == len(top):
        raise InputError(
            f"{source.name}: a quote opens in the header and does not close. Remove it."
        )
    layout = Layout(
        source, encoding, separator, header.number, named + shift + padded, shift, padded, quotes
    )
    _refuse_rows_in_header(layout, header, top, is_last=not has_rows)

    def first_rows() -> list[list[str]]:
        lines = head(source, encoding, LONGEST_LINE).split("\n")
        rows = _rows(lines[header.number :][:FIRST_ROWS], separator, quotes)
        whole = (row for row in rows if len(row.cells) == layout.width and not row.blank)
        return [[*row.cells[shift:], ""][: len(header.cells)] for row in whole]

    ending: list[str] = []
    return Table(
        name=source.name,
        picked=picked,
        batches=partial(batches, layout, picked, notes, ending),
        unit="line",
        dots_may_group=separator == ";",
        notes=notes,
        check=partial(_refuse_cut_label, layout, picked, ending),
        first_rows=first_rows,
    )


def _refuse_rows_in_header(
    layout: Layout, header: Row, lines: Sequence[str], *, is_last: bool
) -> None:
    first = header.number - sum(cell.count("\n") for cell in header.cells)
    written = "\n".join(lines[first - 1 : header.number])
    if first == header.number or layout.quotes:
        return
    is_odd = is_last or layout.width != len(header.cells)
    if is_odd or swallows_rows(header.cells, written, layout.separator, lambda _: False):
        raise layout.swallowed(first, header.number)


def _starts_with_row_names(rows: Sequence[Row], lines: Sequence[str]) -> bool:
    """R writes no heading over its row names, which are quoted or count up, and never repeat."""
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names) or len(names) < 2 or not any(row.cells[-1] for row in rows):
        return False
    in_quotes = all(lines[row.number - 1].startswith('"') for row in rows)
    return in_quotes or names == [str(i + 1) for i in range(len(names))]


def _refuse_cut_label(
    layout: Layout, picked: Picked, ending: list[str], grouped: Callable[[], pl.DataFrame]
) -> None:
    """A file that stops inside its last field leaves a label that is the start of another."""
    roles = [r for r, i in picked.positions.items() if i + layout.shift == layout.width - 1]
    if not (ending and roles) or roles[0].is_number or roles[0] not in (distinct := grouped()):
        return
    value, column = ending[-1], distinct[roles[0]]
    if column.dtype != pl.String:  # it was cut into bins
        return
    longer = column.filter(column.str.starts_with(value) & (column.str.strip_chars() != value))
    once = distinct.filter(column == value)["lines"].sum() == 1
    known = roles[0] != "actual" and value in distinct.get_column("actual", default=[])
    known = known or (
        roles[0] == "actual" and value in distinct.get_column("predicted", default=[])
    )
    if value.strip() and number_of(value) is None and len(longer) and once and not known:
        raise InputError(
            f"{quoted(layout.source.name)} looks cut off: its last line has no line end, and stops "
            f"at {quoted(value)}, the start of {quoted(longer.min())}. Copy it again or, if it is "
            "whole, add a line end."
        )
