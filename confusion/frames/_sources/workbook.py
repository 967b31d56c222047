"""What an xlsx file says of its cells besides their values, which is all that its reader gives."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, fromstring, iterparse

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_ERROR_TYPE = re.compile(rb"""( t=["'])e(?=["'][^<>]*>)""")
_ANY_MARK = re.compile(rb"""[<:]f[ >/]|mergeCell |hidden=["'][1t]| t=["']e["']""")
_YES = ("1", "true")


class Cell(NamedTuple):
    row: int  # from 1, as it is shown
    column: int  # from 0

    @staticmethod
    def named(name: str) -> "Cell":
        letters, column = name.rstrip("0123456789"), 0
        for letter in letters:
            column = 26 * column + ord(letter) - ord("A") + 1
        return Cell(int(name[len(letters) :]), column - 1)

    def __str__(self) -> str:
        letters, rest = "", self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


Span: TypeAlias = tuple[Cell, Cell]


@dataclass
class CellMarks:
    """Of one sheet."""

    is_hidden: bool = False
    awaits_calculation: bool = False  # it was written by a library, and Excel has not seen it
    formulas: dict[Cell, str | None] = field(default_factory=dict)  # with their stored results
    errors: dict[Cell, str] = field(default_factory=dict)
    merged: list[Span] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)


def with_errors_as_text(data: bytes) -> bytes:
    """The workbook for a reader that stops at an error that it does not know, such as #SPILL!."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(copy, "w") as changed:
        for name in book.namelist():
            part = book.read(name)
            changed.writestr(name, _ERROR_TYPE.sub(rb"\1str", part) if "sheet" in name else part)
    return copy.getvalue()


def read_marks(data: bytes, sheet: str) -> CellMarks:
    """Other formats that the reader opens, such as xls, have none that we can see."""
    if not data.startswith(b"PK"):
        return CellMarks()
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if _BOOK not in book.namelist():
            return CellMarks()
        root, links = fromstring(book.read(_BOOK)), fromstring(book.read(_LINKS))
        entry = next(each for each in root.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        xml = book.read(posixpath.normpath(posixpath.join("xl", target)).lstrip("/"))
    marks = CellMarks(
        is_hidden=entry.get("state", "visible") != "visible",
        awaits_calculation=any(e.get("fullCalcOnLoad") in _YES for e in root.iterfind("{*}calcPr")),
    )
    if _ANY_MARK.search(xml):  # most sheets have none, and are spared the slow walk
        _walk(xml, marks)
    return marks


def _walk(xml: bytes, marks: CellMarks) -> None:
    row = 0
    for _, element in iterparse(io.BytesIO(xml)):
        tag, is_hidden = element.tag.rpartition("}")[2], element.get("hidden") in _YES
        if tag == "row":
            row = int(element.get("r", row + 1))
            if is_hidden:
                marks.hidden_rows.add(row)
            _mark_cells(element, row, marks)
            element.clear()
        elif tag == "col" and is_hidden:
            first, last = int(element.attrib["min"]), int(element.attrib["max"])
            marks.hidden_columns.append(range(first - 1, last))
        elif tag == "mergeCell":
            corners = element.attrib["ref"].split(":")
            marks.merged.append((Cell.named(corners[0]), Cell.named(corners[-1])))


def _mark_cells(cells: Element, row: int, marks: CellMarks) -> None:
    cell = Cell(row, -1)
    for element in cells:
        name = element.get("r")
        cell = Cell.named(name) if name else Cell(row, cell.column + 1)
        parts = {part.tag.rpartition("}")[2]: part.text or "" for part in element}
        if element.get("t") == "e":
            marks.errors[cell] = parts.get("v", "an error")
        elif "f" in parts:
            is_text = element.get("t") == "str"  # for which nothing is a result too
            marks.formulas[cell] = parts.get("v") if is_text else parts.get("v") or None
