"""The keys of two tables in a form in which they can be matched, and the order of corrections."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import quoted

_UNLIKE_AN_INTEGER = r"^(\+\d+|-?0\d+|-0|-?\d+\.0*)$"  # such as 007, which 7 may once have been
_LARGEST_EXACT = 2**53


@dataclass
class KeyColumn:
    """One table's key, gathered batch by batch. Plain whole numbers are held as such, for speed."""

    name: str
    null: Sequence[str]
    chunks: list[pl.Series] = field(default_factory=list)
    has_numbers: bool = False  # whether some keys were stored as numbers, and not as text

    def add(self, keys: pl.Series) -> None:
        if keys.dtype.is_nested():
            raise InputError(f"The key {quoted(self.name)} needs one plain value in each row.")
        if keys.dtype.is_float():
            keys = self._as_whole(keys.fill_nan(None))
        self.has_numbers |= keys.dtype.is_integer()
        if keys.dtype != pl.Int64 or self.null:
            keys = self._of_texts(keys.cast(pl.String))
        self.chunks.append(keys)

    def _as_whole(self, keys: pl.Series) -> pl.Series:
        unfit = keys.filter((keys != keys.floor()) | (keys.abs() >= _LARGEST_EXACT))
        if len(unfit):
            raise InputError(
                f"The key {quoted(self.name)} holds the float {unfit[0]}, which may have been "
                "rounded. Store keys as text or as integers."
            )
        return keys.cast(pl.Int64)

    def _of_texts(self, texts: pl.Series) -> pl.Series:
        if not self.null:
            numbers = texts.cast(pl.Int64, strict=False)
            if numbers.null_count() == texts.null_count() and _are_plain(texts, numbers):
                return numbers
        return texts.str.strip_chars().replace(["", *self.null], None)


def _are_plain(texts: pl.Series, numbers: pl.Series) -> bool:
    """Whether no text has a sign or a leading zero. Those sort before "1"."""
    others = texts < "1"
    return bool((texts.filter(others) == numbers.filter(others).cast(pl.String)).all())


def comparable(first: KeyColumn, second: KeyColumn) -> tuple[pl.Series, pl.Series]:
    """Both columns in one type. Raises where numbers may have lost what the texts have."""
    are_whole = all(chunk.dtype == pl.Int64 for chunk in (*first.chunks, *second.chunks))
    dtype = pl.Int64 if are_whole else pl.String
    left, right = (
        pl.concat([pl.Series(dtype=dtype), *(chunk.cast(dtype) for chunk in column.chunks)])
        for column in (first, second)
    )
    for texts, other in ((left, second), (right, first)):
        if not are_whole and other.has_numbers:
            unlike = texts.filter(texts.str.contains(_UNLIKE_AN_INTEGER))
            if len(unlike):
                raise InputError(
                    f"The key {quoted(first.name)} is a number in one table, and text such as "
                    f"{quoted(unlike[0])} in the other, which no number can stand for. Store it as "
                    "text in both."
                )
    return left, right


def in_order(values: pl.Series, name: str) -> pl.Series:
    """The values of --latest as what they mean, since as text 10 comes before 9."""
    if values.dtype.is_float():
        return values.fill_nan(None)
    if values.dtype.is_numeric() or values.dtype.is_temporal() or values.dtype == pl.Enum:
        return values
    texts = values.cast(pl.String).str.strip_chars().replace("", None)
    for dtype in (pl.Int128, pl.Float64):
        numbers = texts.cast(dtype, strict=False)
        if numbers.null_count() == texts.null_count():
            return in_order(numbers, name)
    times = {text: _as_time(text, name) for text in texts.drop_nulls().unique()}
    if len({time.tzinfo is None for time in times.values()}) > 1:
        raise InputError(f"Some times in {quoted(name)} have a zone and some do not. Give all one.")
    ranks = {time: rank for rank, time in enumerate(sorted(set(times.values())))}
    return texts.replace_strict({text: ranks[time] for text, time in times.items()})


def _as_time(text: str, name: str) -> datetime.datetime:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"--latest cannot put {quoted(text)} of {quoted(name)} in order. It takes numbers, or "
            "times written like 2026-03-14 or 2026-03-14 09:30:00."
        ) from None
