"""A kind of count that is its cells and nothing more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from confusion._base.labels import Classes, unite
from confusion._counts.cells import Cells


@dataclass(frozen=True)
class Plain:
    _classes: Classes
    _cells: Cells[Any]

    @classmethod
    def _merge(cls, parts: Sequence[Self]) -> Self:
        return cls(unite(p._classes for p in parts), Cells.merge([p._cells for p in parts]))

    def _among(self, classes: Classes) -> Self:
        return replace(self, _classes=classes)
