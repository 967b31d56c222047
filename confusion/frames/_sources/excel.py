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
from confusion.frames._sources.header import MOST_TITLE_ROWS, Row, find_header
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


def _sheets(source: Input, wanted: str | None) -> dict[str, Sheet]:
    import fastexcel

    data = source.path.read_bytes()
    with _reading(source):
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        if wanted is not None:
            names = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
            if not names:
                near = suggestion(wanted, book.sheet_names)
                raise InputError(f"{quoted(source.name)} has no sheet {quoted(wanted)}. {near}")
        marks = {name: read_marks(data, name) for name in names}
        if any(each.errors for each in marks.values()):
            book = fastexcel.read_excel(with_errors_as_text(data))
        return {name: Sheet(source.name, *_as_text(book, name), marks[name]) for name in names}


def _as_text(book: "ExcelReader", sheet: str) -> tuple[pl.DataFrame, int]:
    """The cells, and how many empty columns lie before them."""
    texts = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
    numbers = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float")

    # The reader's text for a number stops at nine decimals, so take those from the number itself.
    def whole(text: pl.Series, number: pl.Series) -> pl.Series:
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        dated = text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        return number.cast(pl.String).zip_with(rounded, dated).alias(text.name)

    frame = pl.DataFrame(list(map(whole, texts.to_polars(), numbers.to_polars())))
    return frame, min((column.absolute_index for column in texts.selected_columns), default=0)


def _rows(frame: pl.DataFrame) -> list[Row]:
    return [Row(i, [cell or "" for cell in row]) for i, row in enumerate(frame.rows(), 1)]


def grids(source: Input, wanted: str | None, notes: list[Note]) -> Iterator[Sequence[Row]]:
    filled = {name: each for name, each in _sheets(source, wanted).items() if each.frame.height}
    if len(filled) > 1:
        raise _several(source, list(filled))
    for sheet in filled.values():
        rows, columns = range(1, sheet.frame.height + 1), range(sheet.frame.width)
        sheet.refuse_uncalculated(rows, columns)
        notes += [*sheet.zero_notes(rows, columns), *sheet.merged_number_notes()]
        notes += sheet.hidden_notes(rows, columns)
    return (_rows(sheet.frame) for sheet in filled.values())


def _several(source: Input, names: Sequence[str]) -> InputError:
    return InputError(
        f"{quoted(source.name)} has several sheets that could be meant: "
        f"{listing(map(quoted, names))}. Choose one with --sheet."
    )


def excel_table(source: Input, picker: Picker) -> Table:
    sheets = _sheets(source, picker.reading.sheet)
    tops = {name: _rows(each.frame.head(MOST_TITLE_ROWS)) for name, each in sheets.items()}
    name, header, picked = find_header(tops.items(), picker)
    if others := [other for other in tops if other != name and _fits(tops[other], picker)]:
        raise _several(source, [name, *others])

    sheet = sheets[name]
    body = sheet.frame.slice(header.number)
    filled = body.select(
        pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "") | picked.empty_rows_count
    ).to_series()
    numbers = (filled.arg_true().cast(pl.Int64) + header.number + 1).to_list()
    notes = []
    if titles := sum(not row.blank for row in tops[name][: header.number - 1]):
        notes.append(Note(f"Skipped {plural(titles, 'row')} above the header of {picker.where}."))
    if empty := body.height - len(numbers):
        notes.append(Note(f"Skipped {plural(empty, 'empty row')} in {picker.where}."))
    if len(sheets) > 1:
        notes.append(Note(f"Read the sheet {quoted(name)}, the only one with these columns."))
    notes += sheet.hidden_notes(numbers, list(picked.positions.values()))
    sheet = _as_seen(sheet, header, picked, picker.reading, notes)
    body = sheet.frame.slice(header.number).filter(filled)
    batch = Batch(picked.select(body.lazy()), numbers)
    first_rows = body.head(FIRST_ROWS).rows
    return Table(source.name, picked, lambda: iter([batch]), notes=notes, first_rows=first_rows)


def _as_seen(
    sheet: Sheet, header: Row, picked: Picked, reading: Reading, notes: list[Note]
) -> Sheet:
    """The sheet with its errors as missing values, and its merged cells in each of their rows."""
    rows, at = range(header.number + 1, sys.maxsize), picked.positions
    used = list(at.values())
    sheet.refuse_uncalculated(rows, used)
    notes += sheet.zero_notes(rows, used)

    errors = sheet.errors(rows, used)
    needed = sheet.errors(
        rows, [i for role, i in at.items() if role.use not in (Use.GROUP, Use.EXPLORE)]
    )
    if needed and reading.missing == "error":
        raise InputError(
            f"{sheet.first_of(needed)} Correct it, or leave such rows out with --missing drop."
        )
    if errors:
        notes.append(Note(f"{sheet.first_of(errors)} Errors are taken as missing.", warning=True))

    numeric = [
        i
        for role, i in at.items()
        if role.use.content not in (Content.CLASS, Content.KEY)
        and role.use not in (Use.EXPLORE, Use.ID)
    ]
    for first, last in sheet.merged(rows, numeric):
        if first.row < last.row:
            raise InputError(
                f"{sheet.file}, cells {first}:{last}: one number is merged over several rows. "
                "Unmerge them, and give each row its own."
            )
    if merged := sheet.merged(rows, used):
        first, last = merged[0]
        text = (
            f"{quoted(sheet.file)} has merged cells, such as {first}:{last}. Each value is taken "
            "for all its rows, in its first column."
        )
        notes.append(Note(text, warning=any(a.column < b.column for a, b in merged)))
    return sheet.without(errors).filled_down(merged)


def _fits(rows: Sequence[Row], picker: Picker) -> bool:
    try:
        find_header([(None, rows)], picker)
    except InputError:
        return False
    return True
