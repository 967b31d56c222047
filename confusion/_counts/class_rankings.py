"""For each class, how its probability falls among its own rows and among the others."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, natural_key, unite
from confusion._base.numeric import Floats, np
from confusion._counts.cells import Cells
from confusion._counts.grid import block_grid, snap
from confusion._counts.histograms import Histograms
from confusion._counts.ranked_rows import Ranking


@dataclass(frozen=True)
class Rankings:
    """Two histograms of each class's probability: in the other classes' rows, and in its own.

    The class at place i of `places` has histogram 2i for the other rows, and 2i + 1 for its own.
    """

    classes: Classes
    # Keyed by a class, a score, and 1 for the class's own rows. The score is 0 except in blocks.
    tallies: Cells[tuple[Label, float, int]]
    predicted: Cells[tuple[Label]]
    histograms: Histograms

    @staticmethod
    def merge(parts: Sequence["Rankings"]) -> "Rankings":
        if len({frozenset(part.places) for part in parts if part.places}) > 1:
            raise InputError("Probabilities add only if they are of the same classes.")
        histograms = [part.histograms for part in parts if part.places]
        merged = Rankings(
            unite(part.classes for part in parts),
            Cells.merge([part.tallies for part in parts]),
            Cells.merge([part.predicted for part in parts]),
            Histograms.merge(histograms or [parts[0].histograms]),
        )
        return merged.on_grids_of(merged)

    @staticmethod
    def from_stored(classes: Classes, cells: Cells[Any], facts: Mapping[str, Any]) -> "Rankings":
        class_count = facts["columns"] or len({label for label, _, _ in cells.weights})
        stored = facts["histograms"]
        layers = [stored.weights, stored.squares] if stored.squares else [stored.weights]
        histograms = Histograms.from_stored(2 * class_count, stored.bits, stored.steps, *layers)
        weights, _ = histograms.layers
        if not math.isclose(weights.sum(), cells.total().weight, rel_tol=1e-9):
            raise ValueError("its histograms do not add up to its cells")
        return Rankings(classes, cells, facts["predicted"], histograms)

    def among(self, classes: Classes) -> "Rankings":
        return replace(self, classes=classes)

    def on_grids_of(self, whole: "Rankings") -> "Rankings":
        """These counts rounded to the grids of `whole`, which counts these rows and others."""
        histograms = self.histograms
        if whole.histograms.bits < histograms.bits:
            histograms = Histograms.merge([histograms], whole.histograms.bits)
        if not (blocks := self.tallies.blocks):
            return replace(self, histograms=histograms)
        keys_by_class = defaultdict(list)
        for key in {key for key, _ in blocks.weights}:
            keys_by_class[key[0]].append(key)
        moved: dict[Any, tuple[Label, float, int]] = {}
        for label, keys in keys_by_class.items():
            scores = np.array([score for _, score, _ in keys])
            rounded = snap(scores, whole.block_bits[label], None).tolist()
            for key, score in zip(keys, rounded, strict=True):
                moved[key] = (label, score, key[2])
        cells = replace(self.tallies, blocks=blocks.regroup(moved.__getitem__))
        return replace(self, tallies=cells, histograms=histograms)

    @cached_property
    def block_bits(self) -> Mapping[Label, int]:
        """For each class, the grid on which its probabilities are kept in blocks."""
        value_count = self.tallies.row_count
        bits = {}
        for label in self.places:
            probabilities, _, _ = self._histograms_of(label)
            bits[label] = block_grid(probabilities, None, value_count)
        return bits

    def _histograms_of(self, label: Label) -> tuple[Floats, Floats, Floats]:
        """`Histograms.pair` for a class's own rows and the other rows."""
        of_other_rows = 2 * self.places[label]
        return self.histograms.pair(of_other_rows + 1, of_other_rows)

    def against_rest(self, label: Label) -> Ranking:
        """One class against the rest."""
        if label not in self.cells_by_class:
            return Ranking(np.zeros(0), np.zeros((2, 0)), np.zeros((2, 0)), Cells({}), sides=(1, 0))
        probabilities, weights, squares = self._histograms_of(label)
        cells = self.cells_by_class[label].regroup(lambda key: key[1:])
        return Ranking(probabilities, weights, squares, cells, sides=(1, 0))

    @cached_property
    def by_class(self) -> Mapping[Label, Ranking]:
        """The classes that are the actual one, or the predicted one, of some row."""
        occur = {label for label, _, is_actual in self.tallies.weights if is_actual}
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
        """The classes that have histograms, numbered in natural order."""
        labels = sorted({label for label, _, _ in self.tallies.weights}, key=natural_key)
        if labels and 2 * len(labels) < self.histograms.number:  # one is unknown in every row
            labels = sorted(self.classes.labels, key=natural_key)
        return {label: i for i, label in enumerate(labels)}
