"""Which interval each metric of one class's scores gets, and those of KS and of risks.

The calibration slope has the sandwich variance (Huber 1967). The other intervals here are ours, and
benchmarks/validation.py simulates them all.
"""

import math
from collections.abc import Callable
from typing import TypeAlias, cast

from confusion._base.numeric import Floats, np, special
from confusion._base.sums import summed
from confusion._counts.cells import Cells
from confusion._counts.mean import Mean
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.curves import average_precision, gini, ks, roc_auc, share_at_or_above
from confusion._metrics.risks import (
    calibration_intercept,
    calibration_slope,
    fit_line,
    gains_from_acting,
    logits,
    observed_to_expected,
    risks_of,
    shift_to,
)
from confusion._metrics.types import Metric
from confusion._stats.auc_intervals import auc_cluster_effect, ranking_ends
from confusion._stats.binomial import wilson
from confusion._stats.estimate import z_for
from confusion._stats.means import cluster_effect, score_ends

# From an array of scores to a value for each: a row for the positives, and one for the negatives.
_ByScore: TypeAlias = Callable[[Floats], Floats]
_TRUTH = ((1,), (0,))


def method_of(metric: Metric) -> str:
    if metric in (roc_auc, gini):
        return "delong"
    if metric == average_precision:
        return "influence"
    if metric == calibration_slope:
        return "sandwich"
    return "largest-gap" if metric == ks else "score"


def ends_of_scores(
    metric: Metric, subject: Scores | Ranking, value: float, level: float
) -> tuple[float, float]:
    if metric == gini:
        low, high = ranking_ends(roc_auc, subject.ranking, (value + 1) / 2, level)
        return 2 * low - 1, 2 * high - 1
    if metric == ks:
        return _ks_ends(subject.ranking, value, level)
    if metric in (roc_auc, average_precision):
        return ranking_ends(metric, subject.ranking, value, level)
    risks = risks_of(subject)
    assert risks is not None
    if metric == calibration_slope:
        return _slope_ends(risks, level)
    if metric == calibration_intercept:
        return _intercept_ends(risks, value, level)
    if metric == observed_to_expected:
        return _observed_to_expected_ends(risks, value, level)
    assert metric.recipe is not None
    _, arguments = metric.recipe
    return _net_benefit_ends(risks, cast(float, arguments[0]), value, level)


def effect_on_mean(ranking: Ranking, values: _ByScore, level: float) -> float:
    """The design effect on the mean of a value that follows from a row's score and class."""
    blocks = ranking.tallies.blocks
    if not blocks:
        return 1
    weights = summed((key, weight) for (key, _), weight in blocks.weights.items())
    row_weight = ranking.squares.sum() / ranking.weights.sum()
    squares = {key: weight * row_weight for key, weight in weights.items()}
    scores = sorted({score for score, _ in weights})
    by_score = dict(zip(scores, values(np.array(scores)).T.tolist(), strict=True))
    cells = Cells(weights, weights, squares, blocks=blocks)
    return cluster_effect(
        Mean.of(cells, lambda key: by_score[key[0]][ranking.sides.index(key[1])]), level
    )


def _variance_of_mean(ranking: Ranking, deviations: _ByScore, level: float) -> float:
    squares = (ranking.squares * deviations(ranking.scores) ** 2).sum()
    return float(squares / ranking.weights.sum() ** 2 * effect_on_mean(ranking, deviations, level))


def _ks_ends(ranking: Ranking, value: float, level: float) -> tuple[float, float]:
    """Newcombe's interval for the widest gap, with a lower end that holds at all points.

    The widest of many gaps is partly luck. So the lower end reaches as far as the Kolmogorov
    distribution says that luck can, in place of the normal one.
    """
    shares = share_at_or_above(ranking.weights)
    widest = shares[:, np.abs(shares[0] - shares[1]).argmax()]
    sizes = ranking.weights.sum(axis=1) ** 2 / ranking.squares.sum(axis=1)
    sizes /= auc_cluster_effect(roc_auc, [ranking], np.ones(1), level)
    lower, higher = widest.argsort()
    lows, highs = wilson(widest * sizes, sizes, level)
    down = math.hypot(widest[higher] - lows[higher], highs[lower] - widest[lower])
    up = math.hypot(highs[higher] - widest[higher], widest[lower] - lows[lower])
    return value - down * 2 * special.kolmogi(1 - level) / z_for(level), value + up


def _slope_ends(risks: Ranking, level: float) -> tuple[float, float]:
    line = fit_line(risks)
    assert line is not None

    def influences(scores: Floats) -> Floats:
        x = logits(scores)
        residuals = np.array(_TRUTH) - special.expit(line.intercept + line.slope * x)
        return np.asarray(residuals * (line.inverse_information[1] @ [np.ones(len(x)), x]))

    reach = z_for(level) * math.sqrt(_variance_of_mean(risks, influences, level))
    return line.slope - reach, line.slope + reach


def _intercept_ends(risks: Ranking, value: float, level: float) -> tuple[float, float]:
    """The intercepts at the ends of a score interval for the share of positives."""

    def residuals(scores: Floats) -> Floats:
        return np.asarray(np.array(_TRUTH) - special.expit(logits(scores) + value))

    total = risks.weights.sum()
    share = risks.weights[0].sum() / total
    one_row = risks.squares.sum() / total**2
    variance = _variance_of_mean(risks, residuals, level) + one_row**2 / 4
    low, high = score_ends(share, variance / (share * (1 - share)), 1, level)
    return shift_to(low * total, risks), shift_to(high * total, risks)


def _observed_to_expected_ends(risks: Ranking, value: float, level: float) -> tuple[float, float]:
    def residuals(scores: Floats) -> Floats:
        return np.asarray(np.array(_TRUTH) - value * scores)

    observed, expected = risks.weights[0].sum(), risks.weights.sum(axis=0) @ risks.scores
    squared_residuals = (risks.squares * residuals(risks.scores) ** 2).sum()
    made_up_row = risks.squares.sum() / risks.weights.sum()
    dispersion = (squared_residuals + made_up_row**2) / (observed + made_up_row) / expected
    return score_ends(value, dispersion * effect_on_mean(risks, residuals, level), math.inf, level)


def _net_benefit_ends(
    risks: Ranking, threshold: float, value: float, level: float
) -> tuple[float, float]:
    """Each end adds a row that moves it outwards, since a sample may have few rows to act on."""
    variance = _variance_of_mean(
        risks, lambda scores: gains_from_acting(scores, threshold) - value, level
    )
    one_row = risks.squares.sum() / risks.weights.sum() ** 2
    down, up = one_row * (value + threshold / (1 - threshold)), one_row * (1 - value)
    z = z_for(level)
    return value - down - z * math.sqrt(variance + down**2), value + up + z * math.sqrt(
        variance + up**2
    )
