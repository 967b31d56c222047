"""Agreement between actual and predicted, beyond what chance would give.

Sources: MCC is from Matthews (1975), and for more than two classes from Gorodkin (2004). Kappa is
from Cohen (1960), and its weighted forms from Cohen (1968). Pi is from Scott (1955), alpha from
Krippendorff (1970), S from Bennett, Alpert and Goldstein (1954), and AC1 from Gwet (2008).
"""

import math
from collections.abc import Callable, Mapping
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
of_matrix = partial(matrix_metric, better="higher", range=SIGNED, undefined_when=_ONE_CLASS)


def _covariances(c: Counts) -> tuple[float, float, float]:
    """A class's part of the covariance, and of the variances of actual and of predicted."""
    return beyond_chance(c), (c.tp + c.fn) * (c.fp + c.tn), (c.tp + c.fp) * (c.fn + c.tn)


@of_sums(_covariances, formula="cov(actual, predicted) / √(var(actual) var(predicted))",
        title="MCC", aliases=("matthews_corrcoef", "phi"),
        undefined_when="only one class occurs as actual, or only one is predicted")  # fmt: skip
def mcc(covariance: float, actual: float, predicted: float) -> float:
    """Matthews' correlation of predicted with actual: 1 is perfect, 0 is chance."""
    size = root(ratio(covariance, actual) * ratio(covariance, predicted))  # cannot overflow
    sign = 1 - 2 * (covariance < 0)  # with no branch, since it may be an array
    return size * sign


def _gained_and_possible(c: Counts) -> tuple[float, float]:
    """A class's part of the agreement beyond chance, and of the most that there could be."""
    return beyond_chance(c), (c.tp + c.fn) * (c.fn + c.tn)


@of_sums(_gained_and_possible,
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


@of_matrix(formula="1 - (1 - Scott's pi)(2 n - 1) / (2 n)", title="Krippendorff's alpha")
def krippendorff_alpha(m: Matrix, /) -> float:
    """Scott's pi corrected for a small sample: Krippendorff's alpha for unordered classes."""
    return 1 - (1 - scott_pi(m)) * (1 - ratio(1, 2 * m.tallies.total().size))


@of_matrix(formula="(q accuracy - 1) / (q - 1), for q classes", title="Bennett's S",
           undefined_when=_ONE_LABEL)  # fmt: skip
def bennett_s(m: Matrix, /) -> float:
    """Kappa, with chance as a guess that picks each class equally often."""
    possible = (len(m.labels) - 1) * m.total
    return ratio(possible - len(m.labels) * _wrong(m), possible)


@of_matrix(formula="(accuracy - chance) / (1 - chance), chance = Σ π (1 - π) / (q - 1)",
           title="Gwet's AC1", undefined_when=_ONE_LABEL)  # fmt: skip
def gwet_ac1(m: Matrix, /) -> float:
    """Agreement beyond chance that, unlike kappa, stays high when one class dominates."""
    unlike = add_up([pairs for _, _, pairs in map(_pooled, m.by_class.values())])
    categories = len({*m.labels, *m.by_class})  # answers that are no class are one more
    scale = 4 * m.total * (categories - 1)
    return 1 - ratio(scale * _wrong(m), scale * m.total - unlike)


def _wrong(m: Matrix) -> float:
    return add_up([c.fn for c in m.by_class.values()])


of_distances = partial(of_matrix, undefined_when=f"{_ONE_CLASS}, or an answer is invalid")


@of_distances(formula="1 - mean |distance| / the same by chance", aliases=("kappa_linear",))
def linear_kappa(m: Matrix, /) -> float:
    """Kappa for ordered classes: an error counts as much as it is far."""
    position = _positions(m)
    cells = m.tallies.weights.items()
    observed = add_up([n * abs(position[a] - position[p]) for (a, p), n in cells])
    # Each step between neighbours is crossed by every pair with one end on each side of it.
    order = sorted(position, key=position.__getitem__)
    steps: list[float] = []
    actual = predicted = 0.0
    for left, right in pairwise(order):
        actual += actual_positives(m.by_class[left])
        predicted += predicted_positives(m.by_class[left])
        crossing = actual * (m.total - predicted) + predicted * (m.total - actual)
        steps.append(crossing * (position[right] - position[left]))
    return 1 - ratio(observed * m.total, add_up(steps))


@of_distances(formula="1 - mean distance² / the same by chance", aliases=("kappa_quadratic", "qwk"))
def quadratic_kappa(m: Matrix, /) -> float:
    """Kappa for ordered classes: an error counts as the square of how far it is."""
    position = _positions(m)
    cells = m.tallies.weights.items()
    observed = add_up([n * (position[a] - position[p]) ** 2 for (a, p), n in cells])

    def moment(rows: Callable[[Counts], float], power: int) -> float:
        return add_up([rows(c) * position[label] ** power for label, c in m.by_class.items()])

    squares = moment(actual_positives, 2) + moment(predicted_positives, 2)
    by_chance = m.total * squares - 2 * moment(actual_positives, 1) * moment(predicted_positives, 1)
    return 1 - ratio(observed * m.total, by_chance)


def _positions(m: Matrix) -> Mapping[Label, float]:
    """Where each class that occurs lies: its place in a declared order, else its own value."""
    positions: dict[Label, float]
    if NO_CLASS in m.by_class:  # an invalid answer has no distance from any class
        return dict.fromkeys(m.by_class, math.nan)
    if m.classes.declared or len(m.labels) <= 2:
        positions = {label: m.classes.position[label] for label in m.by_class}
    else:
        words = [label for label in m.labels if number_of(label) is None]
        if words:
            raise InputError(
                f"Linear and quadratic kappa need the order of {listing(map(quoted, words))}. "
                "Declare it with --label (labels=)."
            )
        positions = {label: number_of(label) or 0 for label in m.by_class}
    lowest = min(positions.values(), default=math.nan)
    return {label: position - lowest for label, position in positions.items()}
