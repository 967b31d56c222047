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
from confusion._counts.ranked_rows import Ranking


@dataclass(frozen=True)
class Rankings:
    """The classes have two histograms each, in natural order: the others' rows, then their own."""

    classes: Classes
    tallies: Cells[tuple[Label, float, int]]  # a class, a score in blocks, and 1 for its own rows
    predicted: Cells[tuple[Label]]
    histograms: Histograms

    @staticmethod
    def merge(parts: Sequence["Rankings"]) -> "Rankings":
        if len({frozenset(part.places) for part in parts if part.places}) > 1:
            raise InputError("Probabilities add only if they are of the same classes.")
        merged = Rankings(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.predicted for part in parts]),
            Histograms.merge([p.histograms for p in parts if p.places] or [parts[0].histograms]),
        )
        return merged.on_grids_of(merged)

    @staticmethod
    def from_stored(classes: Classes, cells: Cells[Any], facts: Mapping[str, Any]) -> "Rankings":
        number = 2 * (facts["columns"] or len({key[0] for key in cells.weights}))
        stored = facts["histograms"]
        layers = [stored.weights, *filter(None, [stored.squares])]
        histograms = Histograms.from_stored(number, stored.bits, stored.steps, *layers)
        if not math.isclose(histograms.layers[0].sum(), cells.total().weight, rel_tol=1e-9):
            raise ValueError("its histograms do not add up to its cells")
        return Rankings(classes, cells, facts["predicted"], histograms)

    def among(self, classes: Classes) -> "Rankings":
        return replace(self, classes=classes)

    def on_grids_of(self, whole: "Rankings") -> "Rankings":
        """On the grids of the rows that these are a part of."""
        histograms = self.histograms
        if whole.histograms.bits < histograms.bits:
            histograms = Histograms.merge([histograms], whole.histograms.bits)
        if not (blocks := self.tallies.blocks):
            return replace(self, histograms=histograms)
        keys = {key for key, _ in blocks.weights}
        moved: dict[Any, tuple[Label, float, int]] = {}
        for label, own in groupby(sorted(keys, key=lambda k: self.places[k[0]]), itemgetter(0)):
            old = list(own)
            scores = snap(np.array([key[1] for key in old]), whole.block_bits[label], None)
            moved |= {k: (label, new, k[2]) for k, new in zip(old, scores.tolist(), strict=True)}
        cells = replace(self.tallies, blocks=blocks.regroup(moved.__getitem__))
        return replace(self, tallies=cells, histograms=histograms)

    @cached_property
    def block_bits(self) -> Mapping[Label, int]:
        """For each class, the grid on which its probabilities are kept in blocks."""
        values = self.tallies.row_count
        return {
            label: block_grid(self.histograms.pair(2 * at + 1, 2 * at)[0], None, values)
            for label, at in self.places.items()
        }

    def against_rest(self, label: Label) -> Ranking:
        """One class against the rest."""
        if label not in self.cells_by_class:
            return Ranking(np.zeros(0), *np.zeros((2, 2, 0)), Cells({}), (1, 0))  # type: ignore[call-arg]
        at, cells = 2 * self.places[label], self.cells_by_class[label].regroup(lambda k: k[1:])
        return Ranking(*self.histograms.pair(at + 1, at), cells, (1, 0))

    @cached_property
    def by_class(self) -> Mapping[Label, Ranking]:
        """The classes that are the actual one, or the predicted one, of some row."""
        occur = {key[0] for key in self.tallies.weights if key[2]}
        occur |= {label for (label,) in self.predicted.weights}
        return {label: self.against_rest(label) for label in self.classes.labels if label in occur}

    @property
    def stored_facts(self) -> dict[str, object]:
        """What is stored beside the cells."""
        facts: dict[str, object] = {"histograms": self.histograms.stored()}
        if len(self.cells_by_class) < len(self.places):
            facts["columns"] = len(self.places)
        return facts

    @cached_property
    def cells_by_class(self) -> Mapping[Label, Cells[Any]]:
        return self.tallies.split(lambda key: key[0])

    @cached_property
    def places(self) -> Mapping[Label, int]:
        labels = sorted({key[0] for key in self.tallies.weights}, key=natural_key)
        if labels and 2 * len(labels) < self.histograms.number:  # one is unknown in every row
            labels = sorted(self.classes.labels, key=natural_key)
        return {label: i for i, label in enumerate(labels)}
