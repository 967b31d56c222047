"""An engine's query for the matrix, the confidence and the losses.

It groups the rows by all that those count, such as the answer and the level of the confidence, and
sums each loss. A record then goes through the fold as a row that has the mean of each.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add

import narwhals as nw

from confusion._arrays.probability_kinds import LEVEL_SLACK, RowLosses, loss_terms, weight_power
from confusion._base.numeric import Floats, np
from confusion._counts.confidence import LEVELS
from confusion.frames._cleaning.cleaner import Cleaner
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import ModelOutput, SourceRows, TidyBatch, places_in
from confusion.frames._counting.engine_batches import how_many, raw_batches, whole_numbers
from confusion.frames._counting.engine_probabilities import EngineProbabilities
from confusion.frames._counting.number_lists import complete_numbers
from confusion.frames._counting.probabilities import ProbabilityRules
from confusion.frames._grouping.engine_frames import Frame
from confusion.frames._grouping.records import Coded, Records


def batches_by_outcome(
    probabilities: EngineProbabilities,
) -> Iterator[tuple[Cleaner, Records, SourceRows]]:
    """The query's records, not yet tidied. Their source has each term's sum."""
    confidence = nw.col("confidence")
    is_at_least = (confidence + LEVEL_SLACK >= level for level in LEVELS)
    frame = probabilities.frame.with_columns(level=how_many(is_at_least))
    keys = ["is_complete", "level"]
    terms = {("confidence", 0): confidence}
    if probabilities.rules.knows_every_class:
        frame, losses = _with_losses(probabilities, frame)
        keys += ["answer", "likelier", "as_likely", "is_clipped"]
        terms |= losses
    if probabilities.rules.scored_place is not None:
        keys.append("cut_score")
    weight = nw.col("weight") if "weight" in probabilities.engine.query.names else nw.lit(1.0)
    times = probabilities.engine.times
    weighted = {
        _sum_name(key): term * times * (weight * weight if weight_power(key) == 2 else weight)
        for key, term in terms.items()
    }
    aggregates = {name: nw.col(name).sum() for name in weighted} | {"lowest": confidence.min()}
    frame = frame.with_columns(**weighted)
    cleaned = probabilities.rules.cleaned
    return raw_batches(probabilities.engine, cleaned, frame, cleaned.query.keys, aggregates, keys)


def _with_losses(
    probabilities: EngineProbabilities, frame: Frame
) -> tuple[Frame, dict[tuple[str, int], nw.Expr]]:
    """The frame with what `row_losses` works out for each row, and the terms to sum."""
    of_actual = nw.col("of_actual")
    least = probabilities.precision
    frame = frame.with_columns(of_actual=probabilities.share_at(nw.col("place")))
    clipped = nw.when(of_actual < least).then(least).otherwise(of_actual)
    rest = nw.when(clipped < 1).then(1 - clipped).otherwise(float(np.finfo(float).eps))
    squared = reduce(add, (share * share for share in probabilities.shares)) - 2 * of_actual + 1
    squared = nw.when(squared < 0).then(0.0).otherwise(squared)
    frame = frame.with_columns(
        likelier=how_many(share > of_actual for share in probabilities.shares),
        as_likely=how_many(share == of_actual for share in probabilities.shares),
        is_clipped=of_actual < least,
        log_loss=0 - clipped.log(),
        brier=squared / 2 if probabilities.class_count == 2 else squared,
        if_wrong=0 - (rest / (probabilities.class_count - 1)).log(),
    )
    return frame, loss_terms(nw.col("log_loss"), nw.col("brier"), nw.col("if_wrong"))


def predict_outcomes(rules: ProbabilityRules, batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
    """A batch from `batches_by_outcome`, with its predictions and the model's output."""
    is_complete = batch.rows.frame["is_complete"].to_numpy() > 0
    # The lowest confidence of a record stands in for those of its rows in the checks.
    lowest = np.where(is_complete, batch.rows.frame["lowest"].to_numpy(), np.nan)[:, None]
    if rules.reading.confidence:
        batch, lowest = rules.complete_confidence(batch, lowest, excluded)
        rules.refuse_low_confidence(lowest[:, 0], batch.rows)
        answers = rules.given_answers(batch.records)
    else:
        batch, _ = complete_numbers(batch, lowest, "probability", rules.reading, excluded)
        answers = whole_numbers(batch, "answer")
    output = ModelOutput(
        actual=places_in(batch.records.columns["actual"], rules.classes),
        answers=answers,
        confidence=_mean(batch, ("confidence", 0)),
    )
    if not rules.knows_every_class:
        return replace(batch, output=output)
    if rules.scored_place is not None:
        batch = batch.having(score=Coded.of_array(batch.rows.frame["cut_score"].to_numpy() + 0.0))
    output = replace(output, knows_every_class=True, losses=_mean_losses(batch))
    return replace(rules.with_predictions(batch, answers), output=output)


def _mean_losses(batch: TidyBatch) -> RowLosses:
    return RowLosses(
        likelier=whole_numbers(batch, "likelier"),
        tied=whole_numbers(batch, "as_likely") - 1,
        is_clipped=whole_numbers(batch, "is_clipped") > 0,
        terms={key: _mean(batch, key) for key in loss_terms(0, 0, 0)},
    )


def _sum_name(key: tuple[str, int]) -> str:
    return "sum_of_{}_{}".format(*key)


def _mean(batch: TidyBatch, key: tuple[str, int]) -> Floats:
    """A term's mean over each record's rows, by the power of the weights that it is summed with."""
    records = batch.records
    if records.weighting:
        whole = records.weighting[weight_power(key) - 1]
    else:
        whole = records.rows.astype(float)
    return np.asarray(np.nan_to_num(batch.rows.frame[_sum_name(key)].to_numpy()) / whole)
