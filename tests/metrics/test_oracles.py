"""Every metric against a peer, on seeded random matrices. A new metric needs a row here."""

import numpy as np
import pycm
import pytest
from sklearn import metrics as sk

import confusion as cf
from tests.helpers import predictions

PYCM_OF_CLASS = {
    cf.recall: "TPR",
    cf.specificity: "TNR",
    cf.false_positive_rate: "FPR",
    cf.false_negative_rate: "FNR",
    cf.precision: "PPV",
    cf.negative_predictive_value: "NPV",
    cf.false_discovery_rate: "FDR",
    cf.false_omission_rate: "FOR",
    cf.prevalence: "PRE",
    cf.selection_rate: "TOPR",
    cf.f1: "F1",
    cf.fbeta(2): "F2",
    cf.jaccard: "J",
    cf.fowlkes_mallows: "G",
    cf.g_mean: "GM",
    cf.informedness: "BM",
    cf.markedness: "MK",
    cf.positive_likelihood_ratio: "PLR",
    cf.negative_likelihood_ratio: "NLR",
    cf.diagnostic_odds_ratio: "DOR",
    cf.lift: "LS",
    cf.mcc: "MCC",
}
DERIVED_FROM_PYCM = {
    cf.detection_rate: lambda peer, k: peer.TPR[k] * peer.PRE[k],
    cf.prevalence_threshold: lambda peer, k: (  # Balayla's form
        (np.sqrt(peer.TPR[k] * peer.FPR[k]) - peer.FPR[k]) / (peer.TPR[k] - peer.FPR[k])
    ),
}
PYCM_OF_MATRIX = {
    cf.no_information_rate: "NIR",
    cf.scott_pi: "PI",
    cf.gwet_ac1: "AC1",
    cf.bennett_s: "S",
    cf.krippendorff_alpha: "Alpha",
    cf.cramers_v: "V",
    cf.adjusted_rand: "ARI",
    cf.mutual_information: "MutualInformation",
    cf.confusion_entropy: "Overall_CEN",
}
SKLEARN = {
    cf.accuracy: (sk.accuracy_score, {}),
    cf.error_rate: (sk.zero_one_loss, {}),
    cf.balanced_accuracy: (sk.balanced_accuracy_score, {}),
    cf.mcc: (sk.matthews_corrcoef, {}),
    cf.kappa: (sk.cohen_kappa_score, {}),
    cf.linear_kappa: (sk.cohen_kappa_score, {"weights": "linear"}),
    cf.quadratic_kappa: (sk.cohen_kappa_score, {"weights": "quadratic"}),
    **{
        average(metric): (peer, {"average": average.__name__, **more})
        for average in (cf.macro, cf.micro, cf.weighted)
        for metric, peer, more in (
            (cf.precision, sk.precision_score, {}),
            (cf.jaccard, sk.jaccard_score, {}),
            (cf.fbeta(0.5), sk.fbeta_score, {"beta": 0.5}),
        )
    },
}
SKLEARN_OF_SCORES = {cf.roc_auc: sk.roc_auc_score, cf.average_precision: sk.average_precision_score}
CASES = [(seed, classes) for seed in range(3) for classes in (2, 3, 7)]


def test_every_metric_has_an_oracle():
    tables = (PYCM_OF_CLASS, DERIVED_FROM_PYCM, PYCM_OF_MATRIX, SKLEARN, SKLEARN_OF_SCORES)
    beside_their_counts = [cf.log_loss, cf.brier, cf.calibration_error, cf.invalid_rate]
    beside_their_counts += [cf.subset_accuracy, cf.hamming_loss, cf.scoring_rate]
    beside_their_counts += [cf.gini, cf.ks, cf.calibration_slope, cf.calibration_intercept]
    beside_their_counts += [cf.observed_to_expected]
    assert set(cf.catalogue) <= set().union(*tables, beside_their_counts)


@pytest.mark.parametrize(("seed", "classes"), CASES)
def test_against_pycm(seed, classes):
    y, p = predictions(seed, classes)
    m, peer = cf.count(actual=y, predicted=p), pycm.ConfusionMatrix(y, p)
    for metric, name in PYCM_OF_CLASS.items():
        assert cf.per_class(metric, m) == pytest.approx(getattr(peer, name)), metric
    for metric, derive in DERIVED_FROM_PYCM.items():
        assert cf.per_class(metric, m) == pytest.approx({k: derive(peer, k) for k in m.labels})
    for metric, name in PYCM_OF_MATRIX.items():
        assert metric(m) == pytest.approx(getattr(peer, name)), metric


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("seed", "classes"), CASES)
def test_against_scikit_learn(seed, classes, weighted):
    y, p = predictions(seed, classes)
    weights = np.random.default_rng(seed).exponential(size=len(y)) if weighted else None
    m = cf.count(actual=y, predicted=p, weights=weights)
    for metric, (peer, options) in SKLEARN.items():
        assert metric(m) == pytest.approx(peer(y, p, sample_weight=weights, **options)), metric
    score = (p == 0) + np.random.default_rng(seed).integers(5, size=len(y)) / 4
    scores = cf.count_scores(actual=y == 0, score=score, weights=weights)
    for metric, peer in SKLEARN_OF_SCORES.items():
        assert metric(scores) == pytest.approx(peer(y == 0, score, sample_weight=weights))
