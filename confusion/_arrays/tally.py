"""Counting the distinct rows of some columns: one plain way, and faster ones that agree with it."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

from confusion._arrays.columns import Column, is_polars
from confusion._base.errors import InputError
from confusion._base.numeric import Floats, Ints, np
from confusion._base.threads import THREADS, in_threads
from confusion._counts.cells import Cells, Tally

Row: TypeAlias = tuple[Any, ...]

_CHUNK = 1 << 18  # rows at a time, so that the temporaries stay in the cache
_MOST_BINS = 1 << 22
_FEWEST_ROWS_A_THREAD = 1 << 20


def tally(
    columns: Sequence[Column], weights: "Floats | None"
) -> tuple[Cells[Row], Collection[Row]]:
    """The cells, and every distinct row: those of no weight have labels too."""
    if weights is not None:
        tallies = _count_weighted(columns, weights)
        return Cells.of(tallies.items(), weighted=True), tallies
    counts = _count_quickly(columns) or _count_in_python(columns)
    return Cells(counts), counts


def _count_in_python(columns: Sequence[Column]) -> dict[Row, int]:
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
        "or probabilities, take the argmax. Pass masks and batches as arrays or tensors."
    )


def _count_quickly(columns: Sequence[Column]) -> dict[Row, int] | None:
    """The counts, if a faster way suits these columns."""
    if any(isinstance(column, list | tuple) for column in columns) or not len(columns[0]):
        return None
    if all(map(is_polars, columns)):
        return _count_in_polars(columns)
    if any(map(is_polars, columns)):
        return None
    return _count_small_integers(columns) or _count_numbers(columns)


def _count_in_polars(columns: Sequence[Column]) -> dict[Row, int] | None:
    import polars as pl

    if any(column.dtype.is_nested() or column.dtype == pl.Object for column in columns):
        return None
    are_booleans = all(column.dtype == pl.Boolean and not column.has_nulls() for column in columns)
    if len(columns) == 2 and are_booleans:
        actual, predicted = columns
        tp = (actual & predicted).sum()
        fn = actual.sum() - tp
        fp = predicted.sum() - tp
        tn = len(actual) - tp - fn - fp
        cells = {(True, True): tp, (True, False): fn, (False, True): fp, (False, False): tn}
        return {key: count for key, count in cells.items() if count}
    frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
    return {row[:-1]: row[-1] for row in frame.group_by(frame.columns).len().iter_rows()}


class _Bins(NamedTuple):
    """A count for every combination of values, where column i has `spans[i]` from `lows[i]` up."""

    lows: list[int]
    spans: list[int]
    counts: Ints

    def cover(self, ranges: Sequence[tuple[int, int]]) -> bool:
        """Whether there are bins for each column's least and greatest value."""
        return all(
            low <= least and greatest < low + span
            for (least, greatest), low, span in zip(ranges, self.lows, self.spans, strict=True)
        )

    def add(self, chunks: Sequence[Ints]) -> None:
        """Count some rows, given as a chunk of each column."""
        codes = np.subtract(chunks[0], self.lows[0], dtype=np.int64) if self.lows[0] else chunks[0]
        for chunk, low, span in zip(chunks[1:], self.lows[1:], self.spans[1:], strict=True):
            codes = np.multiply(codes, span, dtype=np.int64)
            codes += np.subtract(chunk, low, dtype=np.int64) if low else chunk
        np.add(self.counts, _bincount(codes, len(self.counts)), out=self.counts)

    def by_row(self, columns: Sequence[Column]) -> dict[Row, int]:
        """The non-zero counts, keyed by values of the types that these columns have."""
        filled = np.flatnonzero(self.counts)
        if not len(filled):
            return {}
        offsets_by_column = np.unravel_index(filled, self.spans)
        values_by_column = [
            (offsets + low).astype(column.dtype).tolist()
            for offsets, low, column in zip(offsets_by_column, self.lows, columns, strict=True)
        ]
        rows = zip(*values_by_column, strict=True)
        return dict(zip(rows, self.counts[filled].tolist(), strict=True))


