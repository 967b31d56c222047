"""Cells split by stratum, where truth was sought for only a random sample of each stratum."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from confusion._base.labels import Label, natural_key
from confusion._base.sums import Number, summed

K = TypeVar("K", bound=Hashable)
J = TypeVar("J", bound=Hashable)


@dataclass(frozen=True)
class Stratum:
    """A part of the population, whose `labelled` rows stand for its whole `size`.

    `date` and `draw` tell one sample from another, so that each day keeps its own strata when
    results are added.
    """

    key: tuple[Label | None, ...]
    size: Number
    labelled: Number
    in_rows: bool = True  # whether the size is a number of rows, and not an area or the like
    date: datetime.date | None = None
    draw: int = 0

    @property
    def order(self) -> tuple[object, ...]:
        return str(self.date), self.draw, [natural_key(part) for part in self.key]

    @property
    def unlabelled_share(self) -> float:
        """The finite population correction. An area has no end of points to choose from."""
        if self.in_rows or self.size == self.labelled:
            return 1 - self.labelled / self.size
        return 1


@dataclass(frozen=True)
class Strata(Generic[K]):
    """The labelled rows of each cell in each stratum.

    A cell with 0 rows is one that the stratum's unlabelled rows could be in. An interval has to
    allow for those, and for no others: where strata are the predicted classes, no row of one
    stratum can be a false alarm of another class.
    """

    rows: Mapping[Stratum, Mapping[K, float]]
    _by_class: "dict[Label, Strata[Any]]" = field(default_factory=dict, compare=False, repr=False)

    @staticmethod
    def merge(parts: "Collection[Strata[J]]") -> "Strata[J]":
        items: defaultdict[Stratum, list[tuple[J, float]]] = defaultdict(list)
        for part in parts:
            for stratum, cells in part.rows.items():
                items[stratum] += cells.items()
        return Strata({stratum: summed(cells) for stratum, cells in items.items()})

    def regroup(self, new_key: Callable[[K], J]) -> "Strata[J]":
        return Strata(
            {
                stratum: summed((new_key(key), rows) for key, rows in cells.items())
                for stratum, cells in self.rows.items()
            }
        )

    def split(self, part_of: Callable[[K], J]) -> "dict[J, Strata[K]]":
        parts: defaultdict[J, dict[Stratum, dict[K, float]]] = defaultdict(dict)
        for stratum, cells in self.rows.items():
            for key, rows in cells.items():
                parts[part_of(key)].setdefault(stratum, {})[key] = rows
        return {part: Strata(rows) for part, rows in parts.items()}

    def against_rest(self: "Strata[Any]", label: Label) -> "Strata[Any]":
        """With each label in a key replaced by whether it is this one."""
        if label not in self._by_class:
            self._by_class[label] = self.regroup(lambda key: tuple(part == label for part in key))
        return self._by_class[label]

    @property
    def unlabelled(self) -> list[Stratum]:
        """The strata in which no row has its truth."""
        return sorted((s for s in self.rows if not s.labelled), key=lambda stratum: stratum.order)
