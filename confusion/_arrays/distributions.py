"""From what a model wrote to rows of probabilities, refusing what is not that."""

from collections.abc import Callable, Sequence

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, Ints, Mask, np, special

SUM_SLACK = 1e-4  # in a sum, from arithmetic in float32
_SLACK_OF_16_BITS = 2**-7
_MOST_SLACK = 0.05
ROUNDED_DIGITS = range(2, 7)
_FAR = 19  # log odds past which a probability is within 1e-8 of 0 or 1
_REMEDY = "If they are logits, add --logits (logits=True)."
Locate = Callable[[int], str]  # says where a row is


def as_probabilities(values: Floats, logits: bool, locate: Locate) -> Floats:
    """A model's output as checked probabilities, converted from logits if it holds those.

    `values` has a column for each class, or is flat with one value for each row.
    """
    if logits:
        values = np.asarray(special.expit(_within_reach(_log_odds(values))))
    remedy = "" if logits else f" {_REMEDY} Divide percentages by 100."
    require_shares(values, locate, f"probability.{remedy}")
    if values.ndim == 2:
        _require_sums_of_one(values, locate)
    return values


def _log_odds(logits: Floats) -> Floats:
    """The log odds of each class against all the others. Flat logits are log odds already."""
    wide: Floats = np.minimum(logits.astype(float), 1e300)
    if wide.ndim == 1:
        return wide
    rows = np.arange(len(wide))
    top = wide.argmax(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        logs = special.log_softmax(wide, axis=1)
        odds: Floats = logs - np.log1p(-np.exp(logs))
        # The top class's probability may round to 1, so its odds come from the other logits.
        others = wide.copy()
        others[rows, top] = -np.inf
        odds[rows, top] = wide[rows, top] - special.logsumexp(others, axis=1)
    return odds


def _within_reach(odds: Floats) -> Floats:
    """The log odds, with those past `_FAR` drawn in so that their probabilities stay distinct.

    A float cannot tell the probabilities of log odds 40 and 60 from 1, or from each other. Drawn
    in, they keep their order, and move by less than 1e-8.
    """
    beyond = np.maximum(np.abs(odds) - _FAR, 0)
    return np.where(beyond > 0, np.sign(odds) * (_FAR + np.log1p(beyond)), odds)


def log_losses(logits: Floats, places: Sequence[int], actual: Ints) -> Floats:
    """Each row's log loss, straight from the logits, so that none has to be capped.

    `places` has the class of each column, and `actual` that of each row, as places among the
    classes. Several columns may have the same class.
    """
    wide = np.minimum(logits.astype(float), 1e300)
    if wide.ndim == 1:
        return np.asarray(np.logaddexp(0, np.where(actual == places[0], -wide, wide)))
    is_actual = np.equal.outer(actual, places)
    logs_of_actual = np.where(is_actual, special.log_softmax(wide, axis=1), -np.inf)
    return np.asarray(np.maximum(-special.logsumexp(logs_of_actual, axis=1), 0))


def likeliest(probabilities: Floats, positive: int | None) -> Ints:
    """Each row's answer. A tie goes to the `positive` one of two classes, as at a cut of 0.5."""
    if positive is None:
        return np.asarray(probabilities.argmax(axis=1))
    is_positive = probabilities[:, positive] >= probabilities[:, 1 - positive]
    return np.where(is_positive, positive, 1 - positive)


def require_shares(values: Floats, locate: Locate, what: str) -> None:
    """Raises for the first value that is not from 0 to 1. `what` ends the message."""
    if values.size and not (values.min() >= 0 and values.max() <= 1):
        place = tuple(np.argwhere(~((values >= 0) & (values <= 1)))[0])
        raise InputError(
            f"{locate(place[0])}: {values[place]:g} is not from 0 to 1, so is no {what}"
        )


def _require_sums_of_one(values: Floats, locate: Locate) -> None:
    """Raises for the first row whose sum is further from 1 than its rounding can explain."""
    sums = values.sum(axis=1, dtype=float)
    doubtful = np.flatnonzero(np.abs(sums - 1) > SUM_SLACK)
    slack = _slack_from_rounding(values[doubtful].astype(float))
    wrong = doubtful[np.abs(sums[doubtful] - 1) > slack]
    if len(wrong):
        row = wrong[0]
        raise InputError(
            f"{locate(row)}: the probabilities add up to {sums[row]:.6g}, and not to 1. Check that "
            f"every class has its column. {_REMEDY} If a row can have several labels, add "
            "--multilabel."
        )


def _slack_from_rounding(rows: Floats) -> Floats:
    """How far each row's sum may be off, if it was rounded to 16 bits or to a few decimals."""
    mantissas, _ = np.frexp(rows)
    fits_16_bits = _are_whole(mantissas * 2**11, 0)
    slack: Floats = np.where(fits_16_bits, _SLACK_OF_16_BITS, 0.0)
    for digits in ROUNDED_DIGITS:
        fits_digits = _are_whole(rows * 10**digits, 10**digits / 1e7)
        slack = np.maximum(slack, np.where(fits_digits, rounding_slack(rows.shape[1], digits), 0.0))
    return slack


def rounding_slack(classes: int, digits: int) -> float:
    """How far a sum of probabilities may be off, if each was rounded to so many decimals."""
    return float(min(classes / 2 / 10**digits, _MOST_SLACK) + 1e-6)


def _are_whole(rows: Floats, within: float) -> Mask:
    """For each row, whether all its values are `within` this distance of a whole number."""
    return np.asarray((np.abs(rows - np.rint(rows)) <= within).all(axis=1))


def are_probabilities(values: Floats) -> bool:
    """Whether these values, said to be logits, could just as well be probabilities."""
    if values.ndim == 1:
        return bool(values.min(initial=0) >= 0 and values.max(initial=0) <= 1)
    return bool(values.min(initial=0) >= 0 and (np.abs(values.sum(axis=1) - 1) < _MOST_SLACK).all())
