"""Excel workbooks."""

import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import polars as pl

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, plural, printable, quoted
from confusion._options.reading import Reading
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.header import MOST_TITLE_ROWS, TextRow, find_header
from confusion.frames._sources.paths import Input
from confusion.frames._sources.roles import Content, Use
from confusion.frames._sources.sheet import Sheet
from confusion.frames._sources.table import FIRST_ROWS, Batch, Table
from confusion.frames._sources.workbook import read_marks, with_errors_as_text

if TYPE_CHECKING:
    from fastexcel import ExcelReader


@contextmanager
def _reading(source: Input) -> Iterator[None]:
    import fastexcel

    try:
        yield
    except (fastexcel.FastExcelError, BadZipFile, ParseError, zlib.error) as error:
        raise InputError(
            f"{quoted(source.name)} is cut off, locked with a password, or not an Excel workbook "
            f"({printable(str(error).splitlines()[0])}). If it is a zip archive, unpack it first."
        ) from error


def _read_sheets(source: Input, wanted: str | None) -> dict[str, Sheet]:
    """Every sheet by its name, or only the `wanted` one."""
    import fastexcel

    data = source.path.read_bytes()
    with _reading(source):
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        if wanted is not None:
            names = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
            if not names:
                hint = suggestion(wanted, book.sheet_names)
                raise InputError(f"{quoted(source.name)} has no sheet {quoted(wanted)}. {hint}")
        marks = {name: read_marks(data, name) for name in names}
        if any(sheet_marks.errors for sheet_marks in marks.values()):
            book = fastexcel.read_excel(with_errors_as_text(data))
        return {name: Sheet(source.name, *_as_text(book, name), marks[name]) for name in names}


def _as_text(book: "ExcelReader", sheet: str) -> tuple[pl.DataFrame, int]:
    """The cells, and how many empty columns lie before them."""
    texts = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
    numbers = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float")

    # The reader's text for a number stops at nine decimals, so take those from the number itself.
    def in_full(text: pl.Series, number: pl.Series) -> pl.Series:
        was_rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        without_midnight = text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        return number.cast(pl.String).zip_with(was_rounded, without_midnight).alias(text.name)

    frame = pl.DataFrame(list(map(in_full, texts.to_polars(), numbers.to_polars())))
    return frame, min((column.absolute_index for column in texts.selected_columns), default=0)


def _text_rows(frame: pl.DataFrame) -> list[TextRow]:
    return [TextRow(i, [cell or "" for cell in row]) for i, row in enumerate(frame.rows(), 1)]


def grids(source: Input, wanted: str | None, notes: list[Note]) -> Iterator[Sequence[TextRow]]:
    """The rows of the one sheet that is not empty, or of the `wanted` one. Adds to `notes`."""
    filled = {
        name: sheet for name, sheet in _read_sheets(source, wanted).items() if sheet.frame.height
    }
    if len(filled) > 1:
        raise _several_sheets_error(source, list(filled))
    for sheet in filled.values():
        rows = range(1, sheet.frame.height + 1)
        columns = range(sheet.frame.width)
        sheet.refuse_uncalculated(rows, columns)
        notes += [*sheet.zero_notes(rows, columns), *sheet.merged_number_notes()]
        notes += sheet.hidden_notes(rows, columns)
    return (_text_rows(sheet.frame) for sheet in filled.values())


def _several_sheets_error(source: Input, names: Sequence[str]) -> InputError:
    return InputError(
        f"{quoted(source.name)} has several sheets that could be meant: "
        f"{listing(map(quoted, names))}. Choose one with --sheet."
    )


def excel_table(source: Input, picker: Picker) -> Table:
    sheets = _read_sheets(source, picker.reading.sheet)
    tops = {name: _text_rows(sheet.frame.head(MOST_TITLE_ROWS)) for name, sheet in sheets.items()}
    name, header, picked = find_header(tops.items(), picker)
    rivals = [rival for rival, rows in tops.items() if rival != name and _has_header(rows, picker)]
    if rivals:
        raise _several_sheets_error(source, [name, *rivals])

    sheet = sheets[name]
    body = sheet.frame.slice(header.number)
    has_text = pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")
    is_counted = body.select(has_text | picked.empty_rows_count).to_series()
    row_numbers = (is_counted.arg_true().cast(pl.Int64) + header.number + 1).to_list()
    notes = []
    if titles := sum(not row.blank for row in tops[name][: header.number - 1]):
        notes.append(Note(f"Skipped {plural(titles, 'row')} above the header of {picker.where}."))
    if empty := body.height - len(row_numbers):
        notes.append(Note(f"Skipped {plural(empty, 'empty row')} in {picker.where}."))
    if len(sheets) > 1:
        notes.append(Note(f"Read the sheet {quoted(name)}, the only one with these columns."))
    notes += sheet.hidden_notes(row_numbers, list(picked.positions.values()))
    sheet = _as_seen(sheet, header, picked, picker.reading, notes)
    body = sheet.frame.slice(header.number).filter(is_counted)
    batch = Batch(picked.select(body.lazy()), row_numbers)
    first_rows = body.head(FIRST_ROWS).rows
    return Table(source.name, picked, lambda: iter([batch]), notes=notes, first_rows=first_rows)


def _as_seen(
    sheet: Sheet, header: TextRow, picked: Picked, reading: Reading, notes: list[Note]
) -> Sheet:
    """The sheet with its errors as missing values, and its merged cells in each of their rows."""
    rows = range(header.number + 1, sys.maxsize)
    columns = list(picked.positions.values())
    sheet.refuse_uncalculated(rows, columns)
    notes += sheet.zero_notes(rows, columns)

    if reading.missing == "error":
        _refuse_errors(sheet, rows, picked)
    errors = sheet.errors(rows, columns)
    if errors:
        text = f"{sheet.describe_errors(errors)} Errors are taken as missing."
        notes.append(Note(text, warning=True))

    _refuse_merged_numbers(sheet, rows, picked)
    merged = sheet.merged(rows, columns)
    if merged:
        text = (
            f"{quoted(sheet.file)} has merged cells, such as {merged[0]}. Each value is taken "
            "for all its rows, in its first column."
        )
        spans_columns = any(cells.first.column < cells.last.column for cells in merged)
        notes.append(Note(text, warning=spans_columns))
    return sheet.with_nulls_at(errors).filled_down(merged)


def _refuse_errors(sheet: Sheet, rows: range, picked: Picked) -> None:
    """Raises for a cell such as #N/A in a column where every row needs a value."""
    may_be_missing = (Use.GROUP, Use.EXPLORE, Use.JUDGE)
    columns = [i for role, i in picked.positions.items() if role.use not in may_be_missing]
    if errors := sheet.errors(rows, columns):
        raise InputError(
            f"{sheet.describe_errors(errors)} Correct it, or leave such rows out with "
            "--missing drop."
        )


def _refuse_merged_numbers(sheet: Sheet, rows: range, picked: Picked) -> None:
    numeric_columns = [
        i
        for role, i in picked.positions.items()
        if role.use.content not in (Content.CLASS, Content.KEY)
        and role.use not in (Use.EXPLORE, Use.ID)
    ]
    merged = sheet.merged(rows, numeric_columns)
    if over_rows := [cells for cells in merged if cells.first.row < cells.last.row]:
        raise InputError(
            f"{sheet.file}, cells {over_rows[0]}: one number is merged over several rows. "
            "Unmerge them, and give each row its own."
        )


def _has_header(rows: Sequence[TextRow], picker: Picker) -> bool:
    try:
        find_header([(None, rows)], picker)
    except InputError:
        return False
    return True
