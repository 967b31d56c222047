"""What a prediction is worth as evidence, and what it costs, in the place where it is used."""

import math
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.text import exact, percent
from confusion._counts.counts import Counts, unchecked
from confusion._metrics.arithmetic import ratio, root
from confusion._metrics.define import POSITIVE, UNIT, metric
from confusion._metrics.overlap import ONE_ACTUAL_CLASS
from confusion._metrics.rates import negative_predictive_value, precision
from confusion._metrics.types import CountsMetric

AT_PREVALENCE = ("ppv_at_prevalence(", "npv_at_prevalence(")  # how those metrics' names start


@metric(formula="recall / false positive rate", better="higher", range=POSITIVE,
        undefined_when="there are no false positives or no actual positives",
        aliases=("lr_plus", "plr"))  # fmt: skip
def positive_likelihood_ratio(c: Counts, /) -> float:
    """How many times a positive prediction multiplies the odds that the row is positive."""
    return ratio(c.tp * (c.fp + c.tn), c.fp * (c.tp + c.fn))


@metric(formula="false negative rate / specificity", better="lower", range=POSITIVE,
        undefined_when="there are no true negatives or no actual positives",
        aliases=("lr_minus", "nlr"))  # fmt: skip
def negative_likelihood_ratio(c: Counts, /) -> float:
    """How many times a negative prediction multiplies the odds that the row is positive."""
    return ratio(c.fn * (c.fp + c.tn), c.tn * (c.tp + c.fn))


@metric(formula="tp tn / (fp fn)", better="higher", range=POSITIVE, aliases=("dor",),
        undefined_when="there are no false positives or no false negatives")  # fmt: skip
def diagnostic_odds_ratio(c: Counts, /) -> float:
    """The odds of a positive prediction for a positive row, over those for a negative row."""
    return ratio(c.tp * c.tn, c.fp * c.fn)


@metric(formula="precision / prevalence", better="higher", range=POSITIVE,
        undefined_when="no row is positive, or none is predicted positive")  # fmt: skip
def lift(c: Counts, /) -> float:
    """How many times as common positives are among the rows predicted positive as among all."""
    return ratio(c.tp * c.total, (c.tp + c.fp) * (c.tp + c.fn))


@metric(formula="√fpr / (√recall + √fpr)", better="lower", range=UNIT, percent=True,
        undefined_when=f"{ONE_ACTUAL_CLASS}, or no row is predicted positive")  # fmt: skip
def prevalence_threshold(c: Counts, /) -> float:
    """The prevalence below which precision falls steeply."""
    alarms, hits = root(c.fp * (c.tp + c.fn)), root(c.tp * (c.fp + c.tn))
    return ratio(alarms, hits + alarms)


def ppv_at_prevalence(prevalence: float, /) -> CountsMetric:
    """The precision that this recall and specificity give where positives are this common.

    Args:
        prevalence: The share of positives where the model will be used.

    >>> round(ppv_at_prevalence(0.01)(Counts(tp=90, fn=10, fp=10, tn=90)), 4)
    0.0833
    """
    return replace(
        _at_prevalence(precision, "ppv", prevalence),
        formula="recall p / (recall p + fpr (1 - p))",
        recipe=(ppv_at_prevalence, (prevalence,)),
    )


def npv_at_prevalence(prevalence: float, /) -> CountsMetric:
    """The negative predictive value that this recall and specificity give at a prevalence.

    Args:
        prevalence: The share of positives where the model will be used.

    >>> round(npv_at_prevalence(0.5)(Counts(tp=80, fn=20, fp=20, tn=80)), 4)
    0.8
    """
    return replace(
        _at_prevalence(negative_predictive_value, "npv", prevalence),
        formula="specificity (1 - p) / (specificity (1 - p) + fnr p)",
        recipe=(npv_at_prevalence, (prevalence,)),
    )


def _at_prevalence(observed: CountsMetric, abbreviation: str, prevalence: float) -> CountsMetric:
    if not 0 < prevalence < 1:
        raise InputError(f"A prevalence lies between 0 and 1, so it cannot be {prevalence}.")

    def reweighted(c: Counts) -> float:
        # What a row of each class must weigh, for the positives to be that share of all.
        positive = prevalence * (c.fp + c.tn)
        negative = (1 - prevalence) * (c.tp + c.fn)
        counts = unchecked(c.tp * positive, c.fp * negative, c.fn * positive, c.tn * negative)
        return observed.value_of(counts) + 0.0  # a plain float: it is no longer k of n rows

    return replace(
        observed,
        name=f"{abbreviation}_at_prevalence({exact(prevalence)})",
        title=f"{abbreviation.upper()} at {percent(prevalence)} prevalence",
        meaning=f"{observed.title} where a share p of the rows is positive.",
        aliases=(),
        undefined_when=f"{ONE_ACTUAL_CLASS}, or {observed.undefined_when}",
        function=reweighted,
        of_positive_only=True,
    )


def expected_cost(*, fp: float, fn: float) -> CountsMetric:
    """The mean cost of a row, given the cost of one false positive and of one false negative.

    Args:
        fp: The cost of one false positive.
        fn: The cost of one false negative.

    >>> expected_cost(fp=1, fn=5)(Counts(tp=10, fp=35, fn=40, tn=15))
    2.35
    """
    if not (0 <= fp < math.inf and 0 <= fn < math.inf and fp + fn > 0):
        raise InputError(f"Costs are finite, not negative and not both zero: got {fp} and {fn}.")
    return CountsMetric(
        name=f"expected_cost(fp={exact(float(fp))}, fn={exact(float(fn))})",
        title="Expected cost",
        meaning="The mean cost of a row, given what each kind of error costs.",
        formula=f"({exact(float(fp))} fp + {exact(float(fn))} fn) / n",
        better="lower",
        range=(0, max(fp, fn)),
        function=lambda c: ratio(fp * c.fp + fn * c.fn, c.total),
        takes_arrays=True,
        recipe=(_expected_cost, (fp, fn)),
    )


def _expected_cost(fp: float, fn: float) -> CountsMetric:
    """For a recipe, which passes its arguments by position."""
    return expected_cost(fp=fp, fn=fn)
