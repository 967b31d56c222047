"""Cutting a column into a few parts: at its deciles, or by its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context
from itertools import combinations

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.numeric import Floats, Ints
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS, twin_key
from confusion._base.text import exact, quoted
from confusion._counts.grid import EXACT, finest_grid, snap
from confusion._features.slices.screen import Cuts
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion._result.slices_and_shifts import Condition
from confusion.frames._cleaning.spelling import holds_twins
from confusion.frames._sources.numbers import as_float64

_MOST_NUMBERS = 2000  # that are kept to find the deciles from
_MOST_TEXTS = 20_000  # past which a column is an id, or free text
_MOST_VALUES = 1000  # that each get a condition
_MOST_CODES = 200  # whole numbers that are tried one by one too, since they may stand for places
_FEWEST_ROWS_A_CODE = 20  # on average
_FEW_VALUES = 11  # numbers, each of which is a cut
_UNIT = r"^([+-]?)[$€£¥]\s?|\s?[%$€£¥]$"
_ID = re.compile(r"(?i)(.*[\W_])?(id|uuid|key|index)|unnamed: 0|")
_ID_ROWS = 30
_DATE = r"^\d{4}-\d\d-\d\d"


class ColumnParts:
    """It is shown all of a column's values, and can then say which part each is in."""

    def __init__(self, name: str, reading: EvaluationReading, decimal_comma: bool) -> None:
        self._name, self._null = name, ["", *reading.null]
        self._spellings, self._decimal_comma = reading.spellings, decimal_comma
        self.doubt: Note | None = None
        self._texts: Counter[str] | None = Counter()
        self._numbers: tuple[Floats, Floats] | None = np.zeros(0), np.zeros(0)
        self._bits, self._rows, self._lacks, self._counts_up = EXACT, 0, False, True
        self._edges: list[float] = []
        self._places: dict[str, int] = {}  # of each spelling that has a condition

    def see(self, column: pl.Series) -> None:
        kind = column.dtype
        is_dated = (
            kind == pl.String and column.head(100).str.contains(_DATE).all() and column.count()
        )
        if kind.is_nested() or kind.is_temporal() or kind in (pl.Object, pl.Binary) or is_dated:
            self._texts = self._numbers = None
            return
        numbers = self._as_numbers(column) if self._numbers else None
        if numbers is None:
            self._numbers = None
        else:
            self._add(numbers[np.isfinite(numbers)])
            self._lacks |= bool(np.isnan(numbers).any())
        self._rows += len(column)
        if self._numbers and len(self._numbers[0]) > _MOST_VALUES:
            self._texts = None
        if self._texts is not None:
            counts = self._as_text(column).value_counts().head(_MOST_TEXTS + 1)
            self._texts.update(dict(counts.rows()))
            if len(self._texts) > _MOST_TEXTS:
                self._texts = None

    def _add(self, numbers: Floats) -> None:
        assert self._numbers is not None
        values, times = np.unique(numbers, return_counts=True)
        self._counts_up &= len(values) == len(numbers) and not (values % 1).any()
        values, times = (
            np.concatenate(x) for x in zip(self._numbers, (values, times), strict=True)
        )
        values = snap(values, self._bits, None)
        self._bits = finest_grid(values, None, self._bits, _MOST_NUMBERS)
        values, places = np.unique(snap(values, self._bits, None), return_inverse=True)
        self._numbers = values, np.bincount(places, times)

    def _as_text(self, column: pl.Series) -> pl.Series:
        text = as_float64(column).cast(pl.String).str.strip_chars().rename("text")
        return text.set(text.is_in(self._null).fill_null(False), None)

    def _as_numbers(self, column: pl.Series) -> Floats | None:
        if column.dtype.is_numeric() and not self._null[1:]:
            return as_float64(column).cast(pl.Float64).to_numpy()
        text = self._as_text(column).str.replace(_UNIT, "${1}")
        numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        lacks = text.str.to_lowercase().is_in(MISSING_WORDS) | text.is_in(NULL_WORDS)
        may_group = text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$") & (not self._decimal_comma)
        words = text.filter((numbers.is_null() & ~lacks) | may_group)
        if len(words) and 2 * numbers.count() > text.count():
            self.doubt = Note(
                f"{quoted(self._name)} is not searched as numbers, since it holds "
                f"{quoted(words[0])}. Write it plainly or, if it means missing, give it to --null.",
                warning=True,
            )
        return None if len(words) or text.str.contains(r"^0\d").any() else numbers.to_numpy()

    def cuts(self) -> Cuts | None:
        """None for an id, for free text, and for a column that is the same throughout."""
        if not (self._numbers and len(self._numbers[0])):
            return self._of_texts()
        if _has_versions(self._texts or ()):
            return self._of_texts()
        values, times = self._numbers
        if _ID.fullmatch(self._name) and len(values) > _FEW_VALUES:
            # Such as clinic_id, whose order means nothing.
            return self._of_texts() if _FEWEST_ROWS_A_CODE * len(values) <= self._rows else None
        is_dense = self._rows >= _ID_ROWS and values[-1] - values[0] < 2 * self._rows
        if self._counts_up and is_dense:
            return None
        ranges = self._of_numbers(values, times)
        if ranges and self._may_be_codes(values):
            return self._with_each_value(ranges, values)
        return ranges

    def _of_texts(self) -> Cuts | None:
        texts = self._texts or Counter()
        if len(texts) < 2 or (self._rows >= _ID_ROWS and 2 * len(texts) > self._rows):
            return None
        alike: defaultdict[str, list[str]] = defaultdict(list)
        for text in sorted(filter(None, texts), key=lambda text: (-texts[text], text)):
            alike[text if self._spellings == "keep" else twin_key(text)].append(text)
        twins = next((spellings for spellings in alike.values() if len(spellings) > 1), None)
        if twins and self._spellings is None:
            raise InputError(f"The column {quoted(self._name)} {holds_twins(twins)}")
        ranked = sorted(alike.values(), key=lambda own: -sum(map(texts.__getitem__, own)))
        kept = ranked[:_MOST_VALUES]
        if len(kept) < len(ranked):
            self.doubt = Note(
                f"Of the {len(ranked):,} values of {quoted(self._name)}, the search tried the "
                f"{_MOST_VALUES:,} commonest."
            )
        self._places = {text: i for i, own in enumerate(kept) for text in own}
        wanted: list[str | None] = [own[0] for own in kept]
        if None in texts:
            wanted.append(None)
        conditions = [Condition(column=self._name, values=(value,)) for value in wanted]
        return Cuts(conditions, np.eye(len(wanted), len(kept) + 2, dtype=bool))

    def _may_be_codes(self, values: Floats) -> bool:
        most = min(_MOST_CODES, self._rows / _FEWEST_ROWS_A_CODE)
        return _FEW_VALUES < len(values) <= most and self._bits == EXACT and not (values % 1).any()

    def _with_each_value(self, ranges: Cuts, values: Floats) -> Cuts:
        """The same ranges, over parts that are single values, and a condition for each of those."""
        coarse = [*np.searchsorted(self._edges, values, "right"), len(self._edges) + 1]
        self._edges = values[1:].tolist()
        singles = [Condition(column=self._name, values=(exact(v),)) for v in values.tolist()]
        parts = [ranges.parts[:, coarse], np.eye(len(values), len(coarse), dtype=bool)]
        return Cuts([*ranges.conditions, *singles], np.concatenate(parts))

    def _of_numbers(self, values: Floats, times: Floats) -> Cuts | None:
        """A value that many rows share may span several deciles, so the next one is a cut too."""
        at = np.searchsorted(times.cumsum(), times.sum() * np.arange(1, 10) / 10, "right")
        spanning = at[np.flatnonzero(np.diff(at, prepend=0) == 0)] + 1
        places = range(len(values)) if len(values) <= _FEW_VALUES else sorted({*at, *spanning})
        self._edges = [
            _short(values[i - 1], values[i], self._bits) for i in places if 0 < i < len(values)
        ]
        self._edges = sorted(set(self._edges))
        ends = [None, *(int(e) if e.is_integer() else e for e in self._edges), None]
        spans = [pair for pair in combinations(range(len(ends)), 2) if pair != (0, len(ends) - 1)]
        conditions = [Condition(column=self._name, low=ends[a], high=ends[b]) for a, b in spans]
        if len(values) == 2:
            conditions = [Condition(column=self._name, values=(exact(v),)) for v in values.tolist()]
        if self._lacks:
            conditions.append(Condition(column=self._name, values=(None,)))
            spans.append((len(ends) - 1, len(ends)))
        parts = np.array([[a <= part < b for part in range(len(ends))] for a, b in spans])
        return Cuts(conditions, parts) if conditions else None

    def parts_of(self, column: pl.Series) -> Ints:
        """After the parts with values comes that of the missing ones, and then any others."""
        if self._places:
            text, known = self._as_text(column), max(self._places.values()) + 1
            found = text.replace_strict(self._places, default=known + 1)
            return found.set(text.is_null(), known).cast(pl.UInt16).to_numpy()
        numbers = np.asarray(self._as_numbers(column))
        parts = np.zeros(len(numbers), np.uint8)
        for edge in self._edges:  # which is quicker than a search
            parts += numbers >= edge
        parts[np.isnan(numbers)] = len(self._edges) + 1
        return parts


def _short(below: float, value: float, bits: int) -> float:
    """A cut near a value, with few digits. Whole numbers stay as they are."""
    if value.is_integer() and bits == EXACT:
        return float(value)
    cuts = (float(Context(n, ROUND_FLOOR).create_decimal(repr(float(value)))) for n in range(3, 18))
    return next(
        cut for cut in cuts if cut > below or (bits < EXACT and value - cut < 8 * (value - below))
    )


def _has_versions(texts: Iterable[str | None]) -> bool:
    """Whether one fraction has two spellings, as 1.1 and 1.10 do. Then they are no quantities."""
    numbers = [number for text in texts if text and (number := number_of(text)) and number % 1]
    return len(set(numbers)) < len(numbers)
