"""The stored form of counts: lists of non-zero cells, by label."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import itemgetter
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta

from confusion._base.labels import Classes, Label
from confusion._base.sums import summed
from confusion._counts.blocks import MOST_BITS, Blocks
from confusion._counts.cells import Cells
from confusion._counts.grid import EXACT, FINEST
from confusion._counts.kinds import KEY_TYPES, KINDS, LABEL_COLUMNS, AnyCount
from confusion._counts.strata import Strata, Stratum
from confusion._result.sample import Sample

_OPTIONAL_PARTS = ("unknown",)  # which are left out where they have no cells
Bits: TypeAlias = Annotated[int, Meta(ge=1, le=EXACT)]
Positive: TypeAlias = Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]


_NotNegative: TypeAlias = Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0)]


class _StoredBlocks(msgspec.Struct):
    bits: Annotated[int, Meta(ge=1, le=MOST_BITS)]
    cells: object  # as for the count itself, with the block after the key


class _StoredHistograms(msgspec.Struct):
    bits: Annotated[int, Meta(ge=1, le=FINEST)] = FINEST
    steps: list[Annotated[int, Meta(ge=0, le=2**62)]] = []
    weights: list[Annotated[float, Meta(ge=0)]] = []
    squares: list[Annotated[float, Meta(ge=0)]] = []


class _Beside(msgspec.Struct):
    """What a kind of count may keep beside its cells."""

    weighting: list[tuple[Positive, Positive]] = []  # each cell's rows and squares
    blocks: _StoredBlocks | None = None
    strata: list[tuple[int, object]] = []  # a place in `sampling.strata`, and its cells
    threshold: float | None = None
    median: float | None = None
    grid_bits: Bits = EXACT
    grids: tuple[Bits, Bits] = (EXACT, EXACT)
    columns: Annotated[int, Meta(ge=0)] = 0
    histograms: _StoredHistograms = msgspec.field(default_factory=_StoredHistograms)


def encode_counts(sample: Sample, strata: Sequence[Stratum]) -> dict[str, Any]:
    stored: dict[str, Any] = {}
    for kind in KINDS:
        if (count := sample.kinds.get(kind.key)) is not None:
            own = {**_encode(kind.columns, count.classes, count.tallies), **kind.facts(count)}
            if by_stratum := count.tallies.strata:
                own["strata"] = [
                    (
                        place,
                        _encode(kind.columns, count.classes, Cells(by_stratum.rows[stratum]))[
                            "cells"
                        ],
                    )
                    for place, stratum in enumerate(strata)
                    if stratum in by_stratum.rows
                ]
            for name, roles in kind.parts.items():
                cells = getattr(count, name)
                if cells.weights or name not in _OPTIONAL_PARTS:
                    own[name] = _encode(roles, count.classes, cells)
            stored |= {kind.stored_as: own} if kind.stored_as else own
    return stored


def _encode(roles: Sequence[str], classes: Classes, cells: Cells[Any]) -> dict[str, Any]:
    """In label order, and with each label as the classes spell it, since True equals 1."""
    keys, at = list(cells.weights), classes.position
    columns = [list(map(itemgetter(i), keys)) for i in range(len(roles))]
    places = [
        list(map(at.__getitem__, values)) if role in LABEL_COLUMNS else values
        for role, values in zip(roles, columns, strict=True)
    ]
    spelled = (
        map(classes.answers.__getitem__, values) if role in LABEL_COLUMNS else values
        for role, values in zip(roles, places, strict=True)
    )
    lines = list(zip(*spelled, cells.weights.values(), strict=True))
    order = sorted(range(len(keys)), key=list(zip(*places, strict=True)).__getitem__)
    stored: dict[str, Any] = {"cells": list(map(lines.__getitem__, order))}
    if cells.rows and cells.squares:
        stored["weighting"] = [(cells.rows[keys[i]], cells.squares[keys[i]]) for i in order]
    if cells.blocks:
        flat = Cells({(*key, block): n for (key, block), n in cells.blocks.weights.items()})
        stored["blocks"] = {"bits": cells.blocks.bits, **_encode([*roles, "block"], classes, flat)}
    return stored


def decode_counts(
    stored: Mapping[str, Any], classes: Classes, positive: Label | None, strata: Sequence[Stratum]
) -> dict[str, AnyCount]:
    counts = {}
    for kind in KINDS:
        own = stored.get(kind.stored_as) if kind.stored_as else stored
        if own and "cells" in own:
            cells, facts = _decode(kind.columns, classes, own)
            if facts["strata"]:
                cells = _with_strata(cells, kind.columns, classes, facts["strata"], strata)
            for name, roles in kind.parts.items():
                part = own.get(name, {"cells": []}) if name in _OPTIONAL_PARTS else own[name]
                facts[name], _ = _decode(roles, classes, part)
            counts[kind.key] = kind.build(classes, cells, positive, facts)
    if not counts:
        raise KeyError("cells")
    return counts


@cache
def _line_type(roles: tuple[str, ...], count: Any) -> Any:
    return list[tuple[*(KEY_TYPES.get(role, int) for role in roles), count]]  # type: ignore[misc]


def _with_strata(
    cells: Cells[Any],
    roles: tuple[str, ...],
    classes: Classes,
    stored: Sequence[tuple[int, object]],
    strata: Sequence[Stratum],
) -> Cells[Any]:
    by_place = dict(enumerate(strata))
    rows = {
        by_place[place]: _weights(roles, classes, lines, _NotNegative) for place, lines in stored
    }
    implied = summed(
        (key, labelled * stratum.size / stratum.labelled)
        for stratum, by_key in rows.items()
        for key, labelled in by_key.items()
        if labelled and stratum.labelled
    )
    for key in {*implied, *cells.weights}:
        if not math.isclose(implied.get(key, 0), cells.weights.get(key, 0), rel_tol=1e-9):
            raise ValueError("its strata do not add up to its cells")
    return replace(cells, strata=Strata(rows))


def _weights(
    roles: tuple[str, ...], classes: Classes, lines: object, count: Any = Positive
) -> dict[Any, float]:
    weights = {line[:-1]: line[-1] for line in msgspec.convert(lines, _line_type(roles, count))}
    for role, values in zip(roles, zip(*weights, strict=True), strict=False):
        if role in LABEL_COLUMNS and not classes.position.keys() >= set(values):
            raise ValueError("a cell has a label that is not among its labels")
    return weights


def _decode(
    roles: tuple[str, ...], classes: Classes, stored: Mapping[str, Any]
) -> tuple[Cells[Any], dict[str, Any]]:
    beside = msgspec.convert(stored, _Beside)
    weights, blocks = _weights(roles, classes, stored["cells"]), None
    if beside.blocks:
        flat = _weights((*roles, "block"), classes, beside.blocks.cells)
        blocks = Blocks({(key[:-1], key[-1]): n for key, n in flat.items()}, beside.blocks.bits)
        if not math.isclose(math.fsum(flat.values()), math.fsum(weights.values()), rel_tol=1e-12):
            raise ValueError("its blocks do not add up to its cells")
    layers = (dict(zip(weights, each, strict=True)) for each in zip(*beside.weighting, strict=True))
    return Cells(weights, *layers, blocks=blocks), msgspec.structs.asdict(beside)
