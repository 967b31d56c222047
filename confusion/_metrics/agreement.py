"""Agreement between actual and predicted, beyond what chance would give."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from confusion._base.errors import InputError
from confusion._base.labels import NO_CLASS, Label, number_of
from confusion._base.sums import add_up
from confusion._base.text import listing, quoted
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._metrics.arithmetic import (
    actual_positives,
    beyond_chance,
    predicted_positives,
    ratio,
    root,
)
from confusion._metrics.define import SIGNED, matrix_metric, sum_metric

_ONE_CLASS = "only one class occurs"
_ONE_LABEL = "there are no rows, or there is only one class"

of_sums = partial(sum_metric, better="higher", range=SIGNED, undefined_when=_ONE_CLASS)
whole = partial(matrix_metric, better="higher", range=SIGNED, undefined_when=_ONE_CLASS)


def _covariances(c: Counts) -> tuple[float, float, float]:
    return beyond_chance(c), (c.tp + c.fn) * (c.fp + c.tn), (c.tp + c.fp) * (c.fn + c.tn)


@of_sums(_covariances, formula="cov(actual, predicted) / √(var(actual) var(predicted))",
        title="MCC", aliases=("matthews_corrcoef", "phi"),
        undefined_when="only one class occurs as actual, or only one is predicted")  # fmt: skip
def mcc(covariance: float, actual: float, predicted: float) -> float:
    """Matthews' correlation of predicted with actual: 1 is perfect, 0 is chance."""
    size = root(ratio(covariance, actual) * ratio(covariance, predicted))  # cannot overflow
    return size * (1 - 2 * (covariance < 0))


@of_sums(lambda c: (beyond_chance(c), (c.tp + c.fn) * (c.fn + c.tn)),
        formula="(accuracy - chance) / (1 - chance)", aliases=("cohen_kappa",))  # fmt: skip
def kappa(gained: float, possible: float) -> float:
    """Cohen's kappa: how far accuracy has gone from chance (0) towards perfect (1)."""
    return ratio(gained, possible)


def _pooled(c: Counts) -> tuple[float, float, float]:
    """Wrong rows, rows, and the pairs of unlike labels among both columns pooled."""
    return c.fn, c.tp + c.fn, (2 * c.tp + c.fp + c.fn) * (2 * c.tn + c.fp + c.fn)


@of_sums(_pooled, formula="(accuracy - chance) / (1 - chance), chance = Σ pooled share²",
        title="Scott's pi")  # fmt: skip
def scott_pi(wrong: float, n: float, unlike: float) -> float:
    """Kappa, with chance taken from actual and predicted pooled."""
    return ratio(unlike - 4 * n * wrong, unlike)


@whole(formula="1 - (1 - Scott's pi)(2 n - 1) / (2 n)", title="Krippendorff's alpha")
def krippendorff_alpha(m: Matrix, /) -> float:
    """Scott's pi corrected for a small sample: Krippendorff's alpha for unordered classes."""
    return 1 - (1 - scott_pi(m)) * (1 - ratio(1, 2 * m.tallies.total().size))


@whole(formula="(q accuracy - 1) / (q - 1), for q classes", title="Bennett's S",
       undefined_when=_ONE_LABEL)  # fmt: skip
def bennett_s(m: Matrix, /) -> float:
    """Kappa, with chance as a guess that picks each class equally often."""
    others = (len(m.labels) - 1) * m.total
    return ratio(others - len(m.labels) * _wrong(m), others)


@whole(formula="(accuracy - chance) / (1 - chance), chance = Σ π (1 - π) / (q - 1)",
       title="Gwet's AC1", undefined_when=_ONE_LABEL)  # fmt: skip
def gwet_ac1(m: Matrix, /) -> float:
    """Agreement beyond chance that, unlike kappa, stays high when one class dominates."""
    unlike = add_up([_pooled(c)[2] for c in m.by_class.values()])
    categories = len({*m.labels, *m.by_class})  # answers that are no class are one more
    scale = 4 * m.total * (categories - 1)
    return 1 - ratio(scale * _wrong(m), scale * m.total - unlike)


def _wrong(m: Matrix) -> float:
    return add_up([c.fn for c in m.by_class.values()])


of_distances = partial(whole, undefined_when=f"{_ONE_CLASS}, or an answer is invalid")


@of_distances(formula="1 - mean |distance| / the same by chance", aliases=("kappa_linear",))
def linear_kappa(m: Matrix, /) -> float:
    """Kappa for ordered classes: an error counts as much as it is far."""
    at = _positions(m)
    observed = add_up([n * abs(at[a] - at[p]) for (a, p), n in m.tallies.weights.items()])
    # Each step between neighbours is crossed by every pair with one end on each side of it.
    order = sorted(at, key=at.__getitem__)
    steps: list[float] = []
    actual = predicted = 0.0
    for left, right in pairwise(order):
        actual += actual_positives(m.by_class[left])
        predicted += predicted_positives(m.by_class[left])
        crossing = actual * (m.total - predicted) + predicted * (m.total - actual)
        steps.append(crossing * (at[right] - at[left]))
    return 1 - ratio(observed * m.total, add_up(steps))


@of_distances(formula="1 - mean distance² / the same by chance", aliases=("kappa_quadratic", "qwk"))
def quadratic_kappa(m: Matrix, /) -> float:
    """Kappa for ordered classes: an error counts as the square of how far it is."""
    at = _positions(m)
    observed = add_up([n * (at[a] - at[p]) ** 2 for (a, p), n in m.tallies.weights.items()])
    (actual, actual2), (predicted, predicted2) = (
        [add_up([rows(c) * at[k] ** power for k, c in m.by_class.items()]) for power in (1, 2)]
        for rows in (actual_positives, predicted_positives)
    )
    return 1 - ratio(observed * m.total, m.total * (actual2 + predicted2) - 2 * actual * predicted)


def _positions(m: Matrix) -> Mapping[Label, float]:
    """Where each class that occurs lies: its place in a declared order, else its own value."""
    at: dict[Label, float]
    if NO_CLASS in m.by_class:  # which is no distance from anything
        return dict.fromkeys(m.by_class, math.nan)
    if m.classes.declared or len(m.labels) <= 2:
        at = {label: m.classes.position[label] for label in m.by_class}
    elif words := [label for label in m.labels if number_of(label) is None]:
        raise InputError(
            f"Linear and quadratic kappa need the order of {listing(map(quoted, words))}. "
            "Declare it with --label (labels=)."
        )
    else:
        at = {label: number_of(label) or 0 for label in m.by_class}
    lowest = min(at.values(), default=math.nan)
    return {label: position - lowest for label, position in at.items()}
