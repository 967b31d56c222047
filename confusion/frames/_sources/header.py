"""Finding the header. We know the names of our columns, so it is the first row that holds them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from confusion._base.errors import InputError
from confusion.frames._sources.columns import Picked, Picker

T = TypeVar("T")
MOST_TITLE_ROWS = 100


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def blank(self) -> bool:
        return not "".join(self.cells).strip()


def find_header(views: Iterable[tuple[T, Sequence[Row]]], picker: Picker) -> tuple[T, Row, Picked]:
    """The first row that fits, in any view of the file; else the error of the likeliest row."""
    rows = [(view, row) for view, each in views for row in each[:MOST_TITLE_ROWS] if not row.blank]
    rows.sort(key=lambda item: (item[1].number, -len(item[1].cells)))
    if not rows:
        raise InputError(f"{picker.where} is empty: it has no rows, and no header.")
    likeness = [picker.likeness(row.cells) for _, row in rows]
    for (view, row), like in zip(rows, likeness, strict=True):
        try:
            if like or row is rows[0][1]:
                return view, row, picker.pick(row.cells)
        except InputError:
            if like == max(likeness) > 1:  # it is the header, and a later row must not pass for it
                raise
    filled = [sum(map(bool, row.cells)) for _, row in rows]
    usual = max(set(filled), key=lambda width: (width > 1, filled.count(width), width))
    view, row = rows[max(range(len(rows)), key=lambda i: (likeness[i], filled[i] >= usual, -i))]
    return view, row, picker.pick(row.cells)
