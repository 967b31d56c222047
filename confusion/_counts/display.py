"""How a value prints: as a labelled table, in a terminal and in a notebook."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from confusion._base import hooks
from confusion._base.sums import add_up
from confusion._base.text import aligned, amount

MOST_SHOWN = 20
INVALID = "(invalid)"


class TextTable(NamedTuple):
    """Text cells whose first row and first column are headings."""

    rows: Sequence[Sequence[str]]
    caption: str = ""


def grid(names: Sequence[str], table: Sequence[Sequence[float]]) -> TextTable:
    """A matrix with headings and totals. Its rows are the actual classes.

    If `table` has one column more than there are `names`, that column holds the invalid answers.
    """
    table = [[*row, add_up(row)] for row in table]
    totals = [add_up(column) for column in zip(*table, strict=True)] or [0]
    headings = [*names, "total"]
    body = [[name, *map(amount, row)] for name, row in zip(headings, [*table, totals], strict=True)]
    invalid = [INVALID] if len(totals) > len(headings) else []
    return TextTable([["actual ↓ predicted →", *names, *invalid, "total"], *body])


class Tabular:
    """Gives a value with `as_text_table` its printed forms, and lets `sum` start from 0."""

    def __radd__(self, other: int) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def as_text_table(self) -> TextTable:
        raise NotImplementedError

    def __str__(self) -> str:
        rows, caption = self.as_text_table()
        return "\n".join(filter(None, [aligned(rows), caption]))

    def _repr_html_(self) -> str:
        return hooks.notebook_html(self.as_text_table())
