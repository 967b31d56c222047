"""Proving that a block of lines is regular, so that Polars may parse it."""

import codecs
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from confusion.frames._sources.csv_layout import MOST_COLUMNS, Layout

# Polars would drop the first from a block that starts with it, and take the others for zlib.
_MAGIC = (codecs.BOM_UTF8, b"x\x01", b"x^", b"x\xda")
_CACHED = 1 << 18  # bytes
_MOST_PROVEN_COLUMNS = 500  # the pattern grows with the columns
_PIECE = 1 << 14  # bytes that go the slow way with an odd line
_SMALL = 1 << 18  # a block of so few bytes goes the slow way whole


def parsed_if_regular(block: bytes, layout: Layout, wanted: Sequence[int]) -> pl.DataFrame | None:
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
    fits = not has_empty and text.str.contains(all_rows).item()  # which stops at the first odd line
    return fits and not text.str.contains(empty_row).item()


def stretches(block: bytes, layout: Layout) -> Iterator[bytes]:
    """An irregular block, cut so that its few odd lines are apart from the rest.

    This only guesses. Each stretch is still proven regular, or else read the slow way.
    """
    if len(block) < _SMALL:
        yield block
        return
    cuts = sorted(
        {0, *(block.find(b"\n", i) + 1 for i in range(_PIECE, len(block), _PIECE)), len(block)}
    )
    data, mark = np.frombuffer(block, np.uint8), layout.separator.encode()

    def looks_regular(span: tuple[int, int]) -> bool:
        if layout.quotes != "literal" and block.find(b'"', *span) >= 0:
            return _fits_pattern(block[slice(*span)], layout)
        marks, lines = (np.count_nonzero(data[slice(*span)] == each) for each in mark + b"\n")
        empty_row = b"\n" + mark * (layout.width - 1) + b"\n"
        is_whole = marks == lines * (layout.width - 1)
        return bool(is_whole) and block.find(empty_row, *span) < 0

    for _, alike in groupby(pairwise(cuts), looks_regular):
        spans = list(alike)
        yield block[spans[0][0] : spans[-1][1]]
