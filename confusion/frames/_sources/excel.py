"""Excel workbooks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import polars as pl

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, plural, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.header import MOST_TITLE_ROWS, Row, find_header
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import Batch, Table

if TYPE_CHECKING:
    from fastexcel import ExcelReader


@contextmanager
def _workbook(source: Input) -> Iterator["ExcelReader"]:
    import fastexcel

    try:
        yield fastexcel.read_excel(source.path.read_bytes())
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{quoted(source.name)} is cut off, locked with a password, or not an Excel workbook "
            f"({str(error).splitlines()[0]}). If it is a zip archive, unpack it first."
        ) from error


def _sheets(source: Input, wanted: str | None) -> dict[str, pl.DataFrame]:
    with _workbook(source) as book:
        names = book.sheet_names
        if wanted is not None:
            names = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
            if not names:
                near = suggestion(wanted, book.sheet_names)
                raise InputError(f"{quoted(source.name)} has no sheet {quoted(wanted)}. {near}")
        return {name: _as_text(book, name) for name in names}


def _as_text(book: "ExcelReader", sheet: str) -> pl.DataFrame:
    def load(kind: Literal["string", "float"]) -> pl.DataFrame:
        return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    # The reader's text for a number stops at nine decimals, so take those from the number itself.
    def whole(text: pl.Series, number: pl.Series) -> pl.Series:
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        dated = text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
        return number.cast(pl.String).zip_with(rounded, dated).alias(text.name)

    return pl.DataFrame(list(map(whole, load("string"), load("float"))))


def _rows(frame: pl.DataFrame) -> list[Row]:
    return [Row(i, [cell or "" for cell in row]) for i, row in enumerate(frame.rows(), 1)]


def grids(source: Input, sheet: str | None) -> Iterator[Sequence[Row]]:
    filled = {name: frame for name, frame in _sheets(source, sheet).items() if frame.height}
    if len(filled) > 1:
        raise _several(source, list(filled))
    return map(_rows, filled.values())


def _several(source: Input, names: Sequence[str]) -> InputError:
    return InputError(
        f"{quoted(source.name)} has several sheets that could be meant: "
        f"{listing(map(quoted, names))}. Choose one with --sheet."
    )


def excel_table(source: Input, picker: Picker) -> Table:
    sheets = _sheets(source, picker.reading.sheet)
    tops = {name: _rows(frame.head(MOST_TITLE_ROWS)) for name, frame in sheets.items()}
    name, header, picked = find_header(tops.items(), picker)
    if others := [other for other in tops if other != name and _fits(tops[other], picker)]:
        raise _several(source, [name, *others])

    body = sheets[name].slice(header.number)
    filled = body.select(
        pl.any_horizontal(pl.all().str.strip_chars().fill_null("") != "")
    ).to_series()
    numbers = (filled.arg_true().cast(pl.Int64) + header.number + 1).to_list()
    notes = []
    if titles := sum(not row.blank for row in tops[name][: header.number - 1]):
        notes.append(Note(f"Skipped {plural(titles, 'row')} above the header of {picker.where}."))
    if empty := body.height - len(numbers):
        notes.append(Note(f"Skipped {plural(empty, 'empty row')} in {picker.where}."))
    if len(sheets) > 1:
        notes.append(Note(f"Read the sheet {quoted(name)}, the only one with these columns."))
    batch = Batch(picked.select(body.filter(filled).lazy()), numbers)
    return Table(source.name, picked, lambda: iter([batch]), notes=notes)


def _fits(rows: Sequence[Row], picker: Picker) -> bool:
    try:
        find_header([(None, rows)], picker)
    except InputError:
        return False
    return True
