"""Rows with no truth. A score becomes a decision at a threshold, or above the median of all."""

import math

from confusion._base.errors import InputError
from confusion._base.sums import summed
from confusion._counts.decisions import BELOW_AND_ABOVE, median_of, middle_scores
from confusion._counts.grid import EXACT, next_on_grid, snap
from confusion.frames._cleaning.clean import Cleaned, clean
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import Predictor, TidyBatch
from confusion.frames._counting.scores import cut
from confusion.frames._grouping.in_batches import GroupBy

_SIDES = BELOW_AND_ABOVE.labels


def from_decisions(cleaned: Cleaned) -> Predictor:
    reading = cleaned.reading
    if reading.score and reading.threshold is None:
        return _at_the_median(cleaned)

    def predict(batch: TidyBatch, _: Exclusions) -> TidyBatch:
        columns = batch.records.columns
        if reading.threshold is None:
            return batch.having(decision=columns["predicted"])
        return batch.having(decision=cut(columns["score"], reading.threshold, _SIDES))

    classes = BELOW_AND_ABOVE if reading.score else cleaned.classes
    return Predictor(cleaned=cleaned, classes=classes, predict=predict)


def _at_the_median(cleaned: Cleaned) -> Predictor:
    # If every score is kept, results that are added can be cut anew at their common median.
    keeps_scores = min(cleaned.bits) == EXACT and not cleaned.reading.cluster
    median = None
    least = 0.0  # the lowest score that is above the median
    if len(cleaned.records):
        cleaned = _with_exact_middle(cleaned)
        lower, upper = _middle_scores(cleaned)
        median = median_of(lower, upper)
        least = math.nextafter(lower, math.inf)

    def predict(batch: TidyBatch, _: Exclusions) -> TidyBatch:
        scores = batch.records.columns["score"]
        batch = batch.having(standing=cut(scores, least, _SIDES))
        return batch.having(exact_score=scores) if keeps_scores else batch

    return Predictor(cleaned=cleaned, classes=BELOW_AND_ABOVE, predict=predict, median=median)


def _with_exact_middle(cleaned: Cleaned) -> Cleaned:
    """Where the scores were rounded, the rows are read again for those near the middle."""
    while (bits := min(cleaned.bits)) < EXACT:
        lower, upper = _middle_scores(cleaned)
        group_by = GroupBy(cleaned.reading, window=(lower, next_on_grid(upper, bits)))
        parts = [group_by.run(cleaner.part.table) for cleaner in cleaned.cleaners]
        narrower = clean(parts, cleaned.reading)
        if _middle_scores(narrower) == (lower, upper) and min(narrower.bits) == bits:
            raise InputError("The scores are too many to find their median. Give a --threshold.")
        cleaned = narrower
    return cleaned


def _middle_scores(cleaned: Cleaned) -> tuple[float, float]:
    """The two scores that the median lies between, by weight."""
    records = cleaned.records.summed(["score"])
    scores = snap(records.columns["score"].as_floats(), min(cleaned.bits), None)
    weights, *_ = records.layers()
    return middle_scores(summed(zip(scores.tolist(), weights, strict=True)))
