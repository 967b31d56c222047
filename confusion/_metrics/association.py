"""How much the prediction says about the actual class, whether or not it names it.

Sources: V is from Cramér (1946), the adjusted Rand index from Hubert and Arabie (1985), mutual
information from Shannon (1948), and confusion entropy from Wei, Yuan, Hu and Wang (2010).
"""

import math
from collections.abc import Iterable

from confusion._base.labels import Label
from confusion._base.sums import add_up
from confusion._counts.matrix import Matrix
from confusion._metrics.arithmetic import actual_positives, predicted_positives, ratio, root
from confusion._metrics.define import POSITIVE, SIGNED, UNIT, cells_metric, matrix_metric


def _margins(m: Matrix) -> tuple[dict[Label, float], dict[Label, float]]:
    """The totals of the actual and of the predicted classes that occur."""
    return (
        {label: n for label, c in m.by_class.items() if (n := actual_positives(c))},
        {label: n for label, c in m.by_class.items() if (n := predicted_positives(c))},
    )


@cells_metric(formula="√(χ² / (n (min(rows, columns) - 1)))", better="higher", range=UNIT,
              undefined_when="only one class occurs as actual, or only one is predicted",
              title="Cramér's V")  # fmt: skip
def cramers_v(m: Matrix, /) -> float:
    """The strength of any association between actual and predicted, from 0 to 1."""
    actual, predicted = _margins(m)
    shares = [n * n / (actual[a] * predicted[p]) for (a, p), n in m.tallies.weights.items()]
    freedom = max(min(len(actual), len(predicted)) - 1, 0)
    chi_squared_per_row = min(max(math.fsum(shares) - 1, 0), freedom)  # rounding may pass either
    return root(ratio(chi_squared_per_row, freedom))


@matrix_metric(formula="(Rand index - chance) / (1 - chance), over pairs of rows", better="higher",
               range=SIGNED, aliases=("ari",), title="Adjusted Rand index",
               undefined_when="all rows share one class, or no two do")  # fmt: skip
def adjusted_rand(m: Matrix, /) -> float:
    """How well the model keeps together the rows that belong together, under any names."""
    total = m.tallies.total()
    actual, predicted = _margins(m)

    def pairs_within(groups: Iterable[float]) -> float:
        # A row makes no pair with itself: its squared weight comes off the sum of squares.
        return add_up([n * n for n in groups]) - total.squares

    same_cell = pairs_within(m.tallies.weights.values())
    same_actual = pairs_within(actual.values())
    same_predicted = pairs_within(predicted.values())
    all_pairs = pairs_within([m.total])
    if len(actual) == len(predicted) and len(actual) in (1, total.rows):
        return math.nan
    chance = same_actual * same_predicted
    possible = (same_actual + same_predicted) * all_pairs - 2 * chance
    return ratio(2 * (same_cell * all_pairs - chance), possible)


@cells_metric(formula="Σ share log₂(share / (actual share · predicted share))", better="higher",
              range=POSITIVE, aliases=("mi",))  # fmt: skip
def mutual_information(m: Matrix, /) -> float:
    """The bits that the prediction gives about the actual class."""
    actual, predicted = _margins(m)
    cells = m.tallies.weights.items()
    bits = math.fsum(n * math.log2(n * m.total / (actual[a] * predicted[p])) for (a, p), n in cells)
    return ratio(max(bits, 0), m.total)


@cells_metric(formula="entropy of each class's errors, in base 2 (q - 1), averaged by size",
              better="lower", range=(0.0, 2 / (math.e * math.log(2))), aliases=("cen",),
              undefined_when="there are no rows, or there is only one class")  # fmt: skip
def confusion_entropy(m: Matrix, /) -> float:
    """How widely the errors are scattered: 0 when there are none. It can pass 1 for two classes."""
    if len(m.labels) < 2:
        return math.nan
    involved = {label: 2 * c.tp + c.fp + c.fn for label, c in m.by_class.items()}
    errors = ((a, p, n) for (a, p), n in m.tallies.weights.items() if a != p)
    entropy = math.fsum(n * math.log(involved[a] * involved[p] / (n * n)) for a, p, n in errors)
    return ratio(entropy, 2 * m.total * math.log(2 * len(m.labels) - 2))
