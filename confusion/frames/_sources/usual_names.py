"""How names of columns are compared, and those that need no flag."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import product

from confusion.frames._sources.roles import OUTCOME_ROLES, Role, Use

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


def usual_columns(
    sides: Sequence[Use], known: Sequence[str], taken: Iterable[str]
) -> dict[Role, str]:
    """The columns whose names are usual for these sides; none unless just one choice fits."""
    taken_names = set(map(folded, taken))
    free = {usual_form(name): name for name in known if folded(name) not in taken_names}
    places = [0 if side is Use.ACTUAL else 1 for side in sides]
    choices = {tuple(pair[i] for i in places) for pair in USUAL_PAIRS if free.keys() >= set(pair)}
    if not choices:  # the two names may come from different pairs
        fitting = [free.keys() & {pair[i] for pair in USUAL_PAIRS} for i in places]
        choices = set(product(*fitting))
    if len(choices) != 1:
        return {}
    return {Role(side): free[name] for side, name in zip(sides, choices.pop(), strict=True)}


def outcome_columns(known: Sequence[str]) -> dict[Role, str]:
    """The columns TN, FP, FN and TP; none unless each is there once."""
    named = [(role, name) for name in known if (role := OUTCOME_NAMES.get(usual_form(name)))]
    return dict(named) if sorted(role for role, _ in named) == sorted(OUTCOME_ROLES) else {}
