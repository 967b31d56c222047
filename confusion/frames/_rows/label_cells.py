"""The labels in one cell: a list, the print of one, or text that is joined by a separator."""

import ast
import json
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from confusion._base.numeric import Ints
from confusion.frames._grouping.in_batches import coded
from confusion.frames._grouping.records import Coded

_PRINTED = r"(?s)^(\[.*\]|\{.*\}|\(.*\)|set\(\))$"
_NUMBERS_APART = r"^\[[\d.\s]+\]$"  # as NumPy prints them
_ITEM = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,\s][^,]*"""


class Items(NamedTuple):
    """Every label of every row, as it was written, and how many each row has."""

    column: Coded
    lengths: Ints

    @property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @property
    def places(self) -> Ints:
        """Of each in its own list."""
        return np.asarray(
            np.arange(self.lengths.sum()) - (self.lengths.cumsum() - self.lengths)[self.rows]
        )


def items_of(cells: pl.Series, split: str | None, as_text: bool) -> Items:
    """An empty cell has none."""
    is_printed = cells.dtype == pl.String and split is None
    if cells.dtype == pl.Array:
        lists = cells.arr.to_list()
    elif cells.dtype == pl.List:
        lists = cells
    elif split is not None:
        lists = cells.cast(pl.String).str.split(split)
    else:
        lists = _printed(cells) if is_printed else cells.reshape((-1, 1)).arr.to_list()
    if lists.dtype == pl.List(pl.String):
        lists = lists.list.filter(pl.element().str.strip_chars().fill_null("?") != "")
    lengths = lists.list.len().fill_null(0).cast(pl.Int64).to_numpy()
    column = coded(lists.filter(lengths > 0).explode(empty_as_null=False), as_text)
    return Items(column.mapped(_unquoted) if is_printed else column, lengths)


def _printed(cells: pl.Series) -> pl.Series:
    text = pl.first().str.strip_chars()
    inner = text.str.replace(r"^set\(\)$", "[]").str.slice(1).str.head(-1).str.strip_chars()
    lists = (
        pl.when(text.str.contains(_NUMBERS_APART))
        .then(inner.str.extract_all(r"\S+"))
        .when(text.str.contains(_PRINTED))
        .then(inner.str.extract_all(_ITEM))
        .when(text.is_not_null())
        .then(pl.concat_list(text))
    )
    return cells.to_frame().select(lists).to_series()


def _unquoted(item: Any) -> Any:
    if isinstance(item, str) and len(item) > 1 and item[0] == item[-1] in "'\"":
        with suppress(ValueError, SyntaxError):
            return json.loads(item) if item[0] == '"' else ast.literal_eval(item)
    return item
