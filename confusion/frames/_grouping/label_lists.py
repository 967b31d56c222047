"""What the first pass learns of cells that hold several labels, so that the second can count.

Which rows count is not known yet. So all is kept by the values of the filters and the time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from confusion._arrays.multilabel import is_zero_or_one
from confusion._arrays.sequences import ListShape
from confusion._base.errors import InputError
from confusion._base.numeric import Mask, np
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._grouping.label_cells import Items, items_of
from confusion.frames._grouping.limits import MOST_CLASSES
from confusion.frames._grouping.records import Coded, Records, coded
from confusion.frames._sources.columns import Picked
from confusion.frames._sources.roles import SIDES, Role, Use
from confusion.frames._sources.table import Table

_MOST_VALUES_AMONG_MARKS = 4


@dataclass(frozen=True)
class LabelLists:
    """For each column of lists, the labels that are written in it, and the shapes of its lists."""

    items: Mapping[Role, Records]  # with the column "item"
    # With the columns "length", "repeats" (a label), "repeats a mark" (0 or 1), and "aligned",
    # which says that all sides of the row have one length.
    shapes: Mapping[Role, Records]

    def mapped(self, change: Callable[[Records], Records]) -> "LabelLists":
        return LabelLists(
            {role: change(records) for role, records in self.items.items()},
            {role: change(records) for role, records in self.shapes.items()},
        )

    def written(self, role: Role) -> dict[Any, int]:
        """How often each label is written."""
        return {item: times for (item,), times in self.items[role].rows_by("item").items()}

    def lengths(self, role: Role) -> set[int]:
        return set(self.shapes[role].columns["length"].present())

    def repeats_marks(self, role: Role) -> bool:
        """Whether, among hardly any other values, some list has 0 or 1 more than once."""
        repeats = any(self.shapes[role].columns["repeats a mark"].present())
        return repeats and len(self.written(role)) <= _MOST_VALUES_AMONG_MARKS

    def shape(self, role: Role) -> ListShape:
        shapes = self.shapes[role]
        return ListShape(
            rows=shapes.rows.sum(),
            repeating=shapes.rows[shapes.columns["repeats"].where(bool)].sum(),
            longest=max(self.lengths(role), default=0),
            are_aligned=len(self.shapes) > 1 and all(shapes.columns["aligned"].present()),
        )


def list_roles(picked: Picked, reading: EvaluationReading) -> list[Role]:
    """The sides that have all their labels in one cell, and not a column for each label."""
    roles = []
    for use in SIDES.values():
        role = Role(use, 0)
        name = getattr(reading, use.option) or ""
        if role in picked.names and ("*" not in name or name.strip() == picked.names[role]):
            roles.append(role)
    return roles


def add_label_lists(
    so_far: LabelLists | None, frame: pl.DataFrame, table: Table, reading: EvaluationReading
) -> LabelLists:
    """What was seen `so_far`, together with the lists in some more rows of the table."""
    names = table.picked.roles(Use.FILTER, Use.MATCH, Use.TIME)
    keys: dict[str, Coded] = {name: coded(frame[name], table.as_text) for name in names}
    rows = Records(keys, np.ones(len(frame), int))
    sides = {
        role: items_of(frame[role], reading.split, table.as_text)
        for role in list_roles(table.picked, reading)
    }
    lengths = np.array([side.lengths for side in sides.values()])
    aligned = _yes_or_no((lengths == lengths[0]).all(axis=0))
    items, shapes = {}, {}
    for role, side in sides.items():
        new_items = rows.only(side.rows).having(item=side.column)
        items[role] = _added(so_far.items[role] if so_far else None, new_items)
        new_shapes = rows.having(aligned=aligned, **_shapes(side))
        shapes[role] = _added(so_far.shapes[role] if so_far else None, new_shapes)
        if len(items[role].columns["item"].values) > MOST_CLASSES:
            raise InputError(
                f"The column {quoted(table.picked.names[role])} has over "
                f"{MOST_CLASSES:,} distinct labels, the limit. Check --split and {role.flag}."
            )
    return LabelLists(items, shapes)


def _shapes(side: Items) -> dict[str, Coded]:
    """For each row: its list's length, and whether it repeats a label, or a 0 or 1."""
    values = side.column.values
    width = max(len(values), 1)
    # One number for each row and label, so that a label that is repeated sorts next to itself.
    entries = np.sort(side.rows * width + side.column.codes)
    repeated = entries[1:][np.diff(entries) == 0]
    rows, codes = np.divmod(repeated, width)
    is_mark = Coded(values, codes).where(lambda item: item is not None and is_zero_or_one(item))
    size = len(side.lengths)
    return {
        "length": Coded(range(side.lengths.max(initial=0) + 1), side.lengths),
        "repeats": _yes_or_no(np.bincount(rows, minlength=size) > 0),
        "repeats a mark": _yes_or_no(np.bincount(rows[is_mark], minlength=size) > 0),
    }


def _yes_or_no(mask: Mask) -> Coded:
    return Coded((False, True), mask.astype(int))


def _added(earlier: Records | None, later: Records) -> Records:
    names = list(later.columns)
    later = later.summed(names)
    return later if earlier is None else Records.joined([earlier, later]).summed(names)
