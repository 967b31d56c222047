"""Rows with one class each, whose prediction is a column or follows from a score."""

from collections.abc import Sequence

from confusion._base.labels import Classes, Label
from confusion._counts.cells import Cells
from confusion._counts.grid import EXACT
from confusion._counts.scores import operating_threshold, scores_of
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._counting.batch import Predictor, TidyBatch
from confusion.frames._grouping.records import Coded


def from_labels(cleaned: Cleaned, positive: Label | None) -> Predictor:
    classes = cleaned.classes
    threshold = cleaned.reading.threshold
    if "score" in cleaned.records.columns and classes.labels:
        # Scores stand for two classes, though only one may occur.
        classes = scores_of(classes, Cells({}), positive, threshold, EXACT).classes
        if "predicted" not in cleaned.records.columns:  # so that a refusal is about all the scores
            operating_threshold(threshold, cleaned.records.columns["score"].present())

    def predict(batch: TidyBatch, _: Exclusions) -> TidyBatch:
        return with_cut_scores(batch, classes, positive, threshold)

    return Predictor(cleaned=cleaned, classes=classes, predict=predict)


def with_cut_scores(
    batch: TidyBatch, classes: Classes, positive: Label | None, threshold: float | None
) -> TidyBatch:
    """With the prediction that each score gives, unless the rows have one already."""
    columns = batch.records.columns
    if "predicted" in columns or "score" not in columns:
        return batch
    sides = scores_of(classes, Cells({}), positive, threshold, EXACT)
    least = operating_threshold(threshold, columns["score"].present())
    return batch.having(predicted=cut(columns["score"], least, (sides.negative, sides.positive)))


def cut(scores: Coded, least: float, labels: Sequence[Label]) -> Coded:
    """The second label for a score of `least` or more, and else the first."""
    return Coded(labels, (scores.as_floats() >= least).astype(int))
