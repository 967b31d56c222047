"""The rows of a delimited file, with every field of every line accounted for.

Polars is fast, but pads short rows, and lets a stray quote swallow the rows after it. So it gets
only blocks that are proven regular. Any other block goes through Python's `csv` module.
"""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import plural, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.paths import Input
from confusion.frames._sources.quotes import BACKSLASHES, REMEDY, swallows_rows
from confusion.frames._sources.table import Batch
from confusion.frames._sources.text import blocks

LONGEST_LINE = 64 << 20
MOST_COLUMNS = 1_000_000
TOO_WIDE = f"has over {MOST_COLUMNS:,} columns, the limit. Save it with a line for each row."
_MOST_LINES_IN_A_ROW = 1_000_000
# Polars would drop the first from a block that starts with it, and take the others for zlib.
_MAGIC = (codecs.BOM_UTF8, b"x\x01", b"x^", b"x\xda")
_CACHED = 1 << 18  # bytes
_ROWS_AT_ONCE = 100_000
_MOST_PROVEN_COLUMNS = 500  # the pattern grows with the columns


@dataclass(frozen=True)
class Layout:
    source: Input
    encoding: str
    separator: str
    header_line: int
    width: int
    shift: int  # 1 if the first column has no heading
    padded: bool  # whether each row ends with a separator that the header lacks
    quotes: str | None  # what the user said of them

    def error(self, line: int, text: str) -> InputError:
        return InputError(f"{self.source.name}, line {line:,}: {text}")

    def swallowed(self, first: int, last: int) -> InputError:
        return self.error(
            first,
            f"a quote opens here and closes on line {last:,}, yet those lines look like rows. "
            + REMEDY,
        )


def csv_reader(lines: Iterable[str], separator: str, quotes: str | None, *, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    quotechar = None if quotes == "literal" else '"'
    return csv.reader(
        lines, delimiter=separator, quotechar=quotechar, strict=strict, skipinitialspace=True
    )


def is_too_wide(line: str, separator: str) -> bool:
    """Asked before parsing, since each field would cost some fifty bytes."""
    if len(line) < MOST_COLUMNS or line.count(separator) < MOST_COLUMNS:
        return False
    pieces = line.split('"', 2 * MOST_COLUMNS)
    return sum(piece.count(separator) for piece in pieces[::2]) >= MOST_COLUMNS


def batches(
    layout: Layout, picked: Picked, notes: list[Note], ending: list[str]
) -> Iterator[Batch]:
    """Adds to `notes`, and puts the last field in `ending` if no line end follows it."""
    stream, line, blank = _body(layout, ending), layout.header_line + 1, 0
    wanted = sorted({i + layout.shift for i in picked.positions.values()} | {layout.width - 1})
    places = {i: wanted.index(i + layout.shift) for i in picked.positions.values()}
    spanning: list[int] = []
    for block in stream:
        if (frame := _parsed_if_regular(block, layout, wanted)) is not None:
            yield Batch(picked.select(frame.lazy(), places), range(line, line + frame.height))
            line += frame.height
        else:
            reader = _CsvModuleReader(layout, picked, line)
            yield from reader.read(block, stream)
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
        if block:
            yield block


def _parsed_if_regular(block: bytes, layout: Layout, wanted: Sequence[int]) -> pl.DataFrame | None:
    """The wanted columns, the last among them, if each line is one whole row and none is empty."""
    step = MOST_COLUMNS // 2
    if any(block.find(b"\n", i, i + step) < 0 for i in range(0, len(block), step)):
        return None  # a line may be past the limit, and Polars would make room for all its fields
    has_quotes = b'"' in block and layout.quotes != "literal"
    if has_quotes and not _fits_pattern(block, layout):
        return None
    has_magic = block.startswith(_MAGIC)
    rows = pl.scan_csv(
        b"\n" + block if has_magic else block,
        skip_lines=int(has_magic),
        has_header=False,
        schema={str(i): pl.String for i in range(layout.width)},
        separator=layout.separator,
        quote_char='"' if has_quotes else None,
    )
    try:
        frame = rows.select(map(str, wanted)).collect()
    except pl.exceptions.PolarsError:
        return None
    empty_last = frame[:, -1].null_count()
    if layout.padded and empty_last < frame.height:
        return None
    if has_quotes:
        return frame
    if empty_last:
        return frame if _fits_pattern(block, layout) else None
    # No row is short, since each has a last field. So if the total is right, none is long.
    data, mark = np.frombuffer(block, np.uint8), ord(layout.separator)
    marks = sum(
        np.count_nonzero(data[i : i + _CACHED] == mark) for i in range(0, len(data), _CACHED)
    )
    return frame if marks == frame.height * (layout.width - 1) else None


def _fits_pattern(block: bytes, layout: Layout) -> bool:
    """The slower proof, which holds for quoted and empty fields too."""
    if layout.width > _MOST_PROVEN_COLUMNS:
        return False
    mark = rf"\x{ord(layout.separator):02x}"
    field = rf'(?:[^"\n{mark}]*|"(?:[^"\n]|"")*")'
    if layout.quotes == "literal":
        field = rf"[^\n{mark}]*"
    all_rows = rf"\A(?:{field}(?:{mark}{field}){{{layout.width - 1}}}\n)*\z"
    empty_row = rf'\n[" {mark}]*\n'
    text = pl.Series([block]).cast(pl.String)
    has_empty = not block[: block.find(b"\n")].strip(f'" {layout.separator}'.encode())
    return (
        not (has_empty or text.str.contains(empty_row).item())
        and text.str.contains(all_rows).item()
    )


class _CsvModuleReader:
    """Reads a block with the `csv` module, and as many more as it takes to close a quoted field."""

    def __init__(self, layout: Layout, picked: Picked, line: int) -> None:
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
        at = [positions[role] for role in ("actual", "predicted") if role in positions]
        labels = {row[self._wanted.index(i)].strip() for row in self._rows for i in at}

        def has_labels(cells: Sequence[str]) -> bool:
            return bool(at) and all(cells[i + layout.shift].strip() in labels for i in at)

        for number, cells, written in self._spanning:
            if swallows_rows(cells, written, layout.separator, has_labels):
                raise layout.swallowed(number, number + written.count("\n"))
