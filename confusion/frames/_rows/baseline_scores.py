"""A second model's scores, alone and paired with the first's. No GROUP BY keeps those few."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from confusion._arrays.rows import RowDesign
from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes
from confusion._base.numeric import Floats
from confusion._counts.bundles import Bundle
from confusion._counts.cells import Cells
from confusion._counts.grid import EXACT, finest_grid, snap
from confusion._counts.groups import Key
from confusion._counts.score_pairs import BOTH_EXACT, Grids, ScorePairs, pair_grids
from confusion._counts.scores import Scores
from confusion._result.counted import Counted
from confusion._result.sample import Sample
from confusion.frames._rows.judged import Judged
from confusion.frames._sources.roles import group_role


def with_baseline_scores(passes: Iterable[Judged], counted: Counted) -> Counted:
    own = next(iter(counted.samples.values())).scores
    if own is None:
        raise InputError("--baseline-score is for two classes, of which one is --positive.")
    classes, roles = counted.classes, list(map(group_role, range(len(counted.reading.by))))
    found: dict[Key, Bundle] = {}
    bits, grids = EXACT, BOTH_EXACT
    for each in passes:
        column = each.rows.records.columns["score"]
        keys = np.array(
            [
                np.array(column.values, float)[column.codes],
                each.rows.frame["baseline_score"].to_numpy(),
                each.actual == classes.position[own.positive],
            ]
        )
        # Grids only get coarser, so the search for each starts where the last one ended.
        bits, grids = finest_grid(keys[1], None, bits), pair_grids(keys, grids)
        for key, rows, design in each.rows.by_group(roles):
            kinds = {
                "baseline_scores": _alone(keys[:, rows], design, own, bits),
                "score_pairs": _paired(keys[:, rows], design, classes, grids),
            }
            more = Bundle(FrozenMap(kinds))
            found[key] = Bundle.merge([found[key], more] if key in found else [more])
    samples = {k: Sample({**s.kinds, **found[k].kinds}) for k, s in counted.samples.items()}
    return replace(counted, samples=samples)


def _cells(keys: Floats, design: RowDesign) -> Cells[Any]:
    values, codes = zip(*(np.unique(each, return_inverse=True) for each in keys), strict=True)
    *scores, sides = (each.tolist() for each in values)
    return design.cells(*codes).regroup(
        lambda k: (*(each[i] for each, i in zip(scores, k, strict=False)), int(sides[k[-1]]))
    )


def _alone(keys: Floats, design: RowDesign, own: Scores, bits: int) -> Scores:
    labels = own.negative, own.positive
    cells = _cells(np.array([snap(keys[1], bits, None), keys[2]]), design)
    cells = cells.regroup(lambda k: (k[0], labels[k[1]]))
    return Scores(own.positive, None, own.classes, cells, bits)


def _paired(keys: Floats, design: RowDesign, classes: Classes, grids: Grids) -> ScorePairs:
    rounded = np.array([*(snap(keys[i], grids[i], None) for i in (0, 1)), keys[2]])
    return ScorePairs(classes, _cells(rounded, replace(design, blocks=None)), grids)
