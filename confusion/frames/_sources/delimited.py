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
from confusion.frames._sources.header import MOST_TITLE_ROWS, TextRow, find_header
from confusion.frames._sources.paths import Input
from confusion.frames._sources.quotes import swallows_rows
from confusion.frames._sources.table import FIRST_ROWS, Table
from confusion.frames._sources.text import blocks, head

_SEPARATORS = ",;\t|"
_TOP_LINES = 2 * MOST_TITLE_ROWS  # for the titles, the header, and rows that show the layout
_NUMBERS_ALONE = re.compile(r"[\d.eE+\s]+")


def _split_rows(lines: Sequence[str], separator: str, quotes: str | None) -> list[TextRow]:
    """The lines parsed leniently, up to the first that is too wide or cannot be parsed."""
    if max(map(len, lines), default=0) >= MOST_COLUMNS:
        lines = list(takewhile(lambda line: not is_too_wide(line, separator), lines))
    reader = csv_reader([f"{line}\n" for line in lines], separator, quotes, strict=False)
    rows = []
    try:
        for cells in reader:
            rows.append(TextRow(reader.line_num, cells))
    except csv.Error:
        pass  # another separator may suit; if not, reading the rows in earnest names the line
    return rows


def _refuse_too_wide(source: Input, lines: Sequence[str]) -> None:
    if any(is_too_wide(line, separator) for line in lines for separator in _SEPARATORS):
        raise InputError(f"{quoted(source.name)} {TOO_WIDE}")


def grids(source: Input, reading: Reading) -> Iterator[Sequence[TextRow]]:
    """The whole file as rows of text, once for each separator that it may have."""
    text = b"".join(blocks(source, reading.encoding, longest_line=LONGEST_LINE)).decode()
    lines = text.split("\n")
    _refuse_too_wide(source, lines)
    yield from (_split_rows(lines, separator, reading.quotes) for separator in _SEPARATORS)
    if _NUMBERS_ALONE.fullmatch(text):  # as numpy.savetxt writes them
        yield [TextRow(number, line.split()) for number, line in enumerate(lines, 1)]


def _find_separator_and_header(top: Sequence[str], picker: Picker) -> tuple[str, TextRow, Picked]:
    def among(lines: Sequence[str], separators: str) -> tuple[str, TextRow, Picked]:
        views = [
            (separator, _split_rows(lines, separator, picker.reading.quotes))
            for separator in separators
        ]
        return find_header(views, picker)

    # The header is nearly always the first line, which saves splitting the rest by each separator.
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
    top = head(source, picker.reading.encoding, LONGEST_LINE).split("\n", _TOP_LINES)[:_TOP_LINES]
    _refuse_too_wide(source, top[:1])
    separator, header, picked = _find_separator_and_header(top, picker)
    rows = [row for row in _split_rows(top, separator, picker.reading.quotes) if not row.blank]
    above = [row for row in rows if row.number < header.number]
    below = [row for row in rows if row.number > header.number]

    # A quote that is still open where these lines end has no end that we know of.
    if header.cells[-1].endswith("\n") and header.number == len(top):
        raise InputError(
            f"{source.name}: a quote opens in the header and does not close. Remove it."
        )
    layout = _infer_layout(source, picker.reading, separator, header, below, top)
    _refuse_rows_in_header(layout, header, top, is_last=not below)

    notes = []
    if titles := [row for row in above if not row.cells[0].casefold().startswith("sep=")]:
        notes.append(
            Note(f"Skipped {plural(len(titles), 'line')} above the header of {picker.where}.")
        )
    if layout.shift:
        notes.append(Note(f"Took the unnamed first column of {picker.where} for row names."))

    unended_field: list[str] = []  # `batches` fills it in, for `check` to look at
    return Table(
        name=source.name,
        picked=picked,
        batches=partial(batches, layout, picked, notes, unended_field),
        unit="line",
        dots_may_group=separator == ";",
        notes=notes,
        check=partial(_refuse_cut_label, layout, picked, unended_field),
        first_rows=partial(_first_rows, layout, header),
    )


