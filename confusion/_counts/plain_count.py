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
        classes = unite(part.classes for part in parts)
        return cls(classes, Cells.merge([part.tallies for part in parts]))

    def among(self, classes: Classes) -> Self:
        return replace(self, classes=classes)
