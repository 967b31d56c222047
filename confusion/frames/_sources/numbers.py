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
    """Written with operators alone, so that it serves for other engines' expressions too."""
    if role == "count":
        return (value >= 0) & (value <= _MOST_COUNT) & (value.floor() == value)
    return is_weight(value) if role == "weight" else (value > -1e308) & (value < 1e308)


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
    null: list[str]
    _examples: dict[str, str] = field(default_factory=dict)

    def parse(self, column: pl.Series) -> pl.Series:
        """Floats, or whole numbers for a count; null where the value is missing."""
        column = as_float64(column)
        if column.dtype == pl.Boolean or column.dtype.is_integer() or column.dtype == pl.Float64:
            text, values = None, column.cast(pl.Float64)
        else:
            text = column.cast(pl.String).str.strip_chars()
            words = [word for word in MISSING_WORDS if word != "nan"]  # a number, so see below
            lacks = text.is_in(["", *NULL_WORDS, *self.null]) | text.str.to_lowercase().is_in(words)
            text = text.set(lacks.fill_null(False), None)
            values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
            self._note_spellings(text)
        # A NaN score is a fault in the model, and only --null makes it missing.
        null_words = [*self.null, "NaN"] if self.role == "weight" else self.null
        nulls = pl.Series(null_words, dtype=pl.String)
        is_null = values.is_in(
            nulls.cast(pl.Float64, strict=False).drop_nulls().to_list()
        ).fill_null(False)
        values = values.set(is_null, None) if is_null.any() else values
        given = (column if text is None else text).is_not_null() & ~is_null
        valid = values.to_frame("v").select(is_valid(self.role, pl.col("v"))).to_series()
        bad = ~valid.fill_null(False) & (given | (self.role == "count"))
        if self.role == "count" and text is not None:
            bad |= text.str.contains(r"^[1-9]\d{0,2}[.,]\d{3}$").fill_null(False)
        if bad.any():
            unread = given.filter(bad)[0] and values.filter(bad)[0] is None
            self._refuse(
                column.cast(pl.String).filter(bad)[0],
                _PLAIN if unread else RULES.get(self.role, _FINITE),
            )
        if self.role != "count":
            return values
        digits = (column if text is None else text).cast(pl.Int128, strict=False)
        return digits.fill_null(values.cast(pl.Int128))  # a float would blur counts past 2^53

    def _note_spellings(self, text: pl.Series) -> None:
        marks = {"comma": ","} | ({"dot": r"\."} if self.table.dots_may_group else {})
        patterns = {"dot": r"\.", "comma": ",", "whole": r"^[+-]?[1-9]\d*$"}
        patterns["decimal"] = "|".join(
            rf"^[+-]?(0|\d{{4,}})?{m}|{m}(\d{{0,2}}|\d{{4,}})$|{m}\d+[eE]" for m in marks.values()
        )
        for kind, pattern in patterns.items():
            if kind not in self._examples and len(found := text.filter(text.str.contains(pattern))):
                self._examples[kind] = found[0]

    def finish(self) -> None:
        """Refuse a column in which a comma or a dot could be grouping thousands."""
        seen = self._examples
        if "dot" in seen and "comma" in seen:
            self._refuse(
                seen["comma"],
                f"The column also holds {quoted(seen['dot'])}, so a comma or a dot may be grouping "
                "thousands. Save it with one decimal mark and no separators.",
            )
        doubtful = seen.get("comma") or (self.table.dots_may_group and seen.get("dot"))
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
