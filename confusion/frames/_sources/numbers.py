"""Weights, counts and scores, from whatever type or spelling their column has."""

from dataclasses import dataclass, field
from typing import NoReturn

import polars as pl

from confusion._base.errors import InputError
from confusion._base.floats import widened
from confusion._base.spelling import MISSING_WORDS, NULL_WORDS
from confusion._base.text import quoted
from confusion._counts.guards import WEIGHT_RULE, is_weight
from confusion.frames._sources.roles import Role
from confusion.frames._sources.table import Table

RULES = {
    "weight": WEIGHT_RULE,
    "count": "A count is a whole number, zero or more, without thousands separators.",
    **dict.fromkeys(["score", "baseline_score"], "A score is a finite number."),
}
_PLAIN = "That is not a plain number. Save it without thousands separators, units or words."
_FINITE = "It has to be a finite number."
_MOST_COUNT = 1e17


def is_valid(role: str, value: "pl.Expr") -> "pl.Expr":
    """Whether a value is allowed in its role, by operators that other engines have too."""
    if role == "count":
        return (value >= 0) & (value <= _MOST_COUNT) & (value.floor() == value)
    if role == "weight":
        is_allowed: pl.Expr = is_weight(value)
        return is_allowed
    return (value > -1e308) & (value < 1e308)


def as_float64(column: pl.Series) -> pl.Series:
    """Narrow floats as the numbers that they were written as. Other types stay as they are."""
    if column.dtype not in (pl.Float16, pl.Float32):
        return column
    return pl.Series(column.name, widened(column.to_numpy())).set(column.is_null(), None)


@dataclass
class Numbers:
    """Reads one column a batch at a time, and remembers how its decimals were written."""

    table: Table
    role: Role
    null: list[str]  # further spellings of a missing value
    # The first value that was seen in each style of `_record_styles`.
    _examples: dict[str, str] = field(default_factory=dict)

    def parse(self, column: pl.Series) -> pl.Series:
        """Floats, or whole numbers for a count; null where the value is missing."""
        if self.role in self.table.negated:  # or a score of 1 could be taken for a null of -1
            return column
        column = as_float64(column)
        if column.dtype == pl.Boolean or column.dtype.is_integer() or column.dtype == pl.Float64:
            written = column
            values = column.cast(pl.Float64)
        else:
            written = self._stripped_text(column)
            values = written.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            self._record_styles(written)
        is_null = values.is_in(self._null_numbers()).fill_null(False)
        if is_null.any():
            values = values.set(is_null, None)

        is_present = written.is_not_null() & ~is_null
        is_bad = self._is_bad(written, values, is_present)
        if is_bad.any():
            is_unreadable = is_present.filter(is_bad)[0] and values.filter(is_bad)[0] is None
            remedy = _PLAIN if is_unreadable else RULES.get(self.role, _FINITE)
            self._refuse(column.cast(pl.String).filter(is_bad)[0], remedy)
        if self.role != "count":
            return values
        exact_counts = written.cast(pl.Int128, strict=False)  # a float would blur those past 2^53
        return exact_counts.fill_null(values.cast(pl.Int128))

    def _stripped_text(self, column: pl.Series) -> pl.Series:
        """The column as text without outer spaces; null where it spells a missing value."""
        text = column.cast(pl.String).str.strip_chars()
        words = [word for word in MISSING_WORDS if word != "nan"]  # see `_null_numbers`
        is_null_word = text.is_in(["", *NULL_WORDS, *self.null])
        is_missing = is_null_word | text.str.to_lowercase().is_in(words)
        return text.set(is_missing.fill_null(False), None)

    def _null_numbers(self) -> list[float]:
        """The numbers that stand for a missing value, such as -999."""
        # A NaN score is a fault in the model, and only --null makes it missing.
        words = [*self.null, "NaN"] if self.role == "weight" else self.null
        numbers = pl.Series(words, dtype=pl.String).cast(pl.Float64, strict=False)
        return numbers.drop_nulls().to_list()

    def _is_bad(self, written: pl.Series, values: pl.Series, is_present: pl.Series) -> pl.Series:
        """Which rows break the role's rule. Only a count may not be missing."""
        is_allowed = values.to_frame("value").select(is_valid(self.role, pl.col("value")))
        is_invalid = ~is_allowed.to_series().fill_null(False)
        if self.role != "count":
            return is_invalid & is_present
        if written.dtype != pl.String:
            return is_invalid
        may_be_thousands = written.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}$").fill_null(False)
        return is_invalid | may_be_thousands

    def _record_styles(self, text: pl.Series) -> None:
        """Keeps an example of each way to write a number, for `finish` to judge."""
        marks = [",", r"\."] if self.table.dots_may_group else [","]
        # As in 0,123, 1234,567, 1,23 or 1,234e5: the mark cannot be grouping thousands.
        surely_decimal = "|".join(
            rf"^[+-]?(0|\d{{4,}})?{mark}|{mark}(\d{{0,2}}|\d{{4,}})$|{mark}\d+[eE]"
            for mark in marks
        )
        styles = {
            "dot": r"\.",
            "comma": ",",
            "whole": r"^[+-]?[1-9]\d*$",
            "decimal": surely_decimal,
        }
        for style, pattern in styles.items():
            if style in self._examples:
                continue
            matches = text.filter(text.str.contains(pattern))
            if len(matches):
                self._examples[style] = matches[0]

    def finish(self) -> None:
        """Refuse a column in which a comma or a dot could be grouping thousands."""
        seen = self._examples
        if "dot" in seen and "comma" in seen:
            self._refuse(
                seen["comma"],
                f"The column also holds {quoted(seen['dot'])}, so a comma or a dot may be grouping "
                "thousands. Save it with one decimal mark and no separators.",
            )
        doubtful = seen.get("comma")
        if doubtful is None and self.table.dots_may_group:
            doubtful = seen.get("dot")
        # With semicolons a comma is the decimal mark, unless whole numbers stand beside it.
        is_decimal_comma = self.table.dots_may_group and "comma" in seen and "whole" not in seen
        if doubtful and "decimal" not in seen and not is_decimal_comma:
            self._refuse(
                doubtful,
                "That could be thousands or a decimal. Save the column without thousands "
                "separators, or with another number of decimals.",
            )

    def _refuse(self, value: str | None, remedy: str) -> NoReturn:
        text = pl.col(self.role).cast(pl.String).str.strip_chars()
        where = self.table.locate(text.is_null() if value is None else text == value.strip())
        name = quoted(self.table.picked.names[self.role])
        raise InputError(
            f"{where}: the column {name} holds {quoted(value) if value else 'nothing'}. {remedy}"
        )
