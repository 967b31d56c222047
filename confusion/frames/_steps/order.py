"""The steps that every table goes through."""

from collections.abc import Callable, Sequence

from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.table import Table
from confusion.frames._steps.bins import with_bins
from confusion.frames._steps.days import with_days
from confusion.frames._steps.matrix_strata import with_matrix_strata
from confusion.frames._steps.objects import with_matched_objects
from confusion.frames._steps.one_hot import from_one_hot
from confusion.frames._steps.outcomes import from_outcomes
from confusion.frames._steps.reversed_scores import with_reversed_scores
from confusion.frames._steps.sentences import with_sentences

Step = Callable[[Table, EvaluationReading, Label | None], Table]  # the label is the positive class
# A step that does not apply to a table returns it unchanged.
STEPS: Sequence[Step] = (
    with_sentences,
    with_matched_objects,
    from_outcomes,
    from_one_hot,
    with_matrix_strata,
    with_reversed_scores,
    with_bins,
    with_days,
)


def after_steps(table: Table, reading: EvaluationReading, positive: Label | None) -> Table:
    for step in STEPS:
        table = step(table, reading, positive)
    return table
