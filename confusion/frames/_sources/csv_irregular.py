"""Reading the lines that are not proven regular, a row at a time, with Python's `csv` module."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import plural, quoted
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.csv_layout import TOO_WIDE, Layout, csv_reader, is_too_wide
from confusion.frames._sources.quotes import BACKSLASHES, swallows_rows
from confusion.frames._sources.roles import Use, roles_for
from confusion.frames._sources.table import Batch

_MOST_LINES_IN_A_ROW = 1_000_000
_ROWS_AT_ONCE = 100_000

_MultilineRow: TypeAlias = tuple[int, list[str], str]  # its first line's number, cells and text


class CsvModuleReader:
    """Reads a block with the `csv` module, and as many more as it takes to close a quoted field."""

    def __init__(
        self, layout: Layout, picked: Picked, line: int, rows_above: pl.LazyFrame | None
    ) -> None:
        """`line` is the block's first. The classes in `rows_above` help to tell a swallowed row."""
        self.layout = layout
        self.picked = picked
        self.line = line  # where the next row starts
        self.blank_rows = 0
        self.first_multiline_start: int | None = None
        self._rows_above = rows_above
        self._wanted = sorted(set(picked.positions.values()))
        # These three hold the batch that is being read.
        self._rows: list[list[str]] = []
        self._numbers: list[int] = []
        self._multiline_rows: list[_MultilineRow] = []

    def read(self, block: bytes, later_blocks: Iterator[bytes]) -> Iterator[Batch]:
        unread_bytes = 0  # of the current block
        row_lines: list[str] = []

        def feed() -> Iterator[str]:
            nonlocal unread_bytes
            for current_block in chain([block], later_blocks):
                unread_bytes = len(current_block)
                for line in io.BytesIO(current_block):
                    unread_bytes -= len(line)
                    row_lines.append(line.decode())
                    self._refuse_past_limits(row_lines)
                    yield row_lines[-1]

        reader = csv_reader(feed(), self.layout.separator, self.layout.quotes, strict=True)
        try:
            for cells in reader:
                self._add_row(cells, row_lines)
                self.line += len(row_lines)
                row_lines.clear()
                if len(self._rows) == _ROWS_AT_ONCE or not unread_bytes:
                    yield self._finish_batch()
                if not unread_bytes:
                    return
        except csv.Error as error:
            cause = (
                'The file is cut off, or has a stray quote: inside a quoted field, write each " as '
                '"". If the file does not quote its fields, add --quotes literal.'
            )
            fault = f"a quoted field does not close where it should ({error})"
            raise self._error(fault, cause, row_lines) from error

    def _refuse_past_limits(self, lines: Sequence[str]) -> None:
        if len(lines) > _MOST_LINES_IN_A_ROW:
            raise csv.Error(f"the limit is {_MOST_LINES_IN_A_ROW:,} lines")
        if is_too_wide(lines[-1], self.layout.separator):
            raise self.layout.error(self.line, f"it {TOO_WIDE}")

    def _error(self, fault: str, cause: str, lines: Sequence[str]) -> InputError:
        has_escapes = self.layout.quotes != "literal" and any('\\"' in line for line in lines)
        return self.layout.error(self.line, f"{fault}. {BACKSLASHES if has_escapes else cause}")

    def _add_row(self, cells: list[str], lines: Sequence[str]) -> None:
        layout = self.layout
        counts_if_empty = self.picked.empty_rows_count and len(cells) == layout.width
        if not (counts_if_empty or "".join(cells).strip()):
            self.blank_rows += 1
            return
        if len(cells) != layout.width or (layout.padded and cells[-1].strip()):
            raise self._wrong_width_error(cells, lines)
        self._rows.append([cells[i + layout.shift] for i in self._wanted])
        self._numbers.append(self.line)
        if len(lines) > 1:
            self._multiline_rows.append((self.line, cells, "".join(lines)[:-1]))
            if self.first_multiline_start is None:
                self.first_multiline_start = self.line

    def _wrong_width_error(self, cells: Sequence[str], lines: Sequence[str]) -> InputError:
        layout = self.layout
        if len(lines) > 1:
            cause = f"A quote runs from here to line {self.line + len(lines) - 1:,}: is it stray?"
        elif len(cells) < layout.width:
            cause = "The line is cut off, or is a note that does not belong among the rows."
        else:
            cause = f"Put quotes around any value that holds a {quoted(layout.separator)}."
        expected = layout.width - 1 if layout.padded else layout.width
        fault = f"found {plural(len(cells), 'field')}, but expected {expected}"
        return self._error(fault, cause, lines)

    def _finish_batch(self) -> Batch:
        self._refuse_swallowed_rows()
        schema = {str(i): pl.String for i in self._wanted}
        frame = pl.DataFrame(self._rows, schema=schema, orient="row").lazy()
        places = {position: place for place, position in enumerate(self._wanted)}
        batch = Batch(self.picked.select(frame, places), self._numbers)
        self._rows, self._numbers, self._multiline_rows = [], [], []
        return batch

    def _refuse_swallowed_rows(self) -> None:
        """Raises if a field of several lines looks like rows that lie between two stray quotes."""
        layout = self.layout
        if not self._multiline_rows or layout.quotes == "trust":
            return
        roles = roles_for(self.picked.positions, Use.ACTUAL, Use.PREDICTED)
        positions = [self.picked.positions[role] for role in roles]
        labels = {row[self._wanted.index(i)].strip() for row in self._rows for i in positions}
        if self._rows_above is not None and roles:
            above = self._rows_above.tail(_ROWS_AT_ONCE // 10).select(roles).collect()
            labels |= {text.strip() for column in above for text in column.unique().drop_nulls()}

        def has_labels(cells: Sequence[str]) -> bool:
            if not positions:
                return False
            return all(cells[i + layout.shift].strip() in labels for i in positions)

        for first_line, cells, written in self._multiline_rows:
            if swallows_rows(cells, written, layout.separator, has_labels):
                raise layout.swallowed_rows_error(first_line, first_line + written.count("\n"))
