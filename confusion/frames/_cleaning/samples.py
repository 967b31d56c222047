"""From tidy records to each group's counts, of every kind that the columns allow."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from confusion._base.labels import Classes, Label
from confusion._counts.answers import ignored_as_missed, invalid_as_wrong
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells
from confusion._counts.grid import block_grid, snap
from confusion._counts.groups import Key, key_order
from confusion._counts.kinds import KINDS, AnyCount
from confusion._counts.scores import Scores, operating_threshold, scores_of
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.sample import Sample
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.clusters import in_blocks
from confusion.frames._cleaning.views import views
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import label_roles


def build_samples(
    cleaned: Cleaned,
    group_roles: Sequence[str],
    reading: EvaluationReading,
    positive: Label | None,
) -> tuple[Classes, dict[Key, Sample]]:
    """The classes come back too, since scores stand for two though only one may occur."""
    records, classes, grids = cleaned.records, cleaned.classes, cleaned.bits
    if "score" in records.columns and classes.labels and reading.row_type.has_truth:
        empty = scores_of(classes, Cells({}), positive, reading.threshold, min(grids))
        classes, records = empty.classes, _with_predictions(records, empty)
    for role in label_roles(records.columns):  # so that cells come in label order
        column = records.columns[role]
        places = np.array([classes.position.get(label, 0) for label in column.values], int)
        records = records.having(**{role: Coded(classes.answers, places[column.codes])})
    groups = groups_of(records, group_roles)
    records, bits = records.having(group=groups), None
    if reading.cluster:
        records, bits = in_blocks(records)

    facts = {"threshold": reading.threshold, "grid_bits": max(grids), "median": cleaned.median}
    counts: list[dict[str, AnyCount]] = [{} for _ in groups.values]
    forms = list(views(records, reading))
    for kind in KINDS:
        if not (fitting := [each for each in forms if each.columns.keys() >= set(kind.columns)]):
            continue
        records = fitting[0]
        by_group = _cells_by_group(records, kind.columns)
        if bits:
            by_group = _with_blocks(by_group, records, kind.columns, bits, reading.threshold)
        for own, cells in zip(counts, by_group, strict=True):
            if reading.invalid == "wrong" and "predicted" in kind.columns:
                at = kind.columns.index("actual")
                cells = invalid_as_wrong(cells, classes, classes.positive(positive), at)
            if reading.ignore and "predicted" in kind.columns:
                cells = ignored_as_missed(cells)
            count = kind.build(classes, cells, positive, facts)
            if isinstance(count, Scores):  # earlier files may lie on a finer grid than the last
                count = Scores.merge([count.on_grid(min(grids))])
            own[kind.key] = count
    samples = dict(zip(groups.values, map(Sample, counts), strict=True))
    return classes, {key: samples[key] for key in sorted(samples, key=key_order)}


def _with_predictions(records: Records, empty: Scores) -> Records:
    if "predicted" in records.columns:
        return records
    scores = records.columns["score"]
    cut = operating_threshold(empty.threshold, scores.present())
    above = scores.where(lambda score: score is not None and score >= cut)
    return records.having(predicted=Coded((empty.negative, empty.positive), above.astype(int)))


def groups_of(records: Records, roles: Sequence[str]) -> Coded:
    """The group columns as one, whose values are the keys that occur."""
    groups = Coded([()] if len(records.rows) else [], np.zeros(len(records.rows), int))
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
    groups = distinct.columns["group"]
    sizes = np.bincount(groups.codes, minlength=len(groups.values)).tolist()
    for start, end in pairwise(accumulate(sizes, initial=0)):
        own = layers if start < end else layers[:1]
        yield Cells(*(dict(zip(keys[start:end], each[start:end], strict=True)) for each in own))


def _with_blocks(
    by_group: Iterable[Cells[Any]],
    records: Records,
    roles: Sequence[str],
    bits: Sequence[int],
    threshold: float | None,
) -> Iterator[Cells[Any]]:
    if "score" in roles:  # which has far too many values to keep for each block
        records = records.having(score=_coarse(records, threshold))
    flat = _cells_by_group(records, [*roles, "block"])
    for cells, split, own in zip(by_group, flat, bits, strict=True):
        weights = {(key[:-1], key[-1]): n for key, n in split.weights.items()}
        yield replace(cells, blocks=Blocks(weights, own) if weights else None)


def _coarse(records: Records, threshold: float | None) -> Coded:
    """The scores on the grid that all rows take for their blocks."""
    column = records.columns["score"].compact()
    scores = np.array(column.values, float)
    bits = block_grid(scores, threshold, records.rows.sum())
    moved = Coded.of(snap(scores, bits, threshold).tolist())
    return Coded(moved.values, moved.codes[column.codes])
