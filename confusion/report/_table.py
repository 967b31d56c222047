"""The one kind of table that every section is made of."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from confusion._base.ids import stable_hash
from confusion._base.text import UNDEFINED, amount
from confusion._features.classes.confusions import MOST_CONFUSIONS
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import Scale, figure, span
from confusion._stats.estimate import Estimate


@dataclass(frozen=True)
class RowLimits:
    """How many rows a medium has room for."""

    on_screen: bool
    classes: int
    groups: int
    details: int  # rows of a secondary table, such as each group's counts or the input files
    matrices: int
    confusions: int
    categories: int  # rows of a table of selection rates, which an audit has to publish whole

    def left_out(self, shown: int, total: int, noun: str) -> list[str]:
        """The notes for a table that shows `shown` of `total` rows: none if it is whole."""
        if shown >= total:
            return []
        holders = "JSON holds" if self.on_screen else "HTML and JSON hold"
        return [
            f"Showing {amount(shown)} of {amount(total)} {noun}. The {holders} the other "
            f"{amount(total - shown)}."
        ]


PAPER = RowLimits(
    on_screen=False,
    classes=30,
    groups=20,
    details=12,
    matrices=12,
    confusions=MOST_CONFUSIONS,
    categories=200,
)
SCREEN = RowLimits(
    on_screen=True,
    classes=20_000,
    groups=10_000,
    details=10_000,
    matrices=60,
    confusions=500,
    categories=10_000,
)
_MOST_UNBROKEN = 8
_SORTABLE_FROM = 4
_FILTERABLE_FROM = 25


@dataclass(frozen=True)
class Dot:
    """An estimate and its interval as positions from 0 to 100, and perhaps a `line` to compare."""

    at: float
    low: float
    high: float
    line: float | None
    description: str


@dataclass(frozen=True)
class Cell:
    """`sub` is a quieter second line. `tone` is a class in the stylesheet."""

    text: str = ""
    sub: str = ""
    sort: float | None = None
    tone: str = ""
    dot: Dot | None = None
    low_is_bad: bool = False
    details: Sequence[tuple[str, str]] = ()  # headings and texts that a click reveals, on a screen


@dataclass(frozen=True)
class Column:
    """`weight` is the column's share of the width. Cells of kind "name" head their rows."""

    title: str
    kind: Literal["name", "number", "chart", "text"] = "number"
    weight: float = 1
    sub: str = ""
    decides: bool = False  # whether it stays in view on a narrow screen, as the names do


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    lead: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def widths(self) -> list[float]:
        total = sum(column.weight for column in self.columns)
        return [round(100 * column.weight / total, 2) for column in self.columns]

    @property
    def sortable(self) -> bool:
        has_keys = any(cell.sort is not None for row in self.rows[:5] for cell in row)
        return has_keys and len(self.rows) >= _SORTABLE_FROM

    @property
    def first_sorts(self) -> list[str]:
        """For each column, the order that puts the worst, or the most, first."""
        orders = []
        for i, column in enumerate(self.columns):
            ascends = column.kind != "number" or any(row[i].low_is_bad for row in self.rows[:50])
            orders.append("ascending" if ascends else "descending")
        return orders

    @property
    def short(self) -> bool:
        """Whether it should stay on one page."""
        return len(self.rows) <= _MOST_UNBROKEN

    @property
    def anchor(self) -> str:
        """An id for the place after the table, to which a link can skip."""
        first_row = [cell.text for row in self.rows[:1] for cell in row]
        texts = [self.title, *self.lead, *(column.title for column in self.columns), *first_row]
        return f"after-{stable_hash(' '.join(texts)):x}"

    @property
    def has_marks(self) -> bool:
        """Whether it draws the reader's eye to any row."""
        cells = (cell for row in self.rows for cell in row[1:])
        return any(cell.tone == "bad" or cell.text.endswith(("*", "†")) for cell in cells)

    @property
    def filterable(self) -> bool:
        return len(self.rows) >= _FILTERABLE_FROM

    def as_text(self, most: int) -> "Table":
        """The first `most` rows, without the charts, and with each cell on one line."""
        indices = [i for i, column in enumerate(self.columns) if column.kind != "chart"]
        rows = [[_on_one_line(row[i]) for i in indices] for row in self.rows[:most]]
        return Table([self.columns[i] for i in indices], rows)


def _on_one_line(cell: Cell) -> Cell:
    return Cell(f"{cell.text} ({cell.sub})" if cell.sub else cell.text)


def sort_key(value: float) -> float | None:
    """The number that a cell sorts by, to six significant digits."""
    return None if math.isnan(value) else float(f"{value:.6g}")


def count_cell(count: float, tone: str = "") -> Cell:
    return Cell(amount(count), sort=sort_key(count), tone=tone)


def value_cell(estimate: Estimate, scale: Scale, *, interval: bool = False) -> Cell:
    """An estimate's value, over its interval if asked and the first clause of any note on it."""
    if not estimate.defined:
        return Cell(UNDEFINED, tone="muted")
    remarks = [span(estimate, scale)] if interval else []
    short_note = (estimate.note or "").partition(",")[0]
    if short_note:
        remarks.append(short_note)
    return Cell(
        figure(estimate.value, scale),
        "; ".join(remarks),
        sort_key(estimate.value),
        low_is_bad=getattr(scale, "better", None) == "higher",
    )


def metric_cells(
    ev: Evaluation, metrics: Mapping[str, Estimate], names: Iterable[str]
) -> list[Cell]:
    """For each of the named metrics, a cell with its value and its interval."""
    return [value_cell(metrics[name], ev.definitions[name], interval=True) for name in names]


def dot_cell(
    estimate: Estimate,
    scale: Scale,
    *,
    line: float = math.nan,
    ends: tuple[float, float] = (0, 1),
    tone: str = "",
) -> Cell:
    """An estimate drawn as a dot with its interval, on an axis between `ends`.

    `line` is a value to mark for comparison.
    """
    if not estimate.defined:
        return Cell()
    start, stop = ends

    def position(value: float) -> float:
        return round(min(max(100 * (value - start) / (stop - start), 0), 100), 1)

    at = position(estimate.value)
    if estimate.reason:  # it has no interval
        low = high = at
    else:
        low, high = position(estimate.low), position(estimate.high)
    mark = None if math.isnan(line) else position(line)
    return Cell(tone=tone, dot=Dot(at, low, high, mark, span(estimate, scale)))


def round_up(value: float) -> float:
    """The end of a scale: the next of 1, 2 or 5 times a power of ten."""
    if not 0 < value < math.inf:
        return 1
    power: float = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))
