"""Which predictor the rows need."""

from confusion._base.labels import Label
from confusion._counts.row_type import RowType
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._counting.batch import Predictor
from confusion.frames._counting.decisions import from_decisions
from confusion.frames._counting.multilabel import from_label_sets
from confusion.frames._counting.probabilities import from_probabilities
from confusion.frames._counting.scores import from_labels


def predictor_for(cleaned: Cleaned, positive: Label | None) -> Predictor:
    match cleaned.reading.row_type:
        case RowType.SEVERAL_LABELS:
            return from_label_sets(cleaned)
        case RowType.DECISION:
            return from_decisions(cleaned)
        case RowType.ONE_LABEL if has_probabilities(cleaned):
            return from_probabilities(cleaned, positive)
    return from_labels(cleaned, positive)


def has_probabilities(cleaned: Cleaned) -> bool:
    """Whether there are rows, and they have probabilities or a confidence."""
    return bool(
        len(cleaned.records) and (cleaned.reading.probabilities or cleaned.reading.confidence)
    )
