"""A kind of count that is its cells and nothing more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from confusion._base.labels import Classes, unite
from confusion._counts.cells import Cells


@dataclass(frozen=True)
class PlainCount:
    classes: Classes
    tallies: Cells[Any]

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        return cls(unite(p.classes for p in parts), Cells.merge([p.tallies for p in parts]))

    def among(self, classes: Classes) -> Self:
        return replace(self, classes=classes)
