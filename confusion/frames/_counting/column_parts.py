"""Cutting a column into a few parts for the slice search: at its deciles, or by its values.

The rules and their limits are ours. benchmarks/searches.py simulates the search as a whole.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.labels import number_of
from confusion._base.numeric import Floats, Ints
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS, twin_key
from confusion._base.text import exact, quoted
from confusion._counts.grid import EXACT
from confusion._features.slices.screen import Cuts
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion._result.slices_and_shifts import Condition
from confusion.frames._cleaning.spelling import twins_message
from confusion.frames._counting.deciles import FEW_VALUES, NumberTally
from confusion.frames._sources.numbers import as_float64

_MOST_TEXTS = 20_000  # past which a column is an id, or free text
_MOST_VALUES = 1000  # that each get a condition
_MOST_CODES = 200  # whole numbers that are tried one by one too, since they may stand for places
_FEWEST_ROWS_A_CODE = 20  # on average
_UNIT = r"^([+-]?)[$€£¥]\s?|\s?[%$€£¥]$"
_ID_NAME = re.compile(r"(?i)(.*[\W_])?(id|uuid|key|index)|unnamed: 0|")
_ID_ROWS = 30  # the fewest rows in which values that never repeat suggest an id
_DATE = r"^\d{4}-\d\d-\d\d"


class ColumnSurvey:
    """Cuts one column, in three stages.

    `add` takes all its values, a batch at a time. `cuts` then chooses the parts, and after that
    `parts_of` says which part each value is in.
    """

    def __init__(self, name: str, reading: EvaluationReading, decimal_comma: bool) -> None:
        self._name = name
        self._null = reading.null
        self._spellings = reading.spellings
        self._decimal_comma = decimal_comma
        self._rows = 0
        # The column is tallied both ways. A tally becomes None once the values rule it out.
        self._texts: Counter[str] | None = Counter()
        self._numbers: NumberTally | None = NumberTally()
        # What `cuts` chose: the edges between ranges of numbers, or else each spelling's part.
        self._edges: list[float] = []
        self._part_of_text: dict[str, int] = {}
        self.note: Note | None = None  # on anything that was not searched as one might expect

    def add(self, column: pl.Series) -> None:
        if not _can_be_searched(column):
            self._texts = None
            self._numbers = None
            return
        self._rows += len(column)
        if self._numbers is not None:
            numbers = self._as_numbers(column)
            if numbers is None:
                self._numbers = None
            else:
                self._numbers.add(numbers)
                if len(self._numbers.values) > _MOST_VALUES:
                    self._texts = None
        if self._texts is not None:
            counts = self._as_text(column).value_counts().head(_MOST_TEXTS + 1)
            self._texts.update(dict(counts.rows()))
            if len(self._texts) > _MOST_TEXTS:
                self._texts = None

    def cuts(self) -> Cuts | None:
        """None for an id, for free text, and for a column that is the same throughout."""
        numbers = self._numbers
        if numbers is None or not len(numbers.values) or _has_versions(self._texts or ()):
            return self._cuts_by_text()
        values = numbers.values
        if _ID_NAME.fullmatch(self._name) and len(values) > FEW_VALUES:
            # Such as clinic_id, whose order means nothing.
            has_rows_enough = _FEWEST_ROWS_A_CODE * len(values) <= self._rows
            return self._cuts_by_text() if has_rows_enough else None
        is_dense = self._rows >= _ID_ROWS and values[-1] - values[0] < 2 * self._rows
        if numbers.are_distinct_integers and is_dense:  # such as the numbers of the rows
            return None
        ranges = self._cuts_by_range(numbers)
        if ranges and self._may_be_codes(numbers):
            return self._with_single_values(ranges, values)
        return ranges

    def parts_of(self, column: pl.Series) -> Ints:
        """Each value's part. Missing values have the next after those, and rare texts the last."""
        if self._part_of_text:
            text = self._as_text(column)
            missing_part = max(self._part_of_text.values()) + 1
            text_parts = text.replace_strict(self._part_of_text, default=missing_part + 1)
            return text_parts.set(text.is_null(), missing_part).cast(pl.UInt16).to_numpy()
        numbers = np.asarray(self._as_numbers(column))
        parts = np.zeros(len(numbers), np.uint8)
        for edge in self._edges:  # which is quicker than a search
            parts += numbers >= edge
        parts[np.isnan(numbers)] = len(self._edges) + 1
        return parts

    def _as_text(self, column: pl.Series) -> pl.Series:
        text = as_float64(column).cast(pl.String).str.strip_chars().rename("text")
        return text.set(text.is_in(["", *self._null]).fill_null(False), None)

    def _as_numbers(self, column: pl.Series) -> Floats | None:
        """With `nan` for a missing value. None if any value is no plain number."""
        if column.dtype.is_numeric() and not self._null:
            return as_float64(column).cast(pl.Float64).to_numpy()
        text = self._as_text(column).str.replace(_UNIT, "${1}")
        numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        is_missing = text.str.to_lowercase().is_in(MISSING_WORDS) | text.is_in(NULL_WORDS)
        may_be_thousands = text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$") & (not self._decimal_comma)
        unread = text.filter((numbers.is_null() & ~is_missing) | may_be_thousands)
        if len(unread) and 2 * numbers.count() > text.count():
            self.note = Note(
                f"{quoted(self._name)} is not searched as numbers, since it holds "
                f"{quoted(unread[0])}. Write it plainly or, if it means missing, give it to "
                "--null.",
                warning=True,
            )
        if len(unread) or text.str.contains(r"^0\d").any():  # a leading zero marks a code
            return None
        return numbers.to_numpy()

    def _cuts_by_text(self) -> Cuts | None:
        """A condition for each of the commonest values, and one for the missing ones."""
        rows_by_text = self._texts or Counter()
        rarely_repeats = self._rows >= _ID_ROWS and 2 * len(rows_by_text) > self._rows
        if len(rows_by_text) < 2 or rarely_repeats:
            return None
        ranked = self._spellings_by_value(rows_by_text)
        commonest = ranked[:_MOST_VALUES]
        if len(commonest) < len(ranked):
            self.note = Note(
                f"Of the {len(ranked):,} values of {quoted(self._name)}, the search tried the "
                f"{_MOST_VALUES:,} commonest."
            )
        self._part_of_text = {
            text: part for part, spellings in enumerate(commonest) for text in spellings
        }
        conditions = [self._equals(spellings[0]) for spellings in commonest]
        if None in rows_by_text:
            conditions.append(self._equals(None))
        return Cuts(conditions, np.eye(len(conditions), len(commonest) + 2, dtype=bool))

    def _spellings_by_value(self, rows_by_text: Counter[str]) -> list[list[str]]:
        """The spellings of each value. The commonest value, and its commonest spelling, lead."""
        by_key: defaultdict[str, list[str]] = defaultdict(list)
        for text in sorted(
            filter(None, rows_by_text), key=lambda text: (-rows_by_text[text], text)
        ):
            by_key[text if self._spellings == "keep" else twin_key(text)].append(text)
        twins = next((spellings for spellings in by_key.values() if len(spellings) > 1), None)
        if twins and self._spellings is None:
            raise InputError(f"The column {quoted(self._name)} {twins_message(twins)}")

        def rows(spellings: Sequence[str]) -> int:
            return sum(rows_by_text[text] for text in spellings)

        return sorted(by_key.values(), key=rows, reverse=True)

    def _cuts_by_range(self, numbers: NumberTally) -> Cuts | None:
        """A condition for each run of neighbouring parts, and one for the missing values."""
        self._edges = numbers.edges()
        ends = [None, *(int(edge) if edge.is_integer() else edge for edge in self._edges), None]
        missing_part = len(self._edges) + 1
        spans = list(combinations(range(len(ends)), 2))
        spans.remove((0, missing_part))  # which is every number
        if len(numbers.values) == 2:
            conditions = [self._equals(exact(value)) for value in numbers.values.tolist()]
        else:
            conditions = [
                Condition(column=self._name, low=ends[start], high=ends[stop])
                for start, stop in spans
            ]
        if numbers.has_missing:
            conditions.append(self._equals(None))
            spans.append((missing_part, missing_part + 1))
        if not conditions:
            return None
        parts = [[start <= part < stop for part in range(len(ends))] for start, stop in spans]
        return Cuts(conditions, np.array(parts))

    def _may_be_codes(self, numbers: NumberTally) -> bool:
        most = min(_MOST_CODES, self._rows / _FEWEST_ROWS_A_CODE)
        are_whole = numbers.bits == EXACT and not (numbers.values % 1).any()
        return are_whole and FEW_VALUES < len(numbers.values) <= most

    def _with_single_values(self, ranges: Cuts, values: Floats) -> Cuts:
        """The same ranges, over parts that are single values, and a condition for each of those."""
        old_parts = [*np.searchsorted(self._edges, values, "right"), len(self._edges) + 1]
        self._edges = values[1:].tolist()
        singles = [self._equals(exact(value)) for value in values.tolist()]
        parts = [ranges.parts[:, old_parts], np.eye(len(values), len(old_parts), dtype=bool)]
        return Cuts([*ranges.conditions, *singles], np.concatenate(parts))

    def _equals(self, value: str | None) -> Condition:
        return Condition(column=self._name, values=(value,))


def _can_be_searched(column: pl.Series) -> bool:
    """False for lists, binary values, objects and times, also where those are text."""
    dtype = column.dtype
    if dtype == pl.String:
        return not (column.head(100).str.contains(_DATE).all() and column.count())
    return not (dtype.is_nested() or dtype.is_temporal() or dtype in (pl.Object, pl.Binary))


def _has_versions(texts: Iterable[str | None]) -> bool:
    """Whether one fraction has two spellings, as 1.1 and 1.10 do. Then they are no quantities."""
    numbers = (number_of(text) for text in texts if text)
    fractions = [number for number in numbers if number and number % 1]
    return len(set(fractions)) < len(fractions)
