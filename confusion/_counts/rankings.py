"""For each class, how its probability falls among its own rows and among the others."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, natural_key, unite
from confusion._base.numeric import np
from confusion._counts.cells import Cells
from confusion._counts.grid import block_grid, snap
from confusion._counts.histograms import Histograms
from confusion._counts.ranking import Ranking


@dataclass(frozen=True)
class Rankings:
    """The classes have two histograms each, in natural order: the others' rows, then their own."""

    _classes: Classes
    _cells: Cells[tuple[Label, float, int]]  # a class, a score in blocks, and 1 for its own rows
    _predicted: Cells[tuple[Label]]
    _histograms: Histograms

    @staticmethod
    def _merge(parts: Sequence["Rankings"]) -> "Rankings":
        if len({frozenset(part._places) for part in parts if part._places}) > 1:
            raise InputError("Probabilities add only if they are of the same classes.")
        merged = Rankings(
            unite(part._classes for part in parts),
            Cells.merge([part._cells for part in parts]),
            Cells.merge([part._predicted for part in parts]),
            Histograms.merge([p._histograms for p in parts if p._places] or [parts[0]._histograms]),
        )
        return merged._like(merged)

    @staticmethod
    def _from_stored(classes: Classes, cells: Cells[Any], facts: Mapping[str, Any]) -> "Rankings":
        number = 2 * (facts["columns"] or len({key[0] for key in cells.weights}))
        stored = facts["histograms"]
        layers = [stored.weights, *filter(None, [stored.squares])]
        histograms = Histograms.from_stored(number, stored.bits, stored.steps, *layers)
        if not math.isclose(histograms.layers[0].sum(), cells.total().weight, rel_tol=1e-9):
            raise ValueError("its histograms do not add up to its cells")
        return Rankings(classes, cells, facts["predicted"], histograms)

    def _among(self, classes: Classes) -> "Rankings":
        return replace(self, _classes=classes)

    def _like(self, whole: "Rankings") -> "Rankings":
        """On the grids of the rows that these are a part of."""
        histograms = self._histograms
        if whole._histograms.bits < histograms.bits:
            histograms = Histograms.merge([histograms], whole._histograms.bits)
        if not (blocks := self._cells.blocks):
            return replace(self, _histograms=histograms)
        keys = {key for key, _ in blocks.weights}
        moved: dict[Any, tuple[Label, float, int]] = {}
        for label, own in groupby(sorted(keys, key=lambda k: self._places[k[0]]), itemgetter(0)):
            old = list(own)
            scores = snap(np.array([key[1] for key in old]), whole._block_bits[label], None)
            moved |= {k: (label, new, k[2]) for k, new in zip(old, scores.tolist(), strict=True)}
        cells = replace(self._cells, blocks=blocks.regroup(moved.__getitem__))
        return replace(self, _cells=cells, _histograms=histograms)

    @cached_property
    def _block_bits(self) -> Mapping[Label, int]:
        """For each class, the grid on which its probabilities are kept in blocks."""
        values = self._cells.row_count
        return {
            label: block_grid(self._histograms.pair(2 * at + 1, 2 * at)[0], None, values)
            for label, at in self._places.items()
        }

    def _counts(self, label: Label) -> Ranking:
        """One class against the rest."""
        if label not in self._split:
            return Ranking(np.zeros(0), *np.zeros((2, 2, 0)), Cells({}), (1, 0))  # type: ignore[call-arg]
        at, cells = 2 * self._places[label], self._split[label].regroup(lambda k: k[1:])
        return Ranking(*self._histograms.pair(at + 1, at), cells, (1, 0))

    @cached_property
    def _by_class(self) -> Mapping[Label, Ranking]:
        """The classes that are the actual one, or the predicted one, of some row."""
        occur = {key[0] for key in self._cells.weights if key[2]}
        occur |= {label for (label,) in self._predicted.weights}
        return {label: self._counts(label) for label in self._classes.labels if label in occur}

    @property
    def _facts(self) -> dict[str, object]:
        """What is stored beside the cells."""
        facts: dict[str, object] = {"histograms": self._histograms.stored()}
        if len(self._split) < len(self._places):
            facts["columns"] = len(self._places)
        return facts

    @cached_property
    def _split(self) -> Mapping[Label, Cells[Any]]:
        return self._cells.split(lambda key: key[0])

    @cached_property
    def _places(self) -> Mapping[Label, int]:
        labels = sorted({key[0] for key in self._cells.weights}, key=natural_key)
        if labels and 2 * len(labels) < self._histograms.number:  # one is unknown in every row
            labels = sorted(self._classes.labels, key=natural_key)
        return {label: i for i, label in enumerate(labels)}
