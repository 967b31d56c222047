"""From what a model wrote to rows of probabilities, refusing what is not that."""

from collections.abc import Callable

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, Mask, np, special

_SLACK = 1e-4  # in a sum, from arithmetic in float32
_SLACK_OF_16_BITS = 2**-7
_MOST_SLACK = 0.05
_REMEDY = "If they are logits, add --logits (logits=True)."
Locate = Callable[[int], str]  # says where a row is


def as_probabilities(values: Floats, logits: bool, locate: Locate) -> Floats:
    """Rows with a value for each class, or one value alone for each row."""
    if logits:
        wide = np.minimum(values.astype(float), 1e300)
        with np.errstate(invalid="ignore"):
            values = special.expit(wide) if values.ndim == 1 else special.softmax(wide, axis=1)
    remedy = "" if logits else f" {_REMEDY} Divide percentages by 100."
    require_shares(values, locate, f"probability.{remedy}")
    if values.ndim == 2:
        _require_sums_of_one(values, locate)
    return values


def require_shares(values: Floats, locate: Locate, what: str) -> None:
    if values.size and not (values.min() >= 0 and values.max() <= 1):
        place = tuple(np.argwhere(~((values >= 0) & (values <= 1)))[0])
        raise InputError(
            f"{locate(place[0])}: {values[place]:g} is not from 0 to 1, so is no {what}"
        )


def _require_sums_of_one(values: Floats, locate: Locate) -> None:
    """But for the rounding that each row shows."""
    sums = values.sum(axis=1, dtype=float)
    off = np.flatnonzero(np.abs(sums - 1) > _SLACK)
    rows = values[off].astype(float)
    slack = _SLACK_OF_16_BITS * _are_whole(np.frexp(rows)[0] * 2**11, 0)
    for digits in range(2, 7):
        rounding = min(values.shape[1] / 2 / 10**digits, _MOST_SLACK) + 1e-6
        slack = np.maximum(slack, rounding * _are_whole(rows * 10**digits, 10**digits / 1e7))
    for row in off[np.abs(sums[off] - 1) > slack][:1]:
        raise InputError(
            f"{locate(row)}: the probabilities add up to {sums[row]:.6g}, and not to 1. Check that "
            f"every class has its column. {_REMEDY} If a row can have several labels, add "
            "--multilabel."
        )


def _are_whole(rows: Floats, within: float) -> Mask:
    return np.asarray((np.abs(rows - np.rint(rows)) <= within).all(axis=1))


def are_probabilities(values: Floats) -> bool:
    return bool(values.min(initial=0) >= 0 and (np.abs(values.sum(axis=1) - 1) < _MOST_SLACK).all())
