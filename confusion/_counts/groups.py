"""A matrix for each group of rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias, TypeVar

from confusion._base.errors import InputError, MissingKeyError, suggestion
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label, as_label, is_missing, natural_key, unite
from confusion._base.sums import add_up
from confusion._base.text import amount, listing, plural, printable, quoted
from confusion._counts import display
from confusion._counts.matrix import Matrix

Key: TypeAlias = tuple[Label | None, ...]
Orders: TypeAlias = Mapping[str, tuple[Label, ...]]  # the values of some columns, in order
V = TypeVar("V")
_SPECIAL: Mapping[object, str] = {None: "(missing)", "(missing)": "'(missing)'"}


def key_text(key: Key) -> str:
    """A group's name."""
    return ", ".join(_SPECIAL.get(part) or printable(part) for part in key)


def key_order(key: Key) -> list[tuple[object, ...]]:
    return [natural_key(part) for part in key]


def collect(items: Iterable[tuple[Key, V]]) -> dict[Key, list[V]]:
    """The values under each key, with the keys in natural order."""
    parts: defaultdict[Key, list[V]] = defaultdict(list)
    for key, value in items:
        parts[key].append(value)
    return {key: parts[key] for key in sorted(parts, key=key_order)}


def in_order(groups: Mapping[Key, V], by: Sequence[str], orders: Orders) -> dict[Key, V]:
    """Sorted by each column's own order where it has one, and else naturally."""
    ranks: list[dict[Label | None, int]] = [
        {value: i for i, value in enumerate(orders.get(name, ()))} for name in by
    ]

    def place(key: Key) -> list[tuple[object, ...]]:
        parts = zip(key, ranks, strict=True)
        return [(rank.get(part, len(rank)), natural_key(part)) for part, rank in parts]

    if not any(ranks):
        return dict(groups)
    return {key: groups[key] for key in sorted(groups, key=place)}


@dataclass(frozen=True, init=False, repr=False)
class Groups(display.Tabular, Mapping[Key, Matrix]):
    """An immutable mapping from a tuple with a value for each of `by` to that group's matrix.

    All the matrices share one label order. `None` in a key is a missing value.

    >>> from confusion import count
    >>> north = count(actual=[0, 1, 1], predicted=[0, 1, 0])
    >>> Groups({("north",): north, ("south",): north + north}, by=["site"])
    site   total  right  wrong
    north      3      2      1
    south      6      4      2
    """

    by: tuple[str, ...]
    _matrices: FrozenMap[Key, Matrix]
    orders: Orders = field(default=FrozenMap(), compare=False)

    def __init__(self, matrices: Mapping[Key, Matrix], *, by: Sequence[str]) -> None:
        by = (by,) if isinstance(by, str) else tuple(by)
        for key in matrices:
            if not isinstance(key, tuple) or len(key) != len(by):
                raise InputError(
                    f"A group's key is a tuple with a value for {listing(map(quoted, by))}, "
                    f"but one is {quoted(key)}."
                )
        classes = unite(matrix.classes for matrix in matrices.values())
        by_key = collect((tuple(map(_key_part, key)), matrix) for key, matrix in matrices.items())
        merged = {
            key: Matrix(classes, Matrix.merge(parts).tallies) for key, parts in by_key.items()
        }
        object.__setattr__(self, "by", by)
        object.__setattr__(self, "_matrices", FrozenMap(merged))

    @cached_property
    def overall(self) -> Matrix:
        """All the groups together."""
        return Matrix.merge(list(self.values()))

    def marginal(self, *by: str) -> "Groups":
        """The groups of some of the columns, adding over the others."""
        for name in by:
            if name not in self.by:
                raise InputError(
                    f"The groups are not by {quoted(name)}. {suggestion(name, self.by)}"
                )
        places = [self.by.index(name) for name in by]
        items = ((tuple(key[i] for i in places), matrix) for key, matrix in self.items())
        return _merged(items, by).ordered(self.orders)

    def ordered(self, orders: Orders) -> "Groups":
        ordered = copy(self)
        object.__setattr__(ordered, "orders", FrozenMap(orders))
        object.__setattr__(ordered, "_matrices", FrozenMap(in_order(self, self.by, orders)))
        return ordered

    def __getitem__(self, key: Key) -> Matrix:
        if key not in self._matrices:
            raise MissingKeyError(f"There is no group {quoted(key)}. {suggestion(key, self)}")
        return self._matrices[key]

    def __contains__(self, key: object) -> bool:
        return key in self._matrices

    def __iter__(self) -> Iterator[Key]:
        return iter(self._matrices)

    def __len__(self) -> int:
        return len(self._matrices)

    def __add__(self, other: "Groups") -> "Groups":
        return self.merge([self, other]) if isinstance(other, Groups) else NotImplemented

    def __repr__(self) -> str:
        return str(self)

    @staticmethod
    def merge(parts: Sequence["Groups"]) -> "Groups":
        if len(columns := {part.by for part in parts}) > 1:
            raise InputError(f"Groups by {listing(sorted(map(quoted, columns)))} do not add.")
        merged = _merged((item for part in parts for item in part.items()), parts[0].by)
        orders = {part.orders for part in parts if part.orders}
        return merged.ordered(orders.pop()) if len(orders) == 1 else merged

    def as_text_table(self) -> display.TextTable:
        rows = [[printable(", ".join(self.by)), "total", "right", "wrong"]]
        for key in list(self)[: display.MOST_SHOWN]:
            class_counts = self[key].by_class.values()
            right = add_up([counts.tp for counts in class_counts])
            wrong = add_up([counts.fn for counts in class_counts])
            rows.append([key_text(key), *map(amount, (self[key].total, right, wrong))])
        hidden = len(self) - display.MOST_SHOWN
        caption = f"And {plural(hidden, 'more group')}." if hidden > 0 else ""
        return display.TextTable(rows, caption)


def _key_part(value: object) -> Label | None:
    return None if is_missing(value) else as_label(value, "a group's key")


def _merged(items: Iterable[tuple[Key, Matrix]], by: Sequence[str]) -> Groups:
    pairs = list(items)
    classes = unite(matrix.classes for _, matrix in pairs)  # once, and not once a group
    by_key = collect((key, Matrix(classes, matrix.tallies)) for key, matrix in pairs)
    return Groups({key: Matrix.merge(parts) for key, parts in by_key.items()}, by=by)
