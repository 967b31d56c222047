"""The rows that a join found in only one of its tables."""

from collections.abc import Sequence

from confusion._base.errors import InputError
from confusion._base.text import amount
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._cleaning.cleaner import Unwanted
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._grouping.part import Part
from confusion.frames._sources.join_columns import MATCH, NO_PREDICTION, NO_TRUTH

_WITHOUT_PREDICTION = Unwanted("the prediction is missing", MATCH, [NO_PREDICTION])
_WITHOUT_TRUTH = Unwanted("the truth is missing", MATCH, [NO_TRUTH])


def with_unmatched(filters: list[Unwanted], part: Part) -> list[Unwanted]:
    """The filters and the unmatched rows, so ordered that no row meets a filter on what it lacks.

    A prediction without its one actual class stays, and is then like any row that lacks that.
    """
    if MATCH not in part.query.names:
        return filters
    picked = part.table.picked
    of_both = [each for each in filters if each.role in picked.in_both]
    of_truth = [each for each in filters if each.role in picked.only_in_truth]
    of_predictions = [each for each in filters if each not in (*of_both, *of_truth)]
    if of_truth:
        of_truth.insert(0, _WITHOUT_TRUTH)
    if "actual" not in part.query.names:  # where an empty cell would be a row with no labels
        of_predictions.append(_WITHOUT_TRUTH)
    return [*of_both, *of_truth, _WITHOUT_PREDICTION, *of_predictions]


def refuse_unmatched(
    wanted: Sequence[Part], excluded: Exclusions, reading: EvaluationReading
) -> None:
    """Raises for unmatched rows that `where` has left, unless missing rows may be dropped."""
    names = wanted[0].query.names
    if MATCH not in names or reading.missing == "drop":
        return
    without_truth = excluded.rows(_WITHOUT_TRUTH.reason)
    if not reading.is_sampled:
        without_truth += sum(part.records.rows_by(MATCH).get((NO_TRUTH,), 0) for part in wanted)
    without_prediction = excluded.rows(_WITHOUT_PREDICTION.reason)
    if without_truth or without_prediction:
        raise InputError(
            f"Not every row has a match on {names[MATCH]}. Predictions with no truth: "
            f"{amount(without_truth)}. Rows of the truth with no prediction: "
            f"{amount(without_prediction)}. To leave such rows out, add --missing drop."
        )
