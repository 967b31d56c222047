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
_USUAL_NAMES = {
    Use.ACTUAL: {actual for actual, _ in USUAL_PAIRS},
    Use.PREDICTED: {predicted for _, predicted in USUAL_PAIRS},
}
_OUTCOME_WORDS = {
    Role(Use.TN): "true_negative",
    Role(Use.FP): "false_positive",
    Role(Use.FN): "false_negative",
    Role(Use.TP): "true_positive",
}
OUTCOME_NAMES = {
    spelling: role
    for role, words in _OUTCOME_WORDS.items()
    for spelling in (role, words, f"{words}s")
}


def folded(name: str) -> str:
    """The name with differences of case, spacing and Unicode form taken out."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def usual_form(name: str) -> str:
    """The name as `USUAL_PAIRS` would spell it: "true_label" for "True Label" or "true.label"."""
    return re.sub(r"[\s.-]+", "_", folded(name)).strip("_")


def role_named(name: str) -> str | None:
    """The side, "actual" or "predicted", for which a heading is a usual name, if any."""
    form = usual_form(name)
    if form in ("label", "true"):  # these can head either side of a matrix, or be a class
        return None
    if form in _USUAL_NAMES[Use.ACTUAL]:
        return "actual"
    if form in _USUAL_NAMES[Use.PREDICTED]:
        return "predicted"
    return None


def is_heading(value: object, name: str) -> bool:
    """Whether a cell repeats the name of its column, as where files were joined end to end."""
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
        fitting = [free.keys() & _USUAL_NAMES[side] for side in sides]
        choices = set(product(*fitting))
    if len(choices) != 1:
        return {}
    return {Role(side): free[name] for side, name in zip(sides, choices.pop(), strict=True)}


def outcome_columns(known: Sequence[str]) -> dict[Role, str]:
    """The columns TN, FP, FN and TP; none unless each is there once."""
    named = [(role, name) for name in known if (role := OUTCOME_NAMES.get(usual_form(name)))]
    has_each_once = sorted(role for role, _ in named) == sorted(OUTCOME_ROLES)
    return dict(named) if has_each_once else {}
