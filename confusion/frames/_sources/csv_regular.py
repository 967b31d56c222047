"""Proving that a block of lines is regular, so that Polars may parse it."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from confusion.frames._sources.csv_layout import MOST_COLUMNS, Layout

# Polars would drop the first from a block that starts with it, and take the others for zlib.
_MAGIC = (codecs.BOM_UTF8, b"x\x01", b"x^", b"x\xda")
_SCAN_BYTES = 1 << 18  # bytes that are scanned at a time, to stay in the processor's cache
_MOST_PROVEN_COLUMNS = 500  # the pattern grows with the columns
_PIECE_BYTES = 1 << 14  # about so much goes to the `csv` module along with an odd line
_SMALL_BLOCK_BYTES = 1 << 18  # a smaller block goes to the `csv` module whole


def parsed_if_regular(block: bytes, layout: Layout, wanted: Sequence[int]) -> pl.DataFrame | None:
    """The `wanted` columns if each line is one whole row and none is empty; otherwise None.

    `wanted` must end with the file's last column, since that is where a short row shows.
    """
    if _may_have_too_wide_a_line(block):  # Polars would make room for all its fields
        return None
    has_quotes = b'"' in block and layout.quotes != "literal"
    if has_quotes and not _fits_pattern(block, layout):
        return None
    frame = _parse_with_polars(block, layout, wanted, has_quotes=has_quotes)
    if frame is None:
        return None
    empty_last_fields = frame[:, -1].null_count()
    if layout.padded and empty_last_fields < frame.height:
        return None
    if has_quotes:
        return frame
    if empty_last_fields:
        return frame if _fits_pattern(block, layout) else None
    # No row is short, since each has a last field. So if the total is right, none is long.
    expected_separators = frame.height * (layout.width - 1)
    return frame if _count_separators(block, layout.separator) == expected_separators else None


def _may_have_too_wide_a_line(block: bytes) -> bool:
    step = MOST_COLUMNS // 2
    return any(block.find(b"\n", i, i + step) < 0 for i in range(0, len(block), step))


def _parse_with_polars(
    block: bytes, layout: Layout, wanted: Sequence[int], *, has_quotes: bool
) -> pl.DataFrame | None:
    has_magic = block.startswith(_MAGIC)
    rows = pl.scan_csv(
        b"\n" + block if has_magic else block,
        skip_lines=1 if has_magic else 0,
        has_header=False,
        schema={str(i): pl.String for i in range(layout.width)},
        separator=layout.separator,
        quote_char='"' if has_quotes else None,
    )
    try:
        return rows.select(map(str, wanted)).collect()
    except pl.exceptions.PolarsError:
        return None


def _count_separators(block: bytes, separator: str) -> int:
    data = np.frombuffer(block, np.uint8)
    pieces = (data[i : i + _SCAN_BYTES] for i in range(0, len(data), _SCAN_BYTES))
    return sum(int(np.count_nonzero(piece == ord(separator))) for piece in pieces)


def _fits_pattern(block: bytes, layout: Layout) -> bool:
    """Whether each line is one whole, non-empty row. Slower than counting, but allows quotes."""
    if layout.width > _MOST_PROVEN_COLUMNS:
        return False
    separator = rf"\x{ord(layout.separator):02x}"
    field = rf'(?:[^"\n{separator}]*|"(?:[^"\n]|"")*")'
    if layout.quotes == "literal":
        field = rf"[^\n{separator}]*"
    all_rows = rf"\A(?:{field}(?:{separator}{field}){{{layout.width - 1}}}\n)*\z"
    empty_row = rf'\n[" {separator}]*\n'
    text = pl.Series([block]).cast(pl.String)
    first_line = block[: block.find(b"\n")]
    if not first_line.strip(f'" {layout.separator}'.encode()):
        return False
    # `all_rows` goes first, since it stops at the first odd line.
    return text.str.contains(all_rows).item() and not text.str.contains(empty_row).item()


def stretches(block: bytes, layout: Layout) -> Iterator[bytes]:
    """An irregular block, cut so that its few odd lines are apart from the rest.

    This only guesses. Each stretch is still proven regular, or else read the slow way.
    """
    if len(block) < _SMALL_BLOCK_BYTES:
        yield block
        return
    line_starts = (block.find(b"\n", i) + 1 for i in range(_PIECE_BYTES, len(block), _PIECE_BYTES))
    cuts = sorted({0, *line_starts, len(block)})
    data = np.frombuffer(block, np.uint8)
    empty_row = b"\n" + layout.separator.encode() * (layout.width - 1) + b"\n"

    def looks_regular(span: tuple[int, int]) -> bool:
        start, end = span
        if layout.quotes != "literal" and block.find(b'"', start, end) >= 0:
            return _fits_pattern(block[start:end], layout)
        separators = np.count_nonzero(data[start:end] == ord(layout.separator))
        lines = np.count_nonzero(data[start:end] == ord("\n"))
        has_whole_rows = bool(separators == lines * (layout.width - 1))
        return has_whole_rows and block.find(empty_row, start, end) < 0

    for _, run in groupby(pairwise(cuts), looks_regular):
        spans = list(run)
        start, end = spans[0][0], spans[-1][1]
        yield block[start:end]
