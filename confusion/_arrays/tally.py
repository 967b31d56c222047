"""Counting the distinct rows of some columns: one plain way, and faster ones that agree with it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

from confusion._arrays.columns import Column, is_polars
from confusion._base.errors import InputError
from confusion._base.numeric import Floats, Ints, np
from confusion._counts.cells import Cells, Tally

Row: TypeAlias = tuple[Any, ...]

_CHUNK = 1 << 18  # rows at a time, so that the temporaries stay in the cache
_MOST_BINS = 1 << 22


def tally(
    columns: Sequence[Column], weights: "Floats | None"
) -> tuple[Cells[Row], Collection[Row]]:
    """The cells, and every distinct row: those of no weight have labels too."""
    if weights is not None:
        tallies = _weighted(columns, weights)
        return Cells.of(tallies.items(), weighted=True), tallies
    counts = _fast(columns) or _plain(columns)
    return Cells(counts), counts


def _plain(columns: Sequence[Column]) -> dict[Row, int]:
    try:
        return dict(Counter(zip(*map(as_list, columns), strict=True)))
    except TypeError as error:
        raise _not_labels(error) from error


def as_list(column: Column) -> Sequence[Any]:
    if is_polars(column):
        column = column.to_list()
    elif hasattr(column, "tolist"):
        column = list(column) if column.dtype.kind in "mM" else column.tolist()
    return column  # type: ignore[no-any-return]


def _not_labels(error: TypeError) -> InputError:
    return InputError(
        f"Each row needs one label, not a list or another collection ({error}). For one-hot rows "
        "or probabilities, take the argmax. Pass masks as arrays, and join batches into one."
    )


def _fast(columns: Sequence[Column]) -> dict[Row, int] | None:
    """The counts, if a faster way suits these columns."""
    if any(isinstance(column, list | tuple) for column in columns) or not len(columns[0]):
        return None
    if all(map(is_polars, columns)):
        return _polars(columns)
    if any(map(is_polars, columns)):
        return None
    return _small_integers(columns) or _factorised(columns)


def _polars(columns: Sequence[Column]) -> dict[Row, int] | None:
    import polars as pl

    if any(column.dtype.is_nested() or column.dtype == pl.Object for column in columns):
        return None
    if len(columns) == 2 and all(c.dtype == pl.Boolean and not c.has_nulls() for c in columns):
        actual, predicted = columns
        tp = (actual & predicted).sum()
        fn, fp = actual.sum() - tp, predicted.sum() - tp
        cells = {(True, True): tp, (True, False): fn, (False, True): fp}
        cells[False, False] = len(actual) - tp - fn - fp
        return {key: count for key, count in cells.items() if count}
    frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
    return {row[:-1]: row[-1] for row in frame.group_by(frame.columns).len().iter_rows()}


def _small_integers(columns: Sequence[Column]) -> dict[Row, int] | None:
    """One bin for each combination of values, counted a chunk at a time."""
    if any(c.dtype.kind not in "biu" or c.dtype == np.uint64 for c in columns):
        return None
    counts: Counter[Row] = Counter()
    bins, lows, spans = np.zeros(0, np.int64), [0] * len(columns), [0] * len(columns)

    def flush() -> None:
        filled = np.flatnonzero(bins)
        if len(filled):
            offsets = zip(np.unravel_index(filled, spans), lows, columns, strict=True)
            values = [(offset + low).astype(c.dtype).tolist() for offset, low, c in offsets]
            counts.update(dict(zip(zip(*values, strict=True), bins[filled].tolist(), strict=True)))

    start = 0
    while start < len(columns[0]):
        stop = start + max(_CHUNK, len(bins))
        parts = [column[start:stop] for column in columns]
        ends = [(int(part.min()), int(part.max())) for part in parts]
        if any(
            not low <= a <= b < low + n for (a, b), low, n in zip(ends, lows, spans, strict=True)
        ):
            flush()
            lows, spans = [a for a, _ in ends], [b - a + 1 for a, b in ends]
            if math.prod(spans) > _MOST_BINS:
                return None
            bins = np.zeros(math.prod(spans), np.int64)
        code = np.subtract(parts[0], lows[0], dtype=np.int64) if lows[0] else parts[0]
        for part, low, span in zip(parts[1:], lows[1:], spans[1:], strict=True):
            code = np.multiply(code, span, dtype=np.int64)
            code += np.subtract(part, low, dtype=np.int64) if low else part
        bins += _binned(code, len(bins))
        start = stop
    flush()
    return dict(counts)


def _binned(codes: Ints, size: int) -> Ints:
    """`bincount`, which takes two rows at a time where the bins are few: it is the slow step."""
    half = len(codes) // 2
    if size * size > half // 2 or len(codes) % 2 or codes.dtype != np.int64:
        return np.bincount(codes, minlength=size)
    pairs = codes[:half] * size
    pairs += codes[half:]
    both = np.bincount(pairs, minlength=size * size).reshape(size, size)
    return np.asarray(both.sum(axis=0) + both.sum(axis=1))


def distinct_rows(columns: Sequence[Column]) -> tuple[list[Row], Any]:
    """The distinct rows, and for each row its place among them."""
    if all(isinstance(c, np.ndarray) and c.dtype.kind in "biuf" for c in columns):
        code = np.zeros(len(columns[0]), np.int64)
        for column in columns:
            values, inverse = np.unique(column, return_inverse=True)
            _, first, code = np.unique(
                code * len(values) + inverse, return_index=True, return_inverse=True
            )
        return list(zip(*(column[first].tolist() for column in columns), strict=True)), code
    places: dict[Row, int] = {}
    try:
        rows = zip(*map(as_list, columns), strict=True)
        found = [places.setdefault(row, len(places)) for row in rows]
    except TypeError as error:
        raise _not_labels(error) from error
    return list(places), np.array(found, np.int64)


def _factorised(columns: Sequence[Column]) -> dict[Row, int] | None:
    if any(column.dtype.kind not in "biuf" for column in columns):
        return None
    keys, code = distinct_rows(columns)
    return dict(zip(keys, np.bincount(code).tolist(), strict=True))


def _weighted(columns: Sequence[Column], weights: Floats) -> dict[Row, Tally]:
    keys, code = distinct_rows(columns)
    rows = np.bincount(code[weights > 0], minlength=len(keys)).tolist()
    sums, squares = (np.bincount(code, each).tolist() for each in (weights, weights**2))
    return dict(zip(keys, map(Tally, sums, rows, squares), strict=True))
