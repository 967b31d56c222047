"""Scores with no truth become decisions: at a threshold, or above the median of all rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confusion._base.sums import summed
from confusion._counts.decisions import BELOW_AND_ABOVE, median_of, middle_scores
from confusion._counts.grid import EXACT, next_on_grid, snap
from confusion.frames._cleaning.clean import Cleaned, clean
from confusion.frames._grouping.in_batches import GroupBy
from confusion.frames._grouping.records import Coded
from confusion.frames._sources.table import Table


def cut_scores(tables: Sequence[Table], cleaned: Cleaned) -> Cleaned:
    reading, records = cleaned.cleaners[0].reading, cleaned.records
    if (threshold := reading.threshold) is not None:
        return _cut(cleaned, "predicted", threshold)
    if not len(records.rows):
        return _cut(cleaned, "standing", 0)
    if min(cleaned.bits) == EXACT and not reading.cluster:  # then added runs can be cut anew
        cleaned = replace(cleaned, records=records.having(exact_score=records.columns["score"]))
    lower, exact = _middle(tables, cleaned, 0)
    upper = lower if _middles(exact)[1] == lower else _middle(tables, cleaned, 1)[0]
    above = _cut(exact, "standing", math.nextafter(lower, math.inf))
    return replace(above, median=median_of(lower, upper))


def _cut(cleaned: Cleaned, role: str, least: float) -> Cleaned:
    above = cleaned.records.columns["score"].where(lambda score: (score or 0) >= least)
    records = cleaned.records.having(**{role: Coded(BELOW_AND_ABOVE.labels, above.astype(int))})
    return replace(cleaned, records=records, classes=BELOW_AND_ABOVE)


def _middles(cleaned: Cleaned) -> tuple[float, float]:
    records = cleaned.records.summed(["score"])
    scores = snap(np.array(records.keys(["score"]), float)[:, 0], min(cleaned.bits), None)
    weights = records.weighting[0] if records.weighting else records.rows
    return middle_scores(summed(zip(scores.tolist(), weights.tolist(), strict=True)))


def _middle(tables: Sequence[Table], cleaned: Cleaned, which: int) -> tuple[float, Cleaned]:
    """One of the two middle scores, and records in which it is exact.

    Where the scores were rounded, the rows are read again for those that were rounded to it.
    """
    reading = cleaned.cleaners[0].reading
    while (bits := min(cleaned.bits)) < EXACT:
        low = _middles(cleaned)[which]
        group_by = GroupBy(reading, window=(low, next_on_grid(low, bits)))
        cleaned = clean(list(map(group_by.run, tables)), reading)
    return _middles(cleaned)[which], cleaned
