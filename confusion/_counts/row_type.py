"""What one row of the input is. Code that depends on that asks this value, and no option."""

from enum import Enum


class RowType(Enum):
    ONE_LABEL = "an actual class and a predicted one"
    SEVERAL_LABELS = "a set of actual labels and a set of predicted ones"
    DECISION = "a prediction or a score, with no truth to hold it against"

    MATCHED_OBJECT = (
        "a true object and the prediction that matches it, either of which may be lacking"
    )

    @property
    def has_truth(self) -> bool:
        return self is not RowType.DECISION

    @property
    def has_matrix(self) -> bool:
        return self in (RowType.ONE_LABEL, RowType.MATCHED_OBJECT)

    @property
    def class_noun(self) -> str:
        """What a report calls each of the things that a row can be given."""
        return "label" if self is RowType.SEVERAL_LABELS else "class"

    @property
    def accuracy_name(self) -> str:
        """What a report calls the share of rows that are wholly right."""
        return "subset accuracy" if self is RowType.SEVERAL_LABELS else "accuracy"
