"""Which reader a file needs. Its first bytes decide, so standard input needs no flag."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import BufferedReader

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources import columnar, delimited, excel, json_rows
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.conll import conll_table, is_conll
from confusion.frames._sources.crosstab import crosstab_table
from confusion.frames._sources.foreign import refuse_foreign
from confusion.frames._sources.header import TextRow
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import Table
from confusion.frames._sources.text import open_bytes, opening

# JSON is recognised below a comment or a Markdown fence too, so that the error is about that line.
_JSON = re.compile(r'(?:\s*(?:```|//|# ).*\n)*+\s*(\{\s*["}]|\[\s*[\[{\]])')
# After PAR1 comes a byte that is not text, unlike in a header that starts with those letters.
_BINARY = {
    "parquet": re.compile(rb"PAR1[^\t\r\n -~]"),
    "arrow": re.compile(rb"ARROW1\0"),
    "arrow stream": re.compile(rb"\xff{4}"),
    "excel": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
}
_SUFFIXES = {".parquet": "parquet", ".xlsx": "excel"}
_SNIFFED_BYTES = 1 << 14


def _detect_format(source: Input, encoding: str) -> str:
    """A key of `_BINARY`, "json" or "delimited". Raises for a file that we do not read."""
    with open_bytes(source) as file:
        start = file.read(_SNIFFED_BYTES)
        is_packed = not isinstance(file, BufferedReader)
    kind = next((kind for kind, signature in _BINARY.items() if signature.match(start)), None)
    if kind:
        if is_packed:
            raise InputError(
                f"{quoted(source.name)} is compressed {kind.title()}. Unpack it first, as with "
                "gunzip or unzstd: only text is read from inside an archive."
            )
        return kind
    refuse_foreign(source.name, start)
    suffix = source.path.suffix.casefold()
    if start and suffix in _SUFFIXES:  # probably damaged, which its reader will report
        return _SUFFIXES[suffix]
    text = opening(source, encoding)
    if not text.strip():
        raise InputError(f"{quoted(source.name)} is empty: it has no rows, and no header.")
    return "json" if _JSON.match(text) else "delimited"


def open_table(source: Input, picker: Picker) -> Table:
    reading = picker.reading
    picker = replace(
        picker, where=quoted(source.name), partitions=source.partitions, may_be_matrix=True
    )
    if reading.matrix_rows:
        notes: list[Note] = []
        table = crosstab_table(source.name, small_grids(source, reading, notes), reading)
        return replace(table, notes=[*notes, *table.notes])
    match kind := _detect_format(source, reading.encoding):
        case "excel":
            table = excel.excel_table(source, picker)
        case "json":
            table = json_rows.json_table(source, replace(picker, may_be_matrix=False))
        case "delimited" if is_conll(source, reading):
            table = conll_table(source, picker)
        case "delimited":
            table = delimited.delimited_table(source, picker)
        case _:
            table = columnar.columnar_table(source, kind, picker)
    return replace(table, name=source.name)


def small_grids(
    source: Input, reading: EvaluationReading, notes: list[Note]
) -> Iterator[Sequence[TextRow]]:
    """Each way to see a small file as rows of text: by each separator, or sheet by sheet."""
    match kind := _detect_format(source, reading.encoding):
        case "excel":
            return excel.grids(source, reading.sheet, notes)
        case "delimited":
            return delimited.grids(source, reading)
        case "json":
            raise InputError(f"Cannot read {quoted(source.name)} as JSON here. Save it as CSV.")
        case _:
            return columnar.grids(source, kind)
