"""A public value that holds several kinds of count of the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label
from confusion._counts import display


@dataclass(frozen=True, repr=False)
class Bundle(display.Tabular):
    _kinds: FrozenMap[str, Any]  # by the keys of `KINDS`

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in order."""
        return self._classes.labels

    def __add__(self, other: Self) -> Self:
        return self._merge([self, other]) if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return str(self)

    @property
    def _classes(self) -> Classes:
        classes: Classes = next(iter(self._kinds.values()))._classes
        return classes

    @classmethod
    def _merge(cls, parts: Sequence[Self]) -> Self:
        shared = [key for key in parts[0]._kinds if all(key in part._kinds for part in parts)]
        by_kind = {key: [part._kinds[key] for part in parts] for key in shared}
        return cls(FrozenMap((key, each[0]._merge(each)) for key, each in by_kind.items()))
