"""The rows of a delimited file, with every field of every line accounted for.

Polars is fast, but pads short rows, and lets a stray quote swallow the rows after it. So it gets
only stretches that are proven regular. Any other goes through Python's `csv` module.
"""

from collections import deque
from collections.abc import Iterator

from confusion._base.text import plural, quoted
from confusion._result.counted import Note
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.csv_irregular import CsvModuleReader
from confusion.frames._sources.csv_layout import LONGEST_LINE, Layout
from confusion.frames._sources.csv_regular import parsed_if_regular, stretches
from confusion.frames._sources.table import Batch
from confusion.frames._sources.text import blocks


def batches(
    layout: Layout, picked: Picked, notes: list[Note], unended_field: list[str]
) -> Iterator[Batch]:
    """The rows below the header.

    Reading them adds to `notes` and, if the file lacks a last line end, appends its last field to
    `unended_field`.
    """
    stream = _body(layout, unended_field)
    if picked.empty_rows_count:
        stream = _without_empty_end(stream, layout, notes)
    wanted = sorted({i + layout.shift for i in picked.positions.values()} | {layout.width - 1})
    places = {i: wanted.index(i + layout.shift) for i in picked.positions.values()}
    line = layout.header_line + 1
    blank_rows = 0
    multiline_starts: list[int] = []
    waiting: deque[bytes] = deque()  # what is left of the current block, in stretches
    rows_above = None

    def next_stretch() -> bytes:
        return waiting.popleft() if waiting else next(stream, b"")

    for block in stream:
        frame = parsed_if_regular(block, layout, wanted)
        waiting.extend([block] if frame is not None else stretches(block, layout))
        was_cut = len(waiting) > 1
        while waiting:
            stretch = waiting.popleft()
            if was_cut:
                frame = parsed_if_regular(stretch, layout, wanted)
            if frame is not None:
                rows_above = picked.select(frame.lazy(), places)
                yield Batch(rows_above, range(line, line + frame.height))
                line += frame.height
                continue
            reader = CsvModuleReader(layout, picked, line, rows_above)
            yield from reader.read(stretch, iter(next_stretch, b""))
            line = reader.line
            blank_rows += reader.blank_rows
            if reader.first_multiline_start is not None:
                multiline_starts.append(reader.first_multiline_start)
    name = quoted(layout.source.name)
    if multiline_starts:
        where = f"{name}, first at line {multiline_starts[0]:,}"
        notes.append(Note(f"A quoted field runs over several lines of {where}."))
    if blank_rows:
        notes.append(Note(f"Skipped {plural(blank_rows, 'empty row')} in {name}."))


def _body(layout: Layout, unended_field: list[str]) -> Iterator[bytes]:
    """The blocks below the header, each ending with a line feed."""
    lines_to_skip = layout.header_line
    for block in blocks(layout.source, layout.encoding, longest_line=LONGEST_LINE):
        start = 0
        while lines_to_skip and start < len(block):
            line_end = block.find(b"\n", start)
            start = len(block) if line_end < 0 else line_end + 1
            lines_to_skip -= 1
        block = block[start:]
        if block and not block.endswith(b"\n"):
            block = block.rstrip(b"\x1a")  # the end-of-file mark of old Windows tools
            last_line = block.rpartition(b"\n")[2].decode()
            unended_field.append(last_line.rpartition(layout.separator)[2])
            block += b"\n"
        end = len(block)
        # Blank lines at the end go in a block apart, so that the rows above still count as regular.
        while block.endswith(b"\n\n", 0, end):
            end -= 1
        yield from filter(None, [block[:end], block[end:]])


def _without_empty_end(
    stream: Iterator[bytes], layout: Layout, notes: list[Note]
) -> Iterator[bytes]:
    """The blocks without the rows of bare separators that spreadsheets leave at the end.

    They would otherwise count as rows with no label.
    """
    empty_tail: list[bytes] = []
    for block in stream:
        content_end = len(block.rstrip(f"{layout.separator} \r\n".encode()))
        end = block.index(b"\n", content_end) + 1 if content_end else 0
        if end:
            yield from filter(None, [*empty_tail, block[:end]])
            empty_tail = []
        empty_tail.append(block[end:])
    if rows := sum(block.count(b"\n") for block in empty_tail):
        where = quoted(layout.source.name)
        notes.append(Note(f"Skipped {plural(rows, 'empty row')} at the end of {where}."))
