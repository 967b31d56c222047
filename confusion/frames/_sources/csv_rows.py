"""The rows of a delimited file, with every field of every line accounted for.

Polars is fast, but pads short rows, and lets a stray quote swallow the rows after it. So it gets
only stretches that are proven regular. Any other goes through Python's `csv` module.
"""

import csv
import io
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import plural, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.csv_layout import (
    LONGEST_LINE,
    TOO_WIDE,
    Layout,
    csv_reader,
    is_too_wide,
)
from confusion.frames._sources.csv_regular import parsed_if_regular, stretches
from confusion.frames._sources.quotes import BACKSLASHES, swallows_rows
from confusion.frames._sources.roles import Use, roles_for
from confusion.frames._sources.table import Batch
from confusion.frames._sources.text import blocks

_MOST_LINES_IN_A_ROW = 1_000_000
_ROWS_AT_ONCE = 100_000


def batches(
    layout: Layout, picked: Picked, notes: list[Note], ending: list[str]
) -> Iterator[Batch]:
    """Adds to `notes`, and puts the last field in `ending` if no line end follows it."""
    stream, line, blank = _body(layout, ending), layout.header_line + 1, 0
    if picked.empty_rows_count:
        stream = _without_empty_end(stream, layout, notes)
    wanted = sorted({i + layout.shift for i in picked.positions.values()} | {layout.width - 1})
    places = {i: wanted.index(i + layout.shift) for i in picked.positions.values()}
    spanning: list[int] = []
    waiting: deque[bytes] = deque()  # stretches of a block that was not regular as a whole
    before = None

    def following() -> Iterator[bytes]:
        while block := waiting.popleft() if waiting else next(stream, b""):
            yield block

    for block in stream:
        frame = parsed_if_regular(block, layout, wanted)
        waiting.extend([block] if frame is not None else stretches(block, layout))
        is_whole = len(waiting) == 1
        while waiting:
            stretch = waiting.popleft()
            frame = frame if is_whole else parsed_if_regular(stretch, layout, wanted)
            if frame is not None:
                before = picked.select(frame.lazy(), places)
                yield Batch(before, range(line, line + frame.height))
                line += frame.height
                continue
            reader = _CsvModuleReader(layout, picked, line, before)
            yield from reader.read(stretch, following())
            line, blank = reader.line, blank + reader.blank
            spanning += reader.spanning_lines[:1]
    if spanning:
        where = f"{quoted(layout.source.name)}, first at line {spanning[0]:,}"
        notes.append(Note(f"A quoted field runs over several lines of {where}."))
    if blank:
        notes.append(Note(f"Skipped {plural(blank, 'empty row')} in {quoted(layout.source.name)}."))


def _body(layout: Layout, ending: list[str]) -> Iterator[bytes]:
    """The blocks below the header, each ending with a line feed."""
    skip = layout.header_line
    for block in blocks(layout.source, layout.encoding, longest_line=LONGEST_LINE):
        start = 0
        while skip and start < len(block):
            start, skip = (block.find(b"\n", start) + 1) or len(block), skip - 1
        block = block[start:]
        if block and not block.endswith(b"\n"):
            block = block.rstrip(b"\x1a")  # the end-of-file mark of old Windows tools
            ending.append(block.rpartition(b"\n")[2].decode().rpartition(layout.separator)[2])
            block += b"\n"
        end = len(block)
        while block.endswith(b"\n\n", 0, end):  # blank lines at the end spoil no rows above them
            end -= 1
        yield from filter(None, [block[:end], block[end:]])


def _without_empty_end(
    stream: Iterator[bytes], layout: Layout, notes: list[Note]
) -> Iterator[bytes]:
    """Spreadsheets leave rows of bare separators at the end. They are not rows with no label."""
    held: list[bytes] = []
    for block in stream:
        filled = len(block.rstrip(f"{layout.separator} \r\n".encode()))
        end = block.index(b"\n", filled) + 1 if filled else 0
        if end:
            yield from filter(None, [*held, block[:end]])
            held = []
        held.append(block[end:])
    if rows := sum(block.count(b"\n") for block in held):
        where = quoted(layout.source.name)
        notes.append(Note(f"Skipped {plural(rows, 'empty row')} at the end of {where}."))


