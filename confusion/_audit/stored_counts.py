"""The stored form of counts: lists of non-zero cells, by label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from confusion._audit.sample import Sample
from confusion._counts.cells import Cells
from confusion._counts.grid import EXACT
from confusion._counts.labels import Classes, Label
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores

Positive: TypeAlias = Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]
Weighting: TypeAlias = list[tuple[Positive, Positive]] | None  # each cell's rows and squares


@dataclass(frozen=True)
class _StoredPaired:
    cells: list[tuple[Label, Label, Label, Positive]]
    weighting: Weighting = None


@dataclass(frozen=True)
class _StoredScores:
    cells: list[tuple[float, Label, Positive]]
    threshold: float | None
    grid_bits: Annotated[int, Meta(ge=1, le=EXACT)]
    weighting: Weighting = None


@dataclass(frozen=True, kw_only=True)
class StoredCounts:
    cells: list[tuple[Label, Label, Positive]]
    weighting: Weighting = None
    paired: _StoredPaired | None = None
    score_counts: _StoredScores | None = None


def encode_counts(sample: Sample) -> dict[str, Any]:
    classes = sample.matrix._classes

    def places(key: tuple[Label, ...]) -> list[int]:
        return [classes.position[label] for label in key]

    def spelled(key: tuple[Label, ...]) -> list[Label]:
        return [classes.labels[at] for at in places(key)]

    stored = _encode(sample.matrix._cells, places, spelled)
    if sample.paired:
        stored["paired"] = _encode(sample.paired._cells, places, spelled)
    if scores := sample.scores:
        cells = _encode(
            scores._cells, lambda k: (k[0], places(k[1:])), lambda k: (k[0], *spelled(k[1:]))
        )
        stored["score_counts"] = {**cells, "threshold": scores.threshold, "grid_bits": scores._bits}
    return stored


def _encode(
    cells: Cells[Any], order: Callable[[Any], Any], spelled: Callable[[Any], Sequence[object]]
) -> dict[str, Any]:
    keys = sorted(cells.weights, key=order)
    stored: dict[str, Any] = {"cells": [[*spelled(key), cells.weights[key]] for key in keys]}
    if cells.rows and cells.squares:
        stored["weighting"] = [[cells.rows[key], cells.squares[key]] for key in keys]
    return stored


def decode_counts(stored: StoredCounts, classes: Classes, positive: Label | None) -> Sample:
    def decode(
        part: StoredCounts | _StoredPaired | _StoredScores, first_label: int = 0
    ) -> Cells[Any]:
        weights = {tuple(cell[:-1]): cell[-1] for cell in part.cells}
        if any(label not in classes.position for key in weights for label in key[first_label:]):
            raise ValueError("a cell has a label that is not among its labels")
        layers = (
            dict(zip(weights, each, strict=True))
            for each in zip(*part.weighting or (), strict=True)
        )
        return Cells(weights, *layers)

    scores = None
    if counts := stored.score_counts:
        if positive is None:
            raise ValueError("its scores have no positive class")
        scores = Scores(positive, counts.threshold, classes, decode(counts, 1), counts.grid_bits)
    return Sample(
        matrix=Matrix(classes, decode(stored)),
        paired=Paired(classes, decode(stored.paired)) if stored.paired else None,
        scores=scores,
    )
