"""Finding the header. We know the names of our columns, so it is the first row that holds them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from confusion._base.errors import InputError
from confusion.frames._sources.columns import Picked, Picker

View = TypeVar("View")
MOST_TITLE_ROWS = 100


class TextRow(NamedTuple):
    """A row of a file or a sheet, as text. `number` is its last line, or its row in the sheet."""

    number: int
    cells: list[str]

    @property
    def blank(self) -> bool:
        return not "".join(self.cells).strip()


@dataclass(frozen=True)
class _Candidate(Generic[View]):
    view: View
    row: TextRow
    header_names: int  # how many of its cells are names that are asked for or usual

    @property
    def width(self) -> int:
        return sum(map(bool, self.row.cells))


def find_header(
    views: Iterable[tuple[View, Sequence[TextRow]]], picker: Picker
) -> tuple[View, TextRow, Picked]:
    """The first row that has the columns, with its view and the columns picked from it.

    A view is one way to see the file as rows: a separator, or a sheet. If no row fits, the error
    is about the row that looks most like a header.
    """
    candidates = [
        _Candidate(view, row, picker.count_header_names(row.cells))
        for view, rows in views
        for row in rows[:MOST_TITLE_ROWS]
        if not row.blank
    ]
    if not candidates:
        raise InputError(f"{picker.where} is empty: it has no rows, and no header.")
    candidates = [candidate for candidate in candidates if candidate.width >= picker.fewest_columns]
    if not candidates:
        raise InputError(f"{picker.where} needs {picker.fewest_columns} columns or more.")
    candidates.sort(key=lambda candidate: (candidate.row.number, -len(candidate.row.cells)))
    most_names = max(candidate.header_names for candidate in candidates)
    for candidate in candidates:
        if not candidate.header_names and candidate is not candidates[0]:
            continue
        try:
            return candidate.view, candidate.row, picker.pick(candidate.row.cells)
        except InputError:
            is_header = candidate.header_names == most_names and most_names > 1
            if is_header:  # a later row must not pass for it
                raise
    likeliest = _likeliest_header(candidates)
    return likeliest.view, likeliest.row, picker.pick(likeliest.row.cells)


def _likeliest_header(candidates: Sequence[_Candidate[View]]) -> _Candidate[View]:
    """The first row with the most header names, preferring one as wide as most rows are."""
    widths = Counter(candidate.width for candidate in candidates)
    usual_width = max(widths, key=lambda width: (width > 1, widths[width], width))
    return max(
        candidates, key=lambda candidate: (candidate.header_names, candidate.width >= usual_width)
    )
