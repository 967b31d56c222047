"""Mistakes that would give plausible numbers, whether the labels come from arrays or files."""

import re
from collections.abc import Collection
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import Label, number_of

WEIGHT_RULE = "A weight is zero, or a positive number from 1e-100 to 1e50."


def is_weight(values: Any) -> Any:
    """Which values of an array or expression are weights whose products fit a float."""
    return (values == 0) | ((values >= 1e-100) & (values <= 1e50))


def refuse_scores_as_predictions(
    actual: Collection[Label], predicted: Collection[Label], where: str
) -> None:
    """Raises if the predictions are all numbers, some with fractions, and no class has any."""
    if set(map(type, predicted)) <= {int, bool}:
        return
    numbers = _numbers(predicted)
    fractions = [number for number in numbers if number % 1]
    if not fractions or len(numbers) != len(predicted):
        return
    if not any(number % 1 for number in _numbers(actual)):
        raise InputError(
            f"{where} holds fractions such as {min(fractions)}, which look like scores or "
            "probabilities and not classes. Pass them as --score (score=, or count_scores), "
            "or turn them into classes first."
        )


def _numbers(labels: Collection[Label]) -> list[float]:
    """The numbers that these labels are or spell, also with a decimal comma."""
    with_dots = (label.replace(",", ".") if isinstance(label, str) else label for label in labels)
    return [number for number in map(number_of, with_dots) if number is not None]


_TAG = re.compile(r"O|[BIESLU][-_].+")
TAG_SEQUENCES = (
    "sequences of tags, one for each token. They are no sets of labels, since their order matters. "
    "To count whole entities, add --spans, or use count_spans."
)


def are_tags(labels: Collection[object]) -> bool:
    """Whether these are the tags of named entities, such as B-PER, I-PER and O."""
    texts = list(map(str, labels))
    has_begin_or_inside = any(text.startswith(("B-", "I-", "B_", "I_")) for text in texts)
    return has_begin_or_inside and all(map(_TAG.fullmatch, texts))
