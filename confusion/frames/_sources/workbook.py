"""What fastexcel does not tell of an xlsx file: formulas, errors, merged and hidden cells."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse

_BOOK = "xl/workbook.xml"
_LINKS = "xl/_rels/workbook.xml.rels"
_ERROR_TYPE = re.compile(rb"""( t=["'])e(?=["'][^<>]*>)""")
_ANY_MARK = re.compile(rb"""[<:]f[ >/]|mergeCell |hidden=["'][1t]| t=["']e["']""")
_YES = ("1", "true")


class CellAddress(NamedTuple):
    row: int  # from 1, as it is shown
    column: int  # from 0

    @staticmethod
    def named(name: str) -> "CellAddress":
        """The address that a name such as B7 stands for."""
        letters = name.rstrip("0123456789")
        column = 0
        for letter in letters:
            column = 26 * column + ord(letter) - ord("A") + 1
        return CellAddress(int(name[len(letters) :]), column - 1)

    def __str__(self) -> str:
        letters = ""
        rest = self.column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"


class MergedRange(NamedTuple):
    first: CellAddress  # top left
    last: CellAddress  # bottom right

    def __str__(self) -> str:
        return f"{self.first}:{self.last}"


@dataclass
class CellMarks:
    """What one sheet says of its cells besides their values."""

    is_hidden: bool = False
    awaits_calculation: bool = False  # it was written by a library, and Excel has not seen it
    formulas: dict[CellAddress, str | None] = field(
        default_factory=dict
    )  # with their stored results
    errors: dict[CellAddress, str] = field(default_factory=dict)
    merged: list[MergedRange] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)


def with_errors_as_text(data: bytes) -> bytes:
    """A copy with its error cells typed as text, since fastexcel stops at some, such as #SPILL!."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(copy, "w") as changed:
        for name in book.namelist():
            part = book.read(name)
            changed.writestr(name, _ERROR_TYPE.sub(rb"\1str", part) if "sheet" in name else part)
    return copy.getvalue()


def read_marks(data: bytes, sheet: str) -> CellMarks:
    """The marks of one sheet of an xlsx file. For other formats, such as xls, they are empty."""
    if not data.startswith(b"PK"):
        return CellMarks()
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if _BOOK not in book.namelist():
            return CellMarks()
        root = fromstring(book.read(_BOOK))
        links = fromstring(book.read(_LINKS))
        entry = next(entry for entry in root.iterfind(".//{*}sheet") if entry.get("name") == sheet)
        link_id = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
        xml = book.read(posixpath.normpath(posixpath.join("xl", target)).lstrip("/"))
    settings = root.iterfind("{*}calcPr")
    marks = CellMarks(
        is_hidden=entry.get("state", "visible") != "visible",
        awaits_calculation=any(setting.get("fullCalcOnLoad") in _YES for setting in settings),
    )
    if _ANY_MARK.search(xml):  # most sheets have none, and are spared the slow walk
        _mark_sheet(xml, marks)
    return marks


def _mark_sheet(xml: bytes, marks: CellMarks) -> None:
    row = 0
    for _, element in iterparse(io.BytesIO(xml)):
        tag = element.tag.rpartition("}")[2]  # without its namespace
        is_hidden = element.get("hidden") in _YES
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
            marks.merged.append(
                MergedRange(CellAddress.named(corners[0]), CellAddress.named(corners[-1]))
            )


def _mark_cells(cells: Element, row: int, marks: CellMarks) -> None:
    cell = CellAddress(row, -1)
    for element in cells:
        name = element.get("r")
        cell = CellAddress.named(name) if name else CellAddress(row, cell.column + 1)
        parts = {part.tag.rpartition("}")[2]: part.text or "" for part in element}
        if element.get("t") == "e":
            marks.errors[cell] = parts.get("v", "an error")
        elif "f" in parts:
            result = parts.get("v")
            if result == "" and element.get("t") != "str":  # only text can be an empty result
                result = None
            marks.formulas[cell] = result
