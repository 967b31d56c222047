"""For each class, how its probability falls among its own rows and among the others."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, natural_key, unite
from confusion._base.numeric import np
from confusion._counts.cells import Cells
from confusion._counts.histograms import Histograms
from confusion._counts.ranking import Ranking

# Where rows come in clusters, each block keeps its probabilities rounded down to these.
COARSE = (0, 1e-4, 1e-3, 0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Rankings:
    """The classes have two histograms each, in natural order: the others' rows, then their own."""

    _classes: Classes
    _cells: Cells[tuple[Label, float, int]]  # a class, a coarse score or 0, and 1 for its own rows
    _predicted: Cells[tuple[Label]]
    _histograms: Histograms

    @staticmethod
    def _merge(parts: Sequence["Rankings"]) -> "Rankings":
        if len({frozenset(part._places) for part in parts if part._places}) > 1:
            raise InputError("Probabilities add only if they are of the same classes.")
        return Rankings(
            unite(part._classes for part in parts),
            Cells.merge([part._cells for part in parts]),
            Cells.merge([part._predicted for part in parts]),
            Histograms.merge([p._histograms for p in parts if p._places] or [parts[0]._histograms]),
        )

    @staticmethod
    def _from_stored(classes: Classes, cells: Cells[Any], facts: Mapping[str, Any]) -> "Rankings":
        number, stored = 2 * len({key[0] for key in cells.weights}), facts["histograms"]
        layers = [stored.weights, *filter(None, [stored.squares])]
        histograms = Histograms.from_stored(number, stored.bits, stored.steps, *layers)
        if not math.isclose(histograms.layers[0].sum(), cells.total().weight, rel_tol=1e-9):
            raise ValueError("its histograms do not add up to its cells")
        return Rankings(classes, cells, facts["predicted"], histograms)

    def _among(self, classes: Classes) -> "Rankings":
        return replace(self, _classes=classes)

    def _like(self, whole: "Rankings") -> "Rankings":
        """On the grid of the rows that these are a part of."""
        histograms = Histograms.merge([self._histograms], whole._histograms.bits)
        return replace(self, _histograms=histograms)

    def _counts(self, label: Label) -> Ranking:
        """One class against the rest."""
        if label not in self._places:
            return Ranking(np.zeros(0), *np.zeros((2, 2, 0)), Cells({}), (1, 0))  # type: ignore[call-arg]
        at, cells = 2 * self._places[label], self._split[label].regroup(lambda k: k[1:])
        return Ranking(*self._histograms.pair(at + 1, at), cells, (1, 0))

    @cached_property
    def _by_class(self) -> Mapping[Label, Ranking]:
        """The classes that are the actual one, or the predicted one, of some row."""
        occur = {key[0] for key in self._cells.weights if key[2]}
        occur |= {label for (label,) in self._predicted.weights}
        return {label: self._counts(label) for label in self._classes.labels if label in occur}

    @cached_property
    def _split(self) -> Mapping[Label, Cells[Any]]:
        return self._cells.split(lambda key: key[0])

    @cached_property
    def _places(self) -> Mapping[Label, int]:
        labels = sorted({key[0] for key in self._cells.weights}, key=natural_key)
        return {label: i for i, label in enumerate(labels)}
