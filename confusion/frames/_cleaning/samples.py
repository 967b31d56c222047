"""From tidy records to each group's counts, of every kind that the columns allow."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from confusion._base.labels import Classes, Label
from confusion._counts.cells import Cells
from confusion._counts.groups import Key, key_order
from confusion._counts.kinds import KINDS, Count
from confusion._counts.scores import Scores, operating_threshold, scores_of
from confusion._options.reading import EvaluationReading
from confusion._result.counted import Sample
from confusion.frames._grouping.query import Part
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.columns import LABEL_ROLES


def build_samples(
    records: Records,
    parts: Sequence[Part],
    classes: Classes,
    reading: EvaluationReading,
    positive: Label | None,
) -> tuple[Classes, dict[Key, Sample]]:
    """The classes come back too, since scores stand for two though only one may occur."""
    grids = [part.bits for part in parts]
    if reading.score and classes.labels:
        empty = scores_of(classes, Cells({}), positive, reading.threshold, min(grids))
        classes, records = empty._classes, _with_predictions(records, empty)
    for role in records.columns.keys() & set(LABEL_ROLES):  # so that cells come in label order
        column = records.columns[role]
        places = np.array([classes.position.get(label, 0) for label in column.values], int)
        records = records.having(**{role: Coded(classes.labels, places[column.codes])})
    groups = _groups(records, parts[0].query.groups)
    records = records.having(group=groups)

    facts = {"threshold": reading.threshold, "grid_bits": max(grids)}
    counts: list[dict[str, Count]] = [{} for _ in groups.values]
    for kind in (kind for kind in KINDS if records.columns.keys() >= set(kind.columns)):
        for own, cells in zip(counts, _cells_by_group(records, kind.columns), strict=True):
            count = kind.build(classes, cells, positive, facts)
            if isinstance(count, Scores):  # earlier files may lie on a finer grid than the last
                count = Scores._merge([count._on_grid(min(grids))])
            own[kind.key] = count
    samples = dict(zip(groups.values, map(Sample, counts), strict=True))
    return classes, {key: samples[key] for key in sorted(samples, key=key_order)}


def _with_predictions(records: Records, empty: Scores) -> Records:
    if "predicted" in records.columns:
        return records
    scores = records.columns["score"]
    cut = operating_threshold(empty.threshold, scores.present())
    above = scores.where(lambda score: score is not None and score >= cut)
    return records.having(predicted=Coded((empty._negative, empty.positive), above.astype(int)))


def _groups(records: Records, roles: Sequence[str]) -> Coded:
    """The group columns as one, whose values are the keys that occur."""
    groups = Coded([()] * bool(len(records.rows)), np.zeros(len(records.rows), int))
    for column in map(records.columns.__getitem__, roles):
        width = max(len(column.values), 1)
        found, codes = np.unique(groups.codes * width + column.codes, return_inverse=True)
        keys = zip(groups.at(found // width), column.at(found % width), strict=True)
        groups = Coded([(*key, value) for key, value in keys], codes)
    return groups


def _cells_by_group(records: Records, roles: Sequence[str]) -> Iterator[Cells[Any]]:
    distinct = records.summed(["group", *roles])
    keys, rows = distinct.keys(roles), distinct.rows.tolist()
    layers = [layer.tolist() for layer in distinct.weighting]
    layers.insert(1, rows)
    sizes = np.bincount(distinct.columns["group"].codes).tolist()
    for start, end in pairwise(accumulate(sizes, initial=0)):
        yield Cells(*(dict(zip(keys[start:end], each[start:end], strict=True)) for each in layers))
