"""Confusion-matrix metrics that can be trusted: count once, and the rest is pure functions.

>>> import confusion as cf
>>> m = cf.count(actual=["cat"] * 5 + ["dog"] * 95, predicted=["dog"] * 100)
>>> cf.accuracy(m), cf.per_class(cf.recall, m)
(0.95, {'cat': 0.0, 'dog': 1.0})

`confusion.frames` counts files and data frames, and `confusion.report` renders an `Evaluation`.
"""

from confusion._arrays.boxes import count_boxes
from confusion._arrays.count import count, count_paired, count_scores
from confusion._arrays.multilabel import count_multilabel
from confusion._arrays.probabilities import count_probabilities
from confusion._arrays.spans import count_spans
from confusion._base.errors import ConfusionError
from confusion._base.labels import Label
from confusion._counts.bundles import Multilabel, Probabilities
from confusion._counts.counts import Counts
from confusion._counts.groups import Groups
from confusion._counts.matrix import Matrix
from confusion._counts.merge import merge
from confusion._counts.paired import Paired
from confusion._counts.scores import Scores
from confusion._evaluate.combine import combine
from confusion._evaluate.compare import compare
from confusion._evaluate.evaluate import evaluate
from confusion._evaluate.label_plan import LabelPlan, plan
from confusion._features.groups.parity import (
    demographic_parity,
    disparity,
    equal_opportunity,
    equalized_odds,
)
from confusion._features.scores.thresholds import Threshold, best_threshold
from confusion._metrics.accuracy import (
    accuracy,
    balanced_accuracy,
    error_rate,
    invalid_rate,
    no_information_rate,
)
from confusion._metrics.agreement import (
    bennett_s,
    gwet_ac1,
    kappa,
    krippendorff_alpha,
    linear_kappa,
    mcc,
    quadratic_kappa,
    scott_pi,
)
from confusion._metrics.arithmetic import proportion, ratio
from confusion._metrics.association import (
    adjusted_rand,
    confusion_entropy,
    cramers_v,
    mutual_information,
)
from confusion._metrics.averages import for_class, macro, micro, per_class, samples, weighted
from confusion._metrics.catalogue import catalogue, lookup
from confusion._metrics.curves import average_precision, gini, ks, roc_auc
from confusion._metrics.define import matrix_metric, metric
from confusion._metrics.diagnostic import (
    diagnostic_odds_ratio,
    expected_cost,
    lift,
    negative_likelihood_ratio,
    npv_at_prevalence,
    positive_likelihood_ratio,
    ppv_at_prevalence,
    prevalence_threshold,
)
from confusion._metrics.multilabel import hamming_loss, subset_accuracy
from confusion._metrics.overlap import (
    f1,
    fbeta,
    fowlkes_mallows,
    g_mean,
    informedness,
    jaccard,
    markedness,
)
from confusion._metrics.probabilities import brier, calibration_error, log_loss, top_k_accuracy
from confusion._metrics.rates import (
    detection_rate,
    false_discovery_rate,
    false_negative_rate,
    false_omission_rate,
    false_positive_rate,
    negative_predictive_value,
    precision,
    prevalence,
    recall,
    scoring_rate,
    selection_rate,
    specificity,
)
from confusion._metrics.risks import (
    calibration_intercept,
    calibration_slope,
    net_benefit,
    observed_to_expected,
)
from confusion._metrics.scorer import scorer
from confusion._metrics.types import CountsMetric, MatrixMetric, Metric, ScoresMetric
from confusion._result.evaluation import Evaluation
from confusion._result.gaps import Disparity
from confusion._result.side_by_side import SideBySide
from confusion._rules.check import Outcome, check
from confusion._rules.rule import Rule
from confusion._stats.estimate import Estimate
from confusion._stats.functions import difference, interval, majority_test, mcnemar
from confusion._version import VERSION as __version__  # noqa: N811

# The names that medicine uses. Every other alias is for `lookup` alone.
sensitivity = recall
ppv = precision
npv = negative_predictive_value

__all__ = [
    "ConfusionError",
    "Counts",
    "CountsMetric",
    "Disparity",
    "Estimate",
    "Evaluation",
    "Groups",
    "Label",
    "LabelPlan",
    "Matrix",
    "MatrixMetric",
    "Metric",
    "Multilabel",
    "Outcome",
    "Paired",
    "Probabilities",
    "Rule",
    "Scores",
    "ScoresMetric",
    "SideBySide",
    "Threshold",
    "__version__",
    "accuracy",
    "adjusted_rand",
    "average_precision",
    "balanced_accuracy",
    "bennett_s",
    "best_threshold",
    "brier",
    "calibration_error",
    "calibration_intercept",
    "calibration_slope",
    "catalogue",
    "check",
    "combine",
    "compare",
    "confusion_entropy",
    "count",
    "count_boxes",
    "count_multilabel",
    "count_paired",
    "count_probabilities",
    "count_scores",
    "count_spans",
    "cramers_v",
    "demographic_parity",
    "detection_rate",
    "diagnostic_odds_ratio",
    "difference",
    "disparity",
    "equal_opportunity",
    "equalized_odds",
    "error_rate",
    "evaluate",
    "expected_cost",
    "f1",
    "false_discovery_rate",
    "false_negative_rate",
    "false_omission_rate",
    "false_positive_rate",
    "fbeta",
    "for_class",
    "fowlkes_mallows",
    "g_mean",
    "gini",
    "gwet_ac1",
    "hamming_loss",
    "informedness",
    "interval",
    "invalid_rate",
    "jaccard",
    "kappa",
    "krippendorff_alpha",
    "ks",
    "lift",
    "linear_kappa",
    "log_loss",
    "lookup",
    "macro",
    "majority_test",
    "markedness",
    "matrix_metric",
    "mcc",
    "mcnemar",
    "merge",
    "metric",
    "micro",
    "mutual_information",
    "negative_likelihood_ratio",
    "negative_predictive_value",
    "net_benefit",
    "no_information_rate",
    "npv",
    "npv_at_prevalence",
    "observed_to_expected",
    "per_class",
    "plan",
    "positive_likelihood_ratio",
    "ppv",
    "ppv_at_prevalence",
    "precision",
    "prevalence",
    "prevalence_threshold",
    "proportion",
    "quadratic_kappa",
    "ratio",
    "recall",
    "roc_auc",
    "samples",
    "scorer",
    "scoring_rate",
    "scott_pi",
    "selection_rate",
    "sensitivity",
    "specificity",
    "subset_accuracy",
    "top_k_accuracy",
    "weighted",
]