class _CsvModuleReader:
    """Reads a block with the `csv` module, and as many more as it takes to close a quoted field."""

    def __init__(
        self, layout: Layout, picked: Picked, line: int, before: pl.LazyFrame | None
    ) -> None:
        """`before` has the rows above, whose classes help to tell a swallowed row."""
        self._before = before
        self.layout, self.picked, self.line, self.blank = layout, picked, line, 0
        self._wanted = sorted(set(picked.positions.values()))
        self._rows: list[list[str]] = []
        self._numbers: list[int] = []
        self.spanning_lines: list[int] = []
        self._spanning: list[tuple[int, list[str], str]] = []

    def read(self, block: bytes, stream: Iterator[bytes]) -> Iterator[Batch]:
        pending = 0  # bytes of the current block
        consumed: list[str] = []

        def feed() -> Iterator[str]:
            nonlocal pending
            for more in chain([block], stream):
                pending = len(more)
                for line in io.BytesIO(more):
                    pending -= len(line)
                    consumed.append(line.decode())
                    self._refuse_past_limits(consumed)
                    yield consumed[-1]

        reader = csv_reader(feed(), self.layout.separator, self.layout.quotes, strict=True)
        try:
            for cells in reader:
                self._take(cells, consumed)
                self.line += len(consumed)
                consumed.clear()
                if len(self._rows) == _ROWS_AT_ONCE or not pending:
                    yield self._batch()
                if not pending:
                    return
        except csv.Error as error:
            cause = (
                'The file is cut off, or has a stray quote: inside a quoted field, write each " as '
                '"". If the file does not quote its fields, add --quotes literal.'
            )
            fault = f"a quoted field does not close where it should ({error})"
            raise self._error(fault, cause, consumed) from error

    def _refuse_past_limits(self, lines: Sequence[str]) -> None:
        if len(lines) > _MOST_LINES_IN_A_ROW:
            raise csv.Error(f"the limit is {_MOST_LINES_IN_A_ROW:,} lines")
        if is_too_wide(lines[-1], self.layout.separator):
            raise self.layout.error(self.line, f"it {TOO_WIDE}")

    def _error(self, fault: str, cause: str, lines: Sequence[str]) -> InputError:
        has_escapes = self.layout.quotes != "literal" and any('\\"' in line for line in lines)
        return self.layout.error(self.line, f"{fault}. {BACKSLASHES if has_escapes else cause}")

    def _take(self, cells: list[str], lines: Sequence[str]) -> None:
        layout = self.layout
        is_whole = self.picked.empty_rows_count and len(cells) == layout.width
        if not (is_whole or "".join(cells).strip()):
            self.blank += 1
            return
        if len(cells) != layout.width or (layout.padded and cells[-1].strip()):
            cause = (
                "The line is cut off, or is a note that does not belong among the rows."
                if len(cells) < layout.width
                else f"Put quotes around any value that holds a {quoted(layout.separator)}."
            )
            if len(lines) > 1:
                cause = (
                    f"A quote runs from here to line {self.line + len(lines) - 1:,}: is it stray?"
                )
            expected = layout.width - layout.padded
            fault = f"found {plural(len(cells), 'field')}, but expected {expected}"
            raise self._error(fault, cause, lines)
        self._rows.append([cells[i + layout.shift] for i in self._wanted])
        self._numbers.append(self.line)
        if len(lines) > 1:
            self._spanning.append((self.line, cells, "".join(lines)[:-1]))

    def _batch(self) -> Batch:
        self._refuse_swallowed_rows()
        schema = {str(i): pl.String for i in self._wanted}
        frame = pl.DataFrame(self._rows, schema=schema, orient="row").lazy()
        batch = Batch(
            self.picked.select(frame, {i: n for n, i in enumerate(self._wanted)}), self._numbers
        )
        self._rows, self._numbers, self._spanning = [], [], []
        return batch

    def _refuse_swallowed_rows(self) -> None:
        layout, positions = self.layout, self.picked.positions
        self.spanning_lines += [number for number, *_ in self._spanning[:1]]
        if not self._spanning or layout.quotes == "trust":
            return
        roles = roles_for(positions, Use.ACTUAL, Use.PREDICTED)
        at = [positions[role] for role in roles]
        labels = {row[self._wanted.index(i)].strip() for row in self._rows for i in at}
        if self._before is not None and roles:
            above = self._before.tail(_ROWS_AT_ONCE // 10).select(roles).collect()
            labels |= {text.strip() for each in above for text in each.unique().drop_nulls()}

        def has_labels(cells: Sequence[str]) -> bool:
            return bool(at) and all(cells[i + layout.shift].strip() in labels for i in at)

        for number, cells, written in self._spanning:
            if swallows_rows(cells, written, layout.separator, has_labels):
                raise layout.swallowed(number, number + written.count("\n"))