def _infer_layout(
    source: Input,
    reading: Reading,
    separator: str,
    header: TextRow,
    below: Sequence[TextRow],
    lines: Sequence[str],
) -> Layout:
    """The layout, allowing for rows that all have one field more or less than the header."""
    if below and "\n" in "".join(below[-1].cells):
        below = below[:-1]  # it may run on past these lines, or be made of stray quotes
    width = len(header.cells)
    extra_fields = {len(row.cells) - width for row in below}
    shift = 0
    padded = False
    if extra_fields == {1} and _starts_with_row_names(below, lines):
        shift = 1
        width += 1
    elif extra_fields == {1} and not any(row.cells[-1].strip() for row in below):
        padded = True
        width += 1
    elif extra_fields == {-1} and not header.cells[-1].strip():
        width -= 1  # only the header ends with a separator
    return Layout(
        source, reading.encoding, separator, header.number, width, shift, padded, reading.quotes
    )


def _first_rows(layout: Layout, header: TextRow) -> list[list[str]]:
    """The first whole rows, each with one cell for each of the header's."""
    lines = head(layout.source, layout.encoding, LONGEST_LINE).split("\n")
    body = lines[header.number : header.number + FIRST_ROWS]
    rows = _split_rows(body, layout.separator, layout.quotes)
    whole = (row for row in rows if len(row.cells) == layout.width and not row.blank)
    # The empty cell is for a header that ends with a separator when its rows do not.
    return [[*row.cells[layout.shift :], ""][: len(header.cells)] for row in whole]


def _refuse_rows_in_header(
    layout: Layout, header: TextRow, lines: Sequence[str], *, is_last: bool
) -> None:
    """Raises if a stray quote in the header has swallowed rows. `is_last`: no row follows it."""
    first_line = header.number - sum(cell.count("\n") for cell in header.cells)
    written = "\n".join(lines[first_line - 1 : header.number])
    if first_line == header.number or layout.quotes:
        return
    is_odd = is_last or layout.width != len(header.cells)
    if is_odd or swallows_rows(header.cells, written, layout.separator, lambda _: False):
        raise layout.swallowed_rows_error(first_line, header.number)


def _starts_with_row_names(rows: Sequence[TextRow], lines: Sequence[str]) -> bool:
    """R writes no heading over its row names, which are quoted or count up, and never repeat."""
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names) or len(names) < 2 or not any(row.cells[-1] for row in rows):
        return False
    in_quotes = all(lines[row.number - 1].startswith('"') for row in rows)
    return in_quotes or names == [str(i + 1) for i in range(len(names))]


def _refuse_cut_label(
    layout: Layout,
    picked: Picked,
    unended_field: Sequence[str],
    distinct_rows: Callable[[], pl.DataFrame],
) -> None:
    """Raises if the file stops inside its last field, leaving a label that starts another."""
    last_position = layout.width - 1 - layout.shift
    role = next((role for role, i in picked.positions.items() if i == last_position), None)
    if not unended_field or role is None or role.is_number:
        return
    distinct = distinct_rows()
    if role not in distinct:
        return
    column = distinct[role]
    if column.dtype != pl.String:  # it was cut into bins
        return
    value = unended_field[-1]
    if not value.strip() or number_of(value) is not None:
        return
    longer = column.filter(column.str.starts_with(value) & (column.str.strip_chars() != value))
    occurs_once = distinct.filter(column == value)["lines"].sum() == 1
    opposite_side = "predicted" if role == "actual" else "actual"
    is_known_class = value in distinct.get_column(opposite_side, default=[])
    if len(longer) and occurs_once and not is_known_class:
        raise InputError(
            f"{quoted(layout.source.name)} looks cut off: its last line has no line end, and stops "
            f"at {quoted(value)}, the start of {quoted(longer.min())}. Copy it again or, if it is "
            "whole, add a line end."
        )
