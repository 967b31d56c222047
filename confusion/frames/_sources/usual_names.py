"""How names of columns are compared, and those that need no flag."""

import re
import unicodedata

from confusion.frames._sources.roles import OUTCOME_ROLES

USUAL_PAIRS = (
    ("actual", "predicted"),
    ("y_true", "y_pred"),
    ("true", "pred"),
    ("truth", "estimate"),
    ("truth", "pred_class"),
    ("obs", "pred"),
    ("observed", "predicted"),
    ("label", "prediction"),
    ("target", "prediction"),
    ("true_label", "predicted_label"),
    ("actual_label", "predicted_label"),
    ("true_label", "pred_label"),
    ("true_class", "predicted_class"),
    ("actual_class", "predicted_class"),
    ("ground_truth", "prediction"),
    ("gold", "pred"),
    ("gold_label", "pred_label"),
    ("gold_label", "predicted_label"),
    ("y", "y_hat"),
)


OUTCOME_NAMES = {
    spelling: role
    for role, words in zip(
        OUTCOME_ROLES,
        ("true_negative", "false_positive", "false_negative", "true_positive"),
        strict=True,
    )
    for spelling in (role, words, f"{words}s")
}


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def usual_form(name: str) -> str:
    return re.sub(r"[\s.-]+", "_", folded(name)).strip("_")


def role_named(name: str) -> str | None:
    """Whether a heading is a usual name for the actual classes, or for the predicted ones."""
    sides = zip(("actual", "predicted"), zip(*USUAL_PAIRS, strict=True), strict=True)
    form = usual_form(name)
    return next(
        (role for role, usual in sides if form in usual and form not in ("label", "true")), None
    )


def is_heading(value: object, name: str) -> bool:
    return isinstance(value, str) and folded(value.strip('\ufeff" ')) == folded(name)