def _count_small_integers(columns: Sequence[Column]) -> dict[Row, int] | None:
    """Count a part of the rows in each thread. None unless they are integers in small ranges."""
    if any(column.dtype.kind not in "biu" or column.dtype == np.uint64 for column in columns):
        return None
    rows = len(columns[0])
    step = max(math.ceil(rows / THREADS), _FEWEST_ROWS_A_THREAD)
    parts = [[column[start : start + step] for column in columns] for start in range(0, rows, step)]
    total: Counter[Row] = Counter()
    for counts in in_threads(_count_into_bins, parts):
        if counts is None:
            return None
        total.update(counts)
    return dict(total)


def _count_into_bins(columns: Sequence[Column]) -> Counter[Row] | None:
    """Count integers a chunk at a time. None if their ranges would need too many bins."""
    counts: Counter[Row] = Counter()
    bins = _Bins(lows=[0] * len(columns), spans=[0] * len(columns), counts=np.zeros(0, np.int64))
    start = 0
    while start < len(columns[0]):
        stop = start + max(_CHUNK, len(bins.counts))
        chunks = [column[start:stop] for column in columns]
        ranges = [(int(chunk.min()), int(chunk.max())) for chunk in chunks]
        if not bins.cover(ranges):
            counts.update(bins.by_row(columns))
            lows = [least for least, _ in ranges]
            spans = [greatest - least + 1 for least, greatest in ranges]
            if math.prod(spans) > _MOST_BINS:
                return None
            bins = _Bins(lows, spans, np.zeros(math.prod(spans), np.int64))
        bins.add(chunks)
        start = stop
    counts.update(bins.by_row(columns))
    return counts


def _bincount(codes: Ints, size: int) -> Ints:
    """As `np.bincount`. That is the slow step, so with few bins it counts pairs of codes."""
    half = len(codes) // 2
    if size * size > half // 2 or len(codes) % 2 or codes.dtype != np.int64:
        return np.bincount(codes, minlength=size)
    pairs = codes[:half] * size
    pairs += codes[half:]
    both = np.bincount(pairs, minlength=size * size).reshape(size, size)
    return np.asarray(both.sum(axis=0) + both.sum(axis=1))


def distinct_rows(columns: Sequence[Column]) -> tuple[list[Row], Any]:
    """The distinct rows, and for each row its place among them."""
    if all(isinstance(array, np.ndarray) and array.dtype.kind in "biuf" for array in columns):
        codes = np.zeros(len(columns[0]), np.int64)
        for column in columns:
            values, inverse = np.unique(column, return_inverse=True)
            _, first, codes = np.unique(
                codes * len(values) + inverse, return_index=True, return_inverse=True
            )
        return list(zip(*(column[first].tolist() for column in columns), strict=True)), codes
    places: dict[Row, int] = {}
    try:
        rows = zip(*map(as_list, columns), strict=True)
        row_places = [places.setdefault(row, len(places)) for row in rows]
    except TypeError as error:
        raise _not_labels(error) from error
    return list(places), np.array(row_places, np.int64)


def _count_numbers(columns: Sequence[Column]) -> dict[Row, int] | None:
    if any(column.dtype.kind not in "biuf" for column in columns):
        return None
    keys, codes = distinct_rows(columns)
    return dict(zip(keys, np.bincount(codes).tolist(), strict=True))


def _count_weighted(columns: Sequence[Column], weights: Floats) -> dict[Row, Tally]:
    keys, codes = distinct_rows(columns)
    sums = np.bincount(codes, weights).tolist()
    rows = np.bincount(codes[weights > 0], minlength=len(keys)).tolist()
    squares = np.bincount(codes, weights**2).tolist()
    return dict(zip(keys, map(Tally, sums, rows, squares), strict=True))
