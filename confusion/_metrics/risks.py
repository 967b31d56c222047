"""Scores that are the risk of one class: whether they come true, and what acting on them is worth.

Sources: the calibration line is that of Cox (1958), and net benefit is from Vickers and Elkin
(2006).
"""

import math
from dataclasses import replace
from typing import NamedTuple

from confusion._base.errors import InputError
from confusion._base.numeric import Floats, np, special
from confusion._base.text import as_percent, exact
from confusion._counts.grid import middles
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import ratio
from confusion._metrics.define import POSITIVE, scores_metric
from confusion._metrics.types import ScoresMetric

_NO_RISKS = "the scores are not probabilities"
_LEAST = 1e-12  # a probability of 0 or 1 has no logit
_ROUNDING = 1e-9  # a stored probability may lie this far under the decimal that it was written as
_MOST_STEPS = 50


def risks_of(s: Scores | Ranking) -> Ranking | None:
    """The rows by their risk. None if there are none, or if a score is outside 0 to 1."""
    ranking = s.ranking
    if not (len(ranking.scores) and ranking.scores[0] >= 0 and ranking.scores[-1] <= 1):
        return None
    return (
        replace(ranking, scores=middles(ranking.scores, s.grid_bits))
        if isinstance(s, Scores)
        else ranking
    )


def logits(risks: Floats) -> Floats:
    return np.asarray(special.logit(np.clip(risks, _LEAST, 1 - _LEAST)))


class Line(NamedTuple):
    """A logistic regression of the truth on the logit of the risk."""

    intercept: float
    slope: float
    inverse_information: Floats  # of the intercept and the slope, for one unit of weight


def fit_line(risks: Ranking) -> Line | None:
    """Fit by Newton's method, from a flat line. None if the classes do not overlap."""
    positives, negatives = map(np.flatnonzero, risks.weights)
    if not (
        len(positives)
        and len(negatives)
        and positives[0] < negatives[-1]
        and negatives[0] < positives[-1]
    ):
        return None
    design = np.array([np.ones(len(risks.scores)), logits(risks.scores)])
    shares = risks.weights / risks.weights.sum()
    both = shares.sum(axis=0)
    coefficients = np.zeros(2)
    for _ in range(_MOST_STEPS):
        fitted = special.expit(coefficients @ design)
        inverse_information = np.linalg.pinv(design * (both * fitted * (1 - fitted)) @ design.T)
        step = inverse_information @ design @ (shares[0] - both * fitted)
        coefficients += step
        if np.abs(step).max() < 1e-10:
            return Line(float(coefficients[0]), float(coefficients[1]), inverse_information)
    return None


def shift_to(positives: float, risks: Ranking) -> float:
    """What must be added to every logit, for the risks to add up to so many positives."""
    weights, before = risks.weights.sum(axis=0), logits(risks.scores)
    low, high = -100.0, 100.0
    for _ in range(60):
        middle = (low + high) / 2
        if weights @ special.expit(before + middle) < positives:
            low = middle
        else:
            high = middle
    return (low + high) / 2


@scores_metric(formula="b in logit P(positive) = a + b logit(risk)", better=None,
               undefined_when=f"{_NO_RISKS}, or the two classes do not overlap")  # fmt: skip
def calibration_slope(s: Scores | Ranking, /) -> float:
    """1 for calibrated risks. Under 1 they are too extreme, and over 1 too cautious."""
    risks = risks_of(s)
    line = risks and fit_line(risks)
    return line.slope if line else math.nan


@scores_metric(formula="a in logit P(positive) = a + logit(risk)", better=None,
               undefined_when=f"{_NO_RISKS}, or only one class occurs",
               aliases=("calibration_in_the_large",))  # fmt: skip
def calibration_intercept(s: Scores | Ranking, /) -> float:
    """0 for risks that are right on average. Over 0 they are too low, and under 0 too high."""
    risks = risks_of(s)
    if not (risks and risks.weights.any(axis=1).all()):
        return math.nan
    return shift_to(risks.weights[0].sum(), risks)


@scores_metric(formula="positives / Σ risk", better=None, range=POSITIVE,
               undefined_when=f"{_NO_RISKS}, or all are 0", aliases=("oe_ratio",))  # fmt: skip
def observed_to_expected(s: Scores | Ranking, /) -> float:
    """The positives that there are, over those that the risks add up to. 1 is right."""
    risks = risks_of(s)
    if risks is None:
        return math.nan
    return ratio(float(risks.weights[0].sum()), float(risks.weights.sum(axis=0) @ risks.scores))


def gains_from_acting(risks: Floats, threshold: float) -> Floats:
    """What a row adds to net benefit at each risk: first if it is positive, then if not."""
    return np.outer([1, -threshold / (1 - threshold)], risks >= threshold - _ROUNDING)


def net_benefit(threshold: float, /) -> ScoresMetric:
    """The true positives per row, less the false positives at the odds that a threshold implies.

    Args:
        threshold: The risk at or above which one would act. At 0.1, nine false alarms are worth
            one case that is found.

    >>> from confusion import count_scores
    >>> net_benefit(0.2)(count_scores(actual=[0, 0, 1, 1], score=[0.1, 0.3, 0.4, 0.8]))
    0.4375
    """
    if not 0 < threshold < 1:
        raise InputError(
            f"The threshold of net benefit is a risk between 0 and 1, not {threshold}."
        )

    def per_row(s: Scores | Ranking) -> float:
        risks = risks_of(s)
        if risks is None:
            return math.nan
        return float(
            (risks.weights * gains_from_acting(risks.scores, threshold)).sum() / risks.weights.sum()
        )

    return ScoresMetric(
        name=f"net_benefit({exact(float(threshold))})",
        title=f"Net benefit at {as_percent(threshold)}",
        meaning=(
            "The cases found per row, less what the false alarms cost, by acting on a risk of t "
            "or more."
        ),
        formula="(tp - fp t / (1 - t)) / n",
        better="higher",
        range=(-threshold / (1 - threshold), 1),
        undefined_when=_NO_RISKS,
        function=per_row,
        recipe=(net_benefit, (threshold,)),
    )
