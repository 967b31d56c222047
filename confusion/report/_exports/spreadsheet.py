"""CSV and xlsx. A spreadsheet must not take a user's text for a formula."""

import csv
import datetime
import io
from collections.abc import Mapping, Sequence
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._result.evaluation import Evaluation
from confusion.report._exports.sheets import TIDY_COLUMNS, Row, sheets, tidy_rows

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_MOST_ROWS = 1_048_575  # Excel's limit, less a row of headings
_MOST_CHARACTERS = 32_767  # Excel's limit for a cell


def to_csv(ev: Evaluation) -> str:
    file = io.StringIO()
    writer = csv.DictWriter(file, TIDY_COLUMNS)
    writer.writeheader()
    for row in tidy_rows(ev):
        writer.writerow({column: _escape_formula(value) for column, value in row.items()})
    return file.getvalue()


def _escape_formula(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run, since CSV has no text type."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS) and number_of(value) is None:
        return f"'{value}"
    return value


def to_xlsx(ev: Evaluation) -> bytes:
    return workbook(sheets(ev), ev.settings.as_of)


def workbook(rows_by_sheet: Mapping[str, Sequence[Row]], date: datetime.date | None) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        day = date or datetime.date(2000, 1, 1)  # and not now, so that bytes repeat
        book.set_properties({"created": datetime.datetime.combine(day, datetime.time())})
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, rows in rows_by_sheet.items():
            if len(rows) > _MOST_ROWS:
                raise InputError(
                    f"The sheet {name} would have more rows than xlsx holds. Use .csv."
                )
            _write_sheet(book.add_worksheet(name), rows, bold)
    return file.getvalue()


def _write_sheet(sheet: Any, rows: Sequence[Row], bold: object) -> None:
    filled = {name for row in rows for name, value in row.items() if value not in (None, "")}
    in_order = dict.fromkeys(name for row in rows for name in row)
    headings = [name for name in in_order if name in filled]
    for column, heading in enumerate(headings):
        values = [row.get(heading) for row in rows]
        sheet.write_string(0, column, heading[:_MOST_CHARACTERS], bold)
        for row_number, value in enumerate(values, 1):
            if isinstance(value, str):  # `write` would take some text for a formula or a link
                sheet.write_string(row_number, column, value[:_MOST_CHARACTERS])
            elif value is not None:
                sheet.write(row_number, column, value)
        sheet.set_column(column, column, _column_width(heading, values))
    sheet.freeze_panes(1, 1)


def _column_width(heading: str, values: Sequence[object]) -> int:
    """A width in characters that fits the heading and the first rows' texts, within limits."""
    lengths = [len(value) for value in values[:200] if isinstance(value, str)]
    return min(max(10, len(heading), *lengths) + 2, 90)
