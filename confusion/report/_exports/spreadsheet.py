"""CSV and xlsx. A spreadsheet must not take a user's text for a formula."""

import csv
import datetime
import io
from collections.abc import Sequence
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._result.evaluation import Evaluation
from confusion.report._exports.sheets import TIDY, Row, sheets, tidy_rows

_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767  # Excel's limits, less a row of headings


def to_csv(ev: Evaluation) -> str:
    file = io.StringIO()
    writer = csv.DictWriter(file, TIDY)
    writer.writeheader()
    writer.writerows({key: _defused(v) for key, v in row.items()} for row in tidy_rows(ev))
    return file.getvalue()


def _defused(value: object) -> object:
    """CSV has no type for text, so this takes the apostrophe that spreadsheets use for it."""
    is_formula = isinstance(value, str) and value.startswith(_FORMULA) and number_of(value) is None
    return f"'{value}" if is_formula else value


def to_xlsx(ev: Evaluation) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        day = ev.settings.as_of or datetime.date(2000, 1, 1)  # and not now, so that bytes repeat
        book.set_properties({"created": datetime.datetime.combine(day, datetime.time())})
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, rows in sheets(ev).items():
            if len(rows) > _MOST_ROWS:
                raise InputError(
                    f"The sheet {name} would have more rows than xlsx holds. Use .csv."
                )
            _fill(book.add_worksheet(name), rows, bold)
    return file.getvalue()


def _fill(sheet: Any, rows: Sequence[Row], bold: object) -> None:
    filled = {name for row in rows for name, value in row.items() if value not in (None, "")}
    for j, name in enumerate(
        n for n in dict.fromkeys(k for row in rows for k in row) if n in filled
    ):
        sheet.write_string(0, j, name[:_MOST_CHARACTERS], bold)
        for i, value in enumerate((row.get(name) for row in rows), 1):
            if isinstance(value, str):
                sheet.write_string(i, j, value[:_MOST_CHARACTERS])
            elif value is not None:
                sheet.write(i, j, value)
        texts = [name, *(value for row in rows[:200] if isinstance(value := row.get(name), str))]
        sheet.set_column(j, j, min(max(10, *map(len, texts)) + 2, 90))
    sheet.freeze_panes(1, 1)
