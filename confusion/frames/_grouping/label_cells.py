"""The labels in one cell: a list, the print of one, or text that is joined by a separator."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from confusion._base.errors import InputError
from confusion._base.numeric import Ints
from confusion.frames._grouping.records import Coded, coded

_PRINTED = r"(?s)^(\[.*\]|\{.*\}|\(.*\))$"
# What Python, NumPy, PyTorch and R print around a list, and what that comes to without it.
_WRAPPERS = {
    r"(?s)^(?:np\.|torch\.)?(?:array|tensor)\((\[.*\])(?:,\s*\w+=[^\]]*)?\)$": "${1}",
    r"(?s)^(?:frozenset|set|list|tuple|dict_keys)\((\[.*\]|\{.*\})\)$": "${1}",
    r"(?s)^(?:c|list|frozenset|set|WrappedArray|ArraySeq)\((.*)\)$": "[${1}]",
    r"^(?:character|integer|numeric|logical)\(0\)$": "[]",
}
_R_RANGE = r"^(\d{1,3}):(\d{1,3})$"
_SCALAR = re.compile(r"(?s)(?:np\.\w+|tensor)\((.*)\)")  # as NumPy and PyTorch print one item
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_VALUES_APART = (
    rf"^\[(\s*({_QUOTED}|[\d.+-]+(e[+-]?\d+)?|True|False|nan))+\s*\]$"  # as NumPy has them
)
_ITEM = rf"(?:np\.\w+\()?(?:{_QUOTED})\)?|[^,\s][^,]*"


class Items(NamedTuple):
    """Every label of every row, as it was written, and how many each row has."""

    column: Coded
    lengths: Ints

    @property
    def rows(self) -> Ints:
        """The row that each item is in."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @property
    def places(self) -> Ints:
        """The place of each item in its list."""
        starts = self.lengths.cumsum() - self.lengths
        return np.asarray(np.arange(self.lengths.sum()) - starts[self.rows])


def items_of(cells: pl.Series, split: str | None, as_text: bool) -> Items:
    """The labels in a column of cells. An empty cell has none."""
    is_printed = cells.dtype == pl.String and split is None
    if cells.dtype == pl.Array:
        lists = cells.arr.to_list()
    elif cells.dtype == pl.List:
        lists = cells
    elif split is not None:
        lists = cells.cast(pl.String).str.split(split)
    elif is_printed:
        lists = _parse_printed(cells)
    else:
        lists = cells.reshape((-1, 1)).arr.to_list()
    if lists.dtype == pl.List(pl.String):
        lists = lists.list.filter(pl.element().str.strip_chars().fill_null("?") != "")
    lengths = lists.list.len().fill_null(0).cast(pl.Int64).to_numpy()
    column = coded(lists.filter(lengths > 0).explode(empty_as_null=False), as_text)
    return Items(column.mapped(_unquoted) if is_printed else column, lengths)


def _parse_printed(cells: pl.Series) -> pl.Series:
    """Printed lists as lists of their items, still quoted. Other text is a list of one."""
    if cells.str.contains(r"^\s*[\w.]+\(").any():
        if cells.str.starts_with("c(").any():
            cells = _without_r_shorthand(cells)
        for wrapper, bare in _WRAPPERS.items():
            cells = cells.str.strip_chars().str.replace(wrapper, bare)
    text = pl.first().str.strip_chars()
    inner = text.str.slice(1).str.head(-1).str.strip_chars()
    lists = (
        pl.when(text.str.contains(_VALUES_APART))
        .then(inner.str.extract_all(rf"{_QUOTED}|\S+"))
        .when(text.str.contains(_PRINTED))
        .then(inner.str.extract_all(_ITEM))
        .when(text.is_not_null())
        .then(pl.concat_list(text))
    )
    return cells.to_frame().select(lists).to_series()


def _without_r_shorthand(cells: pl.Series) -> pl.Series:
    """R prints c(1, 2, 3) as 1:3, and may put an L after a whole number."""
    low, high = (pl.first().str.extract(_R_RANGE, end).cast(pl.Int64) for end in (1, 2))
    items = pl.int_ranges(pl.min_horizontal(low, high), pl.max_horizontal(low, high) + 1)
    in_full = pl.format("c({})", items.cast(pl.List(pl.String)).list.join(", "))
    without_marks = pl.first().str.replace_all(r"([( ]\d+)L([,)])", "${1}${2}")
    return cells.to_frame().select(pl.coalesce(in_full, without_marks)).to_series()


def _unquoted(item: Any) -> Any:
    if item == "...":
        raise InputError(
            "A list was cut short with '...' when it was printed, so some of its labels are lost. "
            "Save the lists as JSON or Parquet."
        )
    if not isinstance(item, str):
        return item
    if scalar := _SCALAR.fullmatch(item):
        item = scalar[1]
    if item in ("np.True_", "np.False_"):
        return item.removeprefix("np.").removesuffix("_")
    is_quoted = len(item) > 1 and item[0] in "'\"" and item[-1] == item[0]
    if is_quoted:
        with suppress(ValueError, SyntaxError):
            return json.loads(item) if item[0] == '"' else ast.literal_eval(item)
    return item
