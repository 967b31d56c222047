"""Shares of rows: of an actual class, of a predicted class, or of all."""

from functools import partial

from confusion._counts.counts import Counts
from confusion._metrics.arithmetic import proportion
from confusion._metrics.define import UNIT, kind_metric, metric
from confusion._metrics.needs import PREDICTIONS, STANDINGS
from confusion._metrics.types import CountsMetric

NO_POSITIVES = "there are no actual positives"
NO_NEGATIVES = "there are no actual negatives"
_NONE_FLAGGED = "no row is predicted positive"
_ALL_FLAGGED = "no row is predicted negative"

rate = partial(metric, range=UNIT, percent=True)


@rate(formula="tp / (tp + fn)", better="higher", undefined_when=NO_POSITIVES,
      aliases=("sensitivity", "true_positive_rate", "tpr", "hit_rate",
               "producers_accuracy"))  # fmt: skip
def recall(c: Counts, /) -> float:
    """Of the rows that are positive, the share that the model found.

    >>> recall(Counts(tp=10, fp=35, fn=40, tn=15))
    0.2
    """
    return proportion(c.tp, c.tp + c.fn)


@rate(formula="tn / (tn + fp)", better="higher", undefined_when=NO_NEGATIVES,
      aliases=("true_negative_rate", "tnr", "selectivity"))  # fmt: skip
def specificity(c: Counts, /) -> float:
    """Of the rows that are negative, the share that the model cleared."""
    return proportion(c.tn, c.tn + c.fp)


@rate(formula="fp / (fp + tn)", better="lower", undefined_when=NO_NEGATIVES,
      aliases=("type_i_error", "fpr", "fall_out"))  # fmt: skip
def false_positive_rate(c: Counts, /) -> float:
    """Of the rows that are negative, the share that raised a false alarm (Type I error)."""
    return proportion(c.fp, c.fp + c.tn)


@rate(formula="fn / (fn + tp)", better="lower", undefined_when=NO_POSITIVES,
      aliases=("type_ii_error", "fnr", "miss_rate", "omission_error"))  # fmt: skip
def false_negative_rate(c: Counts, /) -> float:
    """Of the rows that are positive, the share that the model missed (Type II error)."""
    return proportion(c.fn, c.fn + c.tp)


@rate(formula="tp / (tp + fp)", better="higher", undefined_when=_NONE_FLAGGED,
      aliases=("ppv", "positive_predictive_value", "users_accuracy"))  # fmt: skip
def precision(c: Counts, /) -> float:
    """Of the rows predicted positive, the share that are."""
    return proportion(c.tp, c.tp + c.fp)


@rate(formula="tn / (tn + fn)", better="higher", undefined_when=_ALL_FLAGGED, aliases=("npv",))
def negative_predictive_value(c: Counts, /) -> float:
    """Of the rows predicted negative, the share that are."""
    return proportion(c.tn, c.tn + c.fn)


@rate(formula="fp / (fp + tp)", better="lower", undefined_when=_NONE_FLAGGED,
      aliases=("fdr", "commission_error"))  # fmt: skip
def false_discovery_rate(c: Counts, /) -> float:
    """Of the rows predicted positive, the share that are not."""
    return proportion(c.fp, c.fp + c.tp)


@rate(formula="fn / (fn + tn)", better="lower", undefined_when=_ALL_FLAGGED)
def false_omission_rate(c: Counts, /) -> float:
    """Of the rows predicted negative, the share that are positive."""
    return proportion(c.fn, c.fn + c.tn)


@rate(formula="(tp + fn) / n", better=None, aliases=("base_rate",))
def prevalence(c: Counts, /) -> float:
    """The share of all rows that are positive."""
    return proportion(c.tp + c.fn, c.total)


@kind_metric(CountsMetric, PREDICTIONS, "formula",
             formula="(tp + fp) / n", better=None, range=UNIT, percent=True,
             aliases=("detection_prevalence",))  # fmt: skip
def selection_rate(c: Counts, /) -> float:
    """The share of all rows that are predicted to be the class."""
    return proportion(c.tp + c.fp, c.total)


@kind_metric(CountsMetric, STANDINGS, "formula",
             formula="rows above the median / n", better=None, range=UNIT,
             percent=True)  # fmt: skip
def scoring_rate(c: Counts, /) -> float:
    """The share of rows whose score is strictly above the median of all rows."""
    return proportion(c.tp + c.fp, c.total)


@rate(formula="tp / n", better="higher")
def detection_rate(c: Counts, /) -> float:
    """The share of all rows that are positive and found."""
    return proportion(c.tp, c.total)
