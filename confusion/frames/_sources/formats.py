"""Which reader a file needs. Its first bytes decide, so standard input needs no flag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._options.reading import EvaluationReading
from confusion.frames._sources import columnar, delimited, excel, json_rows
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.crosstab import crosstab_table
from confusion.frames._sources.header import Row
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import Table
from confusion.frames._sources.text import head, open_bytes

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_UNREAD = {
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
}
_OLD_EXCEL, _XLSX = b"\xd0\xcf\x11\xe0", b"PK\x03\x04"


def _kind(source: Input, encoding: str) -> str:
    with open_bytes(source) as file:
        start = file.read(8)
    suffix = source.path.suffix.casefold()
    if other := next((name for mark, name in _UNREAD.items() if start.startswith(mark)), None):
        raise InputError(
            f"{quoted(source.name)} is {other}, which we do not read. Save it as CSV or Parquet."
        )
    if start.startswith(b"PAR1") or suffix == ".parquet":
        return "parquet"
    if start.startswith((b"ARROW1", b"\xff\xff\xff\xff")):
        return "arrow" if start.startswith(b"ARROW1") else "arrow stream"
    if start.startswith((_XLSX, _OLD_EXCEL)) or suffix == ".xlsx":
        return "excel"
    text = head(source, encoding)
    if not text.strip():
        raise InputError(f"{quoted(source.name)} is empty: it has no rows, and no header.")
    return "json" if _JSON.match(text) else "delimited"


def open_table(source: Input, reading: EvaluationReading) -> Table:
    picker = Picker(quoted(source.name), reading, source.partitions)
    if reading.matrix_rows:
        return crosstab_table(source.name, small_grids(source, reading), reading)
    match kind := _kind(source, reading.encoding):
        case "excel":
            table = excel.excel_table(source, picker)
        case "json":
            table = json_rows.json_table(source, picker)
        case "delimited":
            table = delimited.delimited_table(source, picker)
        case _:
            table = columnar.columnar_table(source, kind, picker)
    return replace(table, name=source.name)


def small_grids(source: Input, reading: EvaluationReading) -> Iterator[Sequence[Row]]:
    """Each way to see a small file as rows of text: by each separator, or sheet by sheet."""
    match kind := _kind(source, reading.encoding):
        case "excel":
            return excel.grids(source, reading.sheet)
        case "delimited":
            return delimited.grids(source, reading.encoding)
        case "json":
            raise InputError(f"Cannot read {quoted(source.name)} as JSON here. Save it as CSV.")
        case _:
            return columnar.grids(source, kind)
